/** The floor for any command: Deno opens DuckDB and runs one query. */
import { DuckDBConnection } from "@duckdb/node-api";

console.log((await (await DuckDBConnection.create()).runAndReadAll("select 1")).getRows());
