export declare const FORMAT = 2;
export declare const EPISODES_FILE = "episodes.parquet";
export declare const OUTCOMES_FILE = "outcomes.parquet";
export declare const SIGNALS_FILE = "signals.parquet";
export declare const REVISIONS_FILE = "revisions.parquet";
export declare const MANIFEST_FILE = "manifest.json";
export declare const DATA_FILES: readonly ["episodes.parquet", "outcomes.parquet", "signals.parquet", "revisions.parquet"];
export type DataFile = (typeof DATA_FILES)[number];
export interface FileEntry {
    sha256: string;
    bytes: number;
    rows: number;
    /** The columns that the first files of its kind did not have. */
    added_columns?: string[];
}
/** Describes one batch, and ties it to the one before. It holds no time: the same import gives the same manifest. */
export interface Manifest {
    format: number;
    batch: number;
    /** SHA-256 of the previous manifest's bytes. */
    previous: string | null;
    /** The command that wrote the batch. */
    source: string;
    /** The names of the first few files that it read, without their folders. */
    inputs?: string[];
    /** For a table whose rows are known by their numbers: the name under which they are counted, and the file's hash. */
    numbered?: {
        dataset: string;
        sha256: string;
    };
    /** The names of the tags in its rows. */
    tags?: string[];
    /** The batches that it takes back. Such a batch has no files. */
    undoes?: number[];
    files: Partial<Record<DataFile, FileEntry>>;
}
/** Kept outside its batch, so that losing the newest batch is noticed. After a crash, a batch may have none. */
export interface Receipt {
    format: number;
    batch: number;
    hash: string;
}
export declare const batchesDir: (store: string) => string;
export declare const batchDir: (store: string, batch: number) => string;
export declare const receiptsDir: (store: string) => string;
export declare const receiptFile: (store: string, batch: number) => string;
export declare const lockFile: (store: string) => string;
export declare const stagingDir: (store: string) => string;
export declare const pendingBatchDir: (store: string) => string;
export declare const cacheDir: (store: string) => string;
