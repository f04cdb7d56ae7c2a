/**
 * Keeps metacog from writing to a folder that it observes.
 *
 * @module
 */
import { basename, dirname, join, resolve, sep } from "node:path";
import { InputError, messageOf } from "../errors.ts";

/** `dir` is another system's own folder, such as a checkout. The default store lies in the current one. */
export function refuseStoreInside(dir: string, store: string): void {
  if (!statOf(dir)?.isDirectory || !join(realPathOf(store), sep).startsWith(join(realPathOf(dir), sep))) return;
  throw new InputError(
    `the store ${store} lies inside ${dir}, and metacog never writes to a folder that it observes`,
    "Give --store a folder outside it, such as --store ../metacog-store.",
  );
}

/** Undefined where there is no such path. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return;
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

function realPathOf(path: string): string {
  const absolute = resolve(path);
  return statOf(absolute) ? Deno.realPathSync(absolute) : join(realPathOf(dirname(absolute)), basename(absolute));
}
