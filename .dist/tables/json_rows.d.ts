import { type TableFile } from "./table_source.js";
/** The rows as JSON Lines, or undefined if the file's records are its rows. `.` is the path of the whole document. */
export declare function rowsInside(file: TableFile, wanted: string[], records?: string): Promise<string | undefined>;
