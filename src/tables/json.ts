/**
 * A JSON array of objects, or one object a line. `a.b` names the field `b` of the object `a`.
 *
 * @module
 */
import { InputError, messageOf } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { exactPattern, literal } from "../store/quote.ts";
import { readJson, readLineGroups } from "../text/files.ts";
import type { TableFile, TableSource } from "./table_source.ts";

export const JSON_LIMITS = { recordBytes: 2 ** 24, fields: 10_000 } as const;

export async function openJson(db: Database, file: TableFile, wanted: string[]): Promise<TableSource> {
  const head = file.head.toString().trimStart();
  const isArray = head.startsWith("[");
  const isLines = !isArray && !/^\{\s*\n/.test(head);
  const records = `read_json_objects(${literal(exactPattern(file.path))}, compression = 'uncompressed',
    format = '${isArray ? "array" : isLines ? "newline_delimited" : "unstructured"}',
    hive_partitioning = false, maximum_object_size = ${JSON_LIMITS.recordBytes})`;
  const locate = async (row: number): Promise<string> =>
    isLines ? `${file.name}:${await lineOfRecord(file.path, row)}` : `${file.name}, record ${row}`;

  const keys = await db.value<(string | null)[] | null>(
    `select list(key order by key) from (
       select distinct unnest(if(json[1] = '{', json_keys(json), [null])) as key from (select json::varchar as json from ${records})
       limit ${JSON_LIMITS.fields + 1})`,
  ).catch(async (error) => {
    throw await malformed(db, file, isLines ? records : undefined, error, locate);
  }) ?? [];
  if (keys.length > JSON_LIMITS.fields) {
    throw new InputError(`${file.name} has over ${JSON_LIMITS.fields} different fields`, "Give it one object per row.");
  }
  if (keys.includes(null)) {
    const row = await db.value(`select min(row) from (select row_number() over () as row, json from ${records})
      where json_type(json) <> 'OBJECT'`);
    throw new InputError(
      `${await locate(row)}: the record is not an object`,
      "Give each row as an object with named fields.",
    );
  }

  const fields = new Map(keys.map((key) => [key!, pointer([key!])]));
  for (const name of wanted.filter((name) => name.includes(".") && !fields.has(name))) {
    const nested = pointer(name.split("."));
    if (await db.value<boolean>(`select exists (from ${records} where json_exists(json, ${nested}))`)) {
      fields.set(name, nested);
    }
  }
  return {
    ...file,
    columns: [...fields.keys()],
    scan: `select ${[...fields.values()].map((path, index) => `(json ->> ${path}) as c${index}`)} from ${records}`,
    decimal: "point",
    locate,
    checkShape: () => Promise.resolve(),
    explain: (error) => error,
  };
}

function pointer(keys: string[]): string {
  return literal(keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""));
}

/** DuckDB's own line numbers are approximate, so the place is looked up again. */
async function malformed(
  db: Database,
  file: TableFile,
  lines: string | undefined,
  error: unknown,
  locate: (row: number) => Promise<string>,
): Promise<InputError> {
  if (messageOf(error).includes("maximum_object_size")) {
    return new InputError(
      `${file.name}: a record is over the limit of ${JSON_LIMITS.recordBytes} bytes`,
      "Drop the long field.",
    );
  }
  if (!lines) {
    await readJson(file.path);
    return new InputError(`${file.name}: not a JSON array of objects`);
  }
  const row = await db.value(`select min(row) from (
    select row_number() over () as row, json from ${
    lines.replace(/\)$/, ", ignore_errors = true)")
  }) where json is null`);
  return new InputError(
    `${await locate(row)}: the line is not one whole JSON value in UTF-8`,
    "JSON Lines holds one object on each line, and nothing else. Is the file cut off?",
  );
}

async function lineOfRecord(path: string, record: number): Promise<number> {
  for await (const lines of readLineGroups(path)) {
    if (record <= lines.length) return lines[record - 1]!.number;
    record -= lines.length;
  }
  return record;
}
