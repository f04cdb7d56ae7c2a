import assert from "node:assert/strict";
import { coverageOf, observerEstimates } from "../../bench/coverage.ts";
import { countTrials, total } from "../../bench/metad/counts.ts";
import { estimateMetaD } from "../../bench/metad/estimate.ts";
import { fitMetaD, modelOf } from "../../bench/metad/fit.ts";
import { cellProbabilities, simulateCounts } from "../../bench/metad/simulate.ts";
import { logUpperTail, upperTail } from "../../bench/normal.ts";
import { drawInteger, seededRandom } from "../../bench/random.ts";
import { assertClose, fixture } from "../support.ts";

const reference = JSON.parse(Deno.readTextFileSync(fixture("reference/metad.json")));
const named = (name) => reference.cases.find((table) => table.name === name);
const BOOTSTRAP = { seed: 1, resamples: 199 };
const SPREAD = [0.5, 1, 1.5];

for (const { name, padding, expected, ...counts } of reference.cases) {
  Deno.test(`fitMetaD() gives the reference's values on ${name}`, () => {
    const fit = fitMetaD(counts, padding);
    assert.deepEqual(Object.keys(fit), Object.keys(expected));
    assert.equal(fit.status, expected.status);
    for (const [field, tolerance] of Object.entries(reference.tolerance)) {
      assertClose(fit[field], expected[field], tolerance, field);
    }
  });
}

Deno.test("the default padding is 1/(2K), added once", () => {
  assertClose(fitMetaD(named("zero_cells")).meta_d, 3.137192, 1e-4);
  assertClose(fitMetaD(named("zero_cells"), 0.25).meta_d, 2.931, 1e-3);
});

Deno.test("tail areas keep their digits far from the centre", () => {
  assertClose(upperTail(-1.959963984540054), 0.975, 1e-15);
  assertClose(upperTail(10) / 7.619853024160527e-24, 1, 1e-12);
  assertClose(logUpperTail(40), -804.6084420137538, 1e-10);
});

Deno.test("trials are counted from the surest S1 answer to the surest S2 answer", () => {
  const trial = (isS2, answeredS2, rating) => ({ isS2, answeredS2, rating });
  assert.deepEqual(countTrials([trial(false, false, 3), trial(false, true, 1), trial(true, false, 1)], 3), {
    nR_S1: [1, 0, 0, 1, 0, 0],
    nR_S2: [0, 0, 1, 0, 0, 0],
  });
});

Deno.test("a table that cannot be fitted gives a status and nulls, never an infinity", () => {
  assert.equal(fitMetaD({ nR_S1: [0, 0, 0, 0], nR_S2: [1, 2, 3, 4] }).status, "one_stimulus_only");
  const noFalseAlarms = { nR_S1: [9, 4, 0, 0], nR_S2: [1, 2, 3, 4] };
  const { status, ...figures } = fitMetaD(noFalseAlarms, 0);
  assert.equal(status, "d_prime_infinite");
  assert.deepEqual(new Set(Object.values(figures)), new Set([null]));
  assert.equal(fitMetaD(noFalseAlarms).status, "ok");
});

Deno.test("without padding, a level that nobody used changes nothing", () => {
  const withoutLevel = fitMetaD({ nR_S1: [60, 25, 12, 3], nR_S2: [5, 15, 28, 52] }, 0);
  assertClose(fitMetaD(named("unused_middle_rating"), 0).meta_d, withoutLevel.meta_d, 1e-6);
});

// Straight from the definition: each cell's share of its own side.
function logLikelihoodAt(observer, counts, padding) {
  const probabilities = cellProbabilities(observer);
  const levels = counts.nR_S1.length / 2;
  return total(["nR_S1", "nR_S2"].flatMap((row) =>
    counts[row].map((count, cell) => {
      const side = cell < levels ? probabilities[row].slice(0, levels) : probabilities[row].slice(levels);
      return (count + padding) * Math.log(probabilities[row][cell] / total(side));
    })
  ));
}

const assertNoNaN = (fit) =>
  assert.ok(Object.values(fit).every((value) => typeof value !== "number" || Number.isFinite(value)));

