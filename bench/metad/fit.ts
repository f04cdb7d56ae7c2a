/**
 * meta-d′ by maximum likelihood (Maniscalco and Lau, 2012), with its profile interval.
 *
 * @module
 */
import { type Counts, defaultPadding, sensitivity, type Side, sidesOf, type Status, statusOf } from "./counts.ts";
import { crossing, type Curve, peakBetween, type Point, pointOn } from "./search.ts";
import { bestLogLikelihood } from "./thresholds.ts";

/** meta-d′ is sought between this and its negative. */
export const META_D_LIMIT = 10;
/** Half the 95% quantile of χ² with one degree of freedom. */
const INTERVAL_DROP = 1.920729410347062;
const SCAN_STEP = 0.5;
const TOLERANCE = 1e-7;

/** Unless the status is `ok`, everything after `c` is null. */
export interface MetaDFit {
  status: Status;
  d_prime: number | null;
  c: number | null;
  meta_d: number | null;
  m_ratio: number | null;
  log_likelihood: number | null;
  /** Null also when the interval runs past the limit of the search. */
  meta_d_low: number | null;
  meta_d_high: number | null;
}

export interface Model {
  status: Status;
  dPrime: number;
  c: number;
  /** The log-likelihood of a meta-d′, maximised over the thresholds. */
  profile: Curve;
}

export function modelOf(counts: Counts, padding: number, negligibleGain: number = 1e-8): Model {
  const sides = sidesOf(counts, padding);
  const { dPrime, c } = sensitivity(sides);
  const [s1, s2] = [withoutEmptyLevels(sides[0]), withoutEmptyLevels(sides[1])];
  const profile: Curve = (metaD) => {
    const boundary = metaD * c / dPrime;
    return bestLogLikelihood(s1, metaD, -boundary, negligibleGain) +
      bestLogLikelihood(s2, metaD, boundary, negligibleGain);
  };
  return { status: statusOf(counts, dPrime), dPrime, c, profile };
}

// Without padding, the best width for a level that nobody used is 0.
function withoutEmptyLevels({ right, wrong }: Side): Side {
  const isUsed = (_: number, level: number): boolean => right[level]! + wrong[level]! > 0;
  return { right: right.filter(isUsed), wrong: wrong.filter(isUsed) };
}

/** Fits a table whose counts have been checked. `padding` is added to every cell once. */
export function fitMetaD(counts: Counts, padding: number = defaultPadding(counts)): MetaDFit {
  const model = modelOf(counts, padding);
  const { status, dPrime, c, profile } = model;
  const answers = { status, d_prime: Number.isFinite(dPrime) ? dPrime : null, c: Number.isFinite(c) ? c : null };
  if (status !== "ok") {
    return { ...answers, meta_d: null, m_ratio: null, log_likelihood: null, meta_d_low: null, meta_d_high: null };
  }
  const { points, peaks } = scan(model);
  const peak = highest(peaks);
  // The outermost crossings, so that the interval spans a second peak that is nearly as high.
  const level = peak.y - INTERVAL_DROP;
  const end = (inside: number, outward: number): number | null => {
    const outside = points[inside + outward];
    return outside ? crossing(profile, level, points[inside]!.x, outside.x, TOLERANCE) : null;
  };
  return {
    ...answers,
    meta_d: peak.x,
    m_ratio: peak.x / dPrime,
    log_likelihood: peak.y,
    meta_d_low: end(points.findIndex(({ y }) => y >= level), -1),
    meta_d_high: end(points.findLastIndex(({ y }) => y >= level), 1),
  };
}

export function highest(points: Point[]): Point {
  return points.reduce((best, point) => (point.y > best.y ? point : best));
}

/** The profile over the whole range, in order, with the top of each peak: under strong bias there can be several. */
export function scan({ dPrime, c, profile }: Model): { points: Point[]; peaks: Point[] } {
  const xs = [0];
  for (let x = SCAN_STEP; x <= META_D_LIMIT; x += SCAN_STEP) xs.push(x, -x);
  // The boundary moves c/d′ times as fast as meta-d′, so the profile can turn within a fraction of one step.
  for (let x = SCAN_STEP / 2; x * Math.abs(c) / dPrime > SCAN_STEP / 4; x /= 2) xs.push(x, -x);
  const points = xs.sort((a, b) => a - b).map((x) => pointOn(profile, x));
  const peaks = points.flatMap((point, index) => {
    const [left, right] = [points[index - 1] ?? point, points[index + 1] ?? point];
    return point.y >= left.y && point.y >= right.y ? [peakBetween(profile, left, point, right, TOLERANCE)] : [];
  });
  return { points: [...points, ...peaks].sort((a, b) => a.x - b.x), peaks };
}
