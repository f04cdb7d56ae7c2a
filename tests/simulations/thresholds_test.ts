import assert from "node:assert/strict";
import { withDatabase } from "../../src/store/mod.ts";
import { asForecasts, report, uniform } from "../sql/decision_support.ts";

Deno.test("in simulation, thresholds miss their target in no more than the stated share of runs", (t) =>
  withDatabase(async (db) => {
    // A task's score is uniform. Each setting gives the chance of an error, and the true risk of a threshold t.
    const settings = {
      "just over the target everywhere": { error: "0.1001", risk: () => 0.1001 },
      "falling with the score": { error: "0.4 * (1 - score)", risk: (t) => 0.2 * (1 - t) },
      "falling, with 2000 tasks": {
        error: "0.4 * (1 - score)",
        risk: (t) => 0.2 * (1 - t),
        tasks: 2000,
        runCount: 50,
        foundAtLeast: 0.8,
      },
      "tied scores": { score: "floor(u * 5) / 5", error: "0.4 * (0.9 - score)", risk: (t) => 0.2 * (1 - t) },
      "one to five identical repeats": { error: "0.1001", risk: () => 0.1001, repeats: "1 + task % 5", tasks: 200 },
      "half of the errors never reported": { error: "0.12", risk: () => 0.12, isHidden: "y = 0 and task % 2 = 0" },
      "just under the target everywhere": { error: "0.0999", risk: () => 0.0999 },
    };
    for (const [name, setting] of Object.entries(settings)) {
      const { score = "u", error, risk, repeats = 1, tasks = 600, isHidden = false, foundAtLeast = 0, runCount = 300 } =
        setting;
      await t.step(name, async () => {
        await db.run(`create or replace temp table simulated as ${
          asForecasts(`
            select run::varchar as task_family, task::varchar as task_id, score, if(${isHidden}, null, y) as y,
              unnest(range(${repeats})) as trial
            from (
              select run, task, ${uniform("'score'", "run", "task")} as u, ${score} as score,
                (${uniform("'error'", "run", "task")} >= ${error})::integer as y
              from range(${runCount}) runs(run), range(${tasks}) tasks(task)
            )`)
        }`);
        const runs = await db.rows("select verdict, threshold from thresholds_by([], 'simulated')");
        const advised = runs.filter(({ verdict }) => ["none_needed", "threshold_found"].includes(verdict));
        const missed = advised.filter(({ threshold }) => risk(threshold ?? 0) > 0.1).length;
        const denied = risk(0.9) > 0.1 ? 0 : runs.filter(({ verdict }) => verdict === "none_exists").length;
        report({ name, advised: advised.length, missed, denied });
        assert.equal(runs.length, runCount);
        assert.ok(missed <= 0.05 * runCount, `${missed} runs missed the target`);
        assert.ok(denied <= 0.05 * runCount, `${denied} runs denied a threshold that exists`);
        assert.ok(advised.length >= foundAtLeast * runCount, `only ${advised.length} runs found a threshold`);
        if (name !== "just over the target everywhere") return;

        // The negative control: a fixed-sample test at every threshold, without sharing the allowance.
        const uncorrected = await db.value(`
          select count(distinct task_family) from (
            select task_family, count(*) over kept as n_kept, avg(1 - y) over kept as risk from simulated
            window kept as (partition by task_family order by score desc)
          )
          where n_kept % 10 = 0 and _wilson_bound(risk, n_kept, 1.645) <= 0.1`);
        report({ uncorrected });
        assert.ok(uncorrected > 0.1 * runCount, `${uncorrected} uncorrected runs missed the target`);
      });
    }
  }));
