/**
 * A table of ratings, and what follows from it without a fit.
 *
 * @module
 */
import { normalQuantile } from "../normal.ts";

/**
 * With K levels, 2K counts for each true class: answered S1 with rating K down to 1, then answered S2 with rating 1
 * up to K.
 */
export interface Counts {
  nR_S1: number[];
  nR_S2: number[];
}

export interface Trial {
  isS2: boolean;
  answeredS2: boolean;
  /** From 1 to the number of levels. */
  rating: number;
}

/** The trials that got one answer, by rising rating. */
export interface Side {
  right: number[];
  wrong: number[];
}

export type Status =
  | "one_stimulus_only"
  | "one_response_only"
  | "no_errors"
  | "d_prime_not_positive"
  | "constant_confidence"
  | "d_prime_infinite"
  | "ok";

export function countTrials(trials: Iterable<Trial>, levels: number): Counts {
  const counts = { nR_S1: Array<number>(2 * levels).fill(0), nR_S2: Array<number>(2 * levels).fill(0) };
  for (const { isS2, answeredS2, rating } of trials) {
    (isS2 ? counts.nR_S2 : counts.nR_S1)[answeredS2 ? levels + rating - 1 : levels - rating]!++;
  }
  return counts;
}

export function total(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** 1/(2K): one imaginary trial per class. */
export function defaultPadding(counts: Counts): number {
  return 1 / counts.nR_S1.length;
}

/** The S1 answers and the S2 answers, with `padding` added to every cell. */
export function sidesOf({ nR_S1, nR_S2 }: Counts, padding: number): [Side, Side] {
  const levels = nR_S1.length / 2;
  const [s1, s2] = [nR_S1.map((count) => count + padding), nR_S2.map((count) => count + padding)];
  return [
    { right: s1.slice(0, levels).reverse(), wrong: s2.slice(0, levels).reverse() },
    { right: s2.slice(levels), wrong: s1.slice(levels) },
  ];
}

/** Sensitivity and bias of the answers. Without padding, a rate of 0 or 1 leaves them infinite or NaN. */
export function sensitivity([s1, s2]: [Side, Side]): { dPrime: number; c: number } {
  const hit = probit(total(s2.right), total(s1.wrong));
  const falseAlarm = probit(total(s2.wrong), total(s1.right));
  return { dPrime: hit - falseAlarm, c: 0 - (hit + falseAlarm) / 2 };
}

// From the smaller share, which does not round to 1.
function probit(yes: number, no: number): number {
  return yes > no ? -probit(no, yes) : normalQuantile(yes / (yes + no));
}

/** The first reason why meta-d′ cannot be estimated, or `ok`. */
export function statusOf(counts: Counts, paddedDPrime: number): Status {
  const sides = sidesOf(counts, 0);
  const levelsUsed = sides.map(({ right, wrong }) => right.filter((count, level) => count + wrong[level]! > 0).length);
  if (total(counts.nR_S1) === 0 || total(counts.nR_S2) === 0) return "one_stimulus_only";
  if (levelsUsed.includes(0)) return "one_response_only";
  if (sides.every(({ wrong }) => total(wrong) === 0)) return "no_errors";
  if (paddedDPrime <= 1e-9) return "d_prime_not_positive";
  if (levelsUsed.every((used) => used === 1)) return "constant_confidence";
  return Number.isFinite(paddedDPrime) ? "ok" : "d_prime_infinite";
}
