/**
 * A run that an earlier release stored under another id keeps that id, and with it its outcomes and signals.
 *
 * @module
 */
import type { Run } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import type { Settings } from "../../events/settings.ts";
import type { Database } from "../database.ts";
import { among } from "./stored.ts";

interface Former {
  episode_id: string;
  /** The id that the adapter gives the run that has taken this one over. */
  own_id: string | null;
  model: string | null;
  steps: number | null;
  ending: string | null;
  output_tokens: number | null;
}

export async function keepFormerIds(
  db: Database,
  given: Run[],
  settings: Settings,
): Promise<(Run & { ownId?: string })[]> {
  const nOld = db.snapshot.batches.filter(({ format }) => format < 3).length;
  if (nOld === 0) return given;
  const runs = await withAllFormerIds(db, given, nOld);
  const ownIds = new Set(runs.map(({ episode }) => episode.episode_id));
  const wanted = runs.flatMap(({ formerIds = [], episode }) =>
    formerIds.length ? [...formerIds, episode.episode_id] : []
  );
  if (wanted.length === 0) return runs;
  const stored = await db.rows<Former>(
    `select episode_id, model, steps, ending, output_tokens,
       if(facts ->> 'isBare' is null, coalesce(facts ->> 'ownId', if(facts is null, null, episode_id)), null) as own_id
     from _episode_history left join (select episode_id, facts from _current_runs) using (episode_id)
     where batch <= ${nOld} and batch not in (select batch from _undone_batches) and ${among("episode_id", "$1")}
     qualify batch = max(batch) over (partition by episode_id)`,
    [JSON.stringify(wanted)],
  );
  const byId = new Map(
    stored.filter(({ episode_id }) => !ownIds.has(episode_id)).map((former) => [former.episode_id, former]),
  );
  // A run that is stored under its own id takes no other.
  const kept = new Map(stored.map(({ own_id, episode_id }) => [own_id ?? episode_id, episode_id]));
  const pairs = runs.flatMap((run) =>
    (run.formerIds ?? []).flatMap((id) => byId.get(id) ?? []).map((former) => ({
      run,
      former,
      likeness: likeness(run, former, settings),
    }))
  );
  for (
    const { run: { episode }, former } of pairs.filter(({ likeness }) => likeness > 0).sort((a, b) =>
      b.likeness - a.likeness
    )
  ) {
    if (former.own_id || kept.has(episode.episode_id)) continue;
    former.own_id = episode.episode_id;
    kept.set(episode.episode_id, former.episode_id);
  }
  return runs.map((run) => {
    const ownId = run.episode.episode_id;
    const episode_id = kept.get(ownId) ?? ownId;
    return episode_id === ownId ? run : { ...run, ownId, episode: { ...run.episode, episode_id } };
  });
}

async function withAllFormerIds(db: Database, runs: Run[], nOld: number): Promise<Run[]> {
  if (!runs.some(({ formerIdsUnder }) => formerIdsUnder)) return runs;
  const logs = db.snapshot.batches.slice(0, nOld).filter(({ source }) => !/^(ingest|import table)/.test(source));
  const labels = await db.rows<Episode>(
    `select distinct model, task_family, run_id, route from _episode_history
     where batch in [${[0, ...logs.map(({ number }) => number)]}] order by all`,
  );
  return runs.map((run) =>
    run.formerIdsUnder
      ? { ...run, formerIds: [...new Set([...run.formerIds ?? [], ...labels.flatMap(run.formerIdsUnder)])] }
      : run
  );
}

/** Runs without an id of their own could share one. 0 if this is not the run that was stored. */
function likeness({ episode, content, formerIds, namedBy }: Run, former: Former, settings: Settings): number {
  const model = settings.model ?? episode.model;
  if (!content) return 1 + Number(former.model === model);
  if (model && former.model && former.model !== model && former.model !== episode.model) {
    // The stored model may have come from `--set`, unless it takes the model to tell this run from others.
    const isTold = namedBy || formerIds!.includes(content.opening);
    return isTold && !settings.model && episode.steps === former.steps ? 0.5 : 0;
  }
  if ((episode.steps ?? null) === former.steps) {
    return 2 + Number((episode.output_tokens ?? null) === former.output_tokens);
  }
  return Number(former.ending !== "done" && (episode.steps ?? 0) > (former.steps ?? 0));
}
