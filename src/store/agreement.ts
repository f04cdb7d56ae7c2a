/**
 * The rank signal `agreement`: the share of a task's other repeats, by the same model and route, that gave the same
 * answer. It is a late signal, so that the repeats of a later import can change it.
 *
 * @module
 */
import { signalRow } from "./columns.ts";
import type { ParquetFile } from "./staged.ts";

/** SQL for what is kept of an answer. It is comparable only within its task. */
export function answerHash(task: string, answer: string): string {
  return `(md5_number((${task})::varchar || chr(10) || ${answer}) >> 64)::ubigint`;
}

/** A query for the agreement of every repeat of the tasks that these answers belong to. */
export function agreementSignals(answers: ParquetFile, newEpisodes: ParquetFile): string {
  const task = "task_family, model, route, task_id";
  const signal = { episode_id: "episode_id", source: "'agreement'", name: "'agreement'", kind: "'rank'" };
  return `(
    with tasks as (select episode_id, ${task} from stored_episodes union all select episode_id, ${task} from ${newEpisodes.scan}),
    counted as (
      select episode_id,
        count(*) over (partition by ${task}) as n_repeats,
        count(*) over (partition by ${task}, answer_hash) as n_same
      from (from ${answers.scan} union select episode_id, answer_hash from _stored_answer_hashes)
      join tasks using (episode_id)
      qualify bool_or(episode_id in (select episode_id from ${answers.scan})) over (partition by ${task})
    )
    select ${
    signalRow({ ...signal, value: "(n_same - 1) / nullif(n_repeats - 1, 0)", repeats: "n_repeats", position: "1e15" })
  }
    from counted)`;
}
