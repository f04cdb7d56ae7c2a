import type { Database } from "../store/database.js";
import { type TableSource } from "./table_source.js";
/** Unless a table has a column of this name, it holds the name of each row's file, without its extensions. */
export declare const FILE_COLUMN = "filename";
/** Tables as one, with the columns that all of them have. */
export declare function unionOf(db: Database, parts: TableSource[]): TableSource;
