/**
 * Numbers and dates as different countries write them, as SQL. Text with two readings gives null.
 *
 * @module
 */
import type { Database } from "../store/database.js";
export type DecimalMark = "point" | "comma";
export type DateOrder = "day-first" | "month-first";
/** SQL for a cell without outer spaces, no-break ones included. */
export declare function trimmed(cell: string): string;
/** SQL for the number in a cell. Without a `decimal` mark, `1,200` and `1.200` are not read. */
export declare function numberIn(cell: string, decimal?: DecimalMark): string;
/**
 * The decimal mark that the first rows of each file show in these columns, unless they show both or none.
 *
 * @param likely Is taken if the only decimals are like `1.200`.
 */
export declare function findDecimalMark(db: Database, scans: string[], columns: string[], likely?: DecimalMark): Promise<DecimalMark | undefined>;
/** SQL for the time in a cell, in UTC. Without an `order`, `01/03/2026` is not read. */
export declare function timeIn(cell: string, order?: DateOrder): string;
