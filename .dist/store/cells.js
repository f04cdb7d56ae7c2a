import { DuckDBArrayValue, DuckDBDecimalValue, DuckDBListValue, DuckDBMapValue, DuckDBStructValue, } from "@duckdb/node-api";
/** A DuckDB value as a plain one. An integer stays a bigint only where a number would lose digits. */
export function toCell(value) {
    if (typeof value === "bigint")
        return Number.isSafeInteger(Number(value)) ? Number(value) : value;
    if (value === null || typeof value !== "object")
        return value;
    if (value instanceof DuckDBDecimalValue)
        return Number(value.toString());
    if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue)
        return value.items.map(toCell);
    if (value instanceof DuckDBStructValue) {
        return Object.fromEntries(Object.entries(value.entries).map(([name, inner]) => [name, toCell(inner)]));
    }
    if (value instanceof DuckDBMapValue) {
        return Object.fromEntries(value.entries.map((entry) => [String(entry.key), toCell(entry.value)]));
    }
    return value.toString();
}
