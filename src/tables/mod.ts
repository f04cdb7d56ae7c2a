/**
 * Imports tables. DuckDB reads and checks the rows, so none passes through JavaScript.
 *
 * @module
 */
import { append, type AppendOptions, type AppendSummary } from "../store/append.ts";
import { stageTable } from "./episodes.ts";
import type { TableMapping } from "./mapping.ts";
import { type LateOutcomeMapping, stageOutcomes } from "./outcomes.ts";
import { TABLE_SOURCE } from "./row_ids.ts";

export type { ScoreColumn, TableMapping } from "./mapping.ts";
export type { LateOutcomeMapping } from "./outcomes.ts";

export interface ImportOptions extends Omit<AppendOptions, "source"> {
  /** Is told of what is valid but doubtful. */
  note?: (message: string) => void;
}

/** Appends a table's rows as episodes, in one batch. */
export function importTable(
  store: string,
  path: string,
  mapping: TableMapping,
  { note = () => {}, onProgress }: ImportOptions = {},
): Promise<AppendSummary> {
  return append(store, { source: TABLE_SOURCE, inputs: [path], onProgress }, stageTable(path, mapping, note));
}

/** Appends a table's rows as late or corrected outcomes, in one batch. */
export function importOutcomes(
  store: string,
  path: string,
  mapping: LateOutcomeMapping,
  { note = () => {}, onProgress }: ImportOptions = {},
): Promise<AppendSummary> {
  return append(store, { source: "import outcomes", inputs: [path], onProgress }, stageOutcomes(path, mapping, note));
}
