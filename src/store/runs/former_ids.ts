/**
 * A run that an earlier release stored under another id keeps that id, and with it its outcomes and signals.
 *
 * @module
 */
import type { Run } from "../../events/records.ts";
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
  runs: Run[],
  settings: Settings,
): Promise<(Run & { ownId?: string })[]> {
  const nOld = db.snapshot.batches.filter(({ format }) => format < 3).length;
  const ownIds = new Set(runs.map(({ episode }) => episode.episode_id));
  const wanted = runs.flatMap(({ formerIds = [] }) => formerIds).filter((id) => !ownIds.has(id));
  if (nOld === 0 || wanted.length === 0) return runs;
  const stored = await db.rows<Former>(
    `select episode_id, model, steps, ending, output_tokens,
       if(facts ->> 'isBare' is null, coalesce(facts ->> 'ownId', if(facts is null, null, episode_id)), null) as own_id
     from _episode_history left join (select episode_id, facts from _current_runs) using (episode_id)
     where batch <= ${nOld} and batch not in (select batch from _undone_batches) and ${among("episode_id", "$1")}
     qualify batch = max(batch) over (partition by episode_id)`,
    [JSON.stringify(wanted)],
  );
  const byId = new Map(stored.map((former) => [former.episode_id, former]));
  const kept = new Map(stored.flatMap(({ own_id, episode_id }) => (own_id ? [[own_id, episode_id]] : [])));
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
    const episode_id = kept.get(run.episode.episode_id);
    return episode_id ? { ...run, ownId: run.episode.episode_id, episode: { ...run.episode, episode_id } } : run;
  });
}

/** Runs without an id of their own could share one. 0 if this is not the run that was stored. */
function likeness({ episode, content }: Run, former: Former, settings: Settings): number {
  if (!content) return 1;
  const model = settings.model ?? episode.model;
  if (model && former.model && former.model !== model && former.model !== episode.model) return 0;
  if ((episode.steps ?? null) === former.steps) {
    return 2 + Number((episode.output_tokens ?? null) === former.output_tokens);
  }
  return Number(former.ending !== "done" && (episode.steps ?? 0) > (former.steps ?? 0));
}
