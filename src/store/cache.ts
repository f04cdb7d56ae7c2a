/**
 * Brings a store's cache up to date after a batch, so that the next query finds its answer.
 *
 * @module
 */
import { withSnapshot } from "./database.ts";
import { FEW_EPISODES } from "./kept_stages.ts";
import { episodesIn, readSnapshot } from "./snapshot.ts";

/** Beyond this, the first query for `trust` computes and keeps its stages, rather than every import. */
const MANY_EPISODES = 500_000;

/** Never fails: without it, the next query does the same work. */
export async function refreshCache(store: string): Promise<void> {
  try {
    const snapshot = readSnapshot(store);
    const episodes = episodesIn(snapshot.batches);
    if (episodes < FEW_EPISODES) return;
    const views = episodes < MANY_EPISODES ? "metrics_by_model, trust" : "metrics_by_model";
    await withSnapshot(snapshot, { memory_limit: "1GB" }, (db) => db.define(views));
  } catch (error) {
    if (Deno.env.get("METACOG_DEBUG")) throw error;
  }
}
