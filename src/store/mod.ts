/**
 * An append-only store of Parquet batches, and the SQL views over it.
 *
 * @module
 */
export { append, type AppendOptions, type AppendSummary } from "./append.ts";
export { appendEvents } from "./append_events.ts";
export { Database, type Values, withDatabase, withStore } from "./database.ts";
export { ingestFiles } from "./ingest.ts";
export { locateSources, type Location } from "./origins.ts";
export { type Batch, batchesInForce, readSnapshot, type Snapshot } from "./snapshot.ts";
export { undo } from "./undo.ts";
export { verifyStore } from "./verify.ts";
export { applyWhere, withFiltered } from "./where.ts";
