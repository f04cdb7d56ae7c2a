/**
 * Draws a random sample of unresolved episodes to label. `sql/81_samples.sql` describes the record of a draw.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { DRAW_POSITION } from "./inputs.ts";
import { storeSignal } from "./late_signals.ts";

export interface Draw {
  /** In random order. */
  episodeIds: string[];
  /** The episodes that could have been drawn. */
  nOpen: number;
  /** The task families and models among those. */
  nSlices: number;
  /** Stores the draw, unless it is the newest one again. Returns the new batch, if any. */
  record(): Promise<number | undefined>;
}

/** The sample depends on the seed, the episodes' ids and which have an outcome, and on nothing else. */
export async function drawSample(db: Database, n: number, seed: number): Promise<Draw> {
  // An episode that was open to one draw stays open to the next, so that labels from elsewhere cannot tilt the pool.
  await db.run(`
    create or replace temp table _pool as
    select episode_id, outcome = 'unknown' as is_open, coalesce(is_sampled, false) as is_taken, task_family, model,
      md5_number(${literal(`${seed}:`)} || episode_id) as lot
    from (select episode_id, outcome, task_family, model from episodes)
    left join _sampled_episodes using (episode_id)
    where outcome = 'unknown' or draws is not null;

    create or replace temp table _drawn as
    with last as (select max(lot) as lot from (from _pool where is_open and not is_taken order by lot limit ${n}))
    select episode_id, is_open, count(*) filter (is_open) over (order by _pool.lot) + if(is_open, 0, 0.5)::double as position
    from _pool, last
    where not is_taken and _pool.lot <= last.lot`);
  const drawn = await db.rows<{ episode_id: string }>("select episode_id from _drawn where is_open order by position");
  const [counts] = await db.rows<Pick<Draw, "nOpen" | "nSlices">>(
    `select count(*) as "nOpen", count(distinct (task_family, model)) as "nSlices" from _pool where is_open and not is_taken`,
  );
  const positions = "select episode_id, coalesce(position, 0) as value from _pool left join _drawn using (episode_id)";
  return {
    episodeIds: drawn.map(({ episode_id }) => episode_id),
    ...counts!,
    async record() {
      const newest = await db.value("select coalesce(max(draw), 0) from _draw_positions");
      const differences = await db.value(`
        select count(*) from (${positions}) full join (from _draw_positions where draw = ${newest}) using (episode_id)
        where value is distinct from position`);
      if (differences === 0) return undefined;
      const signal = { source: `sample_${newest + 1}`, name: DRAW_POSITION, kind: "feature" } as const;
      return await storeSignal(db, "sample", signal, positions);
    },
  };
}
