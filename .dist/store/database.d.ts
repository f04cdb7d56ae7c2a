import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import type { Cell, Table } from "../text/formats.js";
import { type Snapshot } from "./snapshot.js";
type Value = string | number | bigint | boolean | null | Value[];
/** Bound to `$1`, `$2`, ... or to `$name`. */
export type Values = Value[] | Record<string, Value>;
/** A connection on which the views of `sql/` exist over one snapshot of a store. */
export declare class Database {
    #private;
    private readonly instance;
    readonly connection: DuckDBConnection;
    readonly snapshot: Snapshot;
    /** The condition by which `applyWhere` has narrowed the views, if it has. */
    where?: string;
    constructor(instance: DuckDBInstance, connection: DuckDBConnection, snapshot: Snapshot);
    /** Runs statements for their effect. */
    run(sql: string, values?: Values): Promise<void>;
    /** The result of the last statement. */
    table(sql: string, values?: Values): Promise<Table>;
    /** The result of the last statement, as objects. */
    rows<Row = Record<string, Cell>>(sql: string, values?: Values): Promise<Row[]>;
    /** The first cell of the result, or null if it has no rows. */
    value<T extends Cell = number>(sql: string, values?: Values): Promise<T>;
    /** Creates the views and macros that `sql` may use. */
    define(sql: string): Promise<unknown>;
    /** Creates every view, macro and comment, and returns the statements of the comments that columns inherit. */
    defineAll(): Promise<string[]>;
    /** Computes the tallies afresh from now on. */
    ignoreKeptTallies(): Promise<void>;
    /** Runs `work` on another connection, with views and tables of its own. It sees this one's under `memory`. */
    aside<T>(snapshot: Snapshot, work: (db: Database) => Promise<T>): Promise<T>;
    close(): Promise<void>;
}
/** Runs `work` on the store as it is now. */
export declare function withStore<T>(dir: string, work: (db: Database) => Promise<T>): Promise<T>;
/** Runs `work` without a store, for reading other files. */
export declare function withDatabase<T>(work: (db: Database) => Promise<T>): Promise<T>;
/** Runs `work` on a snapshot, with DuckDB settings of its own. */
export declare function withSnapshot<T>(snapshot: Snapshot, settings: Record<string, string>, work: (db: Database) => Promise<T>): Promise<T>;
export {};
