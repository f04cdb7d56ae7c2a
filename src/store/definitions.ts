/**
 * The statements of `sql/`, and which of them a query needs.
 *
 * @module
 */
import { join } from "node:path";
import { packageFile } from "../text/package_files.ts";

export interface Definition {
  /** What the statement creates; undefined for a comment. */
  name?: string;
  sql: string;
  stage?: Stage;
}

/** A definition whose result is computed once. `sql/33_stages.sql` explains the kinds. */
export interface Stage {
  kind: "stage" | "kept stage" | "kept stage, by slice" | "macro";
  query: string;
}

export const CREATE_VIEW = "create or replace view ";
export const CREATE_MACRO = "create or replace macro ";

const SQL_DIR = packageFile("sql");
// A stage's mark, and the statement up to the first line that ends in a semicolon and is no comment.
const STATEMENT = /^(?:-- ((?:kept )?stage(?:, by slice|: .*)?)\n)?((?:create|comment on) [^]*?;(?<!^ *--.*))$/gm;
let cached: Definition[] | undefined;

/** Every statement of `sql/`, in the order of its files. There, each begins a line with `create` or `comment on`. */
export function sqlDefinitions(): Definition[] {
  if (cached) return cached;
  const files = [...Deno.readDirSync(SQL_DIR)].map(({ name }) => name).filter((name) => name.endsWith(".sql")).sort();
  const text = files.map((file) => Deno.readTextFileSync(join(SQL_DIR, file))).join("\n").replaceAll("\r", "");
  const statements = text.matchAll(STATEMENT);
  return cached = [...statements].map(([, mark, statement]) => {
    const sql = statement!.replace(/\n *(--.*)?(?=\n)/g, "");
    return { name: sql.match(/^create or replace \w+ (\w+)/)?.[1], sql, stage: mark ? stageOf(mark, sql) : undefined };
  });
}

function stageOf(mark: string, sql: string): Stage {
  if (mark.startsWith("stage: ")) return { kind: "macro", query: mark.slice("stage: ".length) };
  return { kind: mark as Stage["kind"], query: sql.replace(/^.*? as\s/, "").slice(0, -1) };
}

/** Words, not tokens: a view may be named inside a string, as in `metrics(source := 'forecasts')`. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\w+/g) ?? [];
}

/**
 * The definitions that a query may need, in their own order, in which each uses only those before it.
 * Parsing them all takes longer than most queries, so a command creates no more than these.
 *
 * @param textOf What a definition needs in turn.
 */
export function definitionsFor(
  sql: string,
  definitions: Definition[],
  textOf: (definition: Definition) => string,
): Definition[] {
  const words = new Set(wordsOf(sql));
  return definitions.toReversed().filter((definition) => {
    if (!definition.name || !words.has(definition.name)) return false;
    for (const word of wordsOf(textOf(definition))) words.add(word);
    return true;
  }).reverse();
}
