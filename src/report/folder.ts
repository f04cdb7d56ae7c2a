/**
 * Replaces an earlier report in a folder, whole or not at all, and touches no file that it did not write.
 *
 * @module
 */
import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import { unlessMissing } from "../store/snapshot.ts";
import { readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";

const INDEX = ".metacog-report.json";
const OWN_PATH = /^(report\.(html|md)|charts\/[\w-]+\.svg|tables\/\w+\.csv)$/;
const indexSchema = z.strictObject({ format: z.literal(1), files: z.record(z.string().regex(OWN_PATH), z.string()) });

/** `files` maps paths within `dir` to their text. */
export async function writeFolder(dir: string, files: Map<string, string>): Promise<void> {
  const hashes = Object.fromEntries([...files].map(([path, text]) => [path, sha256(text)]));
  const index = `${JSON.stringify({ format: 1, files: hashes }, null, 2)}\n`;
  try {
    const earlier = await earlierFiles(dir);
    for (const path of files.keys()) {
      const found = hashAt(join(dir, path));
      if (found === undefined || found === earlier[path] || found === hashes[path]) continue;
      throw new InputError(
        `${join(dir, path)} ${path in earlier ? "was changed since metacog wrote it" : "was not written by metacog"}`,
        "Nothing was written. Move or delete it, or give --out another folder.",
      );
    }
    const stale = Object.keys(earlier).filter((path) => !files.has(path) && hashAt(join(dir, path)) === earlier[path]);
    replace(dir, new Map([...files, [INDEX, index]]), stale);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `cannot write the report to ${dir}: ${messageOf(error)}`,
      "Nothing was changed. Give --out a folder that you can write to.",
    );
  }
}

async function earlierFiles(dir: string): Promise<Record<string, string>> {
  const path = join(dir, INDEX);
  if (!unlessMissing(() => Deno.lstatSync(path))) return {};
  try {
    return parseWith(indexSchema, await readJson(path), path).files;
  } catch (error) {
    throw new InputError(messageOf(error), "Nothing was written. Give --out another folder, or empty this one.");
  }
}

/** Undefined when nothing is there; null for a folder or a link, which is never ours. */
function hashAt(path: string): string | null | undefined {
  return unlessMissing(() => (Deno.lstatSync(path).isFile ? sha256(Deno.readFileSync(path)) : null));
}

// Everything is written aside first. After that there are only renames, which are undone if one fails.
function replace(dir: string, files: Map<string, string>, stale: string[]): void {
  const undo: (() => void)[] = [];
  const makeFolder = (path: string): void => {
    const first = mkdirSync(resolve(path), { recursive: true });
    if (first) undo.push(() => Deno.removeSync(first, { recursive: true }));
  };
  const move = (from: string, to: string): void => {
    Deno.renameSync(from, to);
    undo.push(() => Deno.renameSync(to, from));
  };
  try {
    makeFolder(dir);
    const workDir = Deno.makeTempDirSync({ dir, prefix: ".metacog-report-" });
    const clear = (): void => Deno.removeSync(workDir, { recursive: true });
    undo.push(clear);
    const staged = [...files].map(([path, text], index) => {
      Deno.writeTextFileSync(join(workDir, `new-${index}`), text);
      return { from: join(workDir, `new-${index}`), to: join(dir, path) };
    });
    for (const [index, path] of [...stale, ...files.keys()].entries()) {
      unlessMissing(() => move(join(dir, path), join(workDir, `old-${index}`)));
    }
    for (const { from, to } of staged) {
      makeFolder(dirname(to));
      move(from, to);
    }
    clear();
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
}
