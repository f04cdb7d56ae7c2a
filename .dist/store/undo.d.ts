import { type Batch } from "./snapshot.js";
/**
 * Undoes the batches with these numbers, or else the newest import that is in force.
 * `batch` is the number of the retraction, and undefined if all of them were undone already.
 */
export declare function undo(store: string, numbers?: number[], onWait?: () => void): Promise<{
    batch?: number;
    undone: Batch[];
}>;
