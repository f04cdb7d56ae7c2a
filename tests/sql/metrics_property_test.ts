import assert from "node:assert/strict";
import * as fc from "fast-check";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";
import { naiveBins, naiveForecasts, naiveMetrics, naiveRiskCoverage } from "./naive_metrics.ts";

const N_BATCHES = 3;
const fraction = (parts) => fc.noBias(fc.integer({ min: 0, max: parts })).map((part) => part / parts);
const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { freq });

const decision = (probability) =>
  fc.record({
    p: maybe(probability, 10),
    isError: fc.boolean(),
    luck: fraction(997),
    model: fc.constantFrom("gpt-4o", "gpt-4o", "gpt-5", null),
    task: maybe(fc.nat(40)),
    token: maybe(probability),
    margin: maybe(fc.integer({ min: -8, max: 8 })),
    batch: fc.nat(N_BATCHES - 1),
    outcomeBatch: maybe(fc.nat(N_BATCHES - 1), 12),
    corrections: maybe(fc.uniqueArray(
      fc.record({
        result: fc.constantFrom("success", "failure", "mixed", "unknown"),
        outcome_cycle: maybe(fc.nat(2)),
        outcome_path: fc.constantFrom(null, "actual", "plain", "shadow"),
        batch: fc.nat(N_BATCHES - 1),
      }),
      // An outcome identical to a stored one counts as imported twice, not as a correction.
      { maxLength: 3, selector: ({ result, outcome_cycle }) => `${result} ${outcome_cycle}` },
    )),
  });

/** A task family: coarse or fine scores, which are honest, inverted or noise. */
const family = fc.tuple(fc.constantFrom(1, 10, 20, 999_983), fc.constantFrom(1, 2, 6, 40, 160)).chain(([parts, size]) =>
  fc.record({
    slope: fc.constantFrom(1, 1, -1, 0),
    traits: fc.subarray(["repeats", "signals", "corrections", "synthetic"]),
    decisions: fc.array(decision(fraction(parts)), { minLength: size, maxLength: size }),
  })
);

function* placedEvents({ slope, traits, decisions }, task_family) {
  for (const [row, { p, isError, luck, model, task, token, margin, ...rest }] of decisions.entries()) {
    const id = `${task_family}-${row}`;
    const signals = [
      { source: "token", name: "p", kind: "probability", value: token },
      { source: "margin", name: "logit", kind: "rank", value: margin && margin / 2 },
      { source: "length", name: "tokens", kind: "feature", value: row },
      { source: "verbal", name: "mean", kind: "probability", value: isError || row % 2 ? null : p, spread: 0.1 },
    ].filter(({ value }) => traits.includes("signals") && value !== null);
    const prediction = p === null ? {} : isError ? { predicted_error: 1 - p } : { predicted_success: p };
    const task_id = traits.includes("repeats") && task !== null ? `task-${task}` : null;
    const is_synthetic = traits.includes("synthetic") && row % 3 === 0;
    const fields = {
      task_family,
      model,
      route: row % 5 ? null : `route${row % 3}`,
      task_id,
      is_synthetic,
      signals,
      prediction_source: "verbal",
      ...prediction,
    };
    yield [rest.batch, episode(id, fields)];
    const isRight = luck < 0.5 + slope * ((p ?? 0.5) - 0.5);
    if (rest.outcomeBatch !== null) yield [rest.outcomeBatch, outcome(id, isRight ? "success" : "failure")];
    for (const { result, batch, ...fields } of (traits.includes("corrections") && rest.corrections) || []) {
      yield [batch, outcome(id, result, { ...fields, outcome_source: "human_decision" })];
    }
  }
}

// Opening a store costs far more than a family does, so the generated families share one.
const placed = (await fc.sample(family, { seed: 20260301, numRuns: 80 })).flatMap((
  one,
  at,
) => [...placedEvents(one, `f${at}`)]);
const batches = Array.from(
  { length: N_BATCHES },
  (_, at) => placed.filter(([n]) => n === at).map(([, event]) => event),
);
const forecasts = naiveForecasts(batches.flat()).map((row) => ({ ...row, model_family: row.model && "gpt" }));

