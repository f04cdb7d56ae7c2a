/**
 * An append-only store of Parquet batches, and the SQL views over it.
 *
 * @module
 */
export { append } from "./append.js";
export { appendEvents } from "./append_events.js";
export { Database, withDatabase, withStore } from "./database.js";
export { ingestFiles } from "./ingest.js";
export { batchesInForce, readSnapshot } from "./snapshot.js";
export { undo } from "./undo.js";
export { verifyStore } from "./verify.js";
export { applyWhere, withFiltered } from "./where.js";
