/**
 * Reads the GenAI and OpenInference names on spans, and turns the spans of one trace into steps.
 *
 * @module
 */
import { crc32 } from "node:zlib";
import { asNumber } from "../fields.ts";
import type { Step, ToolCall, Usage } from "../transcripts/steps.ts";
import type { Transcript } from "../transcripts/transcript.ts";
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
}

const KINDS = new Map<unknown, Span["kind"]>([
  ["invoke_agent", "agent"],
  ["AGENT", "agent"],
  ["execute_tool", "tool"],
  ["TOOL", "tool"],
  ["EVALUATOR", "evaluator"],
  ...["chat", "text_completion", "generate_content", "call_llm", "LLM"].map((name) => [name, "model"] as const),
]);
const ARGUMENTS = ["gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "input.value"];

const hasTokens = (usage?: Usage): boolean => (usage?.inputTokens ?? usage?.outputTokens) != null;

export function spanOf({ parentId, start, end, hasError, attributes, resource }: Entry): Span {
  const first = (...names: string[]): unknown => names.map((name) => attributes[name]).find((value) => value != null);
  const label = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
  const operation = first("gen_ai.operation.name", "openinference.span.kind");
  const usage = usageOf(attributes);
  let kind = KINDS.get(operation);
  if (!kind && "gen_ai.evaluation.name" in attributes) kind = "evaluator";
  else if (!operation && hasTokens(usage) && attributes["llm.request.type"] !== "embedding") kind = "model";
  if (!kind) return { parentId, start, end };

  const owner = label(first("gen_ai.agent.name", "agent.name") ?? resource["service.name"]);
  const span: Span = { parentId, start, end, kind, owner, hasError: hasError || attributes["error.type"] != null };
  if (kind === "tool") {
    // Arguments are only compared, so a checksum saves holding them. Hidden ones would all look alike.
    const input = first(...ARGUMENTS);
    const written = input === undefined || input === "__REDACTED__" ? undefined : JSON.stringify(input);
    const name = label(first("gen_ai.tool.name", "tool.name")) ?? "";
    span.call = { name, input: written && `${written.length}:${crc32(written)}`, isError: span.hasError };
  } else if (kind === "model" || (kind === "agent" && hasTokens(usage))) {
    const asked = label(attributes["gen_ai.request.model"]);
    const answered = label(first("gen_ai.response.model", "llm.model_name")) ?? asked;
    if (answered !== asked && answered?.replace(/-\d{4}(-?\d\d){2}$/, "") === asked) span.snapshot = answered;
    span.step = { ...usage, model: span.snapshot ? asked : answered };
  }
  return span;
}

function usageOf(attributes: Attributes): Usage {
  const number = (...names: string[]): number | undefined =>
    names.map((name) => asNumber(attributes[name])).find((value) => value !== undefined && value >= 0);
  return {
    inputTokens: number("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    cachedTokens: number(
      "gen_ai.usage.cache_read.input_tokens",
      "gen_ai.usage.cache_read_input_tokens",
      "llm.token_count.prompt_details.cache_read",
    ),
    outputTokens: number("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    costUsd: number("gen_ai.usage.cost", "llm.cost.total") ??
      (number("gen_ai.usage.input_cost") ?? 0) + (number("gen_ai.usage.output_cost") ?? 0),
  };
}

interface Placed {
  span: Span;
  /** The agents, models, tools and evaluators around it, from the nearest outward. */
  above: Span[];
}

/** The run in a trace; undefined if no agent, model or tool shows in it. */
export function transcriptOf(traceId: string, spans: Map<string, Span>): (Transcript & { route?: string }) | undefined {
  // The same trace may hold the grading. An evaluator's spans are never the agent's, nor are those outside its time.
  const placed = place(spans).filter(({ span, above }) => ![span, ...above].some(({ kind }) => kind === "evaluator"));
  const isAgent = ({ kind }: Span): boolean => kind === "agent";
  const agents = placed.filter(({ span, above }) => isAgent(span) && !above.some(isAgent)).map(({ span }) => span);
  const counted = innermost(
    placed.filter(({ span, above }) =>
      !agents.length || above.some(isAgent) ||
      agents.some(({ start, end }) => !(span.start < start || span.start > end))
    ),
  );
  if (!counted.length) return undefined;

  // Without a span for any tool, the tools may just not be instrumented.
  const hasCalls = counted.some(({ call }) => call);
  const steps: Step[] = [];
  for (const { step, call } of counted) {
    if (step || (call && !steps.length)) steps.push({ ...step, calls: hasCalls ? [] : undefined });
    if (call) steps.at(-1)!.calls!.push(call);
  }
  return {
    episodeId: traceId,
    taskFamily: (agents[0] ?? counted[0]!).owner ?? "otel",
    steps,
    nSteps: counted.filter(({ kind }) => kind === "model").length || null,
    times: (agents.length ? agents : counted).flatMap(({ start, end }) => [start, end]),
    end: agents.at(-1)?.hasError ? { ending: "crashed", stop_reason: "error" } : undefined,
    route: counted.find(({ snapshot }) => snapshot)?.snapshot,
  };
}

const DEEPEST = 200;

function place(spans: Map<string, Span>): Placed[] {
  return [...spans].filter(([, { kind }]) => kind).sort(([a, x], [b, y]) => x.start - y.start || (a < b ? -1 : 1))
    .map(([, span]) => {
      const above: Span[] = [];
      let outer = spans.get(span.parentId!);
      for (let depth = 0; outer && outer !== span && depth < DEEPEST; depth++, outer = spans.get(outer.parentId!)) {
        if (outer.kind) above.push(outer);
      }
      return { span, above };
    });
}

/** Nested spans report the same call, so only the innermost counts. One that has the usage beats one that has none. */
function innermost(placed: Placed[]): Span[] {
  const repeats = new Set<Span>();
  for (const { span, above } of placed) {
    const [nearest] = above;
    if (span.call && nearest?.call?.name === span.call.name) repeats.add(span);
    if (!span.step) continue;
    if (!hasTokens(span.step) && nearest?.kind === "model" && hasTokens(nearest.step)) repeats.add(span);
    else {for (const outer of above) {
        if (outer.step && (hasTokens(span.step) || !hasTokens(outer.step))) repeats.add(outer);
      }}
  }
  return placed.map(({ span }) => span).filter((span) => !repeats.has(span));
}
