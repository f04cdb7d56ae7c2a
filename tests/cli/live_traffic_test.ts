import assert from "node:assert/strict";
import { appendEvents } from "../../src/store/mod.ts";
import { assertFields, episodes, stated } from "../sql/decision_support.ts";
import { metacog, query, scratch } from "../support.ts";

/** `count` episodes, of which the first `nSuccess` succeed. */
const traffic = (count, nSuccess, fields) =>
  Array.from({ length: count }, (_, at) => episodes(1, fields(at), { actual: at < nSuccess ? "success" : "failure" }))
    .flat(2);

Deno.test("sides with few tasks in common are compared unpaired", async () => {
  using tmp = scratch();
  const sides = (task_family, taskOf) => [
    ...traffic(70, 56, (at) => ({ task_family, run_id: "a", task_id: taskOf(at, "a") })),
    ...traffic(80, 48, (at) => ({ task_family, run_id: "b", task_id: taskOf(at, "b") })),
  ];
  await appendEvents(tmp.store, [
    ...sides("1 no ids", () => null),
    ...sides("2 five common", (at, side) => at < 5 ? `t${at}` : side + at),
    ...sides("3 forty common", (at, side) => at < 40 ? `t${at}` : side + at),
    ...sides("4 two tasks each", (at, side) => side + at % 2),
  ], { source: "test" });
  const [noIds, fiveCommon, fortyCommon, twoTasks] = await query(tmp.store, "from compare_by('run_id', 'a', 'b')");
  // Newcombe 1998, table II, example (a), method 10: 56 of 70 against 48 of 80.
  const published = { success_difference: 0.2, success_difference_low: 0.0524, success_difference_high: 0.3339 };
  for (const row of [noIds, fiveCommon]) {
    assertFields(row, { ...published, is_paired: false, n_a: 70, n_b: 80, success_verdict: "a_better" }, 5e-5);
    assertFields(row, { auroc_a: null, auroc_difference_se: null, brier_difference_low: null, ece_difference: null });
  }
  assertFields(fortyCommon, { is_paired: true, n: 40, n_b: 40, success_difference: 0 });
  assertFields(twoTasks, { is_paired: false, n_tasks: 2, success_verdict: "insufficient_evidence" });
});

Deno.test("a lead in ranking that comes from pooling models earns no verdict", async () => {
  using tmp = scratch();
  // Every signal is constant within a model. Only that of run a tells the strong model from the weak.
  const answers = (run_id, model, nSuccess, p) =>
    traffic(200, nSuccess, (at) => ({
      ...{ run_id, model, task_id: `t${at}`, ...stated(p) },
      signals: [{ source: "flat", name: "p", value: 0.5, kind: "probability" }],
    }));
  await appendEvents(tmp.store, [
    ...answers("a", "strong", 160, 0.8),
    ...answers("a", "weak", 40, 0.2),
    ...answers("b", "strong", 160, 0.1),
    ...answers("b", "weak", 40, 0.1),
  ], { source: "test" });
  const withheld = { ranking_verdict: "pools_models", calibration_verdict: "pools_models", ranking_n_needed: null };
  const [, runs] = await query(tmp.store, "from compare_by('run_id', 'a', 'b')");
  const [signals] = await query(tmp.store, "from compare_signals('stated', 'flat', ['run_id'])");
  for (const row of [runs, signals]) assertFields(row, { ...withheld, auroc_a: 0.8, auroc_b: 0.5 });
  const [, , strong] = await query(tmp.store, "from compare_by('run_id', 'a', 'b', ['model'])");
  assertFields(strong, { model: "strong", ranking_verdict: "insufficient_evidence", calibration_verdict: "a_better" });
});

Deno.test("a service that logs no confidence is checked for regressions", async (t) => {
  using tmp = scratch();
  const run = (...args) => metacog([...args, "--fail-on-regression", "--store", tmp.store]);
  const day = (run_id, date, nSuccess, model = "m") =>
    traffic(1000, nSuccess, () => ({ run_id, model, observed_at: `2026-03-${date}T12:00:00Z` }));
  const days = [day("v1", "02", 660), day("v2", "03", 550), day("v3", "04", 720), day("v4", "05", 300, "new")];
  await appendEvents(tmp.store, days.flat(), { source: "test" });

  await t.step("by compare", async () => {
    const worse = await run("compare", "run_id", "v1", "v2");
    assert.equal(worse.code, 1);
    assert.match(worse.stderr, /compared unpaired[^]*"v2" is worse than "v1"/);
    assert.equal((await run("compare", "run_id", "v2", "v1")).code, 0);
  });

  await t.step("by drift, which fails only if the newest period is worse", async () => {
    const worse = await run("drift", "--period", "day", "--where", "run_id <= 'v2'");
    assert.equal(worse.code, 1);
    assert.match(worse.stderr, /success_rate got worse in day "2026-03-03" of "qa" "m"/);
    const better = await run("drift", "--format", "json");
    assert.equal(better.code, 0);
    assertFields(JSON.parse(better.stdout).at(-1), { period: "v3", alarm: true, worse_e_value: 0, regression: null });
    assert.match(better.stderr, /got worse earlier, in run "v2"[^]*not tested.*"qa" "new"/);
    assert.equal((await run("drift", "--by", "task_family")).code, 1);
  });

  await t.step("drift exits with 2 where it could not have failed", async () => {
    const { code, stderr } = await run("drift", "--period", "week");
    assert.deepEqual([code, /no series spans two weeks/.test(stderr)], [2, true]);
  });

  await t.step("drift warns of missing outcomes, also in a period that has no other", async () => {
    const open = (run_id, date) => episodes(40, { run_id, model: "m", observed_at: `2026-03-${date}T12:00:00Z` });
    await appendEvents(tmp.store, [...open("v3", "04"), ...open("v5", "06")], { source: "test" });
    assert.match((await run("drift")).stderr, /40 of the 1040 episodes of "v3"[^]*40 of the 40 episodes of "v5"/);
    assert.match((await run("drift", "--period", "day")).stderr, /40 of the 1040 episodes of "2026-03-04"/);
  });
});
