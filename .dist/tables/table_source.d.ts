import type { Buffer } from "node:buffer";
import type { DecimalMark } from "./notation.js";
/** What the user declares about a file. Each applies to the formats that it fits. */
export interface TableForm {
    sheet?: string;
    /** The path of the rows in a JSON document. */
    records?: string;
    encoding?: string;
    delimiter?: string;
}
/** A file that can be read more than once. */
export interface TableFile {
    /** As it appears in messages. */
    name: string;
    path: string;
    /** Its first bytes. */
    head: Buffer;
}
/** A table of any format, as text. */
export interface TableSource {
    /** As it appears in messages. */
    name: string;
    /** The files that hold its bytes. */
    files: string[];
    columns: string[];
    /** A query for the rows that are not blank, in the file's order, with the text columns c0, c1, ... */
    scan: string;
    /** The same, file by file, where there are several. */
    scans?: string[];
    /** SQL for whether a row of `scan` repeats the header, as where files were joined. */
    isHeader?: string;
    /** The decimal mark, where the format fixes it. */
    decimal?: DecimalMark;
    /** The decimal mark that usually goes with the separator. */
    likelyDecimal?: DecimalMark;
    /** The file and line of a row of `scan`. The first row is 1. */
    locate(row: number): Promise<string>;
    /** Throws if a finished scan passed over rows that do not fit the header. */
    checkShape(): Promise<void>;
    /** What to throw for an error during a scan. */
    explain(error: unknown): unknown;
}
/** In a column's name, stands for the name of any model. */
export declare const MODEL_SLOT = "{model}";
/** Whether a column answers to a name, whatever its letter case and whatever parts its words. */
export declare function matchesName(name: string, column: string): boolean;
/** The model that makes `pattern` name this column, if any does. */
export declare function modelIn(pattern: string, column: string): string | undefined;
/** The steps of a path into nested values, such as `scores[0].ok`. */
export declare function keysOf(path: string): string[];
/** Those steps as an SQL literal, for `->>`. */
export declare function jsonPointer(keys: string[]): string;
