import assert from "node:assert/strict";
import { fitIsotonic } from "../../src/monitor/isotonic.ts";
import { fitLogistic } from "../../src/monitor/logistic.ts";
import { describeFit, fitMonitor } from "../../src/monitor/mod.ts";
import { rowsWhere } from "../../src/monitor/slice.ts";
import { withDatabase } from "../../src/store/mod.ts";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";
import { add, feature, runs } from "./support.ts";

const forecastsOf = (store, name = "fitted") =>
  query(store, "select episode_id, task_id, p from forecasts where signal_source = $1 order by episode_id", [name]);

Deno.test("fitLogistic() finds scikit-learn's weights", () => {
  const column = (value) => Float64Array.from({ length: 700 }, (_, i) => value(i));
  const [a, b] = [column((i) => i % 7 - 3), column((i) => i % 11 / 5)];
  const y = column((i) => Number(i * 37 % 100 < 50 + 10 * a[i] - 8 * b[i]));
  const { weights } = fitLogistic([a, b], y, rowsWhere(700, () => true), 5, [0, 0, 0]);
  // LogisticRegression(C=1/5, tol=1e-12)
  for (const [j, expected] of [0.06641, 0.493879, -0.396434].entries()) assertClose(weights[j], expected, 1e-4);
});

Deno.test("fitIsotonic() pools the levels that are out of order", () => {
  // Twenty rows each at 0, 1 and 2, with 10, 4 and 16 successes.
  const x = Float64Array.from({ length: 60 }, (_, i) => Math.floor(i / 20));
  const y = x.map((level, i) => Number(i % 20 < [10, 4, 16][level]));
  const curve = fitIsotonic(x, y, rowsWhere(60, () => true), 1);
  assert.deepEqual(curve.x, [0, 1, 2]);
  const [pooled, top] = [Math.log(14.5 / 26.5), Math.log(16.5 / 4.5)];
  for (const [at, expected] of [pooled - 0.01, pooled, top + 0.01].entries()) assertClose(curve.y[at], expected);
});

Deno.test("the ranking within tasks counts only pairs of one task", () =>
  withDatabase(async (db) => {
    // Task a orders 1.5 of its 2 pairs, task b 0 of 1, and c has no pair.
    await db.run(`create table given as select 0 as slice, * from (values
      ('a', 0.9, 1), ('a', 0.5, 1), ('a', 0.5, 0), ('a', 0.1, null), ('b', 0.1, 1), ('b', 0.2, 0), ('c', 1, 1), ('c', 0, 1)
    ) rows(task_id, score, y)`);
    assert.deepEqual(await db.rows("from _auroc_within_tasks('given')"), [
      { slice: 0, n_tasks: 2, auroc: 0.5, auroc_low: null, auroc_high: null },
    ]);
  }));

Deno.test("a fit", async (t) => {
  using tmp = scratch();
  const events = runs(600, "a", (index) => ({ unresolved: index >= 560, ending: index % 6 ? "done" : "stopped" }));
  await add(tmp.store, events);
  const result = await fitMonitor(tmp.store);
  const [slice] = result.slices;

  await t.step("improves on the signal, and says which inputs count", () => {
    assert.equal(slice.verdict, "fitted");
    assert.ok(slice.brier < slice.brier_base_rate - 0.05 && slice.brier_before > slice.brier_base_rate);
    assert.ok(slice.auroc > slice.auroc_before && slice.ece < 0.08 && slice.ece_before > 0.3);
    assert.deepEqual(slice.inputs.map(({ input, direction }) => [input, direction]), [
      ["signal:stated", "raises"],
      ["output_tokens", "lowers"],
    ]);
  });
  await t.step("prints what the views then say, and hides no unresolved answer", async () => {
    const [row] = await query(tmp.store, "from metrics_by_model where signal_source = 'fitted'");
    for (const name of ["n", "brier", "ece", "auroc", "auroc_low"]) assertClose(slice[name], row[name], 1e-9, name);
    assert.deepEqual([row.n_episodes, result.nNoAnswer, slice.auroc_claims], [500, 100, slice.auroc]);
    assert.deepEqual(await query(tmp.store, "select signal_source, n_out_of_fold, is_current from fitted_signals"), [
      { signal_source: "fitted", n_out_of_fold: 500, is_current: true },
    ]);
  });
  await t.step("adds nothing when repeated, and never reads another fit", async () => {
    assert.equal((await fitMonitor(tmp.store)).batch, undefined);
    await fitMonitor(tmp.store, { name: "second" });
    assert.deepEqual(await forecastsOf(tmp.store, "second"), await forecastsOf(tmp.store));
    await assert.rejects(fitMonitor(tmp.store, { signals: ["second"] }), /no episode has the signal "second"/);
  });
  await t.step("does not depend on the order of import", async () => {
    await add(tmp.path("reversed"), events.toReversed());
    await fitMonitor(tmp.path("reversed"));
    assert.deepEqual(await forecastsOf(tmp.path("reversed")), await forecastsOf(tmp.store));
  });
  await t.step("uses only what is named, and never replaces the user's signal", async () => {
    const { slices } = await fitMonitor(tmp.store, { name: "noise", features: ["noise"] });
    assert.equal(slices[0].verdict, "nothing_to_learn");
    await assert.rejects(fitMonitor(tmp.store, { name: "stated" }), /already has a signal "stated"/);
  });
  await t.step("can be repeated on more data, or on a part", async () => {
    await add(tmp.store, runs(100, "b"));
    assert.equal((await fitMonitor(tmp.store)).nStored, 600);
    const part = await fitMonitor(tmp.store, { where: "episode_id like 'b%'" });
    assert.equal(part.nStored, 100);
    assert.deepEqual(
      await query(tmp.store, "select n_out_of_fold, is_current from fitted_signals where signal_source = 'fitted'"),
      [{ n_out_of_fold: 100, is_current: false }],
    );
  });
});

