import * as layout from "./layout.js";
import { type Snapshot } from "./snapshot.js";
/** Runs `work` as the store's only writer, with an empty folder on the same disk that is removed afterwards. */
export declare function asOnlyWriter<T>(store: string, onWait: () => void, work: (snapshot: Snapshot, workDir: string) => Promise<T>): Promise<T>;
/** Moves finished Parquet files into the store as its next batch, and returns the batch's number. */
export declare function commitBatch(snapshot: Snapshot, workDir: string, origin: Omit<layout.Manifest, "format" | "batch" | "previous" | "files">, files: {
    name: layout.DataFile;
    path: string;
    rows: number;
}[]): Promise<number>;
