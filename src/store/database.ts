/**
 * The one place that opens DuckDB.
 *
 * @module
 */
import { tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { type DuckDBConnection, DuckDBInstance, type DuckDBValue, listValue } from "@duckdb/node-api";
import type { Cell, Table } from "../text/formats.ts";
import { toCell } from "./cells.ts";
import { sqlDefinitions, wordsOf } from "./definitions.ts";
import { keptStages } from "./kept_stages.ts";
import { mergeBatches } from "./merged_batches.ts";
import { OnDemand, USUAL_PLANNING } from "./on_demand.ts";
import { literal } from "./quote.ts";
import { episodesIn, readSnapshot, type Snapshot } from "./snapshot.ts";
import { rowsToMerge, storeDefinitions } from "./stored_views.ts";

type Value = string | number | bigint | boolean | null | Value[];

/** Bound to `$1`, `$2`, ... or to `$name`. */
export type Values = Value[] | Record<string, Value>;

// A query with such a token can reach a view without naming it.
const CATALOGUE_WORDS = ["information_schema", "show", "pragma", "export"];
const CATALOGUE_PREFIXES = ["duckdb_", "pg_", "sqlite_"];
const readsCatalogue = (word: string): boolean =>
  CATALOGUE_WORDS.includes(word) || CATALOGUE_PREFIXES.some((prefix) => word.startsWith(prefix));

const CHANGES_CATALOGUE = ["create", "drop", "alter"];
// What may stand before the name in a statement that creates, drops or renames something.
const BEFORE_TARGET = ["view", "table", "macro", "function", "exists", "to", "main", "temp", "memory"];

const QUICKLY_PLANNED_EPISODES = 5000;

/** A connection on which the views of `sql/` exist over one snapshot of a store. */
export class Database {
  readonly #views: OnDemand;
  #defining: Promise<unknown> = Promise.resolve();
  #namesInStages?: Set<string>;
  /** The condition by which `applyWhere` has narrowed the views, if it has. */
  where?: string;

  constructor(
    private readonly instance: DuckDBInstance,
    readonly connection: DuckDBConnection,
    readonly snapshot: Snapshot,
  ) {
    const definitions = [...storeDefinitions(snapshot, "snapshot"), ...sqlDefinitions()];
    this.#views = new OnDemand(connection, definitions, episodesIn(snapshot.batches) < QUICKLY_PLANNED_EPISODES);
    this.#views.kept = keptStages(connection, snapshot);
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
    return this.#defining = this.#defining.catch(() => {}).then(async () => {
      const words = wordsOf(sql);
      if (words.some((word) => CHANGES_CATALOGUE.includes(word)) && await this.#changesStages(sql)) {
        await this.#views.dropStages({ forGood: true });
      }
      await this.#views.createFor(sql);
      if (words.some(readsCatalogue) && (await this.#tokens(sql)).some(readsCatalogue)) await this.#views.createAll();
    });
  }

  /** Creates every view, macro and comment, and returns the statements of the comments that columns inherit. */
  defineAll(): Promise<string[]> {
    const done = this.#defining.then(() => this.#views.createAll());
    this.#defining = done;
    return done;
  }

  /** Creates what `sql` may use, or else every view and macro, and computes no stage. */
  declare(sql?: string): Promise<unknown> {
    return this.#defining = this.#defining.catch(() => {}).then(() => this.#views.declare(sql));
  }

  /** Creates every view, though not yet the macros that it calls. */
  nameViews(): Promise<unknown> {
    return this.#defining = this.#defining.catch(() => {}).then(() => this.#views.createViews());
  }

  /** Computes every stage afresh from now on, and keeps none in the store's cache. */
  forgetStages(): Promise<unknown> {
    return this.#defining = this.#defining.catch(() => {}).then(() => this.#views.dropStages({ forGood: false }));
  }

  /** Puts no more stages into the store's cache. */
  keepNoStages(): void {
    if (this.#views.kept) this.#views.kept.mayWrite = false;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  /** Whether `sql` replaces something beneath a stage. What takes its place may change at any time. */
  async #changesStages(sql: string): Promise<boolean> {
    const targets = (words: string[]): string[] => words.filter((_, at) => BEFORE_TARGET.includes(words[at - 1]!));
    const beneath = this.#namesInStages ??= new Set(this.#views.namesInStages());
    return wordsOf(sql).some((word) => beneath.has(word)) &&
      targets(await this.#tokens(sql)).some((name) => beneath.has(name));
  }

  /** The names and keywords of `sql`, in lower case. */
  async #tokens(sql: string): Promise<string[]> {
    const reader = await this.connection.runAndReadAll(
      "select word from sql_tokenize($1) where token_type not in ('COMMENT', 'STRING_LITERAL')",
      [sql],
    );
    return wordsOf(reader.getRows().join(" "));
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
  const [memoryLimit, threads] = [Deno.env.get("METACOG_MEMORY"), Deno.env.get("METACOG_THREADS")];
  const opening = DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    // With these threads, DuckDB can hang when a copy is interrupted.
    async_threads: "0",
    temp_directory: join(tmpdir(), `metacog-${crypto.randomUUID()}`),
    ...(snapshot.batches.length ? { memory_limit: `${defaultMemory(snapshot)}B` } : {}),
    ...(threads ? { threads } : {}),
    ...settings,
    ...(memoryLimit ? { memory_limit: memoryLimit } : {}),
  });
  sqlDefinitions(); // read while DuckDB opens
  const instance = await opening;
  const db = new Database(instance, await instance.connect(), snapshot);
  try {
    // A metric scans each batch several times.
    await db.connection.run(`set global TimeZone = 'UTC'; set global parquet_metadata_cache = true; ${USUAL_PLANNING}`);
    await mergeBatches(
      snapshot,
      (batches, file, path) =>
        db.connection.run(`copy (${rowsToMerge(snapshot, batches, file)}) to ${literal(path)} (format parquet)`),
    );
    return await work(db);
  } finally {
    db.close();
  }
}

/** Left alone, DuckDB holds on to every step of a long query until memory is full. Past this, it spills to disk. */
function defaultMemory({ batches }: Snapshot): number {
  const episodes = episodesIn(batches);
  return Math.floor(
    Math.min(Math.max(1e9, 1000 * episodes), 0.8 * (process.constrainedMemory() || totalmem()), 0.8 * totalmem()),
  );
}

function bound(values?: Values): DuckDBValue[] | Record<string, DuckDBValue> | undefined {
  const convert = (value: Value): DuckDBValue => (Array.isArray(value) ? listValue(value.map(convert)) : value);
  if (!values || Array.isArray(values)) return values?.map(convert);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, convert(value)]));
}
