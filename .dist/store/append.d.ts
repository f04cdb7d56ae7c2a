import { type Database } from "./database.js";
import { type Staged } from "./staged.js";
export interface AppendOptions {
    /** The command that is importing, for the manifest. */
    source: string;
    /** The files or folders that it reads. `metacog log` shows their names. */
    inputs?: string[];
    /** Lets a changed episode under a known id supersede the stored one. */
    revise?: boolean;
    onProgress?: (text: string) => void;
}
export interface AppendSummary {
    /** The new batch's number; undefined when there was nothing to add. */
    batch?: number;
    episodesAdded: number;
    episodesPresent: number;
    episodesRevised: number;
    /** Of those present: equal to a version that has since been revised. */
    episodesOutdated: number;
    /** Identical to another episode of the same input. */
    episodesRepeated: number;
    /** Of the episodes added. */
    withoutConfidence: number;
    withoutOutcome: number;
    outcomesAdded: number;
    outcomesPresent: number;
    /** Episodes whose known outcome this import changed. */
    outcomesCorrecting: number;
    /** Added for an episode that the store does not hold. */
    outcomesWaiting: number;
    /** Episodes whose outcome differs from the one that this import gave them. */
    outcomesOutranked: number;
    /** Stored outcomes that stay, although their episode came again without one. */
    outcomesKept: number;
    /** These count the signals that came apart from a new episode. */
    signalsAdded: number;
    signalsPresent: number;
    signalsReplacing: number;
    signalsWaiting: number;
}
/** Turns an input into Parquet files inside `workDir`. The views of `db` show the store before the import. */
export type Stager = (db: Database, workDir: string) => Promise<Staged>;
export declare function append(store: string, options: AppendOptions, stage: Stager): Promise<AppendSummary>;
