import type { Database } from "./database.js";
import { type ParquetFile, type Staged } from "./staged.js";
export interface NewSignals {
    file?: ParquetFile;
    present: number;
    replacing: number;
    waiting: number;
}
/**
 * Of several values for one signal, the last is kept.
 *
 * @param gained A query for the signals that came in the rows of stored episodes.
 */
export declare function keepNewSignals(db: Database, workDir: string, newEpisodes: ParquetFile, gained: string | undefined, staged: Staged): Promise<NewSignals>;
