/**
 * Reads the GenAI and OpenInference names on one span.
 *
 * @module
 */
import { crc32 } from "node:zlib";
import { asNumber } from "../fields.ts";
import { valueAt } from "../json.ts";
import { classify } from "../transcripts/classify.ts";
import type { Step, ToolCall, Usage } from "../transcripts/steps.ts";
import { isPoll } from "../transcripts/tools.ts";
import { uniqueId } from "../transcripts/transcript.ts";
import type { Attributes, Entry } from "./envelopes.ts";

/** What is kept of a span until its trace is whole. */
export interface Span extends Pick<Entry, "parentId" | "start" | "end" | "hasError"> {
  kind?: "agent" | "model" | "tool" | "evaluator";
  /** The agent's name, or else the service's. */
  owner?: string;
  step?: Step;
  /** The dated version of the model that answered. */
  snapshot?: string;
  call?: ToolCall;
  request?: unknown;
}

const NAMES = {
  agent: ["invoke_agent", "invoke_workflow", "agent_call", "user_prompt", "AGENT"],
  model: ["chat", "text_completion", "generate_content", "call_llm", "llm_call", "LLM"],
  tool: ["execute_tool", "tool_call", "TOOL"],
  evaluator: ["EVALUATOR"],
};
const KINDS = new Map<unknown, Span["kind"]>(
  Object.entries(NAMES).flatMap(([kind, names]) => names.map((name) => [name, kind as Span["kind"]])),
);
const ARGUMENTS = ["gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "input.value"];
const RESULTS = ["gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "gen_ai.output", "output.value"];

export const hasTokens = (usage?: Usage): boolean => (usage?.inputTokens ?? usage?.outputTokens) != null;

/** @param keepsText An import holds every trace until its last file is read, so it cannot hold their text too. */
export function spanOf({ parentId, start, end, hasError, attributes, resource }: Entry, keepsText = false): Span {
  const first = (...names: string[]): unknown => attributes[names.find((name) => attributes[name] != null) ?? ""];
  const label = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
  const operation = first("gen_ai.operation.name", "openinference.span.kind");
  let kind = KINDS.get(operation);
  const usage = kind === "tool" ? {} : usageOf(attributes);
  if (!kind && "gen_ai.evaluation.name" in attributes) kind = "evaluator";
  else if (!operation && hasTokens(usage) && attributes["llm.request.type"] !== "embedding") kind = "model";
  if (!kind) return { parentId, start, end };

  const owner = label(first("gen_ai.agent.name", "agent.name", "gen_ai.workflow.name") ?? resource["service.name"]);
  const span: Span = { parentId, start, end, kind, owner, hasError: hasError || attributes["error.type"] != null };
  if (kind === "tool") {
    // Hidden arguments would all look alike.
    const input = first(...ARGUMENTS) === "__REDACTED__" ? undefined : first(...ARGUMENTS);
    const name = label(first("gen_ai.tool.name", "tool.name")) ?? "";
    const call = { name, input, output: first(...RESULTS), isError: span.hasError, time: start };
    span.call = keepsText || isPoll(call) ? call : withoutText(call);
  } else if (kind === "model" || (kind === "agent" && hasTokens(usage))) {
    const asked = label(attributes["gen_ai.request.model"]);
    const answered = label(first("gen_ai.response.model", "llm.model_name")) ?? asked;
    if (answered !== asked && answered?.replace(/-\d{4}(-?\d\d){2}$/, "") === asked) span.snapshot = answered;
    const id = uniqueId(attributes["gen_ai.response.id"]);
    span.step = Object.assign(usage, { id, time: start, model: span.snapshot ? asked : answered });
  }
  if (keepsText && span.step) {
    span.request = messagesIn(attributes, "input").find(({ role }) => role === "user")?.content;
    span.step.message = messagesIn(attributes, "output")[0]?.content ?? attributes["gen_ai.output"];
  }
  return span;
}

/** A checksum is enough to compare the arguments with those of other calls. */
function withoutText(call: ToolCall): ToolCall {
  const { name, input, isError, time } = call;
  const classified = classify(call);
  const written = typeof input === "string" ? input : JSON.stringify(input);
  const checksum = written && `${written.length}:${crc32(written)}`;
  return { name, input: checksum, isError, exitCode: classified.exit_code ?? undefined, time, classified };
}

function usageOf(attributes: Attributes): Usage {
  const number = (...names: string[]): number | undefined => {
    for (const name of names) {
      const value = asNumber(attributes[name]);
      if (value !== undefined && value >= 0) return value;
    }
  };
  const input = number("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt");
  const read = number(
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
  );
  const cache = (read ?? 0) + (number(
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
  ) ?? 0);
  return {
    // More cached tokens than input shows a producer that leaves them out of it.
    inputTokens: input !== undefined && cache > input ? input + cache : input,
    cachedTokens: read,
    outputTokens: number("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    costUsd: number("gen_ai.usage.cost", "llm.cost.total") ??
      ((number("gen_ai.usage.input_cost") ?? 0) + (number("gen_ai.usage.output_cost") ?? 0) || undefined),
  };
}

/** The messages of a model's span, which are JSON in one attribute, or have an attribute for each field. */
function messagesIn(attributes: Attributes, side: "input" | "output"): { role: unknown; content: unknown }[] {
  const messages = [];
  try {
    for (const message of JSON.parse(`${attributes[`gen_ai.${side}.messages`] ?? "[]"}`)) {
      const parts = [valueAt(message, ["parts"]) ?? []].flat().map((part) => ({ text: valueAt(part, ["content"]) }));
      messages.push({ role: valueAt(message, ["role"]), content: valueAt(message, ["content"]) ?? parts });
    }
  } catch {
    // Exporters cut long attributes short.
  }
  for (const [key, content] of Object.entries(attributes)) {
    const found = /^(?:gen_ai\.(prompt|completion)\.\d+|llm\.(input|output)_messages\.\d+\.message)\.content$/.exec(
      key,
    );
    if (found && (found[2] ?? (found[1] === "prompt" ? "input" : "output")) === side) {
      messages.push({ role: attributes[key.replace(/content$/, "role")], content });
    }
  }
  return messages;
}
