/**
 * Where things are in a store's folder.
 *
 * @module
 */
import { join } from "node:path";
export const FORMAT = 2;
export const EPISODES_FILE = "episodes.parquet";
export const OUTCOMES_FILE = "outcomes.parquet";
export const SIGNALS_FILE = "signals.parquet";
export const REVISIONS_FILE = "revisions.parquet";
export const MANIFEST_FILE = "manifest.json";
export const DATA_FILES = [EPISODES_FILE, OUTCOMES_FILE, SIGNALS_FILE, REVISIONS_FILE];
export const batchesDir = (store) => join(store, "batches");
export const batchDir = (store, batch) => join(batchesDir(store), padded(batch));
export const receiptsDir = (store) => join(store, "receipts");
export const receiptFile = (store, batch) => join(receiptsDir(store), `${padded(batch)}.json`);
const padded = (batch) => String(batch).padStart(8, "0");
// These are emptied freely, so their names must be ones that no user has chosen.
export const lockFile = (store) => join(store, ".metacog-lock");
export const stagingDir = (store) => join(store, ".metacog-staging");
export const pendingBatchDir = (store) => join(stagingDir(store), "batch");
export const cacheDir = (store) => join(store, ".metacog-cache");
