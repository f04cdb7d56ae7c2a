import { resolve } from "node:path";
import { exactPattern, literal, parquetScan } from "./quote.js";
/** Writes the rows of a query. */
export async function writeParquet(db, path, query) {
    const rows = await db.value(`copy (${query}) to ${literal(resolve(path))} (format parquet)`);
    return { path, rows, scan: parquetScan([exactPattern(path)]) };
}
