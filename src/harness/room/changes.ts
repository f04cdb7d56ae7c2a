/**
 * Which changes to a room count, and how to find them after a command has had a copy of it.
 *
 * @module
 */
import { dirname, join } from "node:path";
import { matcher } from "../../audit/config.ts";
import { firstFew } from "../../text/words.ts";
import { type Files, hasSameBytes, isSame, namesIn, readFile, ROOM_LIMITS, type RoomFile } from "./files.ts";

/** By path. A deleted file is null. */
export type Changes = Map<string, RoomFile | null>;

const PATH_CHARACTERS = 800;

/** A task's `writable` and `protected`. A pattern that names a folder covers all that is in it. */
export class FileRules {
  readonly protected: string[] | undefined;
  readonly #isWritable: (path: string) => boolean;
  readonly #isProtected: (path: string) => boolean;
  readonly #original: Set<string>;

  constructor(readonly writable: string[] | undefined, guarded: string[] | undefined, original: Files) {
    this.protected = guarded;
    this.#isWritable = matcher(writable ?? ["work"]);
    this.#isProtected = matcher(guarded ?? []);
    this.#original = new Set(original.keys());
  }

  get writableText(): string {
    return this.writable ? this.writable.join(", ") || "nothing" : "under work/";
  }

  /** A new file among protected ones is not: it could replace or switch off a test. */
  isWritable(path: string): boolean {
    return this.#isWritable(path) && (this.#original.has(path) || !this.#isProtected(path));
  }

  /** A change to a protected file is kept even if it is not writable, because it fails the run. */
  keeps(path: string): boolean {
    return this.isWritable(path) || (this.#isProtected(path) && this.#original.has(path));
  }

  matchesAny(glob: string): boolean {
    return [...this.#original].some(matcher([glob]));
  }

  /** The protected files that no longer hold what they did. */
  broken(original: Files, now: Files): string[] {
    return [...original].filter(([path, file]) => this.#isProtected(path) && !hasSameBytes(file, now.get(path)))
      .map(([path]) => path);
  }
}

/**
 * Compares a folder with the files that it was made from. No process may still be using it. Changes that the rules
 * do not keep are `undone`, as are links, devices, `.git` and names that the tools could not take. `kept` is undefined
 * if the room would pass its limits.
 */
export function changesIn(folder: string, before: Files, rules: FileRules): { kept?: Changes; undone: string[] } {
  const kept: Changes = new Map();
  const undone = new Set<string>();
  const present = new Set<string>();
  let [count, size] = [0, 0];
  const isTooLarge = (): boolean => count > ROOM_LIMITS.files || size > ROOM_LIMITS.bytes;
  const visit = (path: string): void => {
    const old = before.get(path);
    const isOdd = path.length > PATH_CHARACTERS || /(^|\/)\.git$|[\p{Cc}\uFFFD]/u.test(path);
    const info = isOdd && !old ? undefined : Deno.lstatSync(join(folder, path));
    if (info?.isDirectory) return namesIn(join(folder, path)).forEach((name) => visit(join(path, name)));
    if (!info?.isFile || path === "work") return void undone.add(path);
    present.add(path);
    const isKept = rules.keeps(path);
    if (isKept || old) [count, size] = [count + 1, size + (isKept ? info.size : old!.bytes.length)];
    if (isTooLarge()) return;
    const file = isKept || info.size === old?.bytes.length ? readFile(join(folder, path)) : undefined;
    if (old && file && isSame(old, file)) return;
    if (isKept) kept.set(path, file!);
    else undone.add(path);
  };
  visit("");
  const restored = [];
  for (const path of before.keys()) {
    if (present.has(path)) continue;
    if (rules.keeps(path)) kept.set(path, null);
    else restored.push(path);
  }
  // A file that comes back takes its place from whatever was put there.
  const [files, folders] = [new Set(restored), new Set(restored.flatMap(foldersOf))];
  const displaced = [...kept.keys()].filter((path) => folders.has(path) || foldersOf(path).some((up) => files.has(up)));
  for (const path of displaced) kept.delete(path);
  return { kept: isTooLarge() ? undefined : kept, undone: [...new Set([...undone, ...restored, ...displaced])].sort() };
}

/** The folders above a relative path. */
export function foldersOf(path: string): string[] {
  return dirname(path) === "." ? [] : [dirname(path), ...foldersOf(dirname(path))];
}

/** A few of some paths, for a message. */
export function someOf(paths: string[]): string {
  return firstFew(paths.map((path) => path.slice(0, 200).replace(/\p{Cc}/gu, "?").toWellFormed()), 5);
}
