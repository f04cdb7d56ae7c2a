/**
 * Turns a conversation into steps. It reads the messages of OpenAI's chat and responses interfaces, and Anthropic's.
 *
 * @module
 */
import { z } from "zod";
import { anything, text, tokens } from "../fields.ts";
import { valueAt } from "../json.ts";
import { textOf } from "./outputs.ts";
import { type Step, sumOf, type ToolCall, type Usage } from "./steps.ts";
import { DONE_MARKER, type ReadContext, type Transcript, uniqueId } from "./transcript.ts";
import { Turns } from "./turns.ts";

const cached = z.object({ cached_tokens: tokens }).nullish();
const oneUsage = z.object({
  type: text,
  prompt_tokens: tokens,
  completion_tokens: tokens,
  prompt_tokens_details: cached,
  input_tokens: tokens,
  output_tokens: tokens,
  input_tokens_details: cached,
  cache_creation_input_tokens: tokens,
  cache_read_input_tokens: tokens,
});
export const usageSchema = oneUsage.extend({ iterations: z.array(oneUsage).nullish() }).nullish();

const called = { name: text, arguments: anything };

interface Block {
  type?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  is_error?: boolean | null;
  content?: unknown;
}

export const messageSchema = z.object({
  role: text,
  type: text,
  id: text,
  model: text,
  usage: usageSchema,
  content: anything,
  tool_calls: z.array(z.object({ id: text, ...called, args: anything, function: z.object(called).nullish() }))
    .nullish(),
  function_call: z.object(called).nullish(),
  tool_call_id: text,
  is_error: z.boolean().nullish(),
  call_id: text,
  ...called,
  input: anything,
  output: anything,
  message: anything,
});

export type Message = z.infer<typeof messageSchema>;

export function usageOf(usage: z.infer<typeof usageSchema>): Usage {
  if (!usage) return {};
  // Anthropic's totals leave out what an advisor or a compaction used within the response.
  const extras = usage.iterations?.filter(({ type }) => /advisor|compaction/.test(type ?? ""));
  if (extras?.length) {
    const parts = [{ ...usage, iterations: null }, ...extras].map(usageOf);
    const sum = (field: keyof Usage): number | undefined => sumOf(parts, field);
    return { inputTokens: sum("inputTokens"), cachedTokens: sum("cachedTokens"), outputTokens: sum("outputTokens") };
  }
  const { input_tokens, cache_creation_input_tokens: written, cache_read_input_tokens: read } = usage;
  return {
    // Anthropic's input leaves out the cache, and OpenAI's includes it.
    inputTokens: usage.prompt_tokens ?? (input_tokens == null ? null : input_tokens + (written ?? 0) + (read ?? 0)),
    cachedTokens: (usage.prompt_tokens_details ?? usage.input_tokens_details)?.cached_tokens ?? read,
    outputTokens: usage.completion_tokens ?? usage.output_tokens,
  };
}

/** The blocks of one type in a message's content. */
export function blocksOf(content: unknown, type: string): Block[] {
  return Array.isArray(content) ? content.filter((block) => block?.type === type) : [];
}

/** Calls that wait for their results. A result without an id answers the oldest call of the latest step. */
export class OpenCalls {
  #open: { id?: string | null; call: ToolCall }[] = [];

  /** Forgets the calls that were never answered, since a producer may use their ids again. */
  nextStep(): void {
    this.#open = [];
  }

  add(id: string | null | undefined, call: ToolCall): ToolCall {
    this.#open.push({ id, call });
    return call;
  }

  answer(id: string | null | undefined, result: Partial<ToolCall>): void {
    const index = this.#open.findIndex((open) => !id || !open.id || open.id === id);
    if (index >= 0) Object.assign(this.#open.splice(index, 1)[0]!.call, result);
  }
}

const PROMPT_ROLES = ["system", "developer", "user", "human"];

export function conversationOf(
  messages: Message[],
  { skipRecord }: ReadContext,
): Pick<Transcript, "steps" | "turns" | "usesMarker"> {
  const usesMarker = asksForMarker(openingOf(messages).slice(0, -1).map(({ content }) => content));
  const [steps, open, turns]: [Step[], OpenCalls, Turns] = [[], new OpenCalls(), new Turns()];
  let current: Step | undefined;
  const begin = (): Step => {
    open.nextStep();
    steps.push(turns.add({ calls: [] }));
    return steps.at(-1)!;
  };
  const call = (id: string | null | undefined, name: string | null | undefined, input: unknown): void =>
    void current!.calls!.push(open.add(id, { name: name ?? "", input }));

  let [isAfterReasoning, hasForeignCalls] = [false, false];
  for (const message of messages) {
    const kind = message.role ?? message.type;
    const content = message.content ?? valueAt(message.message, ["content"]);
    if (kind === "assistant") {
      if (!isAfterReasoning) current = begin();
      Object.assign(current!, usageOf(message.usage), {
        id: uniqueId(message.id),
        model: message.model,
        message: content,
      });
      for (const entry of message.tool_calls ?? (message.function_call ? [{ function: message.function_call }] : [])) {
        const { id, function: inner, name, arguments: input, args } = entry as NonNullable<Message["tool_calls"]>[0];
        call(id, inner?.name ?? name, inner?.arguments ?? input ?? args);
      }
      for (const { id, name, input } of blocksOf(content, "tool_use")) call(id, name, input);
      hasForeignCalls ||= !current!.calls!.length && hidesCalls(content);
    } else if (kind === "reasoning" || kind === "function_call" || kind === "custom_tool_call") {
      // The responses interface lists the parts of one response side by side.
      current ??= begin();
      if (kind !== "reasoning") call(message.call_id, message.name, message.arguments ?? message.input);
    } else if (kind === "tool" || kind === "function" || /_call_output$/.test(kind ?? "")) {
      const result = { output: content ?? message.output, isError: message.is_error ?? undefined };
      open.answer(message.tool_call_id ?? message.call_id, result);
      hasForeignCalls = true;
      current = undefined;
    } else if (PROMPT_ROLES.includes(kind ?? "")) {
      const results = blocksOf(content, "tool_result");
      for (const { tool_use_id, is_error, content } of results) {
        open.answer(tool_use_id, { output: content, isError: is_error ?? undefined });
      }
      // An agent that must claim completion has one task, and later messages are its harness's.
      const isRequest = !steps.length || !(usesMarker || steps.at(-1)!.calls!.length);
      if (isRequest && !results.length && /user|human/.test(kind!)) turns.begin({ request: content });
      current = undefined;
    } else skipRecord(kind);
    isAfterReasoning = kind === "reasoning";
  }
  turns.finish(undefined, { isFinished: undefined });
  if (hasForeignCalls && !steps.some(({ calls }) => calls!.length)) {
    for (const step of steps) {
      step.calls = undefined;
    }
  }
  return { steps, turns: turns.all, usesMarker };
}

/** Whether a response may hold calls in a layout that is not known here. Their number is then unknown, and not 0. */
function hidesCalls(content: unknown): boolean {
  if (!Array.isArray(content)) return content == null;
  return content.some((block) => /tool|function/i.test(block?.type ?? Object.keys(block ?? {}).join()));
}

/** The messages up to the model's first response. They stay the same as a transcript grows. */
export function openingOf(messages: Message[]): Message[] {
  const first = messages.findIndex(({ role, type }) => role === "assistant" || type === "function_call");
  return messages.slice(0, first + 1);
}

/** Whether the prompt asks for the marker of completion. */
export function asksForMarker(prompts: unknown[]): boolean {
  return prompts.some((content) => DONE_MARKER.test(textOf(content)));
}
