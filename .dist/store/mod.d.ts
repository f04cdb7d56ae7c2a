/**
 * An append-only store of Parquet batches, and the SQL views over it.
 *
 * @module
 */
export { append, type AppendOptions, type AppendSummary } from "./append.js";
export { appendEvents } from "./append_events.js";
export { Database, type Values, withDatabase, withStore } from "./database.js";
export { ingestFiles } from "./ingest.js";
export { type Batch, batchesInForce, readSnapshot, type Snapshot } from "./snapshot.js";
export { undo } from "./undo.js";
export { verifyStore } from "./verify.js";
export { applyWhere, withFiltered } from "./where.js";
