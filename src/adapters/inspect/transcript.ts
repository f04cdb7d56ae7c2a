/**
 * What a sample's transcript shows: the steps and usage of the agent, apart from those of whatever judged it.
 *
 * @module
 */
import { z } from "zod";
import { parseWith } from "../../text/issues.ts";
import { amount, anything, text } from "../fields.ts";
import { isObject } from "../json.ts";
import { LAYOUT_ADVICE } from "../records.ts";
import type { Step, ToolCall, Usage } from "../transcripts/steps.ts";
import { timeOf } from "../transcripts/transcript.ts";
import { textOf } from "./system.ts";

export const usageSchema = z.object({
  input_tokens: amount,
  input_tokens_cache_read: amount,
  input_tokens_cache_write: amount,
  output_tokens: amount,
  total_cost: amount,
});

const toolCalls = z.array(z.object({ id: text, function: z.string(), arguments: anything })).nullish();

export const messageSchema = z.object({
  role: z.string(),
  content: anything,
  tool_calls: toolCalls,
  tool_call_id: anything,
  error: anything,
});

const modelEvent = z.object({
  model: text,
  role: text,
  origin: text,
  cache: text,
  error: anything,
  tools: z.array(z.unknown()).nullish(),
  output: z.object({
    usage: usageSchema.nullish(),
    choices: z.array(z.object({ message: z.object({ content: anything, tool_calls: toolCalls }).nullish() })).nullish(),
  }).nullish(),
});

type LoggedUsage = z.infer<typeof usageSchema>;
type Message = z.infer<typeof messageSchema>;

/** Inspect has many kinds of event. Only those of a model are checked against a schema. */
interface Event {
  event?: string;
  type?: string;
  name?: string;
  id?: string;
  action?: string;
  timestamp?: string;
  error?: unknown;
  failed?: unknown;
  pending?: unknown;
  result?: unknown;
  events?: unknown;
}

export interface Transcript {
  /** The agent's responses. */
  steps: Step[];
  /** The calls of graders, approvers and the like. */
  otherCalls: Step[];
  /** The scorers that called a model. */
  modelCallers: string[];
  /** Every response of the agent came from Inspect's cache. */
  isReplay: boolean;
  scoredAt?: string;
  request?: string;
}

const NOT_THE_AGENT = /^(scorer|grader|judge|approval|review|sentinel|setup|environment|user)$/;

export function readTranscript(
  { events, input, attachments }: Record<string, unknown>,
  messages: Message[],
  where: string,
): Transcript {
  const transcript: Transcript = { steps: [], otherCalls: [], modelCallers: [], isReplay: false };
  // An agent that runs its own tools leaves no tool events, only messages.
  const results = new Map(messages.map((message) => [message.tool_call_id, message]));
  const read = (content: unknown): string => textOf(content, attachments);
  const resolved = (args: unknown): unknown =>
    isObject(args)
      ? Object.fromEntries(
        Object.entries(args).map(([key, value]) => [key, typeof value === "string" ? read(value) : value]),
      )
      : args;
  const calls = new Map<unknown, ToolCall>();
  const callsOf = (logged: z.infer<typeof toolCalls>): ToolCall[] =>
    (logged ?? []).map(({ id, function: name, arguments: args }) => {
      const result = id ? results.get(id) : undefined;
      const answer = result && { isError: result.error != null, output: read(result.content) };
      return calls.set(id, { name, input: resolved(args), ...answer }).get(id)!;
    });
  let [nReplayed, hasTools] = [0, false];
  // Scorers run one after another, as spans in newer logs and as steps in older ones.
  let scorer: Event | undefined;
  for (const event of flattened(events)) {
    if (event.type === "scorer") scorer = event.action === "end" ? undefined : event;
    else if (event.event === "span_end" && event.id === scorer?.id) scorer = undefined;
    else if (event.event === "score") transcript.scoredAt = event.timestamp;
    else if (event.event === "tool" && calls.has(event.id) && !event.pending) {
      calls.get(event.id)!.isError = event.error != null || event.failed === true;
      calls.get(event.id)!.output ??= read(event.result);
    } else if (event.event === "model") {
      const { model, role, origin, cache, error, tools, output } = parseWith(modelEvent, event, where, LAYOUT_ADVICE);
      if (scorer?.name) transcript.modelCallers.push(scorer.name);
      if (error != null || event.pending) continue;
      const step = { model, ...usageOf(output?.usage) };
      if (scorer || NOT_THE_AGENT.test(origin ?? "") || NOT_THE_AGENT.test(role ?? "")) {
        if (cache !== "read") transcript.otherCalls.push(step);
        continue;
      }
      const { content, tool_calls } = output?.choices?.[0]?.message ?? {};
      const time = timeOf(event.timestamp) || undefined;
      transcript.steps.push({ ...step, time, message: read(content), calls: callsOf(tool_calls) });
      hasTools ||= Boolean(tools?.length);
      if (cache === "read") nReplayed++;
    }
  }
  if (transcript.steps.length === 0) {
    const responses = messages.filter(({ role }) => role === "assistant");
    if (responses.some(({ tool_calls }) => tool_calls?.length)) {
      transcript.steps = responses.map(({ content, tool_calls }) => ({
        message: read(content),
        calls: callsOf(tool_calls),
      }));
    }
  }
  // A model that had no tools did not choose to make no calls.
  if (!hasTools && calls.size === 0) { for (const step of transcript.steps) step.calls = undefined; }
  return { ...transcript, request: read(input), isReplay: nReplayed > 0 && nReplayed === transcript.steps.length };
}

// Older logs keep the events of a tool or a subtask inside its own.
function flattened(events: unknown): Event[] {
  return Array.isArray(events) ? events.flatMap((event) => (event ? [event, ...flattened(event.events)] : [])) : [];
}

function usageOf(usage: LoggedUsage | null | undefined): Usage {
  if (!usage) return {};
  const { input_tokens: fresh, input_tokens_cache_read: read, input_tokens_cache_write: written } = usage;
  return {
    inputTokens: fresh == null ? undefined : fresh + (read ?? 0) + (written ?? 0),
    cachedTokens: read,
    outputTokens: usage.output_tokens,
    costUsd: usage.total_cost,
  };
}

/**
 * All that the agent used. Where its calls do not say, it is the sample's total for the agent's models, less what a
 * grader used of the same models.
 *
 * @param mayHideGrader A model graded the sample, but the transcript does not show which.
 */
export function ownUsage(
  { steps, otherCalls }: Transcript,
  model: string,
  byModel: Record<string, LoggedUsage>,
  mayHideGrader: boolean,
): Usage {
  const models = new Set(steps.length ? steps.map((step) => step.model ?? model) : [model]);
  const totals = [...models].map((name) => usageOf(byModel[name]));
  const shared = otherCalls.filter((call) => models.has(call.model ?? model));
  const isSeparable = !mayHideGrader || Object.keys(byModel).some((name) => !models.has(name));
  const own = (field: keyof Usage): number | undefined => {
    const sum = (parts: Usage[]): number => parts.reduce((total, part) => total + (part[field] ?? NaN), 0);
    const value = (steps.length ? sum(steps) : NaN) || (isSeparable ? sum(totals) - sum(shared) : NaN);
    return value > 0 ? value : undefined;
  };
  return {
    inputTokens: own("inputTokens"),
    cachedTokens: own("cachedTokens"),
    outputTokens: own("outputTokens"),
    costUsd: own("costUsd"),
  };
}
