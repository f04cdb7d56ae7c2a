/**
 * One pass over a CSV file, for what DuckDB passes over without a word: a row that is too long, a quote that is still
 * open at the end, and an odd row at which one of its threads starts.
 *
 * @module
 */
export declare class Survey {
    #private;
    private readonly separator;
    private readonly maxRowBytes;
    /** A carriage return ends the survey: such a file is copied without them, and the copy is surveyed. */
    hasReturn: boolean;
    /** Whether every row is one line, with the first one's number of cells and no stray quote. Threads can share those. */
    isRegular: boolean;
    /** In DuckDB's terms, with the byte at which the row starts. */
    fault?: {
        kind: "LINE SIZE OVER MAXIMUM" | "UNQUOTED VALUE";
        position: number;
    };
    constructor(path: string, separator: string, maxRowBytes: number);
}
