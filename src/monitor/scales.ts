/**
 * Puts inputs on a scale where a straight line can fit. No outcome is looked at.
 *
 * @module
 */
import { type Scale, scaled } from "./score.ts";
import type { InputColumn, Rows } from "./slice.ts";

export interface ScaledInput {
  input: string;
  scale: Scale;
  /** One per row of the slice, held within `low` and `high`; NaN is unknown. */
  values: Float64Array;
  low: number;
  high: number;
  mean: number;
  sd: number;
  /** Before scaling. */
  range: [number, number];
  /** The share of the rows in which it is unknown. */
  missingShare: number;
}

/** The input on its scale, as `rows` suggest it; undefined if none of them has a value. */
export function scaleInput({ input, isProbability, values: given }: InputColumn, rows: Rows): ScaledInput | undefined {
  const asGiven = moments(given, rows);
  if (asGiven.n === 0) return undefined;
  const onScale = (scale: Scale): Float64Array => {
    const values = new Float64Array(given.length);
    for (let row = 0; row < values.length; row++) values[row] = scaled(scale, given[row]!);
    return values;
  };
  let scale: Scale = isProbability ? "logit" : "log";
  let values = onScale(scale);
  let stats = moments(values, rows);
  if (isProbability) {
    // A stated 0 or 1 has no logit. It is placed one step beyond every other value.
    const low = asGiven.low === 0 ? Math.min(stats.low, 0) - 1 : Math.min(stats.low, 30);
    const high = asGiven.high === 1 ? Math.max(stats.high, 0) + 1 : Math.max(stats.high, -30);
    const [from, to] = asGiven.low === asGiven.high ? [0, 0] : [low, high];
    for (let row = 0; row < values.length; row++) values[row] = Math.min(Math.max(values[row]!, from), to);
    stats = moments(values, rows);
  } else if (Math.abs(asGiven.skewness) < Math.abs(stats.skewness) + 0.2) {
    [scale, values, stats] = ["linear", given, asGiven];
  }
  const { low, high, mean, sd } = stats;
  const missingShare = 1 - asGiven.n / rows.length;
  return { input, scale, values, low, high, mean, sd, range: [asGiven.low, asGiven.high], missingShare };
}

/** Of the finite values in `rows`. The skewness of a constant is NaN. */
export function moments(
  values: Float64Array,
  rows: Rows,
): { n: number; low: number; high: number; mean: number; sd: number; skewness: number } {
  let [n, sum, low, high] = [0, 0, Infinity, -Infinity];
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]!]!;
    if (!Number.isFinite(value)) continue;
    n++, sum += value;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  const mean = low === high ? low : sum / n;
  let [squares, cubes] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    const gap = values[rows[at]!]! - mean;
    if (Number.isFinite(gap)) squares += gap * gap, cubes += gap * gap * gap;
  }
  const sd = Math.sqrt(squares / n);
  return { n, low, high, mean, sd, skewness: cubes / n / sd ** 3 };
}
