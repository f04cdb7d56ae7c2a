import type { Database } from "../store/database.js";
import { type TableFile, type TableSource } from "./table_source.js";
export declare const CSV_LIMITS: {
    readonly rowBytes: 2000000;
    readonly linesAboveHeader: 30;
    readonly oddLines: 10000;
};
export declare function openCsv(db: Database, file: TableFile, workDir: string, wanted: string[], delimiter?: string): Promise<TableSource>;
