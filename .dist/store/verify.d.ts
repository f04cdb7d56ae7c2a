import { type Problem, type Snapshot } from "./snapshot.js";
/** Checks the chain of manifests and every stored byte. No problems means that the store is whole. */
export declare function verifyStore(dir: string): Promise<{
    snapshot: Snapshot;
    problems: Problem[];
}>;
/** SHA-256 of a file of any size. */
export declare function hashFile(path: string): Promise<string>;
