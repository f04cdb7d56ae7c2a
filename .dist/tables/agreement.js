import { signalRow } from "../store/columns.js";
/**
 * A query for the rank signal `agreement`: the share of the other answered repeats of a task, by the same model and
 * route, that gave the same answer. It is a late signal, so that further repeats can change it.
 *
 * @param fields SQL for the fields of an episode, over `rows`.
 * @param answer SQL for its answer, without case and spacing.
 */
export function agreementSignals(rows, fields, answer) {
    const task = ["task_family", "model", "route", "task_id"].map((field) => `${fields[field] ?? null} as ${field}`);
    const signal = { episode_id: "episode_id", source: "'agreement'", name: "'agreement'", kind: "'rank'" };
    return `
    with answered as (select distinct ${fields.episode_id} as episode_id, ${task}, md5_number(${answer}) as answer from (${rows})),
    counted as (
      select episode_id,
        count(*) over (partition by task_family, model, route, task_id) as n_repeats,
        count(*) over (partition by task_family, model, route, task_id, answer) as n_same
      from answered where task_id is not null and answer is not null
    )
    select ${signalRow({ ...signal, value: "(n_same - 1) / (n_repeats - 1)", repeats: "n_repeats" })}
    from counted where n_repeats > 1 order by episode_id`;
}
