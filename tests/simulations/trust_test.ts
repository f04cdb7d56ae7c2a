import assert from "node:assert/strict";
import { drawSample } from "../../src/monitor/mod.ts";
import { sheetOf } from "../../src/review/sheet.ts";
import { withDatabase, withStore } from "../../src/store/mod.ts";
import { add } from "../gate/support.ts";
import { episodes, report, uniform } from "../sql/decision_support.ts";
import { outcome, query, scratch } from "../support.ts";

const RUNS = 200;

/** One task family per run and look. A task has one to four repeats, which all end alike: the hardest case. */
function simulate(db, { errorRate, looks, signals = 10, from = 0, to = RUNS }) {
  return db.run(`
    create or replace table simulated as
    select run || '/' || n_tasks as task_family, null::varchar as model, null::varchar as model_family, task::varchar as task_id,
      run, task, trial, y, null::varchar as episode_id, 'proceed' as control, null::varchar as ending,
      null::varchar as stop_reason, null::varchar as route, null::varchar as run_id, null::timestamp as observed_at,
      true as is_synthetic, scores
    from (
      select run, task, (${uniform("'error'", "run", "task")} >= ${errorRate})::integer as y,
        [${uniform("'score'", "run", "task", "s")} for s in range(${signals})] as scores,
        unnest(range(1 + floor(4 * pow(${uniform("'repeats'", "run", "task")}, 3))::integer)) as trial
      from range(${from}, ${to}) runs(run), range(${Math.max(...looks)}) tasks(task)
    ), unnest([${looks}]) looks(n_tasks)
    where task < n_tasks;
    create or replace view episodes as from simulated;
    create or replace view forecasts as
    select * exclude (scores), generate_subscripts(scores, 1)::varchar as signal_source, 'rank' as kind, unnest(scores) as score
    from simulated`);
}

const TRUSTED = "select count(distinct split_part(task_family, '/', 1)) from trust where verdict like 'trust%'";

Deno.test("at 10.1% errors, 20 looks and ten useless signals give trust in at most 5% of the runs", () =>
  withDatabase(async (db) => {
    const looks = Array.from({ length: 20 }, (_, look) => 30 + 15 * look);
    let [trusted, byFixedTest] = [0, 0];
    for (let from = 0; from < RUNS; from += 50) {
      await simulate(db, { errorRate: 0.101, looks, from, to: from + 50 });
      trusted += await db.value(TRUSTED);
      // The negative control: a test at 5% that is meant for one look.
      byFixedTest += await db.value(`select count(distinct run) from (
        select run from simulated where trial = 0 group by run, task_family
        having _wilson_bound(avg(1 - y), count(*), 1.645) <= 0.1)`);
    }
    report({ trusted, byFixedTest });
    assert.ok(trusted <= 0.05 * RUNS, `${trusted} runs earned trust`);
    assert.ok(byFixedTest > 0.1 * RUNS, `${byFixedTest} runs passed the fixed test`);
  }));

Deno.test("trust is given in at least 80% of the runs with 150 tasks at 2% errors, and with 550 at 5%", () =>
  withDatabase(async (db) => {
    for (const [n, errorRate] of [[150, 0.02], [550, 0.05]]) {
      await simulate(db, { errorRate, looks: [n], signals: 1, to: 1000 });
      const trusted = await db.value(TRUSTED);
      report({ n, errorRate, trusted });
      assert.ok(trusted >= 800, `${trusted} of 1000 runs earned trust with ${n} tasks`);
    }
  }));

Deno.test("a sample of repeated tasks at 10.1% errors gives trust in at most 5% of the runs", async () => {
  using tmp = scratch();
  const isWrong = await query(
    tmp.store,
    `select ${uniform("i")} < 0.101 as value from range(${RUNS * 50}) t(i) order by i`,
  );
  const runs = Array.from({ length: RUNS }, (_, run) => run);
  await add(
    tmp.store,
    runs.flatMap((run) => episodes(500, (i) => ({ model: `${run}`, task_id: `${run * 50 + i % 50}` }))),
  );
  const drawn = await withStore(tmp.store, async (db) => {
    const { episodeIds, record } = await drawSample(db, RUNS * 250, 1);
    const table = await sheetOf(db, episodeIds);
    await record();
    return table.rows.map((row) => ["episode_id", "task_id"].map((name) => row[table.columns.indexOf(name)]));
  });
  await add(tmp.store, drawn.map(([id, task]) => outcome(id, isWrong[task].value ? "failure" : "success")));
  const [{ trusted, asIndependent, sampled }] = await query(
    tmp.store,
    `select count(*) filter (verdict = 'trust') as trusted, count(*) filter (is_sampled) as sampled,
      count(*) filter (_wilson_high(error_rate, n) <= 0.1) as "asIndependent" from trust`,
  );
  report({ trusted, asIndependent });
  assert.equal(sampled, RUNS);
  assert.ok(trusted <= 0.05 * RUNS, `${trusted} runs earned trust`);
  assert.ok(asIndependent > 0.1 * RUNS, `${asIndependent} runs passed with repeats taken as independent`);
});
