import assert from "node:assert/strict";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";

const RESULTS = { 0: "failure", 1: "success" };

/** Events for runs of `[count, p, y]`, where y may also be another outcome, or null for none. */
function family(task_family, runs, fieldsOf = () => ({})) {
  return runs.flatMap(([count, ...row]) => Array(count).fill(row)).flatMap(([p, y], row) => {
    const id = `${task_family}-${row}`;
    const decision = episode(id, { task_family, predicted_success: p, prediction_source: "verbal", ...fieldsOf(row) });
    return y === null ? [decision] : [decision, outcome(id, RESULTS[y] ?? y)];
  });
}

function assertFigures(row, expected) {
  for (const [column, value] of Object.entries(expected)) {
    if (typeof value === "number") assertClose(row[column], value, 1e-9, column);
    else assert.deepEqual(row[column], value, column);
  }
}

Deno.test("metrics on slices that can be checked by hand", async (t) => {
  using tmp = scratch();
  const asRank = (row) => ({ signals: [{ source: "margin", name: "logit", kind: "rank", value: 7 - 4 * row }] });
  await appendEvents(tmp.store, [
    ...family("partly", [[2, 0.9, 1], [1, 0.8, 0], [1, 0.6, 1], [1, 0.9, null], [1, 0.3, "mixed"]]),
    ...family("open", [[40, 0.9, "unknown"]]),
    ...family("n29", [[29, 0.9, 0]]),
    ...family("n30", [[30, 0.9, 0]]),
    ...family("n30_of_3_tasks", [[30, 0.9, 0]], (row) => ({ task_id: `t${row % 3}` })),
    ...family("honest", [[950, 0.95, 1], [50, 0.95, 0]]),
    ...family("honest_but_gaps", [[950, 0.95, 1], [50, 0.95, 0], [50, 0.95, null]]),
    ...family("errors29", [[100, 0.9, 1], [29, 0.2, 0]]),
    ...family("errors30", [[100, 0.9, 1], [30, 0.2, 0]]),
    ...family("inverted", [[40, 0.2, 1], [10, 0.9, 1], [10, 0.2, 0], [40, 0.9, 0]]),
    ...family("edge", [[1, 0.3, 1], [1, 0.25, 0]]),
    ...family("ranked", [[1, null, 1], [1, null, 0], [1, null, 1], [1, null, 0]], asRank),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    const of = Object.fromEntries((await db.rows("from metrics_by_source")).map((row) => [row.task_family, row]));

    await t.step("unresolved episodes give bounds that assume nothing", () => {
      assertFigures(of.partly, { n_episodes: 6, n: 4, outcome_coverage: 4 / 6, brier: 0.82 / 4, ece: 1.4 / 4 });
      assertFigures(of.partly, { success_rate_min: 3 / 6, success_rate_max: 5 / 6 });
      assertFigures(of.partly, { brier_min: 0.92 / 6, brier_max: 2.12 / 6, ece_min: 1.2 / 6, ece_max: 2.6 / 6 });
    });

    await t.step("unknown stays unknown", () => {
      assertFigures(of.open, { n_episodes: 40, n: 0, success_rate: null, brier: null, ece: null, ece_low: null });
      assertFigures(of.open, { auroc: null, verdict: "insufficient_evidence" });
    });

    await t.step("under 30 outcomes there is no verdict, however wrong the forecasts", () => {
      assertFigures(of.n29, {
        ece: 0.9,
        verdict: "insufficient_evidence",
        worst_case_verdict: "insufficient_evidence",
      });
      assertFigures(of.n30, { ece: 0.9, verdict: "miscalibrated", worst_case_verdict: "miscalibrated" });
    });

    await t.step("repeats of three tasks are the evidence of three", () => {
      assertFigures(of.n30_of_3_tasks, { n: 30, n_effective: 3, verdict: "insufficient_evidence" });
    });

    await t.step("the intervals follow their formulas", () => {
      const centre = (30 * 0.81 + 2) / 34;
      const margin = 1.959963984540054 * Math.sqrt(((30 * 0.81 ** 2 + 2) / 34 - centre ** 2) / 34);
      assertFigures(of.n30, { brier_low: centre - margin, brier_high: centre + margin });
      assertFigures(of.n30, { ece_low: 0.9 - 2 * Math.sqrt(30 * 0.81) / 30, ece_high: 1 });
      assertFigures(of.honest, { ece: 0, ece_low: 0, ece_high: 1.645 * Math.sqrt(0.0475 / 1000) + 0.003 });
    });

    await t.step("5% of unresolved episodes prevent a worst-case pass", () => {
      const pass = "calibrated_within_tolerance";
      assertFigures(of.honest, { verdict: pass, worst_case_verdict: pass });
      assertFigures(of.honest_but_gaps, { verdict: pass, worst_case_verdict: "insufficient_evidence" });
    });

    await t.step("a constant signal can be calibrated, and still ranks nothing", () => {
      assertFigures(of.honest, { auroc: 0.5, auroc_low: null, dsc: 0, ranking_verdict: "insufficient_evidence" });
    });

    await t.step("a ranking verdict needs 30 of the rarer class", () => {
      assertFigures(of.errors29, { auroc: 1, ranking_verdict: "insufficient_evidence" });
      assertFigures(of.errors30, { auroc: 1, ranking_verdict: "better_than_chance" });
      assertFigures(of.inverted, { auroc: 0.2, ranking_verdict: "inverted" });
    });

    await t.step("a rank signal gets ranking figures only", () => {
      assertFigures(of.ranked, { kind: "rank", auroc: 0.75, brier: null, ece: null, bin_counts: null });
    });

    await t.step("the macro takes the closed side, the tolerance and a table of one's own", async () => {
      await db.run("create table few as from forecasts where task_family in ('edge', 'n30')");
      const [edge, n30] = await db.rows(
        "from metrics(['control'], source := 'few', closed := 'right', tolerance := 0.6)",
      );
      assertFigures(of.edge, { ece: 0.475 });
      assertFigures(edge, { control: "proceed", ece: 0.225 });
      assertFigures(n30, { verdict: "insufficient_evidence" });
      await assert.rejects(db.rows("from metrics([], closed := 'both')"), /closed must be/);
    });

    await t.step("ece_bins are ten, and the last holds 1", async () => {
      const bins = await db.rows("from ece_bins");
      assert.equal(bins.length, 10);
      assert.deepEqual(bins[3], { bin: 3, bin_low: 0.3, bin_high: 0.4, label: "[0.3, 0.4)" });
      assert.equal(bins[9].label, "[0.9, 1.0]");
    });

    await t.step("calibration_bins show outcome coverage per bin", async () => {
      const { rows } = await db.table(
        "select bin, n_episodes, n, success_rate from calibration_bins where task_family = 'partly'",
      );
      assert.deepEqual(rows, [[3, 1, 0, null], [6, 1, 1, 1], [8, 1, 1, 0], [9, 3, 2, 1]]);
    });

    await t.step("risk_coverage cuts only between distinct scores", async () => {
      const { rows } = await db.table(
        "select threshold, coverage, risk from risk_coverage where task_family = 'partly'",
      );
      assert.deepEqual(rows, [[0.9, 0.5, 0], [0.8, 0.75, 1 / 3], [0.6, 1, 0.25]]);
    });
  });
});

