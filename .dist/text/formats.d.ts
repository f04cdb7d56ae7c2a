export type Cell = string | number | bigint | boolean | null | Cell[] | {
    [key: string]: Cell;
};
export type Format = "table" | "csv" | "json" | "markdown" | "latex";
/** Column names are kept apart from the rows, so that an empty result still has a header. */
export interface Table {
    columns: string[];
    rows: Cell[][];
}
/** Objects as a table. Columns default to the keys of the first; a missing value is null. */
export declare function toTable(records: readonly object[], columns?: string[]): Table;
/**
 * Text that ends with a newline. CSV and JSON keep full precision; the others round for reading.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(formatTable({ columns: ["model", "n"], rows: [["=1+1", -2]] }, "csv"), "model,n\n'=1+1,-2\n");
 * ```
 */
export declare function formatTable(table: Table, format: Format, width?: number): string;
/** Rows that come a part at a time, and may not fit in memory. */
export interface TableStream {
    columns: string[];
    parts: AsyncIterable<Cell[][]> | Iterable<Cell[][]>;
    /** In place of `parts`: the rows as CSV, for those who asked for that. */
    csv?: AsyncIterable<Uint8Array>;
}
/** The text of `formatTable`, in pieces. A terminal table and a LaTeX one need all of their rows at once. */
export declare function formatStream({ columns, parts }: TableStream, format: Format, width?: number): AsyncGenerator<string>;
/** A spreadsheet runs text that starts with one of these. */
export declare const FORMULA_STARTS: Set<string>;
/** CSV rows. Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers never do. */
export declare function csvLines(rows: Cell[][]): string;
/** One row as a JSON object. */
export declare function jsonRow(columns: string[], row: Cell[]): string;
/** Text that Markdown shows as written, on one line. */
export declare function escapeMarkdown(text: string): string;
/** A table of cells that are Markdown already. The first row is the header. */
export declare function markdownTable([head, ...body]: string[][], isNumeric: boolean[]): string;
/** A cell for a person to read. Rounding never turns a number into a whole one: 0.9999993 is not shown as 1. */
export declare function readable(cell: Cell): string;
