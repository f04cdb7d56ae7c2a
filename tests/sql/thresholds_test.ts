import assert from "node:assert/strict";
import { appendEvents, withDatabase, withStore } from "../../src/store/mod.ts";
import { assertClose, scratch } from "../support.ts";
import { assertFields, episodes, stated } from "./decision_support.ts";

Deno.test("the bound matches the likelihood ratio as SciPy integrates it", () =>
  withDatabase(async (db) => {
    const cases = [
      [0, 100, 0.025, 0.04812058814154926],
      [32, 550, 0.025, 0.09733665623990403],
      [2.5, 60, 0.001, 0.2242182779434037],
      [30, 50, 0.025, 0.8042383628152587],
      [7, 7, 0.025, 1],
      [0, 0, 0.025, 1],
    ];
    for (const [k, n, miss, bound] of cases) {
      assertClose(await db.value(`select _rate_high(${k / (n || 1)}::double, ${n}, ${miss})`), bound);
    }
  }));

Deno.test("thresholds", async (t) => {
  using tmp = scratch();
  const block = (task_family, p, counts, fields = {}) =>
    Object.entries(counts).flatMap(([actual, n]) => episodes(n, { task_family, ...stated(p), ...fields }, { actual }));
  await appendEvents(tmp.store, [
    ...block("found", 0.9999993, { success: 100 }),
    ...block("found", 0.6, { success: 50, failure: 50 }),
    ...block("enough", 0.9, { success: 47 }),
    ...block("one short", 0.9, { success: 46 }),
    ...block("near", 0.9, { success: 95, failure: 5 }),
    ...block("hopeless", 0.9, { success: 50, failure: 50 }),
    ...block("good top", 0.99, { success: 28, failure: 2 }),
    ...block("good top", 0.9, { success: 500, failure: 500 }),
    ...block("some open", 0.9, { success: 953, failure: 40, unknown: 7 }),
    ...block("many open", 0.9, { success: 100, unknown: 20 }),
    ...block("mostly open", 0.9, { failure: 40, unknown: 400 }),
    ...episodes(100, (i) => ({ task_family: "repeats", task_id: `t${i % 10}`, ...stated(0.9) }), { actual: "success" }),
    ...episodes(141, (i) => ({ task_family: "triples", task_id: `t${i % 47}`, ...stated(0.9) }), { actual: "success" }),
    ...block("withheld", 0.9, { success: 100 }, { control: "abstain" }),
    ...block("stopped", 0.9, { success: 30, failure: 20 }, { ending: "done" }),
    ...block("stopped", 0.99, { success: 400 }, { ending: "stopped" }),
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
      assertFields(row("found"), {
        verdict: "threshold_found",
        threshold: 0.9999993,
        coverage: 0.5,
        risk_bound: 0.04812058814154926,
        score_below: 0.6,
      });
      assertFields(row("rank"), { verdict: "threshold_found", threshold: -2 });
    });

    await t.step("say none_needed only when the bound allows it", () => {
      assertFields(row("enough"), { verdict: "none_needed", threshold: null, risk_bound: 0.0996007375 });
      assertFields(row("one short"), { ...undecided, n_needed: 47 });
      assertFields(row("near"), { ...undecided, error_rate: 0.05 });
    });

    await t.step("say none_exists only when every threshold is refuted", () => {
      assertFields(row("hopeless"), { verdict: "none_exists", threshold: null });
      assertFields(row("good top"), undecided);
    });

    await t.step("count an unresolved episode against whichever claim is made", () => {
      assertFields(row("some open"), { verdict: "none_needed", n_errors: 40, n_unresolved: 7, risk: 40 / 993 });
      // The bound of 47 in 1000, not of 40 in 993.
      assertClose(row("some open").risk_bound, 0.07317361308113297);
      assertFields(row("many open"), { ...undecided, error_rate: 0 });
      assertFields(row("mostly open"), { ...undecided, error_rate: 1 });
    });

    await t.step("count the repeats of a task once", () => {
      assertFields(row("repeats"), undecided);
      assertFields(row("triples"), { verdict: "none_needed", risk_bound: row("enough").risk_bound });
    });

    await t.step("concern answers only", () => {
      assertFields(row("withheld"), { ...undecided, n: 0 });
      assertFields(row("stopped"), { verdict: "none_exists", n_episodes: 450, n_answers: 50, error_rate: 0.4 });
    });

    await t.step("follow the target and confidence, and refuse percentages", async () => {
      const near = (settings) => db.value(`select verdict from thresholds_by(${settings}) where task_family = 'near'`);
      assert.equal(await near("target := 0.15"), "none_needed");
      assert.equal(await near("target := 0.15, confidence := 0.999"), "insufficient_evidence");
      await assert.rejects(near("target := 10"), /target must be between/);
    });
  });
});
