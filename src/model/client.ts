/**
 * The way to a model: a small interface, and its implementation over the official `openai` client.
 * Retries, back-off and time-outs are the client's own.
 *
 * @module
 */
import OpenAI from "openai";
import { z } from "zod";
import { InputError, messageOf } from "../errors.ts";
import { costOf, EndpointError, type Message, type Model, type Prices, type Reply } from "./model.ts";

export { EndpointError, type Message, type Model, type Prices, type Reply } from "./model.ts";

export interface BridgeOptions {
  /** An OpenAI-style base URL. There is no default. */
  endpoint: string;
  model: string;
  /** Without one, no Authorization header is sent, which suits local servers. */
  apiKey?: string;
  prices?: Prices;
  /** For each try of a request. */
  timeoutSeconds?: number;
  retries?: number;
}

// Local servers take placeholders such as "none" or "1234" for a key. Hiding those would garble answers.
const isSecret = (key: string | undefined): key is string => key !== undefined && !/^(.{0,4}|[a-z]{5,7})$/i.test(key);

const LONGEST_REPLY = 1_000_000;

const tokenCount = z.int().min(0).max(1e9).nullable().catch(null);
const completionSchema = z.object({
  choices: z.array(z.object({
    message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
    finish_reason: z.string().nullish(),
  })).min(1),
  usage: z.object({ prompt_tokens: tokenCount, completion_tokens: tokenCount }).nullable().catch(null),
});

/** Reads the key and removes it from the environment, so that no child process can inherit it. */
export function takeApiKey(variable: string = "OPENAI_API_KEY"): string | undefined {
  const key = Deno.env.get(variable)?.trim();
  for (const [name, value] of Object.entries(Deno.env.toObject())) {
    if (name === variable || (isSecret(key) && value.includes(key))) Deno.env.delete(name);
  }
  if (key && !/^[!-~]+$/.test(key)) throw new InputError(`${variable} holds characters that no API key has`);
  return key || undefined;
}

/** A model behind an endpoint. Its `reply` throws `EndpointError` once the client's retries are used up. */
export function connectModel(options: BridgeOptions): Model {
  const { model, apiKey, prices, timeoutSeconds = 120, retries = 2 } = options;
  const hideKey = (text: string): string => (apiKey ? text.replaceAll(apiKey, "[API key]") : text);
  const redact = (text: string): string => (isSecret(apiKey) ? hideKey(text) : text);
  // The client fills in whatever is left out from the environment, so everything is given.
  const client = new OpenAI({
    baseURL: baseUrl(options.endpoint),
    apiKey: apiKey ?? "unused",
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    defaultHeaders: { ...withoutAmbientHeaders(), Authorization: apiKey ? `Bearer ${apiKey}` : null },
    fetchOptions: { redirect: "manual" },
    logLevel: "off",
    timeout: Math.ceil(timeoutSeconds * 1000),
    maxRetries: retries,
  });

  async function reply(messages: Message[], signal?: AbortSignal): Promise<Reply> {
    let hasFailed = false;
    let body: unknown;
    try {
      body = await client.chat.completions.create({ model, messages }, {
        signal,
        onRetry: () => void (hasFailed = true),
      });
    } catch (error) {
      // Time that ran out on a failing endpoint was not used up by the model.
      if (signal?.aborted && !hasFailed) throw signal.reason;
      const cause = signal?.aborted ? "it kept failing until the time was up" : hideKey(messageOf(error));
      throw new EndpointError(failureKind(error), `the endpoint failed: ${cause.replace(/\s+/g, " ").slice(0, 300)}`);
    }
    const { data } = completionSchema.safeParse(body);
    if (!data) throw new EndpointError("endpoint", "the endpoint's answer is not a chat completion");
    const { message, finish_reason } = data.choices[0]!;
    // Some servers fill in zeros when they do not count, and no prompt is free of tokens.
    const usage = data.usage?.prompt_tokens === 0 ? null : data.usage;
    const [inputTokens, outputTokens] = [usage?.prompt_tokens ?? null, usage?.completion_tokens ?? null];
    const isFiltered = finish_reason === "content_filter" || Boolean(message.refusal);
    const text = redact(message.content ?? "");
    return {
      text: text.slice(0, LONGEST_REPLY),
      finish: finish_reason === "length" || text.length > LONGEST_REPLY
        ? "cut_off"
        : isFiltered
        ? "filtered"
        : "complete",
      inputTokens,
      outputTokens,
      cost: costOf(prices, inputTokens, outputTokens),
    };
  }

  return { name: model, isSynthetic: false, prices, reply, redact };
}

// The URL is never quoted in a message, because it may hold a credential.
function baseUrl(endpoint: string): string {
  const url = URL.parse(endpoint);
  const advice = "Give an OpenAI-style base URL that ends in /v1, such as http://localhost:11434/v1.";
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError("--endpoint is not an http or https URL", advice);
  if (url.username || url.password || url.search || url.hash) {
    throw new InputError("--endpoint may hold no user, password or query", "Put the key in OPENAI_API_KEY.");
  }
  if (!/\/v\d\w*(\/openai)?\/?$/.test(url.pathname)) throw new InputError("--endpoint does not end in /v1", advice);
  return url.href;
}

function withoutAmbientHeaders(): Record<string, null> {
  const names = Deno.env.get("OPENAI_CUSTOM_HEADERS")?.match(/^[^:\n]+(?=:)/gm) ?? [];
  return Object.fromEntries(names.map((name) => [name.trim(), null]));
}

function failureKind(error: unknown): EndpointError["kind"] {
  if (!(error instanceof OpenAI.APIError)) return "endpoint";
  if (error.code === "context_length_exceeded") return "context";
  return [400, 413, 422].includes(error.status) ? "request" : "endpoint";
}
