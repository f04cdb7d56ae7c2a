/**
 * What went wrong with one try of a request, and so whether another is worth making.
 *
 * @module
 */
import OpenAI from "openai";
import { z } from "zod";
import { messageOf } from "../errors.ts";
import type { EndpointError, Usage } from "./model.ts";

/**
 * `malformed_call` is the model's own fault: the server could not parse what it wrote.
 * Beside the lasting kinds of `EndpointError` there are three that may pass. `outage`: the endpoint says that it is
 * busy or down. `unreachable`: no connection. `unclear`: either the endpoint or this very request is at fault.
 */
export type FailureKind = EndpointError["kind"] | "outage" | "unreachable" | "unclear" | "malformed_call";

/** Its message may still hold the API key. */
export class Failure extends Error {
  /** How long the server asked us to wait. */
  retryAfterSeconds?: number;

  constructor(readonly kind: FailureKind, message: string, readonly usage?: Usage) {
    super(message);
  }
}

// There is no common code for a full context, so the wording of each server and provider has to be known.
const CONTEXT_FULL = new RegExp(
  [
    "context[ _](length|size|window|limit)",
    "(prompt|input|all messages) is too long",
    "maximum model length",
    "input token count.*exceeds",
    "`inputs` tokens \\+ `max_new_tokens`",
  ].join("|"),
  "i",
);
// llama.cpp's words to every open request when the cache that they share is full. Each may fit by itself.
const SHARED_CACHE_FULL = /context size has been exceeded/i;
const FILTERED = /content[ _](filter|policy|management policy)|(input|prompt|content) was flagged/i;
// From Ollama, llama.cpp and Groq.
const MALFORMED_CALL = new RegExp(
  [
    "error parsing tool call|XML syntax error on line|expected element type <",
    "failed to parse (tool call|input at pos)|model produced output that does not match",
    "tool_use_failed",
  ].join("|"),
  "i",
);
/** What follows is the model's output or our request, and says nothing about the fault. */
const ECHO = /(\braw=|\b(input|failed_generation)\\*["']:).*/s;
const errorSchema = z.object({ message: z.string(), code: z.unknown().optional() });

/** The failure behind whatever the `openai` client threw. */
export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof OpenAI.APIConnectionTimeoutError) return new Failure("unclear", error.message);
  if (error instanceof OpenAI.APIConnectionError) return new Failure("unreachable", error.message);
  // A body that broke off, or is no JSON.
  if (!(error instanceof OpenAI.APIError)) return new Failure("unclear", messageOf(error));
  const failure = failureOfProvider(error.status, error.error ?? error.message.replace(/^\d+ /, ""));
  failure.retryAfterSeconds = retryAfter(error.headers);
  return failure;
}

/** The failure that a provider's `error` object describes. Inside a 200, its `code` may hold the real status. */
export function failureOfProvider(httpStatus: number | undefined, error: unknown, usage?: Usage): Failure {
  const { message, code } = errorSchema.safeParse(error).data ?? {};
  const details = typeof error === "string" ? error : JSON.stringify(error);
  const status = httpStatus ?? (/^[45]\d\d$/.test(String(code)) ? Number(code) : undefined);
  return new Failure(
    kindOf(status, `${code} ${details.replace(ECHO, "")}`),
    [status, message ?? details].filter(Boolean).join(" "),
    usage,
  );
}

function kindOf(status: number | undefined, details: string): FailureKind {
  // An empty account is sent as a rate limit, but no wait ends it.
  if (status === 429) return details.includes("insufficient_quota") ? "endpoint" : "outage";
  if (status === 401) return "endpoint";
  if (MALFORMED_CALL.test(details)) return "malformed_call";
  if (SHARED_CACHE_FULL.test(details)) return "unclear";
  if (CONTEXT_FULL.test(details)) return "context";
  if (FILTERED.test(details) && status !== 404) return "filter";
  if (status === undefined || [408, 409, 500, 504].includes(status)) return "unclear";
  if (status > 500) return "outage";
  return [400, 413, 422].includes(status) ? "request" : "endpoint";
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const [milliseconds, secondsOrDate] = ["retry-after-ms", "retry-after"].map((name) => headers?.get(name) || "none");
  return [Number(milliseconds) / 1000, Number(secondsOrDate), (Date.parse(secondsOrDate!) - Date.now()) / 1000]
    .find((seconds) => seconds > 0);
}
