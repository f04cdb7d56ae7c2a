/**
 * Reads the members of a zip that may use Zstandard, within stated limits.
 *
 * @module
 */
import { crc32, inflateRawSync, zstdDecompressSync } from "node:zlib";
import { type FileEntry, Reader, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js";
import { InputError, messageOf } from "../../errors.ts";
import { FILE_LIMITS, openInput } from "../../text/files.ts";
import { parsePythonJson } from "../json.ts";

export const ARCHIVE_LIMITS = {
  memberBytes: FILE_LIMITS.documentBytes,
  totalBytes: 16 * 2 ** 30,
  framesPerMember: 10_000,
} as const;

export interface Archive extends Disposable {
  names: string[];
  /** The JSON value of a member, or undefined if there is none of that name. */
  json(name: string): Promise<unknown>;
}

const COPY_ADVICE = "Wait until the file is complete, or copy it again.";

export async function openArchive(path: string): Promise<Archive> {
  const file = await openInput(path);
  try {
    // Inspect appends a member again to replace it, so the last of a name wins.
    const members = new Map((await listMembers(path, file)).map((member) => [member.filename, member]));
    refuseIfLarge(path, [...members.values()]);
    return {
      names: [...members.keys()],
      async json(name) {
        const [member, where] = [members.get(name), `${path}, ${name}`];
        return member && parsePythonJson(await unzip(member, where), where);
      },
      [Symbol.dispose]: () => file.close(),
    };
  } catch (error) {
    file.close();
    throw error;
  }
}

class FileRanges extends Reader<Deno.FsFile> {
  constructor(private readonly file: Deno.FsFile) {
    super(file);
    this.size = file.statSync().size;
  }

  override readUint8Array(start: number, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.max(0, Math.min(length, this.size - start)));
    this.file.seekSync(start, Deno.SeekMode.Start);
    for (let read = 0; read < bytes.length;) read += this.file.readSync(bytes.subarray(read)) ?? bytes.length;
    return Promise.resolve(bytes);
  }
}

async function listMembers(path: string, file: Deno.FsFile): Promise<FileEntry[]> {
  const ranges = new FileRanges(file);
  if (!"PK".startsWith(new TextDecoder().decode(await ranges.readUint8Array(0, 2)))) {
    throw new InputError(`${path} is not a zip archive, as an .eval log is`, "If it holds JSON, name it .json.");
  }
  try {
    return (await new ZipReader(ranges, { useWebWorkers: false }).getEntries()).filter((entry) => !entry.directory);
  } catch (error) {
    throw new InputError(`${path}: the zip archive is cut off or damaged (${messageOf(error)})`, COPY_ADVICE);
  }
}

function refuseIfLarge(path: string, members: FileEntry[]): void {
  const { memberBytes, totalBytes } = ARCHIVE_LIMITS;
  const sizeOf = (member: FileEntry): number => Math.max(member.uncompressedSize, member.compressedSize);
  const large = members.find((member) => sizeOf(member) > memberBytes);
  if (large) {
    throw new InputError(`${path}, ${large.filename}: unzipped, it is over the limit of ${memberBytes / 2 ** 20} MiB`);
  }
  if (members.reduce((total, member) => total + sizeOf(member), 0) > totalBytes) {
    throw new InputError(`${path}: unzipped, it is over the limit of ${totalBytes / 2 ** 30} GiB`);
  }
}

// Each stops one byte past the size that the header states, so a header that lies gains nothing.
const DECOMPRESSORS: Record<number, (packed: Uint8Array, size: number) => Uint8Array> = {
  0: (packed) => packed,
  8: (packed, size) => inflateRawSync(packed, { maxOutputLength: size + 1 }),
  93: unzstd,
};

async function unzip(member: FileEntry, where: string): Promise<string> {
  const decompress = DECOMPRESSORS[member.compressionMethod];
  if (!decompress) {
    throw new InputError(
      `${where}: zip method ${member.compressionMethod} is neither deflate nor Zstandard`,
      "Convert the log with `inspect log convert --to json`.",
    );
  }
  try {
    const packed = await member.getData(new Uint8ArrayWriter(), { passThrough: true });
    const bytes = decompress(packed, member.uncompressedSize);
    if (bytes.length !== member.uncompressedSize) throw new Error("its size is not the one that its header states");
    if (crc32(bytes) !== member.signature) throw new Error("its checksum is wrong");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    const isOversize = (error as { code?: string }).code === "ERR_BUFFER_TOO_LARGE";
    const cause = isOversize ? "it unzips to more than the size that its header states" : messageOf(error);
    throw new InputError(`${where}: the member is damaged: ${cause}`, COPY_ADVICE);
  }
}

// node:zlib stops after one frame, and a large member has several.
function unzstd(packed: Uint8Array, size: number): Uint8Array {
  const bytes = new Uint8Array(size + 1);
  let [read, written] = [0, 0];
  for (let frames = 0; read < packed.length && written <= size; frames++) {
    if (frames === ARCHIVE_LIMITS.framesPerMember) throw new Error(`it is over the limit of ${frames} frames`);
    const options = { info: true, maxOutputLength: bytes.length - written };
    const frame = zstdDecompressSync(packed.subarray(read), options) as unknown as {
      buffer: Uint8Array;
      engine: { bytesWritten: number };
    };
    bytes.set(frame.buffer, written);
    read += frame.engine.bytesWritten;
    written += frame.buffer.length;
  }
  return bytes.subarray(0, written);
}
