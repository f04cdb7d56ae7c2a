import { type Changes } from "./changed_episodes.js";
import type { Database } from "./database.js";
import { type ParquetFile, type Staged } from "./staged.js";
export interface NewEpisodes extends Changes {
    file: ParquetFile;
    /** Known to the store, whether revised or not. */
    present: number;
    /** A query for the stored episodes that came without an outcome. */
    bare?: string;
    /** Outcomes that came in an episode's row and stand in its stored row too. */
    outcomesPresent: number;
    /** A query for outcomes that came in an episode's row, but must be weighed against stored ones. */
    detachedOutcomes?: string;
}
export declare function keepNewEpisodes(db: Database, workDir: string, incoming: ParquetFile, staged: Staged, mayRevise: boolean): Promise<NewEpisodes>;
