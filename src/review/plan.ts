/**
 * Plans the rest of a review: the share to check at each level of risk, so that the certificate takes few labels.
 * A bad plan costs labels. It cannot make the bound wrong, as long as every claim can be drawn.
 *
 * @module
 */
import { type Draw, GOAL } from "./bound.ts";

/** `n` claims with one chance of being false. */
export interface Alike {
  forecast: number;
  n: number;
}

export interface Situation {
  /** The claims that can still be drawn. */
  pool: Alike[];
  target: number;
  /** The claims that would be accepted now. */
  nAccepted: number;
  /** The wealth so far of the gambler for this many false claims in the pool. */
  wealthAt(nFalse: number): number;
}

export interface Plan {
  /** Claims are drawn in proportion to this: the odds that the plan checks one with this forecast. */
  weightOf(forecast: number): number;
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

/** Puts claims with similar forecasts together. */
export function levelsOf(pool: Alike[]): Alike[] {
  const levels = Array.from({ length: LEVELS }, () => ({ forecast: 0, n: 0 }));
  for (const { forecast, n } of pool) {
    const level = levels[levelOf(forecast)]!;
    level.forecast += (forecast - level.forecast) * n / (level.n += n);
  }
  return levels;
}

/** For each cut, finds the least sampling below it that should earn the certificate, and takes the cheapest. */
export function planReview({ pool, target, nAccepted, wealthAt }: Situation): Plan {
  const doubt = Math.min(0.2, HIDDEN / Math.sqrt(pool.reduce((sum, { n }) => sum + n, 0)));
  const all = levelsOf(pool).map(({ forecast, n }) => (
    { n, nFalse: n * forecast, variance: forecast * (1 - forecast) + doubt, need: 0, share: 0 }
  ));
  const levels = all.filter(({ n }) => n > 0);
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
    const needed = MARGIN *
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
  const { error } = sampleAt(best.rate);
  const odds = all.map(({ share }) => share / (1 - share));
  return { weightOf: (forecast) => odds[levelOf(forecast)]!, error };
}

/** Picks a place in the pool by a number from 0 to 1, and gives the terms of the bet on it. */
export function drawFrom(pool: Alike[], { weightOf, error }: Plan, uniform: number): { at: number; draw: Draw } {
  let total = 0, expected = 0, highest = 0, variance = 0;
  for (const { forecast, n } of pool) {
    const weight = weightOf(forecast);
    total += n * weight, expected += n * forecast;
    highest = Math.max(highest, (1 - forecast) / weight);
    variance += n * forecast * (1 - forecast) / weight;
  }
  let lot = total * uniform;
  const found = pool.findIndex(({ forecast, n }) => (lot -= n * weightOf(forecast)) < 0);
  const at = found < 0 ? pool.length - 1 : found;
  const { forecast } = pool[at]!;
  const draw = {
    chance: weightOf(forecast) / total,
    forecast,
    expected,
    highest: expected + highest * total,
    variance: variance * total,
    pace: 1 / (total * error),
  };
  return { at, draw };
}
