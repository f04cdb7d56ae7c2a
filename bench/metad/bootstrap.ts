/**
 * A percentile bootstrap of the M-ratio. Unlike the profile interval, it allows for the error in d′.
 *
 * @module
 */
// @ts-types="npm:@types/d3-random@3.0.4"
import { randomBinomial } from "d3-random";
import { type Random, seededRandom } from "../random.ts";
import { type Counts, total } from "./counts.ts";
import { highest, META_D_LIMIT, modelOf, scan } from "./fit.ts";
import { climb } from "./search.ts";

const TAIL = 0.025;
// Both leave an error far below that from the finite number of resamples.
const TOLERANCE = 0.005;
const NEGLIGIBLE_GAIN = 1e-3;
const FIRST_STRIDE = 0.25;
/** A resample is fitted from each peak of the table's own profile that is within this of the highest. */
const RIVAL_DROP = 30;

export interface BootstrapOptions {
  seed: number;
  resamples: number;
}

/** Draws how `trials` fall into cells of the given weights. */
export function multinomial(random: Random): (weights: number[], trials: number) => number[] {
  const binomial = randomBinomial.source(random);
  return (weights, trials) => {
    let weightLeft = total(weights);
    return weights.map((weight) => {
      const count = weight > 0 && trials > 0 ? binomial(trials, weight < weightLeft ? weight / weightLeft : 1)() : 0;
      trials -= count;
      weightLeft -= weight;
      return count;
    });
  };
}

/**
 * The 95% interval, from resamples that keep the number of trials of each true class. A resample that cannot be
 * fitted counts as lying beyond both ends; when more than 2.5% do, there is no interval.
 */
export function mRatioInterval(
  counts: Counts,
  padding: number,
  { seed, resamples }: BootstrapOptions,
): [low: number, high: number] | null {
  const { peaks } = scan(modelOf(counts, padding));
  const rivals = peaks.filter(({ y }) => y > highest(peaks).y - RIVAL_DROP);
  const draw = multinomial(seededRandom("bootstrap", seed));
  const resampled = (row: number[]): number[] => draw(row, total(row));
  let beyondEachEnd = Math.floor(TAIL * (resamples + 1)) - 1;
  const ratios: number[] = [];
  for (let done = 0; done < resamples && beyondEachEnd >= 0; done++) {
    const model = modelOf({ nR_S1: resampled(counts.nR_S1), nR_S2: resampled(counts.nR_S2) }, padding, NEGLIGIBLE_GAIN);
    if (model.status !== "ok") {
      beyondEachEnd--;
      continue;
    }
    const tops = rivals.map(({ x }) => climb(model.profile, x, FIRST_STRIDE, META_D_LIMIT, TOLERANCE));
    ratios.push(highest(tops).x / model.dPrime);
  }
  ratios.sort((a, b) => a - b);
  return beyondEachEnd < 0 ? null : [ratios[beyondEachEnd]!, ratios.at(-1 - beyondEachEnd)!];
}
