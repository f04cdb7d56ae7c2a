import type { Database } from "../store/database.js";
import { type TableSource } from "./table_source.js";
export declare function openParquet(db: Database, name: string, path: string, wanted: string[]): Promise<TableSource>;
