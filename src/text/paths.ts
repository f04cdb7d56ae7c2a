/**
 * Where paths lead, and the few things that are done with whole files and folders.
 *
 * @module
 */
import { createHash } from "node:crypto";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { InputError, messageOf } from "../errors.ts";

/** Undefined where there is no such path. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return;
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** Where a path leads once its links are followed, even if its end does not exist yet. */
export function followLinks(path: string, hops: number = 40): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    if (dirname(path) === path) return path;
    const folder = followLinks(dirname(path), hops);
    const real = join(folder, basename(path));
    try {
      // Writing to a link whose target is missing creates the target.
      const target = Deno.readLinkSync(real);
      return hops > 0 ? followLinks(isAbsolute(target) ? target : `${folder}${sep}${target}`, hops - 1) : real;
    } catch {
      return real;
    }
  }
}

/** The same for a path that will be joined to others before it is opened, which takes out each `..` first. */
export function realPath(path: string): string {
  return followLinks(resolve(path));
}

/** Whether a path is a folder itself, or inside it. Both are absolute. */
export function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** A new, empty folder, which is removed with all that it holds. */
export function scratchDir(options: Deno.MakeTempOptions = { prefix: "metacog-" }): { path: string } & Disposable {
  const path = Deno.makeTempDirSync(options);
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** SHA-256 of a file of any size. */
export async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  using file = await Deno.open(path);
  const buffer = new Uint8Array(2 ** 20);
  for (let read; (read = await file.read(buffer)) !== null;) hash.update(buffer.subarray(0, read));
  return hash.digest("hex");
}