Deno.test("on 1,000 random tables the fit is finite, and never less likely than the true parameters", () => {
  const random = seededRandom("tables");
  let [compared, beatenWhenOff] = [0, 0];
  for (let table = 0; table < 1000; table++) {
    const levels = drawInteger(random, 2, 6);
    let distance = 0;
    const spread = Array.from({ length: levels - 1 }, () => (distance += 0.1 + 0.7 * random()));
    const truth = { dPrime: 0.3 + 2.7 * random(), c: 2 * random() - 1, metaD: 4 * random() - 1, spread };
    const counts = simulateCounts(truth, 2 * drawInteger(random, 20, 1000), random);
    const fit = fitMetaD(counts);
    assertNoNaN(fit);
    if (fit.status !== "ok") continue;
    // The model takes c/d′ from the table, so the true meta-d′ and thresholds are judged with that too.
    const atTruth = logLikelihoodAt({ ...truth, dPrime: fit.d_prime, c: fit.c }, counts, 0.5 / levels);
    // With d′ near 0 the boundary is so far out that these plain areas round to nothing.
    if (Number.isFinite(atTruth)) compared++;
    assert.ok(!(fit.log_likelihood < atTruth - 1e-9), JSON.stringify(counts));
    assert.ok((fit.meta_d_low ?? -10) <= fit.meta_d && fit.meta_d <= (fit.meta_d_high ?? 10));
    if (modelOf(counts, 0.5 / levels).profile(fit.meta_d + 1) < atTruth) beatenWhenOff++;
  }
  assert.ok(compared > 950, `${compared} compared`);
  assert.ok(beatenWhenOff > 500, "a wrong fit must fail the same comparison");
});

Deno.test("on tables that no observer would give, no meta-d′ of a grid beats the fit", () => {
  const random = seededRandom("wild tables");
  const tables = Array.from({ length: 60 }, () => {
    const [length, size] = [2 * drawInteger(random, 2, 5), 10 ** (6 * random())];
    const row = () => Array.from({ length }, () => (random() < 0.25 ? 0 : Math.floor(3 * size * random() ** 3)));
    return { nR_S1: row(), nR_S2: row() };
  });
  const twoPeaks = { nR_S1: [0, 29, 1, 0, 0, 3], nR_S2: [18, 1, 28, 1, 2, 3] };
  const tinyDPrime = { nR_S1: [6e6, 3e6, 7e5, 3e5], nR_S2: [5e6, 4e6, 6e5, 400001] };
  for (const counts of [twoPeaks, tinyDPrime, ...tables]) {
    const fit = fitMetaD(counts);
    assertNoNaN(fit);
    if (fit.status !== "ok") continue;
    const { profile } = modelOf(counts, 1 / counts.nR_S1.length);
    for (let metaD = -10; metaD <= 10; metaD += 0.13) assert.ok(profile(metaD) <= fit.log_likelihood + 1e-6);
  }
  assert.deepEqual([fitMetaD(twoPeaks).status, fitMetaD(tinyDPrime).status], ["ok", "ok"]);
});

Deno.test("both intervals hold the truth about 95% of the time, and seldom hold a wrong value", () => {
  const estimates = observerEstimates({ dPrime: 1.5, c: 0.2, metaD: 1.05, spread: SPREAD }, 600, 150, 199);
  const { intervals, meta_d_covered, m_ratio_covered, mean_m_ratio } = coverageOf(estimates, 1.05, 1.5);
  assert.equal(intervals, 150);
  // Three standard errors of a share of 0.95 over 150 runs.
  for (const covered of [meta_d_covered, m_ratio_covered]) assert.ok(covered > 0.896 && covered < 1, `${covered}`);
  assertClose(mean_m_ratio, 0.7, 0.04);
  assert.ok(coverageOf(estimates, 1.8, 1.5).m_ratio_covered < 0.2);
});

Deno.test("the bootstrap depends on the seed alone", () => {
  const interval = (seed) => estimateMetaD(named("two_ratings"), { ...BOOTSTRAP, seed }).m_ratio_low;
  assert.equal(interval(1), interval(1));
  assert.notEqual(interval(1), interval(2));
});

Deno.test("warnings name what makes an estimate weak, without refusing it", () => {
  const warningsOf = (counts) => estimateMetaD(counts, BOOTSTRAP).warnings;
  assert.deepEqual(warningsOf(named("two_ratings")), []);
  assert.deepEqual(warningsOf({ nR_S1: [89, 60, 35, 15], nR_S2: [12, 38, 55, 95] }), ["few_trials"]);
  assert.deepEqual(warningsOf(named("zero_cells")), ["few_trials", "few_errors"]);
  assert.deepEqual(warningsOf({ nR_S1: [8000, 0, 2000, 0], nR_S2: [0, 2000, 0, 8000] }), ["open_interval"]);
  const unstable = estimateMetaD(named("low_d_prime_biased"), BOOTSTRAP);
  assert.deepEqual(unstable.warnings, ["low_d_prime", "no_m_ratio_interval"]);
  assert.deepEqual([unstable.status, unstable.m_ratio_low, unstable.m_ratio_high], ["ok", null, null]);
});
