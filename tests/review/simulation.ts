/** Synthetic batches on which a certificate is as likely to be wrong as we can make it, and reviewers to go with them. */
import { randomLcg } from "d3-random";
import { forecasterFor } from "../../src/review/forecast.ts";
import { Queue } from "../../src/review/queue.ts";

const N = 200;
const batch = (isFalse) => Array.from({ length: N }, (_, claim) => isFalse(claim));
const fixed = (forecast) => () => Float64Array.from({ length: N }, (_, claim) => forecast(claim));
const noise = Array.from({ length: N }, randomLcg(0.3));
const learning = (guess, group) =>
  forecasterFor({
    guess: Float64Array.from({ length: N }, (_, claim) => guess(claim)),
    inputs: [],
    groupings: [{ group: Int32Array.from({ length: N }, (_, claim) => group(claim)), variance: 2.5 }],
    earlier: [],
  });

/** Each has a little more false claims than the target allows, so stopping early is wrong. */
export const BATCHES = {
  "a useless forecast": {
    isFalse: batch((claim) => claim < 30),
    forecaster: fixed((claim) => 0.01 + 0.1 * noise[claim]),
  },
  "an inverted forecast": {
    isFalse: batch((claim) => claim < 28),
    forecaster: fixed((claim) => (claim < 100 ? 0.01 : 0.3)),
  },
  "an inverted guess that learns": {
    isFalse: batch((claim) => claim < 28),
    forecaster: learning((claim) => (claim < 100 ? -2 : 2), () => -1),
  },
  "errors in clusters of ten": {
    isFalse: batch((claim) => claim < 30),
    forecaster: learning((claim) => noise[claim] - 0.5, (claim) => Math.floor(claim / 10)),
  },
  "a forecast that sees only half of the errors": {
    isFalse: batch((claim) => claim < 56),
    forecaster: fixed((claim) => (claim < 30 ? 0.95 : 0.01)),
  },
};

const truth = (isFalse, claim) => (isFalse[claim] ? "wrong" : "right");

/** Each does one round of work. */
export const REVIEWERS = {
  orderly(queue, isFalse) {
    queue.draw(1);
    for (const claim of queue.pending()) queue.labels[claim] = truth(isFalse, claim);
  },

  /** Draws ahead, and leaves the false claims for last, or for ever. */
  selective(queue, isFalse, random) {
    queue.draw(5);
    for (const claim of queue.pending()) {
      if (!isFalse[claim] || random() < 0.05) queue.labels[claim] = truth(isFalse, claim);
    }
  },

  /** Labels claims that were not drawn, and once things look good calls right claims "cannot tell". */
  wayward(queue, isFalse, random) {
    REVIEWERS.orderly(queue, isFalse);
    const right = queue.labels.findLastIndex((label, claim) => !label && !isFalse[claim]);
    if (right < 0 || random() > 0.3) return;
    queue.labels[right] = queue.certificate().max_error_rate < 0.2 ? "cannot_tell" : "right";
  },

  /** The negative control: takes the draws for a plain random sample. */
  naive(queue, isFalse) {
    queue.draw(1);
    const left = N - queue.steps.length + 1;
    Object.assign(queue.steps.at(-1).draw, { chance: 1 / left, forecast: 0, expected: 0, highest: left });
    for (const claim of queue.pending()) queue.labels[claim] = truth(isFalse, claim);
  },
};

/** The shares of the seeds with a wrong certificate, and with a bound that was too low at any look. */
export function failureRates({ isFalse, forecaster }, reviewer, nSeeds) {
  let [wrongCertificates, brokenBounds] = [0, 0];
  for (let seed = 1; seed <= nSeeds; seed++) {
    const queue = new Queue(
      { target: 0.1, lottery: `seed ${seed}`, wealth: 1 },
      isFalse.map(() => undefined),
      forecaster,
    );
    const random = randomLcg(seed / (nSeeds + 1));
    let isBroken = false;
    while (true) {
      reviewer(queue, isFalse, random);
      const { max_false_left, is_certified, n_false_found } = queue.certificate();
      const left = isFalse.filter((one, claim) => one && !queue.labels[claim]).length;
      isBroken ||= left > max_false_left;
      if (!is_certified) continue;
      wrongCertificates += Number(left / (N - n_false_found) > 0.1);
      break;
    }
    brokenBounds += Number(isBroken);
  }
  return { certificate: wrongCertificates / nSeeds, bound: brokenBounds / nSeeds };
}
