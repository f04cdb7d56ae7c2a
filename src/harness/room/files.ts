/**
 * A room is a copy of a task's regular files, plus what the journal says was written.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import { sha256 } from "../../events/ids.ts";
import type { JournalRecord } from "../journal/records.ts";

export const ROOM_LIMITS = { files: 10_000, bytes: 64 * 2 ** 20 } as const;

/** Contents by path, relative to the room. */
export type Files = Map<string, { bytes: Uint8Array; isExecutable: boolean }>;

/** The regular files under a folder. Links, devices and `.git` are left out, and named in `leftOut`. */
export function readRoom(folder: string | undefined): { files: Files; leftOut: string[] } {
  const files: Files = new Map();
  const leftOut: string[] = [];
  let size = 0;
  const visit = (root: string, inner: string): void => {
    for (const name of namesIn(join(root, inner))) {
      const path = join(inner, name);
      const info = Deno.lstatSync(join(root, path));
      if (name === ".git" || !(info.isFile || info.isDirectory)) leftOut.push(path);
      else if (info.isDirectory) visit(root, path);
      else if (path === "work") throw new InputError(`${join(root, path)}: a room needs this name for its work folder`);
      else if ((size += info.size) > ROOM_LIMITS.bytes || files.size >= ROOM_LIMITS.files) {
        const limits = `${ROOM_LIMITS.files} files and ${ROOM_LIMITS.bytes / 2 ** 20} MiB`;
        throw new InputError(`${root} is over a room's limit of ${limits}`, "Give the task only the files it needs.");
      } else files.set(path, { bytes: Deno.readFileSync(join(root, path)), isExecutable: Boolean(info.mode! & 0o100) });
    }
  };
  if (folder !== undefined) visit(folder, "");
  return { files, leftOut };
}

export function hashOf(files: Files): string {
  return sha256(JSON.stringify([...files].map(([path, { bytes }]) => [path, sha256(bytes)])));
}

/** The task's files, after the writes whose results the journal holds. */
export function afterWrites(original: Files, records: readonly JournalRecord[]): Files {
  const files = new Map(original);
  let call;
  for (const record of records) {
    if (record.kind === "call") call = record;
    if (record.kind !== "result" || call?.tool !== "write" || !["ok", "dead_end"].includes(record.status)) continue;
    files.set(call.path, { bytes: new TextEncoder().encode(call.text), isExecutable: false });
  }
  return files;
}

/** Makes a folder hold these files, a work folder and nothing else. A file that is already right is not touched. */
export function layOut(folder: string, files: Files): void {
  const missing = new Map(files);
  const isKept = (path: string): boolean => {
    const info = Deno.lstatSync(join(folder, path));
    const wanted = files.get(path)?.bytes;
    const isRight = info.isDirectory
      ? namesIn(join(folder, path)).map((name) => isKept(join(path, name))).includes(true)
      : info.isFile && wanted !== undefined && Buffer.compare(Deno.readFileSync(join(folder, path)), wanted) === 0;
    if (isRight) missing.delete(path);
    else Deno.removeSync(join(folder, path));
    return isRight;
  };
  Deno.mkdirSync(folder, { recursive: true });
  isKept("");
  Deno.mkdirSync(join(folder, "work"), { recursive: true });
  for (const [path, { bytes, isExecutable }] of missing) {
    Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
    Deno.writeFileSync(join(folder, path), bytes, { createNew: true, mode: isExecutable ? 0o755 : 0o644 });
  }
}

/** Does some work on a temporary copy of the files. */
export async function withCopy<T>(files: Files, work: (folder: string) => Promise<T>): Promise<T> {
  const temporary = Deno.makeTempDirSync({ prefix: "metacog-check-" });
  try {
    layOut(join(temporary, "room"), files);
    return await work(join(temporary, "room"));
  } finally {
    Deno.removeSync(temporary, { recursive: true });
  }
}

function namesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
}
