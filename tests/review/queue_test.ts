import assert from "node:assert/strict";
import { randomLcg } from "d3-random";
import { Bound } from "../../src/review/bound.ts";
import { forecasterFor } from "../../src/review/forecast.ts";
import { Queue } from "../../src/review/queue.ts";
import { playReview } from "../../src/review/replay.ts";
import { describeCertificate } from "../../src/review/words.ts";
import { assertClose } from "../support.ts";
import { BATCHES, failureRates, REVIEWERS } from "./simulation.ts";

const terms = (lottery = "a") => ({ target: 0.1, lottery, wealth: 1 });
const unlabelled = (n) => Array.from({ length: n }, () => undefined);
const even = (n, forecast = 0.05) => () => new Float64Array(n).fill(forecast);

Deno.test("a bet is settled as by hand", () => {
  // Four claims with equal chances and no forecast. The bet is at its cap of 0.95 / (4 - m), and Z is 0 or 4.
  const steps = [{ claim: 0, draw: { chance: 0.25, forecast: 0, expected: 0, highest: 4, variance: 1, pace: 100 } }];
  const wealthAfter = (label) => {
    const bound = new Bound(4, 1);
    bound.follow(steps, [label]);
    return bound.wealth;
  };
  [1, 1 + 0.95 / 3, 1.95, 3.85].forEach((wealth, left) => assertClose(wealthAfter("right")[left], wealth));
  [0.05, 0.05, 0.05].forEach((wealth, left) => assertClose(wealthAfter("wrong")[left], wealth));
  assertClose(wealthAfter("cannot_tell")[2], 0.05);
});

Deno.test("the draws follow their recorded chances, and the true gambler's bet is exactly fair", () => {
  const forecasts = Float64Array.of(0.9, 0.5, 0.2, 0.05, 0.05, 0.01);
  const [firstDraws, counts, nSeeds] = [new Map(), new Array(6).fill(0), 3000];
  for (let seed = 0; seed < nSeeds; seed++) {
    const queue = new Queue({ ...terms(`${seed}`), target: 0.4 }, unlabelled(6), () => forecasts);
    queue.draw(1);
    firstDraws.set(queue.steps[0].claim, queue.steps[0]);
    counts[queue.steps[0].claim]++;
  }
  assert.equal(firstDraws.size, 6);
  for (const { claim, draw } of firstDraws.values()) assertClose(counts[claim] / nSeeds, draw.chance, 0.025);
  for (let truth = 0; truth < 2 ** 6; truth++) {
    const labels = Array.from(forecasts, (_, claim) => (truth >> claim & 1 ? "wrong" : "right"));
    let mean = 0;
    for (const step of firstDraws.values()) {
      const bound = new Bound(6, 1);
      bound.follow([step], labels);
      const wealth = bound.wealth[labels.filter((label, claim) => label === "wrong" && claim !== step.claim).length];
      assert.ok(wealth > 0);
      mean += step.draw.chance * wealth;
    }
    assertClose(mean, 1, 1e-9, `the mean wealth for ${labels}`);
  }
});

Deno.test("hiding labels never gives the true gambler more, and a correction leaves no trace", () => {
  const { isFalse, forecaster } = BATCHES["an inverted forecast"];
  const queue = new Queue(terms(), unlabelled(isFalse.length), forecaster);
  for (let step = 0; step < 90; step++) REVIEWERS.orderly(queue, isFalse);
  const left = isFalse.filter((one, claim) => one && !queue.labels[claim]).length;
  const [full, reused, random] = [new Bound(200, 1), new Bound(200, 1), randomLcg(0.5)];
  full.follow(queue.steps, queue.labels);
  for (let round = 0; round < 50; round++) {
    reused.follow(queue.steps, queue.labels.map((label) => (label && random() < 0.03 ? "cannot_tell" : label)));
    assert.ok(reused.wealth[left] <= full.wealth[left]);
    assert.ok(reused.standing.every((largest, at) => largest >= full.standing[at]));
  }
  reused.follow(queue.steps, queue.labels);
  assert.deepEqual([reused.wealth, reused.standing], [full.wealth, full.standing]);
});

Deno.test("labels that were not drawn count for their own claims only", () => {
  const queue = new Queue(terms(), unlabelled(200).map((_, claim) => (claim < 150 ? "right" : undefined)), even(200));
  queue.draw(5);
  assert.deepEqual([queue.certificate().max_false_left, queue.certificate().is_certified], [50, false]);
  assert.ok(queue.pending().every((claim) => claim >= 150));
  queue.labels.fill("right", 0, 180);
  assert.ok(queue.certificate().is_certified);
});

Deno.test('"cannot tell" is not accepted, and is not taken for one of the false claims that the bound allows', () => {
  const queue = new Queue(terms(), unlabelled(300), even(300));
  for (let step = 0; step < 15; step++) REVIEWERS.orderly(queue, []);
  const before = queue.certificate();
  assert.ok(before.max_false_left < 200 && !before.is_certified);
  for (let n = 0; n < 60; n++) queue.labels[queue.labels.indexOf(undefined)] = "cannot_tell";
  const after = queue.certificate();
  assert.deepEqual([after.n_false_found, after.max_false_left], [60, before.max_false_left]);
  assert.equal(after.max_error_rate, before.max_false_left / 240);
});

