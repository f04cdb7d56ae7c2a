/**
 * The way to a model behind an OpenAI-style endpoint, over the official `openai` client.
 *
 * @module
 */
import OpenAI from "openai";
import { InputError } from "../errors.ts";
import { readCompletion } from "./completion.ts";
import { type Message, type Model, OutOfTime, type Prices, type Reply } from "./model.ts";
import type { ReplyOptions, Settings } from "./model.ts";
import { retrying, type RetryOptions } from "./retries.ts";

export interface ClientOptions extends RetryOptions {
  /** An OpenAI-style base URL. There is no default. */
  endpoint: string;
  model: string;
  /** Without one, no Authorization header is sent, which suits local servers. */
  apiKey?: string;
  prices?: Prices;
  settings?: Settings;
  /** For each try of a request. */
  timeoutSeconds?: number;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

// Local servers take placeholders such as "none" or "1234" for a key. Hiding those would garble answers.
const isSecret = (key: string | undefined): key is string => key !== undefined && !/^(.{0,4}|[a-z]{5,7})$/i.test(key);

/** Reads the key and removes it from the environment, so that no child process can inherit it. */
export function takeApiKey(variable: string = "OPENAI_API_KEY"): string | undefined {
  const key = Deno.env.get(variable)?.trim();
  for (const [name, value] of Object.entries(Deno.env.toObject())) {
    if (name === variable || (isSecret(key) && value.includes(key))) Deno.env.delete(name);
  }
  if (key && !/^[!-~]+$/.test(key)) throw new InputError(`${variable} holds characters that no API key has`);
  return key || undefined;
}

/** A model behind an endpoint. */
export function connectModel(options: ClientOptions): Model {
  const { model, apiKey, prices, settings, timeoutSeconds = 120 } = options;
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
    maxRetries: 0,
  });
  const withRetries = retrying(
    options,
    ({ message }) => `the endpoint failed: ${hideKey(message).replace(/\s+/g, " ").slice(0, 300)}`,
  );

  async function send(messages: Message[], { tools, seconds = Infinity }: ReplyOptions): Promise<Reply> {
    const request = {
      ...settings?.request,
      model,
      messages: messages.map(onTheWire),
      tools: tools?.map((tool) => ({ type: "function" as const, function: tool })),
    };
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), Math.min(seconds * 1000, LONGEST_TIMER_MS));
    try {
      return readCompletion(await client.chat.completions.create(request, { signal: deadline.signal }), prices, redact);
    } catch (error) {
      throw deadline.signal.aborted ? new OutOfTime() : error;
    } finally {
      clearTimeout(timer);
    }
  }

  const reply: Model["reply"] = (messages, options = {}) => withRetries(() => send(messages, options), options);
  return { name: model, isSynthetic: false, prices, settings, reply, redact };
}

function onTheWire(message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", content: message.content, tool_call_id: message.toolCallId };
  if (message.role !== "assistant" || !message.toolCall) return message;
  const { id, ...call } = message.toolCall;
  return {
    role: "assistant",
    content: message.content || null,
    tool_calls: [{ id, type: "function", function: call }],
  };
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
