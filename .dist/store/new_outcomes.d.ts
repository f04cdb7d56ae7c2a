import type { Database } from "./database.js";
import { type ParquetFile, type Staged } from "./staged.js";
export interface NewOutcomes {
    file: ParquetFile;
    present: number;
    correcting: number;
    waiting: number;
    outranked: number;
    /** A query for the episodes that have a known outcome outside their own row. */
    resolvedIds: string;
}
export declare function keepNewOutcomes(db: Database, workDir: string, newEpisodes: ParquetFile, loose: ParquetFile, detached: string | undefined, staged: Staged): Promise<NewOutcomes>;
