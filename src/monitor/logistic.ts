/**
 * Ridge logistic regression by Newton's method, with backward elimination.
 *
 * @module
 */
import type { Rows } from "./slice.ts";

export interface Regression {
  /** The intercept, then one weight per column. */
  weights: number[];
  /** The inverse of the penalised information matrix. */
  covariance: number[][];
}

const BLOCK = 512;
const MOST_STEPS = 50;
// The error left after a Newton step is about the square of the step.
const SMALL_STEP = 0.05;

/** Minimises the log loss plus `penalty` / 2 times the squared weights. Both outcomes must occur in `rows`. */
export function fitLogistic(
  columns: Float64Array[],
  y: Float64Array,
  rows: Rows,
  penalty: number,
  start: number[],
): Regression {
  let weights = start;
  for (let step = 1;; step++) {
    const { gradient, information } = derivatives(columns, y, rows, weights);
    for (let j = 1; j < weights.length; j++) gradient[j]! -= penalty * weights[j]!, information[j]![j]! += penalty;
    const covariance = inverse(information);
    const move = covariance.map((row) => row.reduce((sum, value, j) => sum + value * gradient[j]!, 0));
    const length = Math.max(...move.map(Math.abs));
    // Far from the answer, a full step can overshoot.
    weights = weights.map((weight, j) => weight + move[j]! / Math.max(1, length));
    if (length < SMALL_STEP || step === MOST_STEPS) return { weights, covariance };
  }
}

/**
 * Drops the weakest column while its squared Wald statistic is below its entry in `least`, and keeps at least one.
 * The weights that remain are adjusted without a look at the data, so they are only a start for a new fit.
 */
export function eliminate({ weights, covariance }: Regression, least: number[]): { kept: number[]; weights: number[] } {
  let kept = [...weights.keys()].slice(1);
  while (kept.length > 1) {
    const strength = (j: number): number => weights[j]! ** 2 / covariance[j]![j]! / least[j - 1]!;
    const weakest = kept.reduce((a, b) => (strength(b) < strength(a) ? b : a));
    if (strength(weakest) >= 1) break;
    const pivot = covariance[weakest]!;
    weights = weights.map((weight, j) => weight - pivot[j]! * weights[weakest]! / pivot[weakest]!);
    covariance = covariance.map((row, j) => row.map((value, k) => value - pivot[j]! * pivot[k]! / pivot[weakest]!));
    kept = kept.filter((j) => j !== weakest);
  }
  return { kept: kept.map((j) => j - 1), weights: [0, ...kept].map((j) => weights[j]!) };
}

// Rows are taken in blocks, so that the inner loops run along short arrays.
function derivatives(
  columns: Float64Array[],
  y: Float64Array,
  rows: Rows,
  weights: number[],
): { gradient: number[]; information: number[][] } {
  const [gradient, information] = [weights.map(() => 0), weights.map(() => weights.map(() => 0))];
  const block = (): Float64Array => new Float64Array(BLOCK);
  const [x, logOdds, residual, variance, weighted] = [
    weights.map(() => block().fill(1)),
    block(),
    block(),
    block(),
    block(),
  ];
  for (let start = 0; start < rows.length; start += BLOCK) {
    const length = Math.min(BLOCK, rows.length - start);
    logOdds.fill(weights[0]!);
    for (const unused of [residual, weighted]) unused.fill(0, length);
    for (let j = 1; j < x.length; j++) {
      const column = columns[j - 1]!, values = x[j]!, weight = weights[j]!;
      for (let at = 0; at < length; at++) logOdds[at]! += weight * (values[at] = column[rows[start + at]!]!);
    }
    for (let at = 0; at < length; at++) {
      const p = 1 / (1 + Math.exp(-logOdds[at]!));
      residual[at] = y[rows[start + at]!]! - p;
      variance[at] = p * (1 - p);
    }
    for (let j = 0; j < x.length; j++) {
      const values = x[j]!;
      gradient[j]! += dot(residual, values);
      for (let at = 0; at < length; at++) weighted[at] = variance[at]! * values[at]!;
      for (let k = 0; k <= j; k++) information[k]![j] = information[j]![k]! += dot(weighted, x[k]!);
    }
  }
  return { gradient, information };
}

// Four sums at once do not wait for each other.
function dot(a: Float64Array, b: Float64Array): number {
  let first = 0, second = 0, third = 0, fourth = 0;
  for (let at = 0; at < BLOCK; at += 4) {
    first += a[at]! * b[at]!;
    second += a[at + 1]! * b[at + 1]!;
    third += a[at + 2]! * b[at + 2]!;
    fourth += a[at + 3]! * b[at + 3]!;
  }
  return first + second + third + fourth;
}

// Gauss-Jordan elimination. A positive definite matrix needs no pivoting.
function inverse(matrix: number[][]): number[][] {
  const result = matrix.map((row) => [...row]);
  for (const [j, pivotRow] of result.entries()) {
    const pivot = pivotRow[j]!;
    pivotRow[j] = 1;
    pivotRow.forEach((value, k) => (pivotRow[k] = value / pivot));
    for (const row of result) {
      if (row === pivotRow) continue;
      const factor = row[j]!;
      row[j] = 0;
      row.forEach((value, k) => (row[k] = value - factor * pivotRow[k]!));
    }
  }
  return result;
}
