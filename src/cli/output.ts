/**
 * Data goes to stdout; progress and messages go to stderr.
 *
 * @module
 */
import { InputError, messageOf } from "../errors.ts";
import type { Cell, Format, Table, TableStream } from "../text/formats.ts";
import { isForPrograms } from "./options.ts";

/** Writes all of the text to stdout. */
export function print(text: string | Uint8Array): void {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  for (let written = 0; written < bytes.length;) written += Deno.stdout.writeSync(bytes.subarray(written));
}

/** Prints rows in the chosen format, fitted to the terminal if there is one. */
export async function printTable(table: Table, format: Format): Promise<void> {
  if (format === "xlsx") return await printStream({ columns: table.columns, parts: [table.rows] }, format);
  const { formatTable } = await import("../text/formats.ts");
  print(formatTable(table, format, terminalWidth()));
}

/** Prints objects as rows. Columns default to the keys of the first. */
export async function printRecords(records: readonly object[], format: Format, columns?: string[]): Promise<void> {
  await printTable((await import("../text/formats.ts")).toTable(records, columns), format);
}

/** Prints every column for programs, and only the `brief` ones, in that order, in the formats that people read. */
export async function printBrief(table: Table, format: Format, brief: string[]): Promise<void> {
  if (isForPrograms(format)) return await printTable(table, format);
  const records = (await import("../text/formats.ts")).recordsOf(table);
  // A rounded threshold keeps other episodes than those that its bound is about.
  const exact = records.map((record) => ({ ...record, threshold: record.threshold?.toString() }));
  await printRecords(exact, format, brief.filter((name) => table.columns.includes(name)));
}

/** A terminal table is laid out in memory, and nobody reads more. */
const MOST_TABLE_ROWS = 2000;

/** Prints a result of any size. A terminal table stops after its first rows, and says so. */
export async function printStream({ columns, parts, csv }: TableStream, format: Format): Promise<void> {
  if (format === "xlsx") return print(await (await import("../text/xlsx.ts")).workbook([{ columns, parts }], "result"));
  const { formatStream, formatTable } = await import("../text/formats.ts");
  if (format !== "table") {
    for await (const text of formatStream({ columns, parts }, format)) print(text);
    for await (const bytes of csv ?? []) print(bytes);
    return;
  }
  const rows: Cell[][] = [];
  for await (const part of parts) if (rows.push(...part) > MOST_TABLE_ROWS) break;
  if (columns.join() === "explain_key,explain_value") return print(rows.map(([, plan]) => `${plan}\n`).join(""));
  const text = formatTable({ columns, rows: rows.slice(0, MOST_TABLE_ROWS) }, format, terminalWidth());
  print(text);
  if (rows.length > 1 && !text.startsWith("┌")) {
    say(`note: ${columns.length} columns do not fit side by side. Select fewer to get a table.`);
  }
  if (rows.length > MOST_TABLE_ROWS) {
    say(`note: only the first ${MOST_TABLE_ROWS} rows are shown. Every other --format prints all.`);
  }
}

const OUT_OF_MEMORY = {
  message: "there is not enough memory for this",
  advice: "Allow more with METACOG_MEMORY, such as METACOG_MEMORY=8GB, or take fewer episodes at a time.",
};

/** An error and its advice, without a stack trace unless METACOG_DEBUG is set. */
export function sayError(error: unknown): void {
  const { message, advice } = messageOf(error).includes("Out of Memory Error")
    ? OUT_OF_MEMORY
    : { message: messageOf(error), advice: error instanceof InputError && error.advice };
  say(`error: ${message}`);
  if (advice) say(`  ${advice}`);
  if (Deno.env.get("METACOG_DEBUG")) console.error(error);
}

/** A message for the person at the terminal. */
export function say(message: string): void {
  console.error("%s", message.replace(/[^\P{Cc}\n\t]/gu, "?"));
}

/** Shows a spinner while long work runs, on a terminal only. `work` may update its text. */
export async function withProgress<T>(text: string, work: (update: (text: string) => void) => Promise<T>): Promise<T> {
  if (!Deno.stderr.isTerminal()) return await work(() => {});
  const { default: yoctoSpinner } = await import("yocto-spinner");
  const spinner = yoctoSpinner({ text });
  const delay = setTimeout(() => spinner.start(), 400);
  try {
    return await work((next) => (spinner.text = next));
  } finally {
    clearTimeout(delay);
    spinner.stop();
  }
}

export function terminalWidth(): number {
  const declared = Number(Deno.env.get("COLUMNS"));
  if (declared >= 20) return declared;
  return Deno.stdout.isTerminal() ? Math.max(20, Deno.consoleSize().columns || 80) : Infinity;
}
