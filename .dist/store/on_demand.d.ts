/**
 * Creates views and macros on a connection when a query first needs them.
 *
 * @module
 */
import type { DuckDBConnection } from "@duckdb/node-api";
import { type Definition } from "./definitions.js";
export declare class OnDemand {
    #private;
    private readonly connection;
    readonly definitions: Definition[];
    constructor(connection: DuckDBConnection, definitions: Definition[]);
    /** Creates what `sql` may use. */
    createFor(sql: string): Promise<void>;
    /** Creates every view, macro and comment, and returns the statements of the inherited comments. */
    createAll(): Promise<string[]>;
}
