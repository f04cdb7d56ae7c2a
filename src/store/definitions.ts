/**
 * The statements of `sql/`.
 *
 * @module
 */
import { join } from "node:path";

export interface Definition {
  /** What the statement creates; undefined for a comment. */
  name?: string;
  sql: string;
}

const SQL_DIR = join(import.meta.dirname!, "../../sql");
let cached: Definition[] | undefined;

/** Every statement of `sql/`, in the order of its files. */
export function sqlDefinitions(): Definition[] {
  return cached ??= [...Deno.readDirSync(SQL_DIR)]
    .map(({ name }) => name).filter((name) => name.endsWith(".sql")).sort()
    .flatMap((file) =>
      Deno.readTextFileSync(join(SQL_DIR, file)).replace(/^\s*--.*\n/gm, "").split(/^(?=create |comment on )/m)
    )
    .map((sql) => ({ name: /^create or replace (?:view|macro) (\w+)/.exec(sql)?.[1], sql: sql.trim() }))
    .filter(({ sql }) => sql !== "");
}

/**
 * The definitions that a query may need, in their own order, in which each uses only those before it.
 * Creating a view costs as much as planning it, so a command creates no more than these.
 */
export function definitionsFor(sql: string, definitions: Definition[]): Definition[] {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\w+/g) ?? [];
  const words = new Set(wordsOf(sql));
  return definitions.toReversed().filter((definition) => {
    if (!definition.name || !words.has(definition.name)) return false;
    for (const word of wordsOf(definition.sql)) words.add(word);
    return true;
  }).reverse();
}

export { storeDefinitions } from "./stored_views.ts";
