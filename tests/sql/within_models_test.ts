import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { assertClose } from "../support.ts";

/** metrics() of synthetic families, each given by SQL for p and y. `is_a` tells two models apart; u and v are uniform. */
const metricsOf = (cases, { tasks = 4000, families = 1 } = {}) =>
  withDatabase(async (db) => {
    const rows = Object.entries(cases).map(([name, [p, y]]) =>
      `select '${name}' || if(${families} > 1, run::text, '') as task_family, model, task_id, round(${p}, 2) as score, (${y})::integer as y from draws`
    );
    return await db.rows(`
      with draws as (
        select run, model, model = 'a' as is_a, task as task_id, hash(hash(run, task, model, 'u')) / pow(2, 64) as u,
          hash(hash(run, task, model, 'v')) / pow(2, 64) as v, hash(hash(run, task)) / pow(2, 64) as ease,
          hash(hash(run, task, 'look')) / pow(2, 64) as look
        from range(${families}) as runs(run), range(${tasks}) as tasks(task), unnest(['a', 'b']) as models(model)
      ),
      given as (select *, 's' as signal_source, 'probability' as kind, false as is_synthetic from (${
      rows.join(" union all ")
    }))
      from metrics([], 'given')`);
  });

Deno.test("a row that pools models gets a good verdict only if it holds within them", async () => {
  const found = await metricsOf({
    honest: ["u", "v < u"],
    // Each model's score is noise, and the stronger model scores higher.
    level: ["if(is_a, 0.7, 0.1) + u / 5", "v < if(is_a, 0.8, 0.2)"],
    upside_down: ["if(is_a, 0.1, 0.7) + u / 5", "v < if(is_a, 0.8, 0.2)"],
    one_blind: ["u", "v < if(is_a, u, 0.5)"],
    // One model's overconfidence cancels the other's doubt.
    cancelling: ["0.2 + 0.6 * u", "v < 0.2 + 0.6 * u + if(is_a, 0.15, -0.15)"],
  });
  const { honest, level, upside_down, one_blind, cancelling } = Object.fromEntries(
    found.map((row) => [row.task_family, row]),
  );
  assert.deepEqual([honest.ranking_verdict, honest.verdict], ["better_than_chance", "calibrated_within_tolerance"]);
  // A uniform, honest score has an AUROC of 5/6.
  assertClose(honest.auroc_within_models, 5 / 6, 0.02);

  assert(level.auroc_low > 0.75 && upside_down.auroc_high < 0.25 && one_blind.auroc_within_models_low > 0.6);
  assertClose(level.auroc_within_models, 0.5, 0.03);
  for (const row of [level, upside_down, one_blind]) assert.equal(row.ranking_verdict, "insufficient_evidence");
  assert.deepEqual([one_blind.weak_model, one_blind.ranking_n_needed], ["b", null]);

  assert(cancelling.ece_high < 0.05);
  assertClose(cancelling.ece_within_models, 0.15, 0.02);
  assert.deepEqual(
    [cancelling.verdict, cancelling.worst_case_verdict, cancelling.miscalibrated_model],
    ["insufficient_evidence", "insufficient_evidence", "a"],
  );
});

Deno.test("the interval within models allows for models that answer the same tasks alike", async () => {
  const rows = await metricsOf({ alike: ["look", "ease < if(is_a, 0.55, 0.5)"] }, { tasks: 100, families: 400 });
  const missed = (z) =>
    rows.filter(({ auroc_within_models: auroc, auroc_within_models_low: low }) =>
      Math.abs(auroc - 0.5) > z * (auroc - low)
    ).length / rows.length;
  assert(missed(1) <= 0.07, `${missed(1)}`);
  // The interval that independent models would get.
  assert(missed(Math.SQRT1_2) > 0.1);
});
