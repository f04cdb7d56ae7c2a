import type { Definition } from "./definitions.js";
import { type Snapshot } from "./snapshot.js";
/**
 * The views `stored_episodes` and `stored_outcomes`, and their helpers.
 *
 * @param scope `snapshot` reads the listed batches only; `live` also reads those that are added later.
 */
export declare function storeDefinitions(snapshot: Snapshot, scope: "snapshot" | "live"): Definition[];
/** A query for the ids of the episodes that the batches after `batch` add, change or take back. Ids may repeat. */
export declare function touchedIds(snapshot: Snapshot, batch: number): string;
