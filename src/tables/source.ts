/**
 * Opens tables of any format as columns of text. No type is ever inferred, so `007` stays `007` and a column may
 * change its look at any row.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { InputError, messageOf, shown } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import type { Database } from "../store/database.ts";
import { displayName, markedEncoding, openInput, textPieces } from "../text/files.ts";
import { hashFile } from "../text/paths.ts";
import { openCsv } from "./csv.ts";
import { openJson } from "./json.ts";
import { openParquet } from "./parquet.ts";
import { matchesName, MODEL_SLOT, type TableFile, type TableForm, type TableSource } from "./table_source.ts";
import { FILE_COLUMN, unionOf } from "./union.ts";

/** Enough for the rows above a header, and for a header of thousands of columns. */
const HEAD_BYTES = 2 ** 19;
const MOST_FILES = 1000;

const FOREIGN_FILES: [start: RegExp, what: string, advice: string][] = [
  // deno-lint-ignore no-control-regex
  [/^\xd0\xcf\x11\xe0/, "an .xls workbook, or one with a password", "Save it as a plain .xlsx workbook."],
  [
    /^(\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ)/,
    "compressed, but not by gzip",
    "Unpack it, or pipe it in and name the file -.",
  ],
  [/^\s*$/, "empty", "Check that the export finished."],
];

/**
 * @param paths `-` is stdin. Several files are one table, in the order of their names.
 * @param wanted The names that the caller will look for. They tell the header from a title above it.
 */
export async function openTable(
  db: Database,
  paths: string[],
  workDir: string,
  wanted: string[],
  form: TableForm = {},
): Promise<TableSource> {
  if (paths.length > MOST_FILES) {
    throw new InputError(`at most ${MOST_FILES} files make one table`, "Import them in parts.");
  }
  const parts: TableSource[] = [];
  for (const path of new Set(paths.toSorted())) {
    const own = wanted.filter((name) => name !== FILE_COLUMN);
    parts.push(await openFile(db, path, await Deno.makeTempDir({ dir: workDir }), own, form));
  }
  if (parts.length === 1) {
    const needsName = wanted.includes(FILE_COLUMN) && !parts[0]!.columns.some((name) => matchesName(FILE_COLUMN, name));
    return needsName ? unionOf(db, parts) : parts[0]!;
  }
  if (!wanted.includes(FILE_COLUMN)) await refuseCopies(parts);
  // In one table, a column that some file lacks would be left out without a word.
  const isSlotted = wanted.some((name) => name.includes(MODEL_SLOT));
  const needed = isSlotted ? parts.flatMap(({ columns }) => columns) : wanted.filter((name) => name !== FILE_COLUMN);
  for (const part of parts) for (const name of new Set(needed)) findColumn(part, name, () => {});
  return unionOf(db, parts);
}

/** Tells a table from any other, whatever its files are called. */
export async function hashTable({ files }: TableSource): Promise<string> {
  const hashes: string[] = [];
  for (const file of files) hashes.push(await hashFile(file));
  return hashes.length === 1 ? hashes[0]! : sha256(hashes.join());
}

async function refuseCopies(parts: TableSource[]): Promise<void> {
  const names = new Map<string, string>();
  for (const part of parts) {
    const hash = await hashTable(part);
    if (names.has(hash)) throw new InputError(`${part.name} is a copy of ${names.get(hash)}`, "Leave one out.");
    names.set(hash, part.name);
  }
}

async function openFile(
  db: Database,
  path: string,
  workDir: string,
  wanted: string[],
  form: TableForm,
): Promise<TableSource> {
  if (path !== "-" && statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    return await openParquet(db, path, path, wanted);
  }
  const file = await rereadable(path, workDir, form.encoding);
  const head = file.head.toString("latin1");
  const [, what, advice] = FOREIGN_FILES.find(([start]) => start.test(head)) ?? [];
  if (what) throw new InputError(`${file.name} is ${what}`, advice);
  if (isParquet(head)) return await openParquet(db, file.name, file.path, wanted);
  if (isZip(head)) {
    const sheet = join(workDir, "sheet.csv");
    await Deno.writeTextFile(sheet, await (await import("./workbook.ts")).sheetAsCsv(file, form.sheet));
    const source = await openCsv(db, { ...file, path: sheet, head: await headOf(sheet) }, workDir, wanted, ",");
    return { ...source, decimal: "point" };
  }
  const isJson = /\.(nd)?jsonl?(\.gz)?$/i.test(path) || /^\s*(\{\s*["}]|\[\s*[{\]])/.test(head);
  return await (isJson
    ? openJson(db, file, workDir, wanted, form.records)
    : openCsv(db, file, workDir, wanted, form.delimiter));
}

const isParquet = (head: string): boolean => /^PAR1\p{Cc}/u.test(head);
const isZip = (head: string): boolean => head.startsWith("PK\x03\x04");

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
async function rereadable(path: string, workDir: string, encoding?: string): Promise<TableFile> {
  const name = displayName(path);
  const input = path === "-" ? undefined : await openInput(path);
  if (input?.statSync().isFile) input.close();
  else await Deno.writeFile(path = join(workDir, "piped"), (input ?? Deno.stdin).readable);
  const start = async (): Promise<string> => (await headOf(path)).toString("latin1", 0, 5);
  if ((await start()).startsWith("\x1f\x8b")) {
    await pipeline(createReadStream(path), createGunzip(), createWriteStream(path = join(workDir, "unpacked"))).catch(
      (error) => {
        if (!error.code?.startsWith("Z_")) throw error;
        throw new InputError(`${name} is cut off or damaged (${messageOf(error)})`, "Copy it again.");
      },
    );
  }
  const head = await start();
  if (markedEncoding(await headOf(path)) || (encoding !== undefined && !isParquet(head) && !isZip(head))) {
    const text = ReadableStream.from(textPieces(path, { name, encoding }));
    await Deno.writeFile(path = join(workDir, "utf-8"), text.pipeThrough(new TextEncoderStream()));
  }
  return { name, path, head: await headOf(path) };
}

async function headOf(path: string): Promise<Buffer> {
  using file = await Deno.open(path);
  const head = Buffer.alloc(HEAD_BYTES);
  return head.subarray(0, await file.read(head) ?? 0);
}
