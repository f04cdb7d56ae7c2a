import { join } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { statOf } from "../text/paths.ts";

/**
 * The files under a folder, in a fixed order. Hidden entries and `node_modules` are left out, and so are links to
 * folders, which could lead in a circle.
 *
 * @param isWhole Whether a folder is to be listed itself, in place of what it holds.
 */
export function filesUnder(folder: string, isWhole?: (folder: string) => boolean): string[] {
  if (isWhole?.(folder)) return [folder];
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(folder)];
  } catch (error) {
    throw new InputError(`${folder} cannot be read: ${messageOf(error)}`);
  }
  return entries.filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap(({ name, isDirectory, isFile, isSymlink }) => {
      const path = join(folder, name);
      if (isDirectory) return filesUnder(path, isWhole);
      return isFile || (isSymlink && (statOf(path)?.isFile || isWhole?.(path))) ? [path] : [];
    }).sort();
}

/** What lies directly in a folder that the user did not ask for, and need not be allowed to list. */
export function entriesBeside(folder: string): (Deno.DirEntry & { path: string })[] {
  try {
    return [...Deno.readDirSync(folder)].map((entry) => ({ ...entry, path: join(folder, entry.name) }));
  } catch {
    return [];
  }
}
