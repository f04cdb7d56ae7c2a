import type { Database } from "../store/database.js";
import { type TableForm, type TableSource } from "./table_source.js";
/**
 * @param paths `-` is stdin. Several files are one table, in the order of their names.
 * @param wanted The names that the caller will look for. They tell the header from a title above it.
 */
export declare function openTable(db: Database, paths: string[], workDir: string, wanted: string[], form?: TableForm): Promise<TableSource>;
/** A folder for the copies that reading a table may need, where there is no store to hold them. */
export declare function scratchDir(): Promise<{
    path: string;
} & AsyncDisposable>;
/** Tells a table from any other, whatever its files are called. */
export declare function hashTable({ files }: TableSource): Promise<string>;
/** The position of a column. Letter case and spacing matter only between columns that differ in nothing else. */
export declare function findColumn(source: TableSource, name: string, note: (message: string) => void): number;
