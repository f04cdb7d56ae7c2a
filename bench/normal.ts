/**
 * The standard normal distribution, accurate far into the tails.
 *
 * @module
 */
import erfcx from "@stdlib/math-base-special-erfcx";
import quantile from "@stdlib/stats-base-dists-normal-quantile";

const ROOT_2_PI = Math.sqrt(2 * Math.PI);

/** Φ⁻¹, good to 1e-6 for probabilities down to 1e-11. */
export function normalQuantile(probability: number): number {
  return quantile(probability, 0, 1);
}

/** The area above `z`. */
export function upperTail(z: number): number {
  return z < 0 ? 1 - upperTail(-z) : erfcx(z * Math.SQRT1_2) * Math.exp(-z * z / 2) / 2;
}

/** The logarithm of the area above `z`, finite where the area itself would round to 0. */
export function logUpperTail(z: number): number {
  return z < 0 ? Math.log1p(-upperTail(-z)) : Math.log(erfcx(z * Math.SQRT1_2) / 2) - z * z / 2;
}

/** The density at `z` divided by the area above it. */
export function hazard(z: number): number {
  return z < 0 ? Math.exp(-z * z / 2) / (ROOT_2_PI * upperTail(z)) : 2 / (ROOT_2_PI * erfcx(z * Math.SQRT1_2));
}
