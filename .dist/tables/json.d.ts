import type { Database } from "../store/database.js";
import { type TableFile, type TableSource } from "./table_source.js";
export declare const JSON_LIMITS: {
    readonly recordBytes: number;
    readonly fields: 10000;
};
/** With no `wanted` names, the columns are the values of the first records, at any depth. */
export declare function openJson(db: Database, file: TableFile, workDir: string, wanted: string[], place?: string): Promise<TableSource>;
