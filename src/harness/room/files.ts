/**
 * The files of a room, in memory and in a folder.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import { sha256 } from "../../events/ids.ts";
import { runHostCommand } from "../../host_command.ts";
import { scratchDir } from "../../text/paths.ts";

export const ROOM_LIMITS = { files: 10_000, bytes: 64 * 2 ** 20 } as const;

export interface RoomFile {
  bytes: Uint8Array;
  isExecutable: boolean;
  /** Tools such as make go by it. The default is the time of the copy. */
  modifiedMs?: number;
}

/** By path, relative to the room. */
export type Files = Map<string, RoomFile>;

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
      } else files.set(path, { ...readFile(join(root, path)), modifiedMs: undefined });
    }
  };
  if (folder !== undefined) visit(folder, "");
  return { files, leftOut };
}

export function readFile(path: string): RoomFile {
  const { mode, mtime } = Deno.lstatSync(path);
  return { bytes: Deno.readFileSync(path), isExecutable: Boolean(mode! & 0o100), modifiedMs: mtime?.getTime() };
}

export function isSame(one: RoomFile, other: RoomFile): boolean {
  return one.isExecutable === other.isExecutable && hasSameBytes(one, other);
}

export function hasSameBytes(one: RoomFile, other: RoomFile | undefined): boolean {
  return other !== undefined && Buffer.compare(one.bytes, other.bytes) === 0;
}

export function hashOf(files: Files): string {
  return sha256(JSON.stringify([...files].map(([path, { bytes }]) => [path, sha256(bytes)])));
}

/** Makes a folder hold these files and nothing else, but for work/. A file that is already right is not touched. */
export function layOut(folder: string, files: Files, hasWorkFolder = true): void {
  const missing = new Map(files);
  const isKept = (path: string): boolean => {
    const info = Deno.lstatSync(join(folder, path));
    const wanted = files.get(path);
    const isRight = info.isDirectory
      ? namesIn(join(folder, path)).map((name) => isKept(join(path, name))).includes(true)
      : info.isFile && wanted !== undefined && isSame(wanted, readFile(join(folder, path)));
    if (isRight) missing.delete(path);
    else Deno.removeSync(join(folder, path));
    return isRight;
  };
  Deno.mkdirSync(folder, { recursive: true });
  isKept("");
  Deno.mkdirSync(hasWorkFolder ? join(folder, "work") : folder, { recursive: true });
  for (const [path, { bytes, isExecutable, modifiedMs }] of missing) {
    Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
    Deno.writeFileSync(join(folder, path), bytes, { createNew: true, mode: isExecutable ? 0o755 : 0o644 });
    if (modifiedMs) Deno.utimeSync(join(folder, path), new Date(modifiedMs), new Date(modifiedMs));
  }
}

/** Does some work on a temporary copy of the files. */
export async function withCopy<T>(files: Files, work: (folder: string) => Promise<T>): Promise<T> {
  using temporary = scratchDir({ prefix: "metacog-check-" });
  layOut(join(temporary.path, "room"), files);
  return await work(join(temporary.path, "room"));
}

/** Gives the owner back what a command may have taken away: the right to read and delete all that is in a folder. */
export async function reclaim(folder: string): Promise<void> {
  await runHostCommand(["chmod", "-R", "u+rwX", folder], { cwd: "/", seconds: 600 });
}

/** Deletes a folder that a command has had, however deep or locked it is. */
export async function discard(folder: string): Promise<void> {
  try {
    Deno.removeSync(folder, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    await reclaim(folder);
    await runHostCommand(["rm", "-rf", folder], { cwd: "/", seconds: 600 });
  }
}

export function namesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
}
