/**
 * The one place that opens DuckDB.
 *
 * @module
 */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance, type DuckDBValue, listValue } from "@duckdb/node-api";
import type { Cell, Table } from "../text/formats.ts";
import { toCell } from "./cells.ts";
import { inheritedComments } from "./comments.ts";
import { type Definition, definitionsFor, sqlDefinitions } from "./definitions.ts";
import { readSnapshot, type Snapshot } from "./snapshot.ts";
import { storeDefinitions } from "./stored_views.ts";

type Value = string | number | bigint | boolean | null | Value[];

/** Bound to `$1`, `$2`, ... or to `$name`. */
export type Values = Value[] | Record<string, Value>;

// Such a query can reach a view without naming it.
const READS_CATALOGUE = /\b(duckdb_\w+|information_schema|pg_\w+|sqlite_\w+|show|pragma|export)\b/i;

// Binding a view as it is created would plan it twice.
const VIEW_HEAD = /^create or replace view \w+/;

/** A connection on which the views of `sql/` exist over one snapshot of a store. */
export class Database {
  readonly #definitions: Definition[];
  readonly #created = new Set<Definition>();
  #creating: Promise<unknown> = Promise.resolve();
  /** The condition by which `applyWhere` has narrowed the views, if it has. */
  where?: string;

  constructor(readonly connection: DuckDBConnection, readonly snapshot: Snapshot) {
    this.#definitions = [...storeDefinitions(snapshot, "snapshot"), ...sqlDefinitions()];
  }

  /** Runs statements for their effect. */
  async run(sql: string, values?: Values): Promise<void> {
    await this.define(sql);
    await this.connection.run(sql, bound(values));
  }

  /** The result of the last statement. */
  async table(sql: string, values?: Values): Promise<Table> {
    await this.define(sql);
    const reader = await this.connection.runAndReadAll(sql, bound(values));
    return { columns: reader.deduplicatedColumnNames(), rows: reader.getRows().map((row) => row.map(toCell)) };
  }

  /** The result of the last statement, as objects. */
  async rows<Row = Record<string, Cell>>(sql: string, values?: Values): Promise<Row[]> {
    const { columns, rows } = await this.table(sql, values);
    return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])) as Row);
  }

  /** The first cell of the result, or null if it has no rows. */
  async value<T extends Cell = number>(sql: string, values?: Values): Promise<T> {
    return ((await this.table(sql, values)).rows[0]?.[0] ?? null) as T;
  }

  /** Creates the views and macros that `sql` may use. */
  define(sql: string): Promise<unknown> {
    return READS_CATALOGUE.test(sql) ? this.defineAll() : this.#create(definitionsFor(sql, this.#definitions));
  }

  /** Creates every view, macro and comment. */
  async defineAll(): Promise<void> {
    if (this.#created.size === this.#definitions.length) return void await this.#creating;
    await this.#create(this.#definitions);
    await this.connection.run((await inheritedComments(this)).join("\n") || "select 1");
  }

  #create(definitions: Definition[]): Promise<unknown> {
    const missing = definitions.filter((definition) => !this.#created.has(definition));
    for (const definition of missing) this.#created.add(definition);
    const script = missing.map(({ sql }) => sql.replace(VIEW_HEAD, "$& with (defer_binding)")).join("\n");
    return this.#creating = this.#creating.then(() => (script ? this.connection.run(script) : undefined));
  }
}

/** Runs `work` on the store as it is now. */
export function withStore<T>(dir: string, work: (db: Database) => Promise<T>): Promise<T> {
  return Promise.resolve(dir).then(readSnapshot).then((snapshot) => withSnapshot(snapshot, {}, work));
}

/** Runs `work` without a store, for reading other files. */
export function withDatabase<T>(work: (db: Database) => Promise<T>): Promise<T> {
  return withSnapshot({ dir: "", batches: [], hash: null }, {}, work);
}

/** Runs `work` on a snapshot, with DuckDB settings of its own. */
export async function withSnapshot<T>(
  snapshot: Snapshot,
  settings: Record<string, string>,
  work: (db: Database) => Promise<T>,
): Promise<T> {
  const memoryLimit = Deno.env.get("METACOG_MEMORY");
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    temp_directory: join(tmpdir(), `metacog-${crypto.randomUUID()}`),
    ...settings,
    ...(memoryLimit ? { memory_limit: memoryLimit } : {}),
  });
  const connection = await instance.connect();
  try {
    // A metric scans each batch several times.
    await connection.run("set TimeZone = 'UTC'; set parquet_metadata_cache = true");
    return await work(new Database(connection, snapshot));
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

function bound(values?: Values): DuckDBValue[] | Record<string, DuckDBValue> | undefined {
  const convert = (value: Value): DuckDBValue => (Array.isArray(value) ? listValue(value.map(convert)) : value);
  if (!values || Array.isArray(values)) return values?.map(convert);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, convert(value)]));
}
