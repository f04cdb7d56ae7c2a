import assert from "node:assert/strict";
import { BATCHES, failureRates, REVIEWERS } from "../review/simulation.ts";

const SEEDS = 1000;

for (const [name, batch] of Object.entries(BATCHES)) {
  Deno.test(`at most 5% of certificates are wrong with ${name}`, () => {
    const rates = failureRates(batch, REVIEWERS.orderly, SEEDS);
    console.log(rates);
    assert.ok(rates.certificate <= 0.05 && rates.bound <= 0.05);
  });
}

for (const reviewer of ["selective", "wayward"]) {
  Deno.test(`at most 5% of certificates are wrong with a ${reviewer} reviewer`, () => {
    const rates = failureRates(BATCHES["an inverted forecast"], REVIEWERS[reviewer], 4 * SEEDS);
    console.log(rates);
    assert.ok(rates.certificate <= 0.05 && rates.bound <= 0.05);
  });
}

Deno.test("a bound that ignores the chances of the draws fails the same simulation", () => {
  const rates = failureRates(BATCHES["an inverted forecast"], REVIEWERS.naive, 200);
  assert.ok(rates.certificate > 0.5, JSON.stringify(rates));
});
