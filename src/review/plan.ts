/**
 * Plans the rest of a review: the share to check at each level of risk, so that the certificate takes few labels.
 * A bad plan costs labels. It cannot make the bound wrong, as long as every claim can be drawn.
 *
 * @module
 */
import { GOAL } from "./bound.ts";

export interface Situation {
  /** The claims that can still be drawn, and each claim's chance of being false. */
  pool: number[];
  forecasts: Float64Array;
  target: number;
  /** The claims that would be accepted now. */
  nAccepted: number;
  /** The wealth so far of the gambler for this many false claims in the pool. */
  wealthAt(nFalse: number): number;
}

export interface Plan {
  /** Claims are drawn in proportion to this: the odds that the plan checks one with this forecast. */
  weightOf(forecast: number): number;
  nLabels: number;
  /** The standard error of the estimate of the false claims, once the plan is carried out. */
  error: number;
}

const LEVELS = 50;
/** Claims with a forecast above the cut are nearly all checked. Above 1, none is singled out. */
const CUTS = [5, 1, 0.7, 0.5, 0.35, 0.25, 0.18, 0.12];
const FEWEST_LABELS = 5;
/** False claims may hide where the forecast sees none: this many times the square root of the pool's size. */
const HIDDEN = 2.3;
/** How much of the usual margin of error the plan leaves. It is made anew for each draw, so it may be hopeful. */
const MARGIN = 0.6;

// Finer where forecasts are low, which is where most claims are.
const levelOf = (forecast: number): number => Math.floor(LEVELS * Math.sqrt(forecast));

/** For each cut, finds the least sampling below it that should earn the certificate, and takes the cheapest. */
export function planReview({ pool, forecasts, target, nAccepted, wealthAt }: Situation, margin: number = MARGIN): Plan {
  const all = Array.from({ length: LEVELS }, () => ({ n: 0, nFalse: 0, variance: 0, need: 0, share: 0 }));
  for (const claim of pool) {
    const level = all[levelOf(forecasts[claim]!)]!;
    level.n++, level.nFalse += forecasts[claim]!;
  }
  const doubt = Math.min(0.2, HIDDEN / Math.sqrt(pool.length));
  const levels = all.filter(({ n }) => n > 0);
  for (const level of levels) level.variance = level.nFalse / level.n * (1 - level.nFalse / level.n) + doubt;
  const expected = levels.reduce((sum, { nFalse }) => sum + nFalse, 0);

  function cutAt(cut: number): void {
    for (const level of levels) level.need = Math.sqrt(level.variance / Math.max(0, 1 - level.nFalse / level.n / cut));
  }

  function sampleAt(rate: number): { nLabels: number; error: number; isEnough: boolean } {
    let nLabels = 0, nFound = 0, variance = 0;
    for (const level of levels) {
      const share = level.share = Math.min(1 - doubt / 2, rate * level.need);
      nLabels += level.n * share;
      nFound += level.nFalse * share;
      variance += level.n * level.variance * (1 - share) / share;
    }
    // The number of false claims in the pool that will have to be ruled out.
    const tooMany = nFound + target * (nAccepted - nFound) + 0.5;
    const needed = margin *
      Math.sqrt(2 * Math.log(GOAL / Math.min(GOAL, Math.max(wealthAt(tooMany), 1e-6))) * variance);
    return { nLabels, error: Math.sqrt(variance), isEnough: nLabels >= FEWEST_LABELS && tooMany - expected >= needed };
  }

  const options = CUTS.map((cut) => {
    cutAt(cut);
    let low = 1e-5, rate = 4;
    for (let halving = 0; halving < 9; halving++) {
      const middle = Math.sqrt(low * rate);
      if (sampleAt(middle).isEnough) rate = middle;
      else low = middle;
    }
    return { cut, rate, nLabels: sampleAt(rate).nLabels };
  });
  const best = options.reduce((a, b) => (b.nLabels < a.nLabels ? b : a));
  cutAt(best.cut);
  const { nLabels, error } = sampleAt(best.rate);
  const odds = all.map(({ share }) => share / (1 - share));
  return { weightOf: (forecast) => odds[levelOf(forecast)]!, nLabels, error };
}
