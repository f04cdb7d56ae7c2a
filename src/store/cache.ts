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

/** For a command that goes on adding batches: refreshes the cache in at most a fifth of its time. */
export class CacheKeeper {
  #isStale = false;
  #dueAt = 0;

  constructor(private readonly store: string) {}

  noteBatch(): void {
    this.#isStale = true;
  }

  /** Call this whenever there is nothing else to do. */
  async refreshIfDue(): Promise<void> {
    const start = performance.now();
    if (!this.#isStale || start < this.#dueAt) return;
    this.#isStale = false;
    await refreshCache(this.store);
    this.#dueAt = start + 5 * (performance.now() - start);
  }
}
