import { type IdPart, stableId } from "../src/events/ids.ts";
import { normalQuantile } from "./normal.ts";

/** Draws a number in [0, 1). */
export type Random = () => number;

/**
 * A stream of draws that depends only on the parts, so that adding one stream never shifts another. Give it to
 * d3-random as a source for other distributions. A benchmark record holds only the seed of its items, so this
 * generator (xoroshiro128+) is part of the record's format, and no library's upgrade may change it.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(seededRandom("items", 1, "a")(), 0.06807293622430954);
 * ```
 */
export function seededRandom(...parts: IdPart[]): Random {
  const state = BigUint64Array.from(stableId(...parts).match(/.{16}/g)!, (word) => BigInt(`0x${word}`));
  const nextBits = (count: number): number => {
    const [first, mixed] = [state[0]!, state[0]! ^ state[1]!];
    const low = Number(BigInt.asUintN(32, first + state[1]!));
    state[0] = (first << 24n | first >> 40n) ^ mixed ^ mixed << 16n;
    state[1] = mixed << 37n | mixed >> 27n;
    return low & (1 << count) - 1;
  };
  return () => (nextBits(26) * 2 ** 27 + nextBits(27)) / 2 ** 53;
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
