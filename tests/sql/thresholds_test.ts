import assert from "node:assert/strict";
import { appendEvents, withDatabase, withStore } from "../../src/store/mod.ts";
import { assertClose, scratch } from "../support.ts";
import { asForecasts, assertFields, draw, episodes, stated } from "./decision_support.ts";

Deno.test("exact_upper_bound matches the beta quantiles of SciPy 1.17.1", () =>
  withDatabase(async (db) => {
    const cases = [
      [0, 30, 0.05, 0.09503385285530411],
      [5, 100, 0.05, 0.1022533776432745],
      [47, 1000, 0.025, 0.06201263069330515],
      [99000, 1000000, 0.001, 0.09992612334816114],
      [7, 7, 0.05, 1],
    ];
    for (const [k, n, miss, bound] of cases) {
      assertClose(await db.value(`select _exact_upper_bound(${k}, ${n}, ${miss})`), bound);
    }
  }));

Deno.test("thresholds", async (t) => {
  using tmp = scratch();
  const block = (task_family, p, counts, fields = {}) =>
    Object.entries(counts).flatMap(([actual, n]) => episodes(n, { task_family, ...stated(p), ...fields }, { actual }));
  const withheld = { control: "abstain", plain_control: "proceed" };
  await appendEvents(tmp.store, [
    ...block("found", 0.9999993, { success: 100 }),
    ...block("found", 0.6, { success: 50, failure: 50 }),
    ...block("thirty", 0.9, { success: 30 }),
    ...block("twenty-nine", 0.9, { success: 29 }),
    ...block("near", 0.9, { success: 95, failure: 5 }),
    ...block("hopeless", 0.9, { success: 50, failure: 50 }),
    ...block("good top", 0.99, { success: 28, failure: 2 }),
    ...block("good top", 0.9, { success: 500, failure: 500 }),
    ...block("some open", 0.9, { success: 953, failure: 40, unknown: 7 }),
    ...block("many open", 0.9, { success: 100, unknown: 20 }),
    ...block("mostly open", 0.9, { failure: 40, unknown: 400 }),
    ...episodes(100, (i) => ({ task_family: "repeats", task_id: `t${i % 10}`, ...stated(0.9) }), { actual: "success" }),
    ...episodes(90, (i) => ({ task_family: "triples", task_id: `t${i % 30}`, ...stated(0.9) }), { actual: "success" }),
    ...block("withheld", 0.9, { success: 100 }, withheld),
    ...episodes(100, { task_family: "replayed", ...stated(0.9), ...withheld }, { plain: "success" }),
    ...episodes(60, { task_family: "rank", signals: [{ source: "s", name: "n", value: -2, kind: "rank" }] }, {
      actual: "success",
    }),
    ...episodes(60, { task_family: "rank", signals: [{ source: "s", name: "n", value: -9, kind: "rank" }] }, {
      actual: "failure",
    }),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    const rows = await db.rows("from thresholds");
    const row = (family) => rows.find(({ task_family }) => task_family === family);
    const undecided = { verdict: "insufficient_evidence", threshold: null, coverage: null, risk_bound: null };

    await t.step("give the threshold in full, the share kept and a bound that pays for both candidates", () => {
      const bound = 1 - 0.025 ** (1 / 100);
      assertFields(row("found"), {
        verdict: "threshold_found",
        threshold: 0.9999993,
        coverage: 0.5,
        risk_bound: bound,
      });
      assertFields(row("rank"), { verdict: "threshold_found", threshold: -2 });
    });

    await t.step("say none_needed only when the bound allows it", () => {
      assertFields(row("thirty"), { verdict: "none_needed", threshold: null, risk_bound: 1 - 0.05 ** (1 / 30) });
      assertFields(row("twenty-nine"), undecided);
      assertFields(row("near"), { ...undecided, error_rate: 0.05 });
    });

    await t.step("say none_exists only when every threshold is refuted", () => {
      assertFields(row("hopeless"), { verdict: "none_exists", threshold: null });
      assertFields(row("good top"), undecided);
    });

    await t.step("count an unresolved episode against whichever claim is made", () => {
      assertFields(row("some open"), { verdict: "none_needed", n_errors: 40, n_unresolved: 7, risk: 40 / 993 });
      assert.ok(row("some open").risk_bound > 0.058, "47 in 1000, not 40 in 993");
      assertFields(row("many open"), { ...undecided, error_rate: 0 });
      assertFields(row("mostly open"), { ...undecided, error_rate: 1 });
    });

    await t.step("count the repeats of a task once", () => {
      assertFields(row("repeats"), undecided);
      assertFields(row("triples"), { verdict: "none_needed", risk_bound: row("thirty").risk_bound });
    });

    await t.step("take a withheld episode's result only from a path that proceeded", () => {
      assertFields(row("withheld"), { ...undecided, n: 0 });
      assertFields(row("replayed"), { verdict: "none_needed", n: 100 });
    });

    await t.step("follow the target and confidence, and refuse percentages", async () => {
      const near = (settings) => db.value(`select verdict from thresholds_by(${settings}) where task_family = 'near'`);
      assert.equal(await near("target := 0.11"), "none_needed");
      assert.equal(await near("confidence := 0.9"), "none_needed");
      await assert.rejects(near("target := 10"), /target must be between/);
    });
  });
});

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
              select run, task, ${draw("'score'", "run", "task")} as u, ${score} as score,
                (${draw("'error'", "run", "task")} >= ${error})::integer as y
              from range(${runCount}) runs(run), range(${tasks}) tasks(task)
            )`)
        }`);
        const runs = await db.rows("select verdict, threshold from thresholds_by([], 'simulated')");
        const advised = runs.filter(({ verdict }) => ["none_needed", "threshold_found"].includes(verdict));
        const missed = advised.filter(({ threshold }) => risk(threshold ?? 0) > 0.1).length;
        const denied = risk(0.9) > 0.1 ? 0 : runs.filter(({ verdict }) => verdict === "none_exists").length;
        if (Deno.env.get("SHOW_SIMULATIONS")) console.log({ advised: advised.length, missed, denied });
        assert.equal(runs.length, runCount);
        assert.ok(missed <= 0.05 * runCount, `${missed} runs missed the target`);
        assert.ok(denied <= 0.05 * runCount, `${denied} runs denied a threshold that exists`);
        assert.ok(advised.length >= foundAtLeast * runCount, `only ${advised.length} runs found a threshold`);
        if (name !== "just over the target everywhere") return;

        // The negative control: the same exact test at every threshold, without sharing the allowance.
        const uncorrected = await db.value(`select count(distinct slice_id) from _threshold_cuts([], 'simulated')
          where n_kept % 10 = 0 and _binomial_lower_tail(n_errors, n_kept, 0.1) <= 0.05`);
        if (Deno.env.get("SHOW_SIMULATIONS")) console.log({ uncorrected });
        assert.ok(uncorrected > 0.1 * runCount, `${uncorrected} uncorrected runs missed the target`);
      });
    }
  }));
