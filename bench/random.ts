import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { type IdPart, stableId } from "../src/events/ids.ts";
import { normalQuantile } from "./normal.ts";

/** Draws a number in [0, 1). */
export type Random = () => number;

/** A stream of draws that depends only on the parts, so that adding one stream never shifts another. */
export function seededRandom(...parts: IdPart[]): Random {
  const state = stableId(...parts).match(/.{8}/g)!.map((word) => parseInt(word, 16) | 0);
  const generator = xoroshiro128plusFromState(state);
  return () => uniformFloat64(generator);
}

export function drawNormal(random: Random): number {
  return normalQuantile(random() || 0.5);
}

/** A whole number from `low` to `high`, both included. */
export function drawInteger(random: Random, low: number, high: number): number {
  return low + Math.floor(random() * (high - low + 1));
}

export function drawFrom<T>(random: Random, choices: readonly T[]): T {
  return choices[drawInteger(random, 0, choices.length - 1)]!;
}
