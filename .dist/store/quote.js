/**
 * Users' text as SQL, for the places where a value cannot be bound.
 *
 * @module
 */
import { resolve } from "node:path";
/** A string or number literal, or null. */
export function literal(value) {
    if (typeof value === "string")
        return `'${value.replaceAll("'", "''")}'`;
    return typeof value === "number" ? `'${value}'::double` : String(value ?? null);
}
/** A text that fills a whole column. As an enum it becomes the same Parquet type, without being hashed on every row. */
export function constantText(text) {
    return `${literal(text)}::enum(${literal(text)})`;
}
/** A column or view name. */
export function identifier(name) {
    return `"${name.replaceAll('"', '""')}"`;
}
/** A local path as a pattern that matches only itself: DuckDB reads `*`, `?` and `[` as wildcards. */
export function exactPattern(path) {
    return resolve(path).replace(/[*?[]/g, "[$&]");
}
/** A table expression over Parquet files. A folder named `a=b` is not a partition. */
export function parquetScan(patterns) {
    return `read_parquet([${patterns.map(literal).join(", ")}], hive_partitioning = false)`;
}
