import type { Buffer } from "node:buffer";

/** A file that can be read more than once. */
export interface TableFile {
  /** As it appears in messages. */
  name: string;
  path: string;
  /** Its first bytes. */
  head: Buffer;
}

/** A table of any format, as text. */
export interface TableSource extends TableFile {
  columns: string[];
  /** A query for the rows that are not blank, in the file's order, with the text columns c0, c1, ... */
  scan: string;
  /** The file and line of a row of `scan`. The first row is 1. */
  locate(row: number): Promise<string>;
  /** Throws if a finished scan passed over rows that do not fit the header. */
  checkShape(): Promise<void>;
}

/** In a column's name, stands for the name of any model. */
export const MODEL_SLOT = "{model}";

/** Whether a column answers to a name, whatever its letter case and outer spaces. */
export function matchesName(name: string, column: string): boolean {
  return folded(name) === folded(column);
}

/** The model that makes `pattern` name this column, if any does. */
export function modelIn(pattern: string, column: string): string | undefined {
  const [before, after] = pattern.trim().normalize().split(MODEL_SLOT);
  if (after === undefined) return;
  return new RegExp(`^${RegExp.escape(before!)}(.+)${RegExp.escape(after)}$`, "is").exec(column.trim().normalize())
    ?.[1];
}

function folded(name: string): string {
  return name.trim().normalize().toLowerCase();
}
