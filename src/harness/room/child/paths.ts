/**
 * One rule for every tool: a path is relative, has no "..", and passes through real folders only.
 * Deno's permissions do not give this, because they follow symbolic links.
 *
 * @module
 */

/** A call that cannot be done. The message goes to the model. */
export class Refusal extends Error {}

const NAME_BYTES = 200;
const PATH_BYTES = 800;

/** What is at the path, or undefined if nothing is. */
export function inspect(path: string): Deno.FileInfo | undefined {
  const parts = path.split("/");
  if (parts.some((part) => part === "" || part === "..") || /[\\\p{Cc}]/u.test(path)) {
    throw new Refusal('A path must be relative to the top folder, without ".." or backslashes.');
  }
  if (byteLength(path) > PATH_BYTES || parts.some((part) => byteLength(part) > NAME_BYTES)) {
    throw new Refusal(`A path may have ${PATH_BYTES} bytes, and a name ${NAME_BYTES}.`);
  }
  let info: Deno.FileInfo | undefined;
  for (let depth = 1; depth <= parts.length; depth++) {
    if (info && !info.isDirectory) throw new Refusal("The path goes through a file.");
    try {
      info = Deno.lstatSync(parts.slice(0, depth).join("/"));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return undefined;
      throw error;
    }
    if (!info.isFile && !info.isDirectory) throw new Refusal("Only regular files and folders can be used.");
  }
  return info;
}

export function existing(path: string): Deno.FileInfo {
  const info = inspect(path);
  if (!info) throw new Refusal("There is no such file or folder.");
  return info;
}

/** The lines of a file, or undefined if it is not text. */
export async function linesOf(path: string): Promise<string[] | undefined> {
  const checked = existing(path);
  if (!checked.isFile) throw new Refusal("That is a folder.");
  const file = Deno.openSync(path);
  const opened = file.statSync();
  const text = await new Response(file.readable).text();
  if (opened.ino !== checked.ino || opened.dev !== checked.dev) throw new Refusal("The file changed as it was opened.");
  if (text.includes("\0")) return undefined;
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** The paths of a folder's regular files and folders, sorted. */
export function entriesOf(folder: string): { path: string; isDirectory: boolean }[] {
  return [...Deno.readDirSync(folder)]
    .filter(({ isFile, isDirectory }) => isFile || isDirectory)
    .map(({ name, isDirectory }) => ({ path: folder === "." ? name : `${folder}/${name}`, isDirectory }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}
