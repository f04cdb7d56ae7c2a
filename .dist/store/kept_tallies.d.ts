import type { Database } from "./database.js";
import type { Snapshot } from "./snapshot.js";
/** Below these, computing is as quick as reading. */
export declare const KEEP_FROM: {
    rows: number;
    batches: number;
};
/** The definitions that kept copies stand in for. */
export declare const KEPT_NAMES = "_model_tallies _model_labels _has_tasks";
export declare function isWorthKeeping({ batches }: Snapshot): boolean;
export interface Prepared {
    /** They point the views at the tallies. */
    statements: string;
    /** Whether the tallies are newer than those on disk. */
    isNew: boolean;
}
/** Loads or computes the tallies, on a connection set aside for it. Undefined if they are not worth keeping. */
export declare function prepareTallies(db: Database): Promise<Prepared | undefined>;
/** Writes the prepared tallies. */
export declare function keepTallies(db: Database): Promise<void>;
/** The rows of every kind in these batches. */
export declare function rowsIn(batches: Snapshot["batches"]): number;
