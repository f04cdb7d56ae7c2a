import type { Cell, Format, Table } from "../text/formats.ts";
import { isForPrograms } from "./options.ts";
import { printTable } from "./output.ts";

/** Prints every column for programs, and only the `brief` ones in the formats that people read. */
export function printBrief(table: Table, format: Format, brief: string[]): Promise<void> {
  if (isForPrograms(format)) return printTable(table, format);
  const columns = table.columns.filter((name) => brief.includes(name));
  const cell = (row: Cell[], name: string): Cell => {
    const value = row[table.columns.indexOf(name)] ?? null;
    // A rounded threshold keeps other episodes than those that its bound is about.
    return name === "threshold" && value !== null ? String(value) : value;
  };
  return printTable({ columns, rows: table.rows.map((row) => columns.map((name) => cell(row, name))) }, format);
}
