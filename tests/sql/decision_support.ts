import { importTable } from "../../src/tables/mod.ts";
import { assertClose, episode, outcome, realData } from "../support.ts";

let nextId = 0;

/** `count` like episodes. `results` gives the outcome per path; `fields` may be a function of the index. */
export function episodes(count, fields, results = {}) {
  return Array.from({ length: count }, (_, index) => {
    const id = `e${nextId++}`;
    return [
      episode(id, typeof fields === "function" ? fields(index) : fields),
      ...Object.entries(results).map(([outcome_path, result]) => outcome(id, result, { outcome_path })),
    ];
  }).flat();
}

export const stated = (p) => ({ predicted_success: p, prediction_source: "stated" });

/** Compares the named fields; numbers within the tolerance. */
export function assertFields(row, expected, tolerance = 1e-9) {
  for (const [field, value] of Object.entries(expected)) {
    if (typeof value === "number") assertClose(row[field], value, tolerance, field);
    else if (row[field] !== value) throw new Error(`${field}: expected ${value}, found ${row[field]}`);
  }
}

/** SQL for a uniform draw that depends only on its parts. */
export const draw = (...parts) => `(md5_number_lower(concat_ws('/', ${parts})) / pow(2, 64))`;

/** SQL that shapes simulated rows (task_family, model, task_id, score, y) like `forecasts`. */
export const asForecasts = (rows) =>
  `select 'stated' as signal_source, 'probability' as kind, score as p, 'proceed' as control,
     null::varchar as plain_control, null::varchar as plain_outcome, null::varchar as shadow_control,
     null::varchar as shadow_outcome, true as is_synthetic, * from (${rows})`;

export function importQa(store) {
  return importTable(store, realData("llm-confidence/qa/llm-confidence-correct.csv"), {
    id: ["llm", "qset", "question_id"],
    outcome: "correct",
    scores: ["stated_confidence", "chosen_token_confidence"].map((column) => ({ column, kind: "confidence" })),
    columns: { task_family: "qset", model: "llm", task_id: "question_id" },
  });
}

/** Like `draw`, but quicker. Hashing the text mixes the parts better than hashing them side by side. */
export const uniform = (...parts) => `(hash(concat_ws('/', ${parts})) / pow(2, 64))`;

/** Prints a simulation's result when SHOW_SIMULATIONS is set. */
export function report(result) {
  if (Deno.env.get("SHOW_SIMULATIONS")) console.log(JSON.stringify(result));
}

/** Puts simulated rows (task_family, model, task_id, score, y and more) in the place of the store's views. */
export function simulateStore(db, rows) {
  return db.run(`
    create or replace table simulated as
    select *, concat_ws('/', task_family, model, run_id, task_id, trial) as episode_id, 1 as batch from (
      from (${rows}) union all by name
      select null::varchar as run_id, null::timestamp as observed_at, null::bigint as trial where false);
    create or replace view forecasts as ${asForecasts("from simulated")};
    create or replace view episodes as select * exclude (score), true as is_synthetic from simulated`);
}
