import { type Database } from "./database.js";
import { type Snapshot } from "./snapshot.js";
/** Runs `work` on the episodes of a snapshot that meet a condition; on all of them if there is none. */
export declare function withFiltered<T>(snapshot: Snapshot, where: string | undefined, work: (db: Database) => Promise<T>): Promise<T>;
/** Narrows the views of `db` by a condition on the columns of `episodes`, or else on those of `forecasts`. */
export declare function applyWhere(db: Database, where: string | undefined): Promise<void>;
/** A query for the ids of the episodes that meet a condition, which leaves the views as they are. */
export declare function idsWhere(db: Database, where: string): Promise<string>;
