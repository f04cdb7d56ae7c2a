/**
 * Tables drawn from the meta-d′ model itself, to check that a fit recovers what was put in.
 *
 * @module
 */
import { upperTail } from "../normal.ts";
import type { Random } from "../random.ts";
import { multinomial } from "./bootstrap.ts";
import type { Counts } from "./counts.ts";

export interface Observer {
  dPrime: number;
  c: number;
  metaD: number;
  /** The distances of the K - 1 rating thresholds from the answer boundary, rising. */
  spread: number[];
}

/** The probability of each cell, given the true class. */
export function cellProbabilities({ dPrime, c, metaD, spread }: Observer): Counts {
  const side = (answer: number, truth: number): number[] => {
    const share = upperTail(answer * (c - truth * dPrime / 2));
    const boundary = answer * (metaD * c / dPrime - truth * metaD / 2);
    const above = [0, ...spread].map((distance) => upperTail(boundary + distance));
    return above.map((area, level) => share * (area - (above[level + 1] ?? 0)) / above[0]!);
  };
  const row = (truth: number): number[] => [...side(-1, truth).reverse(), ...side(1, truth)];
  return { nR_S1: row(-1), nR_S2: row(1) };
}

/** A table with half of its trials in each true class. */
export function simulateCounts(observer: Observer, trials: number, random: Random): Counts {
  const { nR_S1, nR_S2 } = cellProbabilities(observer);
  const draw = multinomial(random);
  return { nR_S1: draw(nR_S1, trials / 2), nR_S2: draw(nR_S2, trials / 2) };
}
