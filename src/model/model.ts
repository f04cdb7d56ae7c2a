/**
 * What the harness and the benchmark need from a model, real or scripted.
 *
 * @module
 */
import { configHash } from "../events/ids.ts";

/** A native tool call. `arguments` is JSON text, as the model wrote it. */
export interface ToolCall {
  id: string;
  name: string;
  arguments: string;
}

/** Stands for a call that the server could not parse, and so did not pass on. */
export const UNPARSED_CALL: ToolCall = { id: "unparsed", name: "", arguments: "(the server could not parse the call)" };

/** A tool offered for native calls. `parameters` is a JSON Schema. */
export interface ToolDefinition {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; toolCall?: ToolCall }
  | { role: "tool"; content: string; toolCallId: string };

/** Declared prices, per million tokens. */
export interface Prices {
  input: number;
  output: number;
  currency: string;
}

/** How long an outage is waited out when nothing else limits the wait. */
export const DEFAULT_WAIT_SECONDS = 600;

/** The unit of a cost that the provider states. */
export const BILLED_CURRENCY = "USD";

/** Null is unknown, never 0. */
export interface Usage {
  inputTokens: number | null;
  /** Reasoning included. */
  outputTokens: number | null;
  cost: number | null;
}

export interface Token {
  token: string;
  logprob: number;
  /** The likeliest tokens at this place. */
  alternatives: { token: string; logprob: number }[];
}

export interface Reply extends Usage {
  text: string;
  /** Only a complete reply may be acted on. It may still be empty. */
  finish: "complete" | "cut_off" | "filtered";
  toolCalls?: ToolCall[];
  /** Only if the server sent sound log-probabilities. They may spell out the API key, so they are never written down. */
  tokens?: Token[];
}

/** What makes one model another system. It is recorded with the replies, and must not change between them. */
export interface Settings {
  /** Further fields of each request, such as `temperature`. */
  request?: Record<string, unknown>;
  native_tools?: boolean;
  context_tokens?: number;
}

export interface ReplyOptions {
  tools?: ToolDefinition[];
  /** How long the model may take. Failed tries and waiting do not count. */
  seconds?: number;
  /** How long outages and rate limits may be waited out, unless the model has a limit of its own. */
  waitSeconds?: number;
  /** Called for each try that failed, after any wait that follows it. */
  onFailure?(failure: EndpointError): void;
}

export interface Model {
  name: string;
  isSynthetic: boolean;
  prices?: Prices;
  /** Absent when all are the defaults. */
  settings?: Settings;
  /** Throws `EndpointError`, or `OutOfTime`. */
  reply(messages: Message[], options?: ReplyOptions): Promise<Reply>;
  /** The text without the API key. */
  redact(text: string): string;
}

/** The model was still answering when its `seconds` were up. */
export class OutOfTime extends Error {
  override readonly name: string = "OutOfTime";
}

/** No reply came. The message is free of the API key. */
export class EndpointError extends Error {
  override readonly name: string = "EndpointError";

  /**
   * @param kind `endpoint`: other requests would fail too. `request`: this one was rejected.
   * `context`: it was too long for the model. `filter`: the provider's content filter refused it.
   * @param usage What the failed try was billed, if the provider said so.
   */
  constructor(readonly kind: "endpoint" | "request" | "context" | "filter", message: string, readonly usage?: Usage) {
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

/** An episode's `route`. It keeps runs of one model under other settings from counting as repeats. */
export function routeOf(settings: Settings | undefined): string | undefined {
  return settings && `settings-${configHash(settings).slice(0, 8)}`;
}
