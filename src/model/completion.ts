/**
 * Reads the body of a chat completion, in the dialects that servers really send.
 *
 * @module
 */
import { z } from "zod";
import { Failure, failureOfProvider } from "./failures.ts";
import { BILLED_CURRENCY, costOf, type Prices, type Reply, type Token, type Usage } from "./model.ts";

const LONGEST_REPLY = 1_000_000;
/** A log-probability may exceed 0 by this much through rounding. Anything larger is a logit. */
const ROUNDING = 1e-4;

const tokenCount = z.int().min(0).max(1e9).nullable().catch(null);
const amount = z.number().positive().nullable().catch(null);
const usageSchema = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  total_tokens: tokenCount,
  cost: amount,
  is_byok: z.boolean().catch(false),
  cost_details: z.object({ upstream_inference_cost: amount }).nullable().catch(null),
}).nullable().catch(null);

// Parts of other types hold reasoning or images.
const textParts = z.array(z.object({ type: z.string().optional(), text: z.unknown().optional() }))
  .transform((parts) =>
    parts.filter(({ type = "text", text }) => /^(output_)?text$/.test(type) && typeof text === "string")
      .map(({ text }) => text).join("")
  );
const functionCall = z.object({
  name: z.string(),
  arguments: z.unknown().optional().transform((given) =>
    typeof given === "string" ? given : JSON.stringify(given ?? {})
  ),
});
const scoredToken = z.object({ token: z.string(), logprob: z.number().max(ROUNDING).transform((n) => Math.min(n, 0)) });
const choiceSchema = z.object({
  message: z.object({
    content: z.union([z.string(), textParts]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(z.object({ id: z.string().nullish(), function: functionCall })).nullish(),
  }),
  logprobs: z.object({ content: z.array(scoredToken.extend({ top_logprobs: z.array(scoredToken).catch([]) })) })
    .nullable().catch(null),
});
const envelopeSchema = z.object({
  error: z.unknown().optional(),
  usage: usageSchema,
  choices: z.array(z.looseObject({ finish_reason: z.string().nullish(), error: z.unknown().optional() })).catch([]),
});

/** The reply in a body that came with status 200. Throws a `Failure` if the provider did not deliver one. */
export function readCompletion(body: unknown, prices: Prices | undefined, redact: (text: string) => string): Reply {
  const envelope = envelopeSchema.safeParse(body).data;
  const choice = envelope?.choices[0];
  const usage = envelope?.usage ? usageOf(envelope.usage, prices) : undefined;
  const reason = choice?.finish_reason?.toLowerCase() ?? "stop";
  const error = envelope?.error || choice?.error;
  if (error) throw failureOfProvider(undefined, error, usage);
  if (["error", "abort", "insufficient_system_resource"].includes(reason)) {
    throw new Failure("unclear", `the reply ended with finish_reason "${reason}"`, usage);
  }
  const isFiltered = reason === "content_filter";
  const { data } = choiceSchema.safeParse(isFiltered ? { message: {}, ...choice } : choice);
  if (!data) throw new Failure("endpoint", "its answer is not a chat completion");

  const { content, refusal, tool_calls } = data.message;
  const text = redact(content ?? "");
  const toolCalls = (tool_calls ?? []).map(({ id, function: call }, index) => ({
    id: redact(id || `call${index}`),
    name: redact(call.name),
    arguments: redact(call.arguments),
  }));
  const isTooLong = text.length > LONGEST_REPLY || JSON.stringify(toolCalls).length > LONGEST_REPLY;
  const tokens = data.logprobs?.content.map(({ top_logprobs, ...token }): Token => ({
    ...token,
    alternatives: top_logprobs,
  }));
  return {
    text: text.slice(0, LONGEST_REPLY),
    finish: /^(model_)?length$/.test(reason) || isTooLong ? "cut_off" : isFiltered || refusal ? "filtered" : "complete",
    ...usage ?? { inputTokens: null, outputTokens: null, cost: null },
    ...(toolCalls.length > 0 && !isTooLong && { toolCalls }),
    ...(tokens?.length && { tokens }),
  };
}

function usageOf(usage: NonNullable<z.infer<typeof usageSchema>>, prices: Prices | undefined): Usage {
  const { prompt_tokens, completion_tokens, total_tokens, cost, is_byok, cost_details } = usage;
  // Some servers fill in zeros when they do not count, and no prompt is free of tokens.
  const inputTokens = prompt_tokens || null;
  // Some leave reasoning out of completion_tokens, and bill it as output all the same.
  const beyondPrompt = inputTokens && total_tokens && total_tokens > inputTokens ? total_tokens - inputTokens : null;
  const counted = prompt_tokens === 0 ? null : completion_tokens;
  const outputTokens = beyondPrompt === null ? counted : Math.max(beyondPrompt, counted ?? 0);
  // With the user's own key at a router, `cost` is only the router's fee.
  const upstream = is_byok ? cost_details?.upstream_inference_cost ?? null : 0;
  const billed = upstream !== null && (prices?.currency ?? BILLED_CURRENCY) === BILLED_CURRENCY &&
    (cost ?? 0) + upstream;
  return { inputTokens, outputTokens, cost: billed || costOf(prices, inputTokens, outputTokens) };
}
