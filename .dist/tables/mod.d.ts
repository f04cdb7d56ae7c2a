/**
 * Imports tables. DuckDB reads and checks the rows, so none passes through JavaScript.
 *
 * @module
 */
import { type AppendOptions, type AppendSummary } from "../store/append.js";
import type { TableMapping } from "./mapping.js";
import { type LateOutcomeMapping } from "./outcomes.js";
import { type Suggestion } from "./suggestion.js";
import type { TableForm } from "./table_source.js";
export type { ScoreColumn, TableMapping } from "./mapping.js";
export type { LateOutcomeMapping } from "./outcomes.js";
export type { TableForm } from "./table_source.js";
export interface ImportOptions extends Omit<AppendOptions, "source"> {
    /** Is told of what is valid but doubtful. */
    note?: (message: string) => void;
}
/** Appends a table's rows as episodes, in one batch. */
export declare function importTable(store: string, paths: string | string[], mapping: TableMapping, { note, onProgress }?: ImportOptions): Promise<AppendSummary>;
/** Appends a table's rows as late or corrected outcomes, in one batch. */
export declare function importOutcomes(store: string, paths: string | string[], mapping: LateOutcomeMapping, { note, onProgress }?: ImportOptions): Promise<AppendSummary>;
/** A table's columns, and the command that would import it if any looks like a score or an outcome. */
export declare function suggestImport(paths: string | string[], form?: TableForm): Promise<{
    columns: Suggestion["columns"];
    command?: string;
}>;
