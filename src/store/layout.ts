/**
 * Where things are in a store's folder.
 *
 * @module
 */
import { join } from "node:path";
import type { DataFile } from "./columns.ts";

export const FORMAT = 3;
export const EPISODES_FILE = "episodes.parquet";
export const OUTCOMES_FILE = "outcomes.parquet";
export const MANIFEST_FILE = "manifest.json";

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
  /** The names of the first few files that it read, without their folders, and then how many more there were. */
  inputs?: string[];
  /** For a table whose rows are known by their numbers: the name under which they are counted, and the file's hash. */
  numbered?: { dataset: string; sha256: string };
  /** The fields to which the user gave a value with `--set`. */
  set?: string[];
  /** The names of the tags in its rows. */
  tags?: string[];
  /** The batch of the same command with which this one is undone. */
  part_of?: number;
  /** The batches that it takes back. Its files hold what other imports brought too, until the next undo does so anew. */
  undoes?: number[];
  files: Partial<Record<DataFile, FileEntry>>;
}

/** Kept outside its batch, so that losing the newest batch is noticed. After a crash, a batch may have none. */
export interface Receipt {
  format: number;
  batch: number;
  hash: string;
}

export const batchesDir = (store: string): string => join(store, "batches");
export const batchDir = (store: string, batch: number): string => join(batchesDir(store), padded(batch));
export const receiptsDir = (store: string): string => join(store, "receipts");
export const receiptFile = (store: string, batch: number): string => join(receiptsDir(store), `${padded(batch)}.json`);
const padded = (batch: number): string => String(batch).padStart(8, "0");

// These are emptied freely, so their names must be ones that no user has chosen.
export const lockFile = (store: string): string => join(store, ".metacog-lock");
export const stagingDir = (store: string): string => join(store, ".metacog-staging");
export const pendingBatchDir = (store: string): string => join(stagingDir(store), "batch");
export const originsFile = (store: string): string => join(store, ".metacog-sources");
export const watchFile = (store: string, id: string): string => join(store, `.metacog-watch-${id}.json`);
export const cacheDir = (store: string): string => join(store, ".metacog-cache");
