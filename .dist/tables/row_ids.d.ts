import type { Database } from "../store/database.js";
import type { ParquetFile } from "../store/staged.js";
import { type Batch } from "../store/snapshot.js";
import type { TableSource } from "./table_source.js";
export declare const TABLE_SOURCE = "import table";
/** The dataset of a table without ids: that of a stored file with the same bytes, or else the file's name. */
export declare function defaultDataset(db: Database, source: TableSource, sha256: string): string;
/** The batch that took this very file without ids, if any did. */
export declare function sameFile(db: Database, sha256: string): Batch | undefined;
/** Refuses a table that mostly repeats one stored under another name, and reports a smaller overlap. */
export declare function checkOverlap(db: Database, source: TableSource, dataset: string, incoming: ParquetFile, note: (message: string) => void): Promise<void>;