Deno.test("a task's own outcomes never reach its forecast", async () => {
  using tmp = scratch();
  // One long task is all that links the feature to success among short ones.
  const task = (id, count, value, result) =>
    Array.from({ length: count }, (_, trial) => [
      episode(`${id}-${trial}`, {
        task_id: id,
        signals: [feature("told", value), feature("marker", Number(id === "odd"))],
      }),
      outcome(`${id}-${trial}`, result),
    ]).flat();
  const others = Array.from({ length: 100 }, (_, i) => task(`t${i}`, 2, i % 2, i % 2 ? "success" : "failure")).flat();
  await add(tmp.store, [...others, ...task("odd", 20, 0, "success")]);
  await fitMonitor(tmp.store);
  const odd = (await forecastsOf(tmp.store)).filter(({ task_id }) => task_id === "odd");
  assert.equal(new Set(odd.map(({ p }) => p)).size, 1);
  assert.ok(odd[0].p < 0.2, "the marker would have given it away");
});

Deno.test("an unknown count is not zero", async () => {
  using tmp = scratch();
  // No errors means success, and both five errors and an unknown number mean failure.
  await add(
    tmp.store,
    Array.from({ length: 150 }, (_, i) => [
      episode(`${i % 3}-${i}`, { steps: 3, signals: i % 3 === 2 ? [] : [feature("errors", 5 * (i % 3))] }),
      outcome(`${i % 3}-${i}`, i % 3 ? "failure" : "success"),
    ]).flat(),
  );
  const result = await fitMonitor(tmp.store);
  for (const { episode_id, p } of await forecastsOf(tmp.store)) assert.equal(p > 0.5, episode_id.startsWith("0"));
  assert.match(describeFit(result).join(), /nearly perfect.*written after the grade/);
});

Deno.test("with too little data or nothing to learn, a fit says so and what to log", async () => {
  using tmp = scratch();
  const bare = { predicted_success: null, prediction_source: null, output_tokens: null };
  await add(tmp.store, [
    ...runs(300, "a", (index) => ({ task_family: "ten tasks", task_id: `${index % 10}` })),
    ...runs(100, "b", () => ({ task_family: "bare", ...bare, signals: [] })),
    ...runs(100, "e", () => ({ task_family: "noise", ...bare })),
    ...runs(100, "d", () => ({ task_family: "unresolved", unresolved: true })),
  ]);
  const result = await fitMonitor(tmp.store, { target: 0.1 });
  assert.deepEqual(result.slices.map(({ verdict }) => verdict), [
    "no_inputs",
    "nothing_to_learn",
    "too_little_data",
    "too_little_data",
  ]);
  assert.equal(result.nStored, 0);
  assert.match(
    describeFit(result).join("\n"),
    /Too little data for m on ten tasks[^]*Nothing to learn for m on noise.*Log a/,
  );
  assert.deepEqual((await fitMonitor(tmp.path("empty"))).slices, []);
});
