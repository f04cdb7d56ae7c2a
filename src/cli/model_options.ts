/**
 * The options with which `run` and `bench` reach a model.
 *
 * @module
 */
import { type Command, InvalidArgumentError, Option, type OptionValues } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import type { Model, Prices, Settings } from "../model/model.ts";
import { numberFrom, numberWhere, positiveInteger, wholeFrom } from "./options.ts";
import { say } from "./output.ts";

const OWN_FIELDS = ["model", "messages", "tools", "stream", "n"];
const ALTERNATIVES = 5;

const timeout = numberWhere("a number above 0, and at most 86400", (value) => value > 0 && value <= 86_400);

/** A parser for how many requests or runs go side by side. */
export const concurrency = wholeFrom(1, 64);

function label(text: string): string {
  if (text.trim() && text.length <= EVENT_LIMITS.labelLength && !/\p{Cc}/u.test(text)) return text;
  throw new InvalidArgumentError(`It must be one line of 1 to ${EVENT_LIMITS.labelLength} characters.`);
}

function requestField(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, name, value = ""] = /^([a-z]\w*)=(.+)$/is.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be NAME=VALUE, such as seed=1.");
  if (OWN_FIELDS.includes(name)) throw new InvalidArgumentError(`metacog sets "${name}" itself.`);
  try {
    return { ...earlier, [name]: JSON.parse(value) };
  } catch {
    if (/^\s*[[{"]/.test(value)) throw new InvalidArgumentError("Its value begins like JSON, but is not valid JSON.");
    return { ...earlier, [name]: value };
  }
}

/** Which model to ask, and how. */
export function withModelOptions<Args extends unknown[], Opts extends OptionValues>(command: Command<Args, Opts>) {
  return command
    .option("--endpoint <url>", "an OpenAI-style base URL that ends in /v1")
    .option("--model <name>", "the model to ask, or a name for the system under test", label)
    .option("--api-key-env <name>", "the variable that holds the key (default: OPENAI_API_KEY, if set)")
    .option("--temperature <x>", "the sampling temperature (default: the server's)", numberFrom(0, 10))
    .option("--max-tokens <n>", "the most tokens in a reply (default: the server's)", positiveInteger)
    .option(
      "--request-field <name=value>",
      "a further field of each request, as JSON or text (repeatable)",
      requestField,
    )
    .option("--logprobs", "ask for log-probabilities, and keep the answer's probability as a signal")
    .option("--input-price <amount>", "the price of a million input tokens", numberFrom(0, 1e6))
    .option("--output-price <amount>", "the price of a million output tokens", numberFrom(0, 1e6))
    .option("--currency <name>", "the unit of the prices", label, "USD")
    .option("--timeout <seconds>", "for each try of a request", timeout, 120)
    .option(
      "--wait <seconds>",
      "how long to wait out an outage or rate limit (default: 600, or what is left of a campaign's time)",
      numberFrom(0, 1e7),
    )
    .option("--retries <n>", "give up after this many further tries, unless --wait is given too", wholeFrom(0, 100));
}

/** How the harness's own loop talks to the model. */
export function withLoopOptions<Args extends unknown[], Opts extends OptionValues>(command: Command<Args, Opts>) {
  return command
    .option("--native-tools", "offer the tools as native tool calls, in place of the line protocol")
    .addOption(
      new Option("--context-tokens <n>", "trim the history to fit this, without waiting for the server to refuse it")
        .argParser(positiveInteger),
    )
    .option("--jobs <n>", "runs to work on side by side", concurrency, 1);
}

export interface ModelOptions {
  endpoint?: string;
  model?: string;
  apiKeyEnv?: string;
  temperature?: number;
  maxTokens?: number;
  requestField?: Record<string, unknown>;
  logprobs?: boolean;
  inputPrice?: number;
  outputPrice?: number;
  currency: string;
  timeout: number;
  wait?: number;
  retries?: number;
  nativeTools?: boolean;
  contextTokens?: number;
}

export function pricesFrom({ inputPrice: input, outputPrice: output, currency }: ModelOptions): Prices | undefined {
  if (input !== undefined && output !== undefined) return { input, output, currency };
  if ((input ?? output) !== undefined) throw new InputError("--input-price and --output-price go together");
}

/** The model at `--endpoint`. Undefined without `--endpoint` and `--model`. */
export async function connectFrom(options: ModelOptions): Promise<Model | undefined> {
  const { endpoint, model, apiKeyEnv, retries } = options;
  const settings = settingsFrom(options);
  if (endpoint === undefined && settings) {
    throw new InputError("options that shape a request, such as --temperature, need --endpoint");
  }
  if (endpoint === undefined || model === undefined) return;
  const { connectModel, takeApiKey } = await import("../model/client.ts");
  const apiKey = takeApiKey(apiKeyEnv);
  // The name is not quoted, in case the key itself was given here.
  if (apiKeyEnv !== undefined && !apiKey) throw new InputError("the variable that --api-key-env names is not set");
  const connected = connectModel({
    ...{ endpoint, model, apiKey, settings, retries },
    prices: pricesFrom(options),
    timeoutSeconds: options.timeout,
    waitSeconds: options.wait ?? (retries === undefined ? undefined : 0),
    onWait: (message, seconds) => say(`note: ${message} (trying again in ${Math.ceil(seconds)} s)`),
  });
  return options.logprobs ? notingMissingLogprobs(connected) : connected;
}

function notingMissingLogprobs(model: Model): Model {
  let isNoted = false;
  const reply: Model["reply"] = async (...request) => {
    const reply = await model.reply(...request);
    if (reply.tokens || !reply.text || isNoted) return reply;
    say("note: a reply came without sound log-probabilities. Such replies give no answer_probability.");
    isNoted = true;
    return reply;
  };
  return { ...model, reply };
}

function settingsFrom(options: ModelOptions): Settings | undefined {
  const request = given({
    temperature: options.temperature,
    max_tokens: options.maxTokens,
    ...(options.logprobs && { logprobs: true, top_logprobs: ALTERNATIVES }),
    ...options.requestField,
  });
  return given({ request, native_tools: options.nativeTools, context_tokens: options.contextTokens });
}

function given<Fields extends object>(fields: Fields): Fields | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length ? Object.fromEntries(entries) as Fields : undefined;
}
