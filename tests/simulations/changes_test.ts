import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { report, simulateStore, uniform } from "../sql/decision_support.ts";

const RUNS = Number(Deno.env.get("SIMULATION_RUNS") ?? 100);
// Over 5% by more than chance allows in this many runs.
const MOST_ERRORS = 0.05 + 2.6 * Math.sqrt(0.05 * 0.95 / RUNS);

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

    await t.step("on live traffic, with five families and no task in common", async (t) => {
      const columns = "world || '/' || part as task_family, 'm' as model, printf('%02d', number) as run_id, trial";
      const traffic = (nRuns, nTasks, nTrials, loss) =>
        answers(
          columns,
          `range(5) parts(part), range(${nRuns}) runs(number), range(${nTasks}) tasks(task), range(${nTrials}) trials(trial)`,
          loss,
        )
          .replace("task::varchar", "(number * 10000 + task)::varchar");
      // Each world is one store, so the allowance is shared within it.
      const failing = async (name, rows, check, upTo = "true") => {
        await db.run(`create or replace temp table judged as ${rows}`);
        let failed = 0;
        for (let world = 0; world < RUNS; world++) {
          failed += await db.value(`with one as (from judged where task_family like '${world}/%')
            select sign(count(*) filter (${upTo})) from ${check}`);
        }
        report({ [name]: failed / RUNS });
        return failed / RUNS;
      };
      const compared = (name) =>
        failing(name, "from compare_by('run_id', '00', '01')", "_regressions(one)", "regression is not null");
      const falls = (run) => `if(run_id = '${run}' and task_family like '%/0', 0.11, 0)`;

      await t.step("an unpaired check fails by chance in at most 5%, and finds a fall of 11 points", async () => {
        for (const [nTasks, nTrials] of [[300, 1], [60, 5]]) {
          await simulateStore(db, traffic(2, nTasks, nTrials));
          assert.ok(await compared(`unpaired, no change, ${nTasks} tasks`) <= MOST_ERRORS);
          const covered = await db.value(
            "select avg((0 between success_difference_low and success_difference_high)::int) from judged where not is_paired",
          );
          report({ covered });
          assert.ok(covered > 0.92);
        }
        await simulateStore(db, traffic(2, 1000, 1, falls("01")));
        assert.ok(await compared("unpaired, one family falls") > 0.85);
      });

      await t.step(
        "a drift check after every run ever fails by chance in at most 5%, and finds that fall",
        async () => {
          await simulateStore(db, traffic(8, 150, 1));
          // A period's row does not depend on later ones, so this is a check after each.
          const ever = "worse_e_value >= 20 * 5";
          assert.ok(await failing("drift, no change", "from drift", "one", ever) <= MOST_ERRORS);
          await simulateStore(db, traffic(2, 1500, 1, falls("01")));
          const check = "_drift_regressions(one, ['model'])";
          assert.ok(await failing("drift, one family falls", "from drift", check, "regression is not null") > 0.8);
        },
      );
    });
  }));