/** Compares every column of every row with what `naive` gives for the forecasts of that row's slice. */
function assertSlices(rows, slicing, naive, naiveRows = forecasts) {
  const labels = ["task_family", "signal_source", ...slicing];
  const sliceOf = (row) => JSON.stringify(labels.map((label) => row[label]));
  const found = Map.groupBy(rows, sliceOf);
  let nExpected = 0;
  for (const [slice, members] of Map.groupBy(naiveRows, sliceOf)) {
    const expected = [naive(members)].flat();
    nExpected += expected.length;
    assert.equal(found.get(slice)?.length ?? 0, expected.length, `rows of ${slice}`);
    for (const [index, figures] of expected.entries()) {
      const row = found.get(slice)[index];
      for (const column of new Set([...Object.keys(row), ...Object.keys(figures)]).difference(new Set(labels))) {
        const [value, what] = [figures[column] ?? null, `${column} of ${slice}`];
        // A count that is rounded up may differ by one.
        const tolerance = column.endsWith("n_needed") ? 1 + 1e-6 * value : 1e-9;
        if (typeof value === "number") assertClose(row[column], value, tolerance, what);
        else assert.deepEqual(row[column], value, `${what}: expected ${value}, found ${row[column]}`);
      }
    }
  }
  assert.equal(rows.length, nExpected);
}

Deno.test("the views agree with a naive implementation on generated events", async (t) => {
  using tmp = scratch();
  for (const batch of batches) await appendEvents(tmp.store, batch, { source: "test" });
  await withStore(tmp.store, async (db) => {
    const bySource = await db.rows("from metrics_by_source");
    const check = (source, slicing, naive) =>
      t.step(source, async () => assertSlices(await db.rows(`from ${source}`), slicing, naive));

    await t.step("metrics_by_source", () => assertSlices(bySource, [], naiveMetrics));
    await check("metrics_by_model_family", ["model_family"], naiveMetrics);
    await check("metrics_by_model", ["model_family", "model"], naiveMetrics);
    await check("metrics([], closed := 'right')", [], (rows) => naiveMetrics(rows, "right"));
    await check("calibration_bins", ["model_family", "model"], naiveBins);
    await check("risk_coverage", ["model_family", "model"], naiveRiskCoverage);

    await t.step("a few columns alone give the same figures", async () => {
      const few = await db.rows("select task_family, signal_source, n, brier, ece, auroc from metrics_by_source");
      assert.deepEqual(few, bySource.map((row) => Object.fromEntries(Object.keys(few[0]).map((c) => [c, row[c]]))));
    });

    await t.step("one thread gives the same bits", async () => {
      await db.run("set threads = 1");
      assert.deepEqual(await db.rows("from metrics_by_source"), bySource);
    });

    await t.step("the generated events reach the hard cases", () => {
      const seen = (column) => new Set(bySource.map((row) => row[column]));
      assert.equal(seen("ranking_verdict").size, 3);
      assert(seen("verdict").has("miscalibrated") && seen("kind").has("rank") && seen("n").has(0));
      assert(bySource.some((row) => row.n_effective < row.n));
    });

    await t.step("the comparison notices one changed outcome", () => {
      const at = forecasts.findIndex(({ y }) => y === 1);
      const changed = forecasts.with(at, { ...forecasts[at], y: 0 });
      assert.throws(() => assertSlices(bySource, [], naiveMetrics, changed), /expected/);
    });
  });
});

Deno.test("shuffled and re-batched input gives the same bits", async () => {
  using tmp = scratch();
  // Order matters only between the outcomes of one episode, so each keeps its first.
  const events = [...Map.groupBy(batches.flat(), ({ type, episode_id }) => type + episode_id).values()].map(([e]) => e);
  const [shuffled] = await fc.sample(fc.shuffledSubarray(events, { minLength: events.length }), {
    seed: 7,
    numRuns: 1,
  });
  assert.notDeepEqual(shuffled.slice(0, 10), events.slice(0, 10));
  await appendEvents(tmp.path("whole"), events, { source: "test" });
  for (const part of [shuffled.slice(0, 1000), shuffled.slice(1000)]) {
    await appendEvents(tmp.path("parts"), part, { source: "test" });
  }

  const whole = await query(tmp.path("whole"), "from metrics_by_model");
  assert(whole.length > 100);
  assert.deepEqual(await query(tmp.path("parts"), "from metrics_by_model"), whole);
});
