/**
 * Reads a log while another program writes, rotates or truncates it.
 *
 * @module
 */
import { decoderFor, type Line, LineSplitter, openInput } from "./files.ts";

const PIECE_BYTES = 2 ** 19;
/** So many of the last bytes read must still be in their place, or else it is another file. */
const TAIL_BYTES = 4096;

/** How far one content of the path has been read. */
interface Reading {
  file: Deno.FsFile;
  name: string;
  offset: number;
  tail: Uint8Array;
  splitter: LineSplitter;
  decoder?: TextDecoder;
}

export class GrowingFile {
  #current?: Reading;
  /** A writer may go on writing to a file for a while after it has been renamed. */
  #rotated?: Reading;

  constructor(
    private readonly path: string,
    private readonly maxLineBytes: number,
    private readonly onSkip: (message: string) => void,
  ) {}

  /** The whole lines that have been added since the last call. */
  async *read(): AsyncGenerator<{ name: string; lines: Line[] }> {
    const found = await Deno.stat(this.path).catch(unlessNotFound);
    if (found && found.ino !== this.#current?.file.statSync().ino) {
      if (this.#rotated) yield* this.#drain(this.#rotated);
      await this.#reopen();
    }
    if (this.#current && !holdsTail(this.#current.file, this.#current)) {
      this.#current.splitter.abandon();
      this.#current = this.#fromStart(this.#current.file);
    }
    for (const reading of [this.#rotated, this.#current]) if (reading) yield* this.#drain(reading);
  }

  close(): void {
    for (const reading of [this.#rotated, this.#current]) finish(reading);
  }

  async #reopen(): Promise<void> {
    const file = await openInput(this.path).catch(async (error) => {
      if (await Deno.stat(this.path).catch(unlessNotFound)) throw error; // else it was rotated again just now
    });
    if (!file) return;
    // An editor or a file sync replaces a file with a longer copy of it.
    if (this.#current?.offset && holdsTail(file, this.#current)) {
      this.#current.file.close();
      this.#current.file = file;
      return;
    }
    finish(this.#rotated);
    this.#rotated = this.#current && { ...this.#current, name: `${this.path} (rotated)` };
    this.#current = this.#fromStart(file);
  }

  #fromStart(file: Deno.FsFile): Reading {
    const splitter = new LineSplitter(this.path, this.maxLineBytes, this.onSkip);
    return { file, name: this.path, offset: 0, tail: new Uint8Array(), splitter };
  }

  *#drain(reading: Reading): Generator<{ name: string; lines: Line[] }> {
    const { file, name, splitter } = reading;
    // A fast writer must not keep this from ending.
    for (const { size } = file.statSync(); reading.offset < size && holdsTail(file, reading);) {
      const bytes = bytesAt(file, reading.offset, Math.min(PIECE_BYTES, size - reading.offset));
      if (bytes.length === 0) break;
      reading.offset += bytes.length;
      reading.tail = Uint8Array.from([...reading.tail, ...bytes.slice(-TAIL_BYTES)].slice(-TAIL_BYTES));
      const lines = splitter.push((reading.decoder ??= decoderFor(bytes, false)).decode(bytes, { stream: true }));
      if (reading.offset === size) lines.push(...splitter.takeWholeObject());
      if (lines.length) yield { name, lines };
    }
  }
}

function finish(reading?: Reading): void {
  reading?.splitter.abandon();
  reading?.file.close();
}

function holdsTail(file: Deno.FsFile, { offset, tail }: Reading): boolean {
  const bytes = bytesAt(file, offset - tail.length, tail.length);
  return bytes.length === tail.length && bytes.every((byte, index) => byte === tail[index]);
}

function bytesAt(file: Deno.FsFile, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  file.seekSync(offset, Deno.SeekMode.Start);
  return bytes.subarray(0, file.readSync(bytes) ?? 0);
}

function unlessNotFound(error: unknown): undefined {
  if (!(error instanceof Deno.errors.NotFound)) throw error;
}
