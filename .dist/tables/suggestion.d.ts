import type { Database } from "../store/database.js";
import { type TableSource } from "./table_source.js";
export interface Suggestion {
    columns: {
        name: string;
        example: string | null;
    }[];
    /** Pairs of an option and its value. There are none if no column looks like a score or an outcome. */
    options: [option: string, value: string][];
}
export declare function suggestOptions(db: Database, source: TableSource): Promise<Suggestion>;
/** Says which columns look like a model or a task and were not imported as one, so that their rows are pooled. */
export declare function pooledColumns(db: Database, source: TableSource, filled: string[], used: string[]): Promise<string[]>;
