/**
 * What an import needs to know about the episodes that the store already holds.
 *
 * @module
 */
import type { Episode, Ref, Signal } from "../../events/schema.ts";
import type { AdapterContext } from "../adapter.ts";

/** The kinds of ref by which an import finds its way among earlier ones. */
export const REFS = { question: "question", attempt: "attempt", correction: "log_edit" } as const;

export const refOf = (refs: Ref[] | null | undefined, kind: string): string | undefined =>
  refs?.find((ref) => ref.kind === kind)?.id;

/** The fields of which an import says that they changed. */
export const COMPARED = [
  "model",
  "route",
  "task_id",
  "control",
  "ending",
  "stop_reason",
  "predicted_success",
  "actual_cost",
  "input_tokens",
  "output_tokens",
  "steps",
  "seconds",
] as const;

export type StoredEpisode = Omit<Episode, "type" | "tags" | "signals"> & {
  batch: number;
  signals: Signal[] | null;
  /** As JSON. */
  tags: string | null;
  /** In microseconds. */
  started: number | null;
  outcome: string;
  outcome_refs: Ref[] | null;
  /** Whether the outcome that counts was added by the user, and not read from the log. */
  is_labelled: boolean;
};

export interface Stored {
  /** Those with one of the ids or attempts, and all others of the same task families and models. */
  episodes: StoredEpisode[];
  /** What each task of those families asks, whichever model ran it. */
  questions: { task_family: string; task_id: string; question: string }[];
}

const among = (column: string, parameter: string): string =>
  `${column} in (select unnest(from_json(${parameter}::varchar, '["varchar"]')))`;

export async function lookUpStored(
  episodes: Omit<Episode, "type">[],
  attempts: string[],
  query: AdapterContext["query"],
): Promise<Stored> {
  if (!query) return { episodes: [], questions: [] };
  const [ids, families, models] = (["episode_id", "task_family", "model"] as const)
    .map((field) => JSON.stringify([...new Set(episodes.map((episode) => episode[field] ?? ""))]));
  return {
    episodes: await query<StoredEpisode>(
      `select episode_id, task_family, run_id, trial, prediction_source, nullif(is_synthetic, false) as is_synthetic,
         ${COMPARED}, signals, refs, batch,
         to_json(tags)::varchar as tags, epoch_us(observed_at) as started, outcome, outcome_refs,
         coalesce(_outcome_batch <> batch and coalesce(outcome_refs[1].kind, '') <> '${REFS.correction}', false) as is_labelled
       from episodes
       left join (
         select episode_id, batch as _outcome_batch from outcome_events where is_current and outcome_path = 'actual'
       ) using (episode_id)
       where ${among("episode_id", "$1")} or (${among("task_family", "$2")} and ${among("coalesce(model, '')", "$3")})
         or ${among(`list_filter(refs, lambda ref: ref.kind = '${REFS.attempt}')[1].id`, "$4")}
       order by batch, episode_id`,
      [ids!, families!, models!, JSON.stringify(attempts)],
    ),
    questions: await query(
      `select distinct task_family, task_id, ref.id as question
       from (select task_family, task_id, unnest(refs) as ref from episodes where ${among("task_family", "$1")})
       where ref.kind = '${REFS.question}'
       order by all`,
      [families!],
    ),
  };
}
