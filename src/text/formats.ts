/**
 * Rows as a terminal table, CSV, JSON, Markdown or LaTeX. Users' text stays text in each.
 *
 * @module
 */
import { stringify } from "csv-stringify/sync";
import { escapeLatex, latexNumber, latexTable } from "./latex.ts";
import defer * as terminal from "./terminal_table.ts";

export type Cell = string | number | bigint | boolean | null | Cell[] | { [key: string]: Cell };
export type TextFormat = "table" | "csv" | "json" | "markdown" | "latex";
export type Format = TextFormat | "xlsx";

/** Column names are kept apart from the rows, so that an empty result still has a header. */
export interface Table {
  columns: string[];
  rows: Cell[][];
}

/** The cells of one column; undefined ones if the table lacks it. */
export function cellsOf({ columns, rows }: Table, name: string): (Cell | undefined)[] {
  return rows.map((row) => row[columns.indexOf(name)]);
}

/** A table's rows as objects. */
/** The rows of a table as objects. */
export function recordsOf({ columns, rows }: Table): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null])));
}

/** Objects as a table. Columns default to the keys of the first; a missing value is null. */
export function toTable(records: readonly object[], columns: string[] = Object.keys(records[0] ?? {})): Table {
  return { columns, rows: records.map((record) => columns.map((name) => Reflect.get(record, name) ?? null)) };
}

/**
 * Text that ends with a newline. CSV and JSON keep full precision; the others round for reading.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(formatTable({ columns: ["model", "n"], rows: [["=1+1", -2]] }, "csv"), "model,n\n'=1+1,-2\n");
 * ```
 */
export function formatTable(table: Table, format: TextFormat, width: number = Infinity): string {
  switch (format) {
    case "csv":
      return csvLines([table.columns, ...table.rows]);
    case "json":
      return table.rows.length ? `[\n${jsonRows(table.columns, table.rows)}\n]\n` : "[]\n";
    case "markdown":
      return markdownTable([table.columns, ...table.rows].map(asMarkdown), numericColumns(table));
    case "latex":
      return latexTable(asLatex(table), numericColumns(table));
    case "table":
      return terminal.terminalTable(
        table.columns,
        table.rows.map((row) => row.map(readable)),
        numericColumns(table),
        width,
      );
  }
}

/** Rows that come a part at a time, and may not fit in memory. */
export interface TableStream {
  columns: string[];
  parts: AsyncIterable<Cell[][]> | Iterable<Cell[][]>;
  /** In place of `parts`: the rows as CSV, for those who asked for that. */
  csv?: AsyncIterable<Uint8Array>;
}

/** The text of `formatTable`, in pieces. A terminal table and a LaTeX one need all of their rows at once. */
export async function* formatStream(
  { columns, parts }: TableStream,
  format: TextFormat,
  width?: number,
): AsyncGenerator<string> {
  if (format === "table" || format === "latex") {
    return yield formatTable({ columns, rows: (await Array.fromAsync(parts)).flat() }, format, width);
  }
  let isFirst = true;
  for await (const rows of parts) {
    if (rows.length === 0) continue;
    if (format === "json") yield `${isFirst ? "[" : ","}\n${jsonRows(columns, rows)}`;
    else if (isFirst) yield formatTable({ columns, rows }, format);
    else yield format === "csv" ? csvLines(rows) : markdownRows(rows.map(asMarkdown));
    isFirst = false;
  }
  if (isFirst) yield formatTable({ columns, rows: [] }, format);
  else if (format === "json") yield "\n]\n";
}

/** A spreadsheet runs text that starts with one of these. */
export const FORMULA_STARTS = new Set("=+-@\t\r");

/** CSV rows. Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers never do. */
export function csvLines(rows: Cell[][]): string {
  const field = (cell: Cell): string => {
    if (cell === null) return "";
    if (typeof cell === "string") return FORMULA_STARTS.has(cell[0]!) ? `'${cell}` : cell;
    return typeof cell === "object" ? jsonValue(cell) : String(cell);
  };
  return stringify(rows.map((row) => row.map(field)));
}

function jsonRows(columns: string[], rows: Cell[][]): string {
  return rows.map((row) => jsonRow(columns, row)).join(",\n");
}

/** One row as a JSON object. */
export function jsonRow(columns: string[], row: Cell[]): string {
  return `{${columns.map((name, index) => `${JSON.stringify(name)}:${jsonValue(row[index] ?? null)}`).join(",")}}`;
}

function jsonValue(cell: Cell): string {
  if (typeof cell === "bigint") return String(cell);
  if (Array.isArray(cell)) return `[${cell.map(jsonValue).join(",")}]`;
  return cell !== null && typeof cell === "object"
    ? jsonRow(Object.keys(cell), Object.values(cell))
    : JSON.stringify(cell);
}

/** Text that Markdown shows as written, on one line. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
    .replace(/\s*[\r\n]\s*/g, " ");
}

/** A table of cells that are Markdown already. The first row is the header. */
export function markdownTable([head = [], ...body]: string[][], isNumeric: boolean[]): string {
  return markdownRows([head, isNumeric.map((isRight) => (isRight ? "---:" : "---")), ...body]);
}

function markdownRows(rows: string[][]): string {
  return rows.map((row) => `| ${row.join(" | ")} |\n`).join("");
}

function asMarkdown(row: Cell[]): string[] {
  return row.map((cell) => escapeMarkdown(readable(cell)));
}

/** The numbers of a column get as many decimals as any of them needs, up to four, so that their points line up. */
function asLatex({ columns, rows }: Table): string[][] {
  const needed = (cell: Cell | undefined): number =>
    typeof cell === "number" && Number.isFinite(cell) && !Number.isInteger(cell)
      ? cell.toFixed(4).replace(/(?<!\.0*)0+$/, "").split(".")[1]!.length
      : 0;
  const decimals = columns.map((_, index) => rows.reduce((most, row) => Math.max(most, needed(row[index])), 0));
  const latex = (cell: Cell, index: number): string => {
    if (typeof cell === "number" || typeof cell === "bigint") return latexNumber(cell, decimals[index]!);
    return cell === null ? "--" : escapeLatex(readable(cell));
  };
  return [columns, ...rows].map((row) => row.map(latex));
}

function numericColumns({ columns, rows }: Table): boolean[] {
  return columns.map((_, index) => rows.some((row) => ["number", "bigint"].includes(typeof row[index])));
}

/** A cell for a person to read. Rounding never turns a number into a whole one: 0.9999993 is not shown as 1. */
export function readable(cell: Cell): string {
  if (typeof cell !== "number") return typeof cell === "string" ? cell : jsonValue(cell);
  if (Number.isInteger(cell) || !Number.isFinite(cell)) return String(cell);
  const rounded = Number(Math.abs(cell) < 0.01 ? cell.toPrecision(3) : cell.toFixed(4));
  return String(Number.isInteger(rounded) ? Number(cell.toPrecision(12)) : rounded);
}