Deno.test("a certificate is taken back when more false claims turn up than it allowed", () => {
  const queue = new Queue(terms(), unlabelled(300), even(300));
  while (!queue.certificate().is_certified) REVIEWERS.orderly(queue, []);
  assert.deepEqual(queue.history().at(-1).max_false_left, queue.certificate().max_false_left);
  for (let n = 0; n < 31; n++) queue.labels[queue.labels.indexOf(undefined)] = "wrong";
  assert.ok(!queue.certificate().is_certified);
  while (!queue.certificate().is_certified) REVIEWERS.orderly(queue, []);
});

Deno.test("a clean batch takes few labels, and any batch comes to an end", () => {
  // A plain random sample needs 29 right claims in a row, since 0.9 ** 29 < 0.05.
  const { n_reviewed } = playReview(new Array(1000).fill(false), even(1000, 0.01), terms());
  assert.ok(n_reviewed >= 28 && n_reviewed <= 45, `${n_reviewed}`);
  for (const n of [1, 2, 30]) assert.equal(playReview(new Array(n).fill(true), even(n), terms()).n_reviewed, n);
});

/** 300 claims whose forecasts are right. */
function honestReview(seed) {
  const [random, forecasts] = [
    randomLcg(seed / 100),
    Float64Array.from({ length: 300 }, (_, at) => 0.01 + (at / 330) ** 3),
  ];
  const isFalse = Array.from(forecasts, (forecast) => random() < forecast);
  const queue = new Queue(terms(`${seed}`), unlabelled(300), () => forecasts);
  const label = (claims) => claims.forEach((claim) => (queue.labels[claim] = isFalse[claim] ? "wrong" : "right"));
  return { queue, label };
}

Deno.test("the labels left are forecast closely, and long sheets cost few more", () => {
  const sums = { forecast: 0, oneByOne: 0, inSheets: 0 };
  for (let seed = 1; seed <= 8; seed++) {
    for (const [way, size] of [["oneByOne", 1], ["inSheets", 120]]) {
      const { queue, label } = honestReview(seed);
      if (size === 1) sums.forecast += queue.labelsLeft();
      for (let claims; (claims = queue.next(size)).length;) label(claims);
      sums[way] += queue.certificate().n_reviewed;
    }
  }
  assertClose(sums.forecast / sums.oneByOne, 1, 0.12);
  assertClose(sums.inSheets / sums.oneByOne, 1, 0.15);
});

Deno.test("neither drawing ahead nor a skipped row swells the labels left", () => {
  const { queue, label } = honestReview(1);
  const sheet = queue.next(100);
  label(sheet.slice(5));
  const withGap = queue.labelsLeft();
  label(sheet.slice(0, 5));
  const before = queue.labelsLeft();
  assertClose(withGap, before + 5, 15);
  assert.equal(queue.next(150).length, before);
  queue.draw(100);
  assert.equal(queue.labelsLeft(), before);
});

Deno.test("the certificate gives the bound that was reached, rounded up, and how many are accepted", () => {
  const counts = { n_claims: 500, n_reviewed: 245, n_false_found: 110, n_cannot_tell: 0, target: 0.1 };
  const words = (left) =>
    describeCertificate({ ...counts, max_false_left: left, max_error_rate: left / 390, is_certified: left <= 39 });
  // 36 / 390 is 9.23%.
  assert.match(
    words(36),
    /36 of the other 255 are false, so at most 9\.3% of what you accept is wrong\. You may accept 390\./,
  );
  assert.match(words(40), /at most 10\.3% of what you accept is wrong\.$/);
  assert.match(words(255), /Nothing can be said yet about the other 255\.$/);
});

Deno.test("the forecast learns from an input and from a task's other labels", () => {
  const input = Float64Array.from({ length: 100 }, (_, claim) => (claim % 2 ? 1 : -1));
  const group = Int32Array.from(input, (_, claim) => (claim === 1 || claim === 99 ? 0 : -1));
  const forecaster = forecasterFor({
    guess: new Float64Array(100),
    inputs: [input],
    groupings: [{ group, variance: 2 }],
    earlier: [],
  });
  assertClose(forecaster([])[0], 0.2, 0.01);
  const forecasts = forecaster(Array.from({ length: 60 }, (_, claim) => (claim % 2 ? "wrong" : "right")));
  assert.ok(forecasts[96] < 0.3 && forecasts[97] > 0.6 && forecasts[99] > forecasts[97]);
});

Deno.test("few certificates are wrong with an inverted forecast, and many if the draws' chances are ignored", () => {
  const batch = BATCHES["an inverted forecast"];
  assert.ok(failureRates(batch, REVIEWERS.orderly, 40).bound <= 0.15);
  assert.ok(failureRates(batch, REVIEWERS.naive, 20).certificate > 0.5);
});
