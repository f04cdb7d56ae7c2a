/**
 * Turns a conversation into steps. It reads the messages of OpenAI's chat and responses interfaces, and Anthropic's.
 *
 * @module
 */
import { z } from "zod";
import { textOf } from "./exit_codes.ts";
import { anything, text, tokens } from "./records.ts";
import type { Step, ToolCall, Usage } from "./steps.ts";
import { DONE_MARKER, type ReadContext } from "./transcript.ts";

const cached = z.object({ cached_tokens: tokens }).nullish();
export const usageSchema = z.object({
  prompt_tokens: tokens,
  completion_tokens: tokens,
  prompt_tokens_details: cached,
  input_tokens: tokens,
  output_tokens: tokens,
  input_tokens_details: cached,
  cache_creation_input_tokens: tokens,
  cache_read_input_tokens: tokens,
}).nullish();

const called = { name: text, arguments: anything };
export const blockSchema = z.object({
  type: text,
  text,
  id: text,
  name: text,
  input: anything,
  tool_use_id: text,
  is_error: z.boolean().nullish(),
  content: anything,
});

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
});

export type Message = z.infer<typeof messageSchema>;
type Block = z.infer<typeof blockSchema>;

export function usageOf(usage: z.infer<typeof usageSchema>): Usage {
  if (!usage) return {};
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

export function stepsOf(messages: Message[], { skipRecord }: ReadContext): Step[] {
  const steps: Step[] = [];
  const open = new OpenCalls();
  let current: Step | undefined;
  const begin = (): Step => {
    open.nextStep();
    steps.push({ calls: [] });
    return steps.at(-1)!;
  };
  const call = (id: string | null | undefined, name: string | null | undefined, input: unknown): void =>
    void current!.calls!.push(open.add(id, { name: name ?? "", input }));

  let isAfterReasoning = false;
  for (const message of messages) {
    const kind = message.role ?? message.type;
    if (kind === "assistant") {
      if (!isAfterReasoning) current = begin();
      Object.assign(current!, usageOf(message.usage), { model: message.model });
      for (const entry of message.tool_calls ?? (message.function_call ? [{ function: message.function_call }] : [])) {
        const { id, function: inner, name, arguments: input, args } = entry as NonNullable<Message["tool_calls"]>[0];
        call(id, inner?.name ?? name, inner?.arguments ?? input ?? args);
      }
      for (const { id, name, input } of blocksOf(message.content, "tool_use")) call(id, name, input);
    } else if (kind === "reasoning" || kind === "function_call" || kind === "custom_tool_call") {
      // The responses interface lists the parts of one response side by side.
      current ??= begin();
      if (kind !== "reasoning") call(message.call_id, message.name, message.arguments ?? message.input);
    } else if (kind === "tool" || kind === "function" || /_call_output$/.test(kind ?? "")) {
      const result = { output: message.content ?? message.output, isError: message.is_error ?? undefined };
      open.answer(message.tool_call_id ?? message.call_id, result);
      current = undefined;
    } else if (PROMPT_ROLES.includes(kind ?? "")) {
      for (const { tool_use_id, is_error, content } of blocksOf(message.content, "tool_result")) {
        open.answer(tool_use_id, { output: content, isError: is_error ?? undefined });
      }
      current = undefined;
    } else skipRecord(kind);
    isAfterReasoning = kind === "reasoning";
  }
  return steps;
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
