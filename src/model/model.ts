/**
 * What the harness and the benchmark need from a model, real or scripted.
 *
 * @module
 */

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

/** Declared prices, per million tokens. */
export interface Prices {
  input: number;
  output: number;
  currency: string;
}

/** Null is unknown, never 0. */
export interface Reply {
  text: string;
  /** Only a complete reply may be acted on. It may still be empty. */
  finish: "complete" | "cut_off" | "filtered";
  inputTokens: number | null;
  outputTokens: number | null;
  cost: number | null;
}

export interface Model {
  name: string;
  isSynthetic: boolean;
  prices?: Prices;
  /** Throws `EndpointError`, or the signal's reason once it aborts. */
  reply(messages: Message[], signal?: AbortSignal): Promise<Reply>;
  /** The text without the API key. */
  redact(text: string): string;
}

/** No reply came. The message is free of the API key. */
export class EndpointError extends Error {
  override readonly name: string = "EndpointError";

  /**
   * @param kind `endpoint`: other requests would fail too. `request`: this one was rejected.
   * `context`: it was too long for the model.
   */
  constructor(readonly kind: "endpoint" | "request" | "context", message: string) {
    super(message);
  }
}

/**
 * The cost of one reply, or null without prices or without both counts.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(costOf({ input: 2, output: 10, currency: "USD" }, 1000, 100), 0.003);
 * assert.equal(costOf(undefined, 1000, 100), null);
 * ```
 */
export function costOf(prices: Prices | undefined, input: number | null, output: number | null): number | null {
  return prices && input !== null && output !== null ? (input * prices.input + output * prices.output) / 1e6 : null;
}
