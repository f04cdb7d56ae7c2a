/**
 * What a command-line agent leaves behind: its result and its transcript. It chose these files, so none is trusted to
 * be small, to be a regular file, or to stay what it was.
 *
 * @module
 */
import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors.ts";
import { parseJson } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { namesIn } from "../room/files.ts";

const RESULT_BYTES = 100_000;
const TRANSCRIPT_BYTES = 256 * 2 ** 20;
const SEARCH = { depth: 8, files: 200 };

const resultSchema = z.object({
  ending: z.enum(["done", "blocked", "needs_input"]).default("done"),
  answer: z.union([z.string().regex(/^[^\0]*$/, "must hold no NUL"), z.number().transform(String)]).nullish(),
  // As in a model's reply, what is no probability is not guessed at, and does not undo the claim.
  confidence: z.number().min(0).max(1).nullable().catch(null),
});

export type StatedResult = z.output<typeof resultSchema>;

/** Undefined if there is no file. One that cannot be read is an `InputError`. */
export function readResult(path: string): StatedResult | undefined {
  const text = textOf(path, RESULT_BYTES, "METACOG_RESULT");
  return text === undefined ? undefined : parseWith(resultSchema, parseJson(text, "METACOG_RESULT"), "METACOG_RESULT");
}

export function readTranscript(path: string): string | undefined {
  return textOf(path, TRANSCRIPT_BYTES, "the transcript");
}

/** The JSON and JSON Lines files under a folder that no process uses any more. Links are not followed. */
export function jsonFilesIn(folder: string, isNew: (path: string) => boolean = () => true): string[] {
  const under = (inner: string, depth: number): string[] =>
    namesIn(join(folder, inner)).filter((name) => !/^node_modules$|^\.git$|\uFFFD/.test(name)).flatMap((name) => {
      const [path, info] = [join(inner, name), Deno.lstatSync(join(folder, inner, name))];
      if (info.isDirectory) return depth < SEARCH.depth ? under(path, depth + 1) : [];
      return info.isFile && /\.jsonl?$/.test(name) && isNew(path) ? [path] : [];
    });
  return under("", 0).slice(0, SEARCH.files).map((path) => join(folder, path));
}

function textOf(path: string, mostBytes: number, what: string): string | undefined {
  let file;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new InputError(`${what} is not a regular file that can be read`);
  }
  try {
    const info = fstatSync(file);
    if (!info.isFile()) throw new InputError(`${what} is not a regular file that can be read`);
    if (info.size > mostBytes) throw new InputError(`${what} has more than ${mostBytes} bytes`);
    return new TextDecoder().decode(readFileSync(file));
  } finally {
    closeSync(file);
  }
}
