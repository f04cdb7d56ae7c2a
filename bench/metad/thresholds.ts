/**
 * The best rating thresholds for one answer, at a given meta-d′.
 *
 * The log-likelihood is concave in the thresholds, and each touches only its two neighbouring cells. So Newton's
 * method with a tridiagonal solve finds the one maximum in a few steps.
 *
 * @module
 */
import { hazard, logUpperTail, normalQuantile, upperTail } from "../normal.ts";
import { type Side, total } from "./counts.ts";

const MAX_STEPS = 200;
const MAX_HALVINGS = 40;

/** The log-likelihood at some thresholds, with its gradient and negated Hessian. Index 0 is the answer boundary. */
interface Expansion {
  logLikelihood: number;
  slope: number[];
  curvature: number[];
  /** Between a threshold and the next. */
  coupling: number[];
}

/**
 * The log-likelihood of one answer's ratings, maximised over the thresholds. Evidence has mean `metaD / 2` when the
 * answer is right and the opposite when it is wrong; ratings rise from `boundary`. Every level must have a count.
 * The search stops when its next step promises less than `negligibleGain`, and the promise is added instead.
 */
export function bestLogLikelihood(side: Side, metaD: number, boundary: number, negligibleGain: number): number {
  if (side.right.length < 2) return 0;
  // Far out in the tail the thresholds crowd against the boundary, so they are measured from it.
  const origin = Math.max(boundary, 0);
  const expand = (edges: number[]): Expansion => {
    const zeros = edges.map(() => 0);
    const expansion = { logLikelihood: 0, slope: zeros, curvature: zeros.slice(), coupling: zeros.slice() };
    addClass(expansion, side.right, edges, origin - metaD / 2);
    addClass(expansion, side.wrong, edges, origin + metaD / 2);
    return expansion;
  };

  let edges = startingEdges(side, boundary - origin, origin - metaD / 2);
  let current = expand(edges);
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const step = newtonStep(current);
    const gain = step.reduce((sum, move, index) => sum + move * current.slope[index]!, 0) / 2;
    if (gain < negligibleGain) return current.logLikelihood + Math.max(gain, 0);
    for (let halvings = 0, length = 1;; halvings++, length /= 2) {
      if (halvings === MAX_HALVINGS) return current.logLikelihood;
      const moved = edges.map((edge, index) => edge + length * step[index]!);
      const next = expand(moved);
      // Thresholds out of order give NaN, which is no improvement.
      if (next.logLikelihood > current.logLikelihood) {
        [edges, current] = [moved, next];
        break;
      }
    }
  }
  return current.logLikelihood;
}

/** Adds the cells of one true class, for which an edge lies at `edge + shift` standard deviations. */
function addClass(expansion: Expansion, counts: number[], edges: number[], shift: number): void {
  const { slope, curvature, coupling } = expansion;
  let logShareAbove = 0;
  let low = edges[0]! + shift;
  let lowHazard = hazard(low);
  for (let cell = 0; cell < edges.length - 1; cell++) {
    const count = counts[cell]!;
    const high = edges[cell + 1]! + shift;
    const highHazard = hazard(high);
    // Two forms of one ratio of areas; each loses its digits in the tail that the other covers.
    const logPassing = low < -3
      ? logUpperTail(high) - logUpperTail(low)
      : Math.log(lowHazard / highHazard) - (edges[cell + 1]! - edges[cell]!) * (low + high) / 2;
    const staying = -Math.expm1(logPassing);
    // The density at each edge, over the area of the cell.
    const [atLow, atHigh] = [lowHazard / staying, highHazard * (1 - staying) / staying];

    expansion.logLikelihood += count * (logShareAbove + Math.log(staying));
    slope[cell]! -= count * atLow;
    slope[cell + 1]! += count * atHigh;
    curvature[cell]! += count * atLow * (atLow - low);
    curvature[cell + 1]! += count * atHigh * (atHigh + high);
    coupling[cell]! -= count * atLow * atHigh;

    logShareAbove += logPassing;
    low = high;
    lowHazard = highHazard;
  }
  const top = edges.length - 1;
  expansion.logLikelihood += counts[top]! * logShareAbove;
  slope[top]! -= counts[top]! * lowHazard;
  curvature[top]! += counts[top]! * lowHazard * Math.max(lowHazard - low, 0);
}

/** Solves curvature × step = slope by elimination, keeping the boundary where it is. */
function newtonStep({ slope, curvature, coupling }: Expansion): number[] {
  const [pivot, step] = [curvature.slice(), slope.slice()];
  for (let index = 2; index < step.length; index++) {
    const factor = coupling[index - 1]! / pivot[index - 1]!;
    pivot[index]! -= factor * coupling[index - 1]!;
    step[index]! -= factor * step[index - 1]!;
  }
  for (let index = step.length - 1, above = 0; index > 0; index--) {
    step[index] = above = (step[index]! - coupling[index]! * above) / pivot[index]!;
  }
  step[0] = 0;
  return step;
}

/** Edges that would give the right answers the rating shares of all answers. */
function startingEdges({ right, wrong }: Side, boundary: number, shift: number): number[] {
  // One more trial in each cell keeps the edges apart, however small the padding.
  const pooled = right.map((count, level) => count + wrong[level]! + 1);
  const all = total(pooled);
  const z = boundary + shift;
  const area = upperTail(z);
  const edges = [boundary];
  for (let level = 1, above = all; level < pooled.length; level++) {
    above -= pooled[level - 1]!;
    // A far tail is nearly exponential.
    edges.push(z < 4 ? -normalQuantile(area * above / all) - shift : boundary - Math.log(above / all) / z);
  }
  return edges;
}
