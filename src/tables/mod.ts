/**
 * Imports tables. DuckDB reads and checks the rows, so none passes through JavaScript.
 *
 * @module
 */
import { append, type AppendOptions, type AppendSummary } from "../store/append.ts";
import { withDatabase } from "../store/database.ts";
import { scratchDir } from "../text/paths.ts";
import { shellWord } from "../text/shell.ts";
import { stageTable } from "./episodes.ts";
import type { TableMapping } from "./mapping.ts";
import { type LateOutcomeMapping, stageOutcomes } from "./outcomes.ts";
import { TABLE_SOURCE } from "./row_ids.ts";
import { openTable } from "./source.ts";
import { type Suggestion, suggestOptions } from "./suggestion.ts";
import type { TableForm } from "./table_source.ts";

export type { ScoreColumn, TableMapping } from "./mapping.ts";
export type { LateOutcomeMapping } from "./outcomes.ts";
export type { TableForm } from "./table_source.ts";

export interface ImportOptions extends Omit<AppendOptions, "source"> {
  /** Is told of what is valid but doubtful. */
  note?: (message: string) => void;
}

/** Appends a table's rows as episodes, in one batch. */
export function importTable(
  store: string,
  paths: string | string[],
  mapping: TableMapping,
  { note = () => {}, onProgress }: ImportOptions = {},
): Promise<AppendSummary> {
  return append(
    store,
    { source: TABLE_SOURCE, inputs: [paths].flat(), onProgress },
    stageTable([paths].flat(), mapping, note),
  );
}

/** Appends a table's rows as late or corrected outcomes, in one batch. */
export function importOutcomes(
  store: string,
  paths: string | string[],
  mapping: LateOutcomeMapping,
  { note = () => {}, onProgress }: ImportOptions = {},
): Promise<AppendSummary> {
  return append(
    store,
    { source: "import outcomes", inputs: [paths].flat(), onProgress },
    stageOutcomes([paths].flat(), mapping, note),
  );
}

/** A table's columns, and the command that would import it if any looks like a score or an outcome. */
export async function suggestImport(
  paths: string | string[],
  form: TableForm = {},
): Promise<{ columns: Suggestion["columns"]; command?: string }> {
  using workDir = scratchDir();
  const files = [paths].flat();
  const { columns, options } = await withDatabase(async (db) => {
    const source = await openTable(db, files, workDir.path, [], form);
    return await suggestOptions(db, source).catch((error) => Promise.reject(source.explain(error)));
  });
  const declared = (["sheet", "records", "encoding", "delimiter"] as const)
    .flatMap((name) => (form[name] === undefined ? [] : [`--${name}`, form[name]]));
  const words = ["metacog", "import", "table", ...files, ...declared, ...options.flat()].map(shellWord);
  return { columns, command: options.length ? words.join(" ") : undefined };
}
