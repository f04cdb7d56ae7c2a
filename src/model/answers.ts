/**
 * Finding the answer in a reply, and how likely the model found it.
 *
 * @module
 */
import type { Signal } from "../events/schema.ts";
import type { Token } from "./model.ts";

/** The signal's source, as the eval-tool importers name it too. */
export const LOGPROB_SOURCE = "answer_probability";

/**
 * A reply without the reasoning that opens it. A chat template may have written `<think>` itself, so the closing tag is
 * enough.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(withoutReasoning("Is it 8? No.</think>7"), "7");
 * assert.equal(withoutReasoning("<think>Is it 8?"), "");
 * ```
 */
export function withoutReasoning(text: string): string {
  const closing = /<\/think(ing)?>/.exec(text);
  return closing ? text.slice(closing.index + closing[0].length) : /^\s*<think(ing)?>/.test(text) ? "" : text;
}

/** The tokens that spell the span which `find` picks from their joined text. Empty if it picks none. */
export function tokensOf(tokens: Token[], find: (text: string) => [start: number, end: number] | undefined): Token[] {
  const [start, end] = find(tokens.map(({ token }) => token).join("")) ?? [0, 0];
  let offset = 0;
  return tokens.filter(({ token }) => offset < end && (offset += token.length) > start);
}

/** The probability of these tokens together. */
export function probabilityOf(tokens: { logprob: number }[]): number {
  return Math.exp(tokens.reduce((sum, { logprob }) => sum + logprob, 0));
}

export function logprobSignals(probability: number | null | undefined): Signal[] {
  if (probability === null || probability === undefined) return [];
  return [{ source: LOGPROB_SOURCE, name: "logprobs", value: probability, kind: "probability" }];
}
