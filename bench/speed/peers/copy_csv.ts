/** The floor for `import table`: DuckDB copies a CSV file to Parquet, with no checks. */
import { DuckDBConnection } from "@duckdb/node-api";
import { literal } from "../../../src/store/quote.ts";

const [from, to] = Deno.args.map(literal);
await (await DuckDBConnection.create()).run(`copy (from read_csv(${from})) to ${to} (format parquet)`);
