import { appendEvents, withStore } from "../store/mod.ts";
import { eventsOf, type RunEvents } from "./episodes.ts";
import type { JournalRecord } from "./journal/records.ts";

const BATCH_MILLISECONDS = 60_000;

/** Sends finished runs to the store, about one batch a minute. What a crash holds back, the next start sends. */
export class EpisodeSink {
  added = 0;
  present = 0;
  /** Runs whose journal was damaged and replayed after they had been stored. The stored episode stands. */
  readonly superseded: string[] = [];
  #waiting: RunEvents[] = [];
  #lastBatch = performance.now();

  private constructor(private readonly store: string, private readonly journalSums: Map<string, string>) {}

  static async open(store: string): Promise<EpisodeSink> {
    const sql = "select episode_id, refs[1].id as sum from episodes where decision_seam = 'run_end'";
    const rows = await withStore(store, (db) => db.rows<{ episode_id: string; sum: string }>(sql));
    return new EpisodeSink(store, new Map(rows.map(({ episode_id, sum }) => [episode_id, sum])));
  }

  async add(records: readonly JournalRecord[]): Promise<void> {
    for (const events of eventsOf(records)) {
      const { episode_id, refs, task_id, trial } = events.episode;
      const storedSum = this.journalSums.get(episode_id);
      if (storedSum === undefined) this.#waiting.push(events);
      else if (storedSum === refs![0]!.id) this.present++;
      else this.superseded.push(`${task_id} #${trial}`);
    }
    if (performance.now() - this.#lastBatch > BATCH_MILLISECONDS) await this.flush();
  }

  async flush(): Promise<void> {
    const events = this.#waiting.splice(0).flatMap(({ episode, outcome }) => [episode, outcome]);
    if (events.length) this.added += (await appendEvents(this.store, events, { source: "run" })).episodesAdded;
    this.#lastBatch = performance.now();
  }
}
