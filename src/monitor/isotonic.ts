/**
 * Isotonic regression, by pooling adjacent violators.
 *
 * @module
 */
import type { Rows } from "./slice.ts";

/** Bounds the size of a saved monitor. */
const MOST_BINS = 40;
const LEAST_BIN = 10;
/** The rise in log-odds, over the whole range, that keeps the order of the scores within a step. */
const TILT = 0.02;

interface Pool {
  low: number;
  high: number;
  n: number;
  successes: number;
}

/** Points (x, log-odds) of a curve that only rises, or only falls if `direction` is -1. `x` is known in all `rows`. */
export function fitIsotonic(
  x: Float64Array,
  y: Float64Array,
  rows: Rows,
  direction: number,
): { x: number[]; y: number[] } {
  // Half a success and half a failure keep a pool from certainty.
  const logOdds = ({ n, successes }: Pool): number => Math.log((successes + 0.5) / (n - successes + 0.5));
  const pools: Pool[] = [];
  for (let pool of bins(x, y, rows)) {
    while (pools.length && direction * (logOdds(pool) - logOdds(pools.at(-1)!)) <= 0) pool = joined(pools.pop()!, pool);
    pools.push(pool);
  }
  const [low, high] = [pools[0]!.low, pools.at(-1)!.high];
  const tilt = (at: number): number => (low < high ? direction * TILT * ((at - low) / (high - low) - 0.5) : 0);
  const points = pools.flatMap((pool) =>
    [...new Set([pool.low, pool.high])].map((at) => ({ x: at, y: logOdds(pool) + tilt(at) }))
  );
  return { x: points.map(({ x }) => x), y: points.map(({ y }) => y) };
}

function joined(a: Pool, b: Pool): Pool {
  return { low: a.low, high: b.high, n: a.n + b.n, successes: a.successes + b.successes };
}

/** Runs of about equal size in the order of `x`. Equal values stay together. */
function bins(x: Float64Array, y: Float64Array, rows: Rows): Pool[] {
  const sortedX = (outcome: number): Float64Array => {
    const values = new Float64Array(rows.length);
    let length = 0;
    for (let at = 0; at < rows.length; at++) if (y[rows[at]!] === outcome) values[length++] = x[rows[at]!]!;
    return values.subarray(0, length).sort();
  };
  const [successes, failures] = [sortedX(1), sortedX(0)];
  const least = Math.max(LEAST_BIN, rows.length / MOST_BINS);
  const result: Pool[] = [];
  for (let s = 0, f = 0; s + f < rows.length;) {
    const value = Math.min(successes[s] ?? Infinity, failures[f] ?? Infinity);
    if (result.length === 0 || result.at(-1)!.n >= least) result.push({ low: value, high: value, n: 0, successes: 0 });
    const bin = result.at(-1)!;
    bin.high = value;
    for (; successes[s] === value; s++) bin.n++, bin.successes++;
    for (; failures[f] === value; f++) bin.n++;
  }
  if (result.length > 1 && result.at(-1)!.n < least) result.push(result.splice(-2).reduce(joined));
  return result;
}
