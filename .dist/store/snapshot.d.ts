import { type Manifest } from "./layout.js";
export interface Batch extends Manifest {
    number: number;
    /** SHA-256 of the manifest, which covers this batch's files and every earlier batch. */
    hash: string;
    dir: string;
}
/** The store at one moment. Batches are immutable, so later imports do not disturb it. */
export interface Snapshot {
    dir: string;
    batches: Batch[];
    /** The newest batch's hash; null for an empty store. */
    hash: string | null;
}
export interface Problem {
    batch: number;
    problem: string;
}
/** The store as it is now. A folder that does not exist is an empty store; a broken chain is refused. */
export declare function readSnapshot(dir: string): Snapshot;
/** For each batch that was taken back, the batch that did so. */
export declare function undoneBatches({ batches }: Snapshot): Map<number, number>;
/** The batches whose rows count: all but undos and those undone. */
export declare function batchesInForce(snapshot: Snapshot): Batch[];
/** The names of the tags in force, sorted. */
export declare function tagNames(snapshot: Snapshot): string[];
/** The batches that can be read, and what is wrong with the chain. The files' contents are left to `verifyStore`. */
export declare function inspectChain(storeDir: string): {
    snapshot: Snapshot;
    problems: Problem[];
};
/** The result of a file operation, or undefined if there is no such file. */
export declare function unlessMissing<T>(operation: () => T): T | undefined;
