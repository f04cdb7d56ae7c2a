import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { asForecasts, draw } from "../sql/decision_support.ts";

Deno.test("in simulation, the intervals of a comparison cover the true difference", (t) =>
  withDatabase(async (db) => {
    const RUNS = 200;
    // Both models have the chance `truth` of success, from a difficulty u that they share.
    const settings = {
      "equal and opposite errors, within the noise": { truth: "0.7", p: "if(model = 'a', 0.72, 0.68)", ece: 0 },
      "one bin against ten, both calibrated": { truth: "u", p: "if(model = 'a', 0.5, u)", ece: 0, auroc: -1 / 3 },
      "one side overconfident": { truth: "0.8 * u", p: "0.8 * u + if(model = 'a', 0.2, 0)", ece: 0.2, auroc: 0 },
      "each model with outcomes of its own": { truth: "u", p: "u", luck: "model", ece: 0, auroc: 0 },
    };
    for (const [name, { truth, p, luck = "''", ...truths }] of Object.entries(settings)) {
      await t.step(name, async () => {
        await db.run(`create or replace temp table simulated as ${
          asForecasts(`
            select run::varchar as task_family, model, task::varchar as task_id, task_id as episode_id, 0 as trial,
              ${draw("'u'", "run", "task")} as u, _snapped(round(${p}, 2)) as score,
              (${draw("'y'", "run", "task", luck)} < ${truth})::integer as y
            from range(${RUNS}) runs(run), range(300) tasks(task), (values ('a'), ('b')) models(model)`)
        }`);
        const runs = await db.rows("from compare_models(source := 'simulated')");
        assert.equal(runs.length, RUNS);
        for (const [figure, value] of Object.entries(truths)) {
          const [low, high] = ["low", "high"].map((end) => `${figure}_difference_${end}`);
          const missed = runs.filter((run) => (run[low] ?? value) > value || (run[high] ?? value) < value).length;
          if (Deno.env.get("SHOW_SIMULATIONS")) console.log({ figure, missed });
          // 17 of 200 is the 99th percentile of a true 5%.
          assert.ok(missed <= 17, `${missed} intervals missed the true difference in ${figure}`);
        }
      });
    }
  }));
