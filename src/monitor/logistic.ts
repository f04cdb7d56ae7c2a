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

const MOST_STEPS = 50;
// The error left after a Newton step is about the square of the step.
const SMALL_STEP = 0.02;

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
 * Drops the weakest column while its squared Wald statistic is below `least`, and keeps at least one.
 * The weights that remain are adjusted without a look at the data, so they are only a start for a new fit.
 */
export function eliminate({ weights, covariance }: Regression, least: number): { kept: number[]; weights: number[] } {
  let kept = [...weights.keys()].slice(1);
  while (kept.length > 1) {
    const strength = (j: number): number => weights[j]! ** 2 / covariance[j]![j]!;
    const weakest = kept.reduce((a, b) => (strength(b) < strength(a) ? b : a));
    if (strength(weakest) >= least) break;
    const pivot = covariance[weakest]!;
    weights = weights.map((weight, j) => weight - pivot[j]! * weights[weakest]! / pivot[weakest]!);
    covariance = covariance.map((row, j) => row.map((value, k) => value - pivot[j]! * pivot[k]! / pivot[weakest]!));
    kept = kept.filter((j) => j !== weakest);
  }
  return { kept: kept.map((j) => j - 1), weights: [0, ...kept].map((j) => weights[j]!) };
}

function derivatives(
  columns: Float64Array[],
  y: Float64Array,
  rows: Rows,
  start: number[],
): { gradient: Float64Array; information: number[][] } {
  const size = start.length;
  const [weights, x] = [Float64Array.from(start), new Float64Array(size).fill(1)];
  const [gradient, sums] = [new Float64Array(size), new Float64Array(size * size)];
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    let logOdds = weights[0]!;
    for (let j = 1; j < size; j++) logOdds += weights[j]! * (x[j] = columns[j - 1]![row]!);
    const p = 1 / (1 + Math.exp(-logOdds));
    const residual = y[row]! - p;
    const variance = p * (1 - p);
    for (let j = 0; j < size; j++) {
      gradient[j]! += residual * x[j]!;
      const weighted = variance * x[j]!;
      for (let k = 0; k <= j; k++) sums[j * size + k]! += weighted * x[k]!;
    }
  }
  const information = start.map((_, j) => start.map((_, k) => sums[Math.max(j, k) * size + Math.min(j, k)]!));
  return { gradient, information };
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
