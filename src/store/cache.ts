/**
 * Brings a store's cache up to date after a batch, so that the next query finds its answer.
 *
 * @module
 */
import { withSnapshot } from "./database.ts";
import { FEW_EPISODES } from "./kept_stages.ts";
import { episodesIn, readSnapshot } from "./snapshot.ts";

/** The views whose stages are computed ahead. The stages of other views are kept once a query has needed them. */
const READY_VIEWS = "metrics_by_model trust";

/** Never fails: without it, the next query does the same work. */
export async function refreshCache(store: string): Promise<void> {
  try {
    const snapshot = readSnapshot(store);
    if (episodesIn(snapshot.batches) < FEW_EPISODES) return;
    await withSnapshot(snapshot, { memory_limit: "1GB" }, (db) => db.define(READY_VIEWS));
  } catch (error) {
    if (Deno.env.get("METACOG_DEBUG")) throw error;
  }
}
