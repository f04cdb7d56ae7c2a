import { type DuckDBValue } from "@duckdb/node-api";
import type { Cell } from "../text/formats.js";
/** A DuckDB value as a plain one. An integer stays a bigint only where a number would lose digits. */
export declare function toCell(value: DuckDBValue): Cell;
