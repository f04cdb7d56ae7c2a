import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { asForecasts, report, uniform } from "../sql/decision_support.ts";

const RUNS = Number(Deno.env.get("SIMULATION_RUNS") ?? 100);
// Under 93% by more than chance allows in this many runs.
const LEAST_COVERAGE = 0.93 - 2.6 * Math.sqrt(0.93 * 0.07 / RUNS);

// A repeat copies its task's draws with chance sqrt(rho), so two repeats have the correlation rho. One task in five is
// run 12 times, and the others one to three times. Model a is 0.1 too sure, and b gives a random score.
const simulated = (nTasks, rho, models) => `
  select *, _snapped(round(if(model = 'a', 0.2 + 0.8 * u, ${uniform("'b'", "run", "task", "draw")}), 3)) as score,
    (${uniform("'y'", "run", "task", "draw")} < 0.1 + 0.8 * u)::integer as y
  from (
    select *, ${uniform("'u'", "run", "task", "draw")} as u
    from (
      select run, task, trial, run::varchar as task_family, task::varchar as task_id, task || '/' || trial as episode_id,
        if(${uniform("'copy'", "run", "task", "trial")} < sqrt(${rho}), -1, trial) as draw
      from (
        select *, unnest(range(if(size < 0.2, 12, 1 + floor((size - 0.2) / 0.8 * 3)::integer))) as trial
        from (select *, ${
  uniform("'size'", "run", "task")
} as size from range(${RUNS}) runs(run), range(${nTasks}) tasks(task))
      )
    )
  ), unnest(${models}) models(model)`;

// With u uniform and q = 0.1 + 0.8 u: E[q (1 - q)] = 0.25 - 0.64 / 12, and AUROC = 0.5 + 0.8 / 3.
const BRIER = 0.25 - 0.64 / 12 + 0.01;
const COVERS = {
  success_rate: "0.5 between wilson_low and wilson_high",
  brier: `${BRIER} between brier_low and brier_high`,
  ece_low: "ece_low <= 0.1",
  ece_high: "ece_high >= 0.1",
  auroc: "0.5 + 0.8 / 3 between auroc_low and auroc_high",
};
const PAIRED_COVERS = {
  auroc_difference: "0.8 / 3 between auroc_difference_low and auroc_difference_high",
  brier_difference: `${BRIER} - 1 / 3 between brier_difference_low and brier_difference_high`,
  ece_difference: "0.1 - 0.25 between ece_difference_low and ece_difference_high",
};
const shares = (covers) =>
  Object.entries(covers).map(([name, sql]) => `avg(coalesce(${sql}, false)::integer) as ${name}`);

Deno.test("in simulation, intervals cover the truth when tasks repeat", (t) =>
  withDatabase(async (db) => {
    const isFull = Deno.env.has("SIMULATION_RUNS");
    const settings = isFull
      ? [30, 100, 1000].flatMap((nTasks) => [0, 0.3, 0.7, 1].map((rho) => [nTasks, rho]))
      : [[30, 0.3], [30, 1], [100, 0], [100, 0.7], [1000, 0.3]];
    for (const [nTasks, rho] of settings) {
      await t.step(`${nTasks} tasks, correlation ${rho}`, async () => {
        await db.run(`create or replace temp table simulated as ${asForecasts(simulated(nTasks, rho, "['a', 'b']"))};
          create or replace temp view one_model as from simulated where model = 'a'`);
        const [alone] = await db.rows(`select ${shares(COVERS)} from metrics([], 'one_model')`);
        const [paired] = await db.rows(`select ${shares(PAIRED_COVERS)} from compare_models(source := 'simulated')`);
        report({ nTasks, rho, ...alone, ...paired });
        for (const [figure, share] of Object.entries({ ...alone, ...paired })) {
          assert.ok(share >= LEAST_COVERAGE, `${figure} is covered in ${share}`);
        }
      });
    }

    await t.step("without the task ids, the same intervals miss", async () => {
      await db.run(`create or replace temp table blind as
        select * replace (null::varchar as task_id) from (${asForecasts(simulated(100, 0.7, "['a']"))})`);
      const [{ success_rate, brier, auroc }] = await db.rows(`select ${shares(COVERS)} from metrics([], 'blind')`);
      assert.ok(Math.max(success_rate, brier, auroc) < 0.8);
    });
  }));
