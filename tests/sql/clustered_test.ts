import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { withDatabase } from "../../src/store/mod.ts";
import { hasRealData, query, realData, scratch } from "../support.ts";
import { asForecasts, assertFields, importQa, report, uniform } from "./decision_support.ts";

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

Deno.test("verdicts count tasks, and n_needed says what would settle them", (t) =>
  withDatabase(async (db) => {
    const slice = (name, nTasks, repeats, score, y) =>
      `select '${name}' as task_family, task::varchar as task_id, ${score}::double as score, (${y})::integer as y
       from range(${nTasks}) tasks(task), range(${repeats}) trials(trial)`;
    const weak = (name, n) => slice(name, n, 1, "if(task % 2 = 0, 0.6, 0.4)", "task % 10 in (0, 2, 4, 5, 7)");
    await db.run(`create temp table given as ${
      asForecasts([
        slice("ten tasks", 10, 100, "if(trial % 2 = 0, 0.99, 0.9)", "trial % 2 = 0"),
        slice("constant", 100, 1, "0.55", "task % 2 = 0"),
        ...[80, 90, 880].map((n) => weak(`weak ${n}`, n)),
      ].join(" union all "))
    }`);
    const of = Object.fromEntries((await db.rows("from metrics([], 'given')")).map((row) => [row.task_family, row]));

    await t.step("ten tasks run 100 times are too few, and thirty would do", () =>
      assertFields(of["ten tasks"], {
        ...{
          n: 1000,
          n_tasks: 10,
          auroc: 1,
          verdict: "insufficient_evidence",
          ranking_verdict: "insufficient_evidence",
        },
        ...{ n_needed: 3000, ranking_n_needed: 3000 },
      }));

    await t.step(
      "no number settles an ECE of 0.05 or an AUROC of 0.5",
      () => assertFields(of.constant, { ece: 0.05, auroc: 0.5, n_needed: null, ranking_n_needed: null }),
    );

    await t.step("with the same figures, the verdict comes at about n_needed", () => {
      const { ranking_n_needed } = of["weak 80"];
      assert.ok(ranking_n_needed > 90 && ranking_n_needed <= 105, `${ranking_n_needed}`);
      assertFields(of["weak 90"], { ranking_verdict: "insufficient_evidence" });
      assertFields(of["weak 880"], { ranking_verdict: "better_than_chance", ranking_n_needed: null });
      // By hand: 1.645 sqrt(0.24 / n) + 3 / n falls below 0.05 at n = 371.
      assertFields(of["weak 80"], { ece: 0, n_needed: 371 }, 1e-9);
      assertFields(of["weak 880"], { verdict: "calibrated_within_tolerance", n_needed: null });
    });
  }));

Deno.test("on real answers, intervals are as wide as a bootstrap over tasks", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  await importQa(tmp.store);
  const rows = await query(tmp.store, "from metrics_by_source");
  const text = Deno.readTextFileSync(realData("llm-confidence/qa/expected-task-bootstrap.csv"));
  const expected = parse(text, { columns: true });
  assert.equal(expected.length, 9);
  for (const slice of expected) {
    const row = rows.find((row) => row.task_family === slice.task_family && row.signal_source === slice.signal_source);
    assert.equal(row.n_tasks, Number(slice.n_tasks));
    for (const [ours, theirs] of [["wilson", "success"], ["brier", "brier"], ["auroc", "auroc"]]) {
      const ratio = (row[`${ours}_high`] - row[`${ours}_low`]) / (slice[`${theirs}_high`] - slice[`${theirs}_low`]);
      assert.ok(ratio >= 0.85 && ratio <= 1.25, `${theirs} of ${slice.task_family}: ${ratio}`);
    }
  }
});
