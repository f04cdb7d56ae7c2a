/**
 * Opens the files of eval tools, and says so when a file belongs to another tool.
 *
 * @module
 */
import { basename } from "node:path";
import { InputError } from "../../errors.ts";
import { readText } from "../../text/files.ts";
import { parsePythonJson, valueAt } from "../json.ts";

export type ToolName = "inspect" | "lm-eval" | "tau-bench" | "promptfoo";

/** A file with nothing to import. Given by name it is an error; in a folder it is reported and skipped. */
export class UnusableFile extends InputError {}

/** The advice for a file that is the right tool's, but not as expected. */
export const LAYOUT_ADVICE = "The file was edited, or comes from a newer version of the tool than metacog knows.";

/** The one JSON value of a file that `tool` wrote. */
export async function readDocument(path: string, tool: ToolName): Promise<unknown> {
  refuseByName(path, tool);
  const text = await readText(path);
  // An empty file is one that was cut off, which the parser says.
  if (!/^\s*([[{]|$)/.test(text)) throw foreignFile(path, tool);
  const document = parsePythonJson(text, path);
  const writer = writerOf(document);
  if (writer !== tool) throw foreignFile(path, tool, writer);
  return document;
}

/** Refuses a file whose name shows that another tool wrote it. */
export function refuseByName(path: string, tool: ToolName): void {
  const writer = /\.eval$/i.test(path) ? "inspect" : /^samples_.*\.jsonl$/i.test(basename(path)) ? "lm-eval" : tool;
  if (writer !== tool) throw foreignFile(path, tool, writer);
}

const EXPECTED: Record<ToolName, string> = {
  "inspect": "an Inspect log, which has `version` and `eval`",
  "lm-eval": "an lm-eval samples file, which has a `doc_id` on every line",
  "tau-bench": "a tau-bench result, which is a list of runs with `reward` or has `simulations`",
  "promptfoo": "a promptfoo result, which has `results.version`, or a `promptIdx` on every line",
};

export function foreignFile(path: string, tool: ToolName, writer?: ToolName): UnusableFile {
  return new UnusableFile(
    `${path} is not ${EXPECTED[tool]}`,
    writer ? `It looks like a file for \`import ${writer}\`.` : "`metacog import --help` lists the formats.",
  );
}

/** The tool whose layout a value has. */
export function writerOf(value: unknown): ToolName | undefined {
  const has = (...keys: string[]): boolean => valueAt(value, keys) !== undefined;
  if (has("eval") && has("version")) return "inspect";
  if (has("simulations") || has("simulation_index") || (has("0", "reward") && has("0", "task_id"))) return "tau-bench";
  if (has("results", "version") || has("promptIdx")) return "promptfoo";
  if (has("doc_id") || has("n-shot")) return "lm-eval";
}

/** Refuses a file whose format version is not the one that is known. */
export function requireVersion(path: string, found: unknown, known: number): void {
  if (found === known) return;
  if (typeof found !== "number") throw new InputError(`${path}: the format version is not a number`, LAYOUT_ADVICE);
  throw new InputError(
    `${path} has format version ${found}, which is ${found > known ? "newer" : "older"} than version ${known}, ` +
      "the one that metacog reads",
    found > known ? "Update metacog." : "Export it again with a current version of the tool.",
  );
}
