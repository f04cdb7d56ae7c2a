/**
 * Opens a CSV, TSV, JSON, JSON Lines or Parquet file as columns of text. No type is ever inferred,
 * so `007` stays `007` and a column may change its look at any row.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { InputError, messageOf, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { exactPattern, identifier, parquetScan } from "../store/quote.ts";
import { displayName, openInput, textPieces } from "../text/files.ts";
import { openCsv } from "./csv.ts";
import { openJson } from "./json.ts";
import { matchesName, type TableFile, type TableSource } from "./table_source.ts";

/** Enough for the rows above a header, and for a header of thousands of columns. */
const HEAD_BYTES = 2 ** 19;

const BYTE_ORDER_MARK = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/;

const FOREIGN_FILES: [start: RegExp, what: string, advice: string][] = [
  // deno-lint-ignore no-control-regex
  [/^(PK\x03\x04|\xd0\xcf\x11\xe0)/, "a spreadsheet workbook or a zip file", "Save the sheet as CSV UTF-8."],
  // deno-lint-ignore no-control-regex
  [/^(\x1f\x8b|\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ)/, "compressed", "Unpack it, or pipe it in and name the file -."],
  [/^\s*$/, "empty", "Check that the export finished."],
];

/**
 * @param path `-` is stdin.
 * @param wanted The names that the caller will look for. They tell the header from a title above it.
 */
export async function openTable(db: Database, path: string, workDir: string, wanted: string[]): Promise<TableSource> {
  const file = await rereadable(path, workDir);
  const head = file.head.toString("latin1");
  const [, what, advice] = FOREIGN_FILES.find(([start]) => start.test(head)) ?? [];
  if (what) throw new InputError(`${file.name} is ${what}`, advice);
  if (/^PAR1\p{Cc}/u.test(head)) return await openParquet(db, file);
  const isJson = /\.(nd)?jsonl?$/i.test(path) || /^\s*(\{\s*["}]|\[\s*[{\]])/.test(head);
  return isJson ? await openJson(db, file, wanted) : await openCsv(db, file, workDir, wanted);
}

/** The position of a column. Letter case and spacing matter only between columns that differ in nothing else. */
export function findColumn(source: TableSource, name: string, note: (message: string) => void): number {
  const alike = source.columns.filter((column) => matchesName(name, column));
  if (alike.length === 0) {
    const listed = source.columns.slice(0, 40).map(shown).join(", ") + (source.columns.length > 40 ? ", ..." : "");
    throw new InputError(`${source.name} has no column ${shown(name)}`, `Its columns are: ${listed || "none"}.`);
  }
  const chosen = alike.length === 1 ? alike : alike.filter((column) => column === name);
  if (chosen.length !== 1) {
    throw new InputError(`${source.name} has ${alike.length} columns named ${shown(name)}`, "Rename all but one.");
  }
  if (alike.length > 1) note(`${source.name} has ${alike.map(shown).join(" and ")}; only ${shown(name)} was read.`);
  return source.columns.indexOf(chosen[0]!);
}

// A table is read more than once, which a pipe does not allow, and DuckDB needs UTF-8 without a byte-order mark.
async function rereadable(path: string, workDir: string): Promise<TableFile> {
  const name = displayName(path);
  const input = path === "-" ? undefined : await openInput(path);
  if (input?.statSync().isFile) input.close();
  else await Deno.writeFile(path = join(workDir, "piped"), (input ?? Deno.stdin).readable);
  if (BYTE_ORDER_MARK.test((await headOf(path)).toString("latin1", 0, 3))) {
    const bytes = ReadableStream.from(textPieces(path, name)).pipeThrough(new TextEncoderStream());
    await Deno.writeFile(path = join(workDir, "utf-8"), bytes);
  }
  return { name, path, head: await headOf(path) };
}

async function headOf(path: string): Promise<Buffer> {
  using file = await Deno.open(path);
  const head = Buffer.alloc(HEAD_BYTES);
  return head.subarray(0, await file.read(head) ?? 0);
}

async function openParquet(db: Database, file: TableFile): Promise<TableSource> {
  const scan = parquetScan([exactPattern(file.path)]);
  const damaged = (error: unknown): InputError =>
    new InputError(`${file.name} is cut off or damaged (${messageOf(error).split("\n")[0]})`, "Copy it again.");
  const { columns } = await db.table(`from ${scan} limit 0`).catch((error) => Promise.reject(damaged(error)));
  return {
    ...file,
    columns,
    scan: `select ${columns.map((name, index) => `${identifier(name)}::varchar as c${index}`).join(", ")} from ${scan}`,
    decimal: "point",
    locate: (row) => Promise.resolve(`${file.name}, row ${row}`),
    checkShape: () => Promise.resolve(),
    explain: (error) => (/No space left|quota exceeded|Out of Memory/i.test(messageOf(error)) ? error : damaged(error)),
  };
}
