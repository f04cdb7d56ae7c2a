/**
 * A small file that a command writes for the user, at the path of `--out`.
 *
 * @module
 */
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError, shown } from "../errors.ts";
import { holds, realPath } from "../text/paths.ts";

/** Refuses a path that cannot be written, before the store is changed. */
export function checkUserFile(path: string, store: string): void {
  const folder = dirname(resolve(path));
  if (path === "" || path === "-" || statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    throw new InputError(`--out must name a file, found ${shown(path)}`);
  }
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${path}: its folder does not exist`, "Create it, or choose another --out.");
  }
  if (holds(realPath(store), realPath(folder))) {
    throw new InputError(`${path} is inside the store`, "Choose an --out outside it.");
  }
  Deno.removeSync(Deno.makeTempFileSync({ dir: folder, prefix: ".metacog-" }));
}

/** Writes it whole or not at all. */
export function writeUserFile(path: string, text: string): void {
  const pending = resolve(dirname(path), `.metacog-${crypto.randomUUID()}`);
  try {
    Deno.writeTextFileSync(pending, text);
    Deno.renameSync(pending, path);
  } finally {
    if (existsSync(pending)) Deno.removeSync(pending);
  }
}