Deno.test("monitor_health shows dark episodes, constant signals and spread", async () => {
  using tmp = scratch();
  const sampled = (
    value,
    spread,
    repeats,
  ) => [{ source: "votes", name: "p", kind: "probability", value, spread, repeats }];
  const verbal = { predicted_success: 0.9, prediction_source: "verbal" };
  await appendEvents(tmp.store, [
    episode("a", { ...verbal, signals: sampled(0.6, 0.2, 5) }),
    episode("b", { ...verbal, signals: sampled(1, 0, 5) }),
    episode("c", { ...verbal, signals: sampled(1, 0, 1), knowledge_boundary: "monitor_dark" }),
    episode("d", verbal),
    episode("e", { knowledge_boundary: "outside" }),
    episode("f"),
    episode("g", { task_family: "silent", is_synthetic: true }),
    outcome("a", "success"),
    outcome("b", "mixed"),
    outcome("e", "failure"),
    outcome("f", "failure"),
  ], { source: "test" });
  const [stated, votes, silent, ...others] = await query(tmp.store, "from monitor_health");

  assert.deepEqual(others, []);
  assertFigures(stated, { signal_source: "verbal", n_episodes: 6, n_forecasts: 4, n: 1, outcome_coverage: 0.5 });
  assertFigures(stated, { forecast_outcome_coverage: 0.25, dark_share: 2 / 6, is_constant: true, mean_spread: null });
  assertFigures(votes, { n_dark: 3, is_constant: false, n_repeated: 2, mean_spread: 0.1, zero_spread_share: 0.5 });
  assertFigures(silent, { signal_source: null, dark_share: 1, is_constant: null, is_synthetic: true });
});

Deno.test("every view, column and macro has a comment", async () => {
  using tmp = scratch();
  await withStore(tmp.store, async (db) => {
    const undescribed = () =>
      db.value(`
        with ours as (from duckdb_views() where not internal)
        select list(name order by name) from (
          select view_name as name, comment from ours
          union all
          select view_name || '.' || column_name, columns.comment
          from ours join duckdb_columns() as columns on table_oid = view_oid
          union all
          select function_name, comment from duckdb_functions() where not internal
        ) where coalesce(comment, '') = '' and not starts_with(name, '_')`);
    assert.equal(await undescribed(), null);
    await db.run("create view bare as select 1 as one");
    assert.deepEqual(await undescribed(), ["bare", "bare.one"]);
  });
});
