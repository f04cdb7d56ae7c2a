/**
 * Searches along one axis, without derivatives.
 *
 * @module
 */
export type Curve = (x: number) => number;

export interface Point {
  x: number;
  y: number;
}

const GOLDEN_SECTION = (3 - Math.sqrt(5)) / 2;

export function pointOn(curve: Curve, x: number): Point {
  return { x, y: curve(x) };
}

/**
 * The maximum between `left` and `right`, to within `tolerance`, given a point between them that is at least as high.
 * Brent's idea: step to the top of the parabola through the three best points, unless the steps stop shrinking.
 */
export function peakBetween(curve: Curve, left: Point, best: Point, right: Point, tolerance: number): Point {
  let [low, high] = [left.x, right.x];
  let [second, third] = left.y > right.y ? [left, right] : [right, left];
  let [lastStep, stepBefore] = [Infinity, Infinity];
  while (Math.max(best.x - low, high - best.x) > tolerance) {
    const roomier = best.x - low > high - best.x ? low - best.x : high - best.x;
    let step = parabolaTop(best, second, third) - best.x;
    const isTrusted = best.x + step > low && best.x + step < high && Math.abs(step) < stepBefore / 2;
    if (!isTrusted) step = GOLDEN_SECTION * roomier;
    [stepBefore, lastStep] = [lastStep, Math.abs(isTrusted ? step : roomier)];
    if (Math.abs(step) < tolerance / 2) step = Math.sign(roomier) * tolerance / 2;

    const tried = pointOn(curve, best.x + step);
    if (tried.y > best.y) {
      [low, high] = step > 0 ? [best.x, high] : [low, best.x];
      [best, second, third] = [tried, best, second];
    } else {
      [low, high] = step > 0 ? [low, tried.x] : [tried.x, high];
      if (tried.y > second.y) [second, third] = [tried, second];
      else if (tried.y > third.y) third = tried;
    }
  }
  return best;
}

function parabolaTop(a: Point, b: Point, c: Point): number {
  const [viaB, viaC] = [(a.x - b.x) * (a.y - c.y), (a.x - c.x) * (a.y - b.y)];
  return a.x - ((a.x - b.x) * viaB - (a.x - c.x) * viaC) / (2 * (viaB - viaC));
}

/** The maximum that lies uphill from `start`, no further from 0 than `limit`. */
export function climb(curve: Curve, start: number, stride: number, limit: number, tolerance: number): Point {
  const at = (x: number): Point => pointOn(curve, Math.max(-limit, Math.min(limit, x)));
  let [left, best, right] = [at(start - stride), at(start), at(start + stride)];
  while (left.y > best.y || right.y > best.y) {
    stride *= 2;
    [left, best, right] = left.y > right.y ? [at(left.x - stride), left, best] : [best, right, at(right.x + stride)];
  }
  return peakBetween(curve, left, best, right, tolerance);
}

/** Where the curve passes `level`, between an x at which it is above and one at which it is below. */
export function crossing(curve: Curve, level: number, above: number, below: number, tolerance: number): number {
  while (Math.abs(above - below) > tolerance) {
    const middle = (above + below) / 2;
    if (curve(middle) >= level) above = middle;
    else below = middle;
  }
  return (above + below) / 2;
}
