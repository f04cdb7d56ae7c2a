/** A string or number literal, or null. */
export declare function literal(value: string | number | boolean | null | undefined): string;
/** A text that fills a whole column. As an enum it becomes the same Parquet type, without being hashed on every row. */
export declare function constantText(text: string): string;
/** A column or view name. */
export declare function identifier(name: string): string;
/** A local path as a pattern that matches only itself: DuckDB reads `*`, `?` and `[` as wildcards. */
export declare function exactPattern(path: string): string;
/** A table expression over Parquet files. A folder named `a=b` is not a partition. */
export declare function parquetScan(patterns: string[]): string;
