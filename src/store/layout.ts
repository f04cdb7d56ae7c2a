/**
 * Where things are in a store's folder.
 *
 * @module
 */
import { join } from "node:path";

export const FORMAT = 1;
export const EPISODES_FILE = "episodes.parquet";
export const OUTCOMES_FILE = "outcomes.parquet";
export const MANIFEST_FILE = "manifest.json";

export type DataFile = typeof EPISODES_FILE | typeof OUTCOMES_FILE;

/** Describes one batch, and ties it to the one before. It holds no time: the same import gives the same manifest. */
export interface Manifest {
  format: number;
  batch: number;
  /** SHA-256 of the previous manifest's bytes. */
  previous: string | null;
  /** The command that wrote the batch. */
  source: string;
  /** For a table whose rows are known by their numbers: the name under which they are counted, and the file's hash. */
  numbered?: { dataset: string; sha256: string };
  files: Partial<Record<DataFile, { sha256: string; bytes: number; rows: number }>>;
}

/** Names the newest batch, so that its loss is noticed. A crash can leave it behind, never ahead. */
export interface Head {
  format: number;
  batch: number;
  hash: string;
}

export const batchesDir = (store: string): string => join(store, "batches");
export const batchDir = (store: string, number: number): string =>
  join(batchesDir(store), String(number).padStart(8, "0"));
export const headFile = (store: string): string => join(store, "metacog-store.json");

// These are emptied freely, so their names must be ones that no user has chosen.
export const lockFile = (store: string): string => join(store, ".metacog-lock");
export const stagingDir = (store: string): string => join(store, ".metacog-staging");
export const cacheDir = (store: string): string => join(store, ".metacog-cache");
