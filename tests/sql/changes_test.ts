import assert from "node:assert/strict";
import { appendEvents, withDatabase, withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { assertFields, episodes, report, simulateStore, stated, uniform } from "./decision_support.ts";

const RUNS = Number(Deno.env.get("SIMULATION_RUNS") ?? 100);
// Over 5% by more than chance allows in this many runs.
const MOST_ERRORS = 0.05 + 2.6 * Math.sqrt(0.05 * 0.95 / RUNS);
const result = (isRight) => ({ actual: isRight ? "success" : "failure" });
const tasks = (count, eventsOf) => Array.from({ length: count }, (_, task) => eventsOf(task)).flat();

Deno.test("ranks, comparisons and drift that can be checked by hand", async (t) => {
  using tmp = scratch();
  const solves = (model, count, upTo) =>
    tasks(count, (task) => episodes(1, { task_family: "ranked", model, task_id: `t${task}` }, result(task < upTo)));
  const run = (run_id, upTo) =>
    tasks(
      100,
      (task) =>
        episodes(
          1,
          { task_family: "runs", run_id, task_id: `t${task}`, tags: { prompt: run_id } },
          result(task < upTo),
        ),
    );
  // Half of the answers are right. The score is on the wrong side in `nMisled` of every 100.
  const week = (task_family, day, nMisled) =>
    tasks(200, (task) =>
      episodes(1, {
        ...{ task_family, observed_at: `2026-03-${day}T12:00:00Z` },
        ...stated((task % 2 === 0) === (task >> 1) >= nMisled ? 0.8 : 0.2),
      }, result(task % 2 === 0)));
  await appendEvents(tmp.store, [
    ...[solves("best", 110, 80), solves("close", 100, 78), solves("poor", 100, 40), solves("thin", 20, 20)].flat(),
    ...Object.entries({ mixed: 2, other: 1, perfect: 4 }).flatMap(([model, upTo]) =>
      tasks(
        4,
        (task) => episodes(1, { task_family: "tiny", model, task_id: `t${task}`, ...stated(0.5) }, result(task < upTo)),
      )
    ),
    ...[run("old", 80), run("new", 60)].flat(),
    ...[week("falls", "03", 7), week("falls", "10", 41), week("steady", "03", 7), week("steady", "10", 9)].flat(),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    await t.step("models are ranked on their common tasks, and a thin one is left out", async () => {
      const { rows } = await db.table(
        "select model, value, rank, rank_low, rank_high, n_tasks from ranks where task_family = 'ranked'",
      );
      assert.deepEqual(rows, [
        ["best", 0.8, 1, 1, 2, 100],
        ["close", 0.78, 2, 1, 2, 100],
        ["poor", 0.4, 3, 3, 3, 100],
        ["thin", null, null, null, null, 0],
      ]);
    });

    await t.step("a model with one kind of outcome has no AUROC, and no rank by it", async () => {
      const { rows } = await db.table("select model, value, rank from ranks where figure = 'auroc'");
      assert.deepEqual(rows, [["mixed", 0.5, 1], ["other", 0.5, 1], ["perfect", null, null]]);
    });

    await t.step("runs and tags are compared without confidences", async () => {
      // Agresti and Min's interval, with an imaginary pair of each discordant kind: 21 against 1 of 102.
      const margin = 1.959963984540054 * Math.sqrt((22 / 102 - (20 / 102) ** 2) / 102);
      for (const field of ["run_id", "prompt"]) {
        const [row, ...others] = await db.rows(`from compare_by('${field}', 'old', 'new')`);
        assert.deepEqual(others, []);
        assertFields(row, { signal_source: null, value_b: "new", n: 100, success_verdict: "a_better", auroc_a: null });
        assertFields(row, { success_difference: 0.2, success_difference_low: 20 / 102 - margin });
      }
    });

    await t.step("a fall in AUROC raises the alarm, and a steady signal does not", async () => {
      const [before, after, , steady] = await db.rows("from drift");
      assertFields(before, { period_kind: "week", period: "2026-03-02", auroc: 0.93, alarm: false, e_value: null });
      assertFields(after, { period: "2026-03-09", period_number: 2, auroc: 0.59, alarm: true });
      assertFields(steady, { task_family: "steady", auroc: 0.91, alarm: false, alarm_figure: null });
      assert.deepEqual(await db.rows("from drift_by('month')"), []);
      await assert.rejects(db.rows("from drift_by('year')"), /period must be/);
    });
  });
});

Deno.test("in simulation, chance is seldom taken for a difference", (t) =>
  withDatabase(async (db) => {
    // Tasks have a difficulty u that every model and run shares. `loss` takes success away.
    const answers = (columns, from, loss = 0) => `
      select *, _snapped(round(0.7 * u + 0.3 * ${uniform("'p'", "draw")}, 2)) as score,
        (${uniform("'y'", "draw")} < 0.2 + 0.7 * u - ${loss})::integer as y
      from (
        select *, ${
      uniform("'u'", "task_family", "task_id")
    } as u, concat_ws('/', task_family, model, run_id, task_id, trial) as draw
        from (select task::varchar as task_id, ${columns} from range(${RUNS}) worlds(world), ${from}))`;
    const share = async (name, sql) => {
      const found = await db.value(sql) / RUNS;
      report({ [name]: found });
      return found;
    };

    await t.step("rank intervals hold for all models at once", async () => {
      const models = "world::varchar as task_family, 'm' || number as model, 'r' as run_id, trial";
      const from = "range(6) models(number), range(100) tasks(task), range(2) trials(trial)";
      const toldApart = "select count(distinct task_family) from ranks where rank_low > 1 and figure = ";
      await simulateStore(db, answers(models, from));
      await db.run("create temp table found as from ranks");
      for (const figure of ["success_rate", "brier", "auroc"]) {
        assert.ok(await share(figure, `${toldApart.replace("ranks", "found")} '${figure}'`) <= MOST_ERRORS);
      }
      await simulateStore(db, answers(models, from, "if(model = 'm0', 0.25, 0)"));
      assert.ok(await share("a worse model is found", `${toldApart} 'success_rate'`) > 0.9);
    });

    await t.step("a regression check over five rows fails by chance in at most 5%", async () => {
      const runs = "world || '/' || part as task_family, 'm' as model, run_id, 0 as trial";
      const from = "range(5) parts(part), range(150) tasks(task), unnest(['old', 'new']) runs(run_id)";
      const failures = async (name) => {
        await db.run("create or replace temp table compared as from compare_by('run_id', 'old', 'new')");
        const worlds = Array.from({ length: RUNS }, (_, world) => world);
        let failed = 0;
        for (const world of worlds) {
          failed += await db.value(`with one as (from compared where task_family like '${world}/%')
            select sign(count(regression)) from _regressions(one)`);
        }
        report({ [name]: failed / RUNS });
        return failed / RUNS;
      };
      await simulateStore(db, answers(runs, from));
      assert.ok(await failures("no change") <= MOST_ERRORS);
      await simulateStore(db, answers(runs, from, "if(run_id = 'new' and task_family like '%/0', 0.3, 0)"));
      assert.ok(await failures("one row is worse") > 0.9);
    });

    await t.step("drift raises no alarm by chance, over 20 runs and four looks within each", async () => {
      const runs = "world::varchar as task_family, 'm' as model, printf('%02d', number) as run_id, 0 as trial";
      const all = answers(runs, "range(20) runs(number), range(160) tasks(task)").replace(
        "task::varchar",
        "(number * 1000 + task)::varchar",
      );
      await db.run("create temp table alarms (task_family varchar)");
      for (const seen of [40, 80, 120, 160]) {
        await simulateStore(db, `from (${all}) where task_id::integer % 1000 < ${seen}`);
        await db.run("insert into alarms select task_family from drift where alarm");
      }
      assert.equal(await db.value("select count(e_value) from drift"), 19 * RUNS);
      assert.ok(await share("false alarms", "select count(distinct task_family) from alarms") <= MOST_ERRORS);
    });
  }));
