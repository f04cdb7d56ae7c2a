import type { Database } from "./database.js";
import { type ParquetFile, type Staged } from "./staged.js";
export interface Changes {
    revisions?: ParquetFile;
    /** A query for the signals that stored episodes gain. */
    signals?: string;
    /** Incoming episodes that equal a version which has since been revised. */
    outdated: number;
}
/** @param changed A query for the incoming episodes that differ from the stored ones. */
export declare function resolveChanges(db: Database, workDir: string, changed: string, staged: Staged, mayRevise: boolean): Promise<Changes>;
/** Points to the command that takes a stored episode back. */
export declare function undoAdvice(db: Database, episodeId: string): Promise<string>;
/** The first column in which the first and last row of `versions` differ. `$1` in it is the id. */
export declare function firstDifference(db: Database, versions: string, episodeId: string, elsewhere: string): Promise<string>;
