/**
 * Keeps the results of slow queries. The key covers the store's hash, every definition and the query, and only a
 * query that depends on nothing else is kept, so a result is never stale. A hit does not load DuckDB.
 *
 * @module
 */
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import manifest from "../../deno.json" with { type: "json" };
import { sha256 } from "../events/ids.ts";
import type { Table } from "../text/formats.ts";
import type { Database } from "./database.ts";
import { sqlDefinitions } from "./definitions.ts";
import { cacheDir } from "./layout.ts";
import type { Snapshot } from "./snapshot.ts";

export const CACHE_LIMITS = { rows: 10_000, results: 100 } as const;

/** Functions known to give the same value every time. A query that uses any other is simply run again. */
const PURE_FUNCTION =
  /^(\W+|count|count_star|count_if|sum|avg|min|max|arg_min|arg_max|median|round|abs|sqrt|least|greatest|lower|upper|len|contains|list_value|array_extract|unnest|bool_and|bool_or|rank|row_number)$/;

/** The result that was kept for this query on this very store, if any. */
export function keptResult(snapshot: Snapshot, sql: string): Table | undefined {
  try {
    const bytes = Deno.readFileSync(resultPath(snapshot, sql));
    const body = bytes.subarray(64);
    if (new TextDecoder().decode(bytes.subarray(0, 64)) === sha256(body)) return deserialize(body);
  } catch { /* the cache is disposable */ }
}

/** Keeps a result, if the query is a pure function of the store and the store can be written to. */
export async function keepResult(db: Database, sql: string, table: Table): Promise<void> {
  if (db.snapshot.hash === null || !await dependsOnStoreAlone(db, sql)) return;
  const dir = cacheDir(db.snapshot.dir);
  const body = serialize(table);
  try {
    Deno.mkdirSync(dir, { recursive: true });
    if ([...Deno.readDirSync(dir)].length >= CACHE_LIMITS.results) {
      Deno.removeSync(dir, { recursive: true });
      Deno.mkdirSync(dir);
    }
    Deno.writeFileSync(resultPath(db.snapshot, sql), await new Blob([sha256(body), new Uint8Array(body)]).bytes());
  } catch { /* a read-only store is queried without one */ }
}

function resultPath(snapshot: Snapshot, sql: string): string {
  return join(cacheDir(snapshot.dir), sha256(JSON.stringify([manifest, sqlDefinitions(), snapshot.hash, sql])));
}

async function dependsOnStoreAlone(db: Database, sql: string): Promise<boolean> {
  // These are calls that look like columns, and the tables of the catalogue.
  if (/current_|localtime|user\b|filename|duckdb_|pg_|pragma_|sqlite_/i.test(sql)) return false;
  const reader = await db.connection.runAndReadAll(
    "select json_serialize_sql($1::varchar, skip_null := true, skip_empty := true)",
    [sql],
  );
  const ours = new Set(sqlDefinitions().map(({ name }) => name));
  let isPure = true;
  const parsed = JSON.parse(String(reader.getRows()[0]![0]), (key: string, value: unknown) => {
    if (key === "function_name") isPure &&= PURE_FUNCTION.test(String(value)) || ours.has(String(value));
    // Text with a dot may name a file, even as the argument of a macro.
    else if (["table_name", "text"].includes(key) && typeof value === "string") isPure &&= !/\.[a-z]/i.test(value);
    else if (["sample", "schema_name"].includes(key) || value === "SHOW_REF") isPure = false;
    return value;
  });
  return isPure && parsed.statements?.length === 1;
}
