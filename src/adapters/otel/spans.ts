/**
 * Turns the spans of one trace into steps.
 *
 * @module
 */
import type { Step } from "../transcripts/steps.ts";
import type { Transcript } from "../transcripts/transcript.ts";
import { hasTokens, type Span } from "./attributes.ts";

interface Placed {
  span: Span;
  /** The agents, models, tools and evaluators around it, from the nearest outward. */
  above: Span[];
}

/** The run in a trace; undefined if no agent, model or tool shows in it. */
export function transcriptOf(traceId: string, spans: Map<string, Span>): (Transcript & { route?: string }) | undefined {
  // The same trace may hold the grading. An evaluator's spans are never the agent's, nor are those outside its time.
  // A graph's tools run between the spans of its agent.
  const placed = place(spans).filter(({ span, above }) => ![span, ...above].some(({ kind }) => kind === "evaluator"));
  const isAgent = ({ kind }: Span): boolean => kind === "agent";
  const agents = placed.filter(({ span, above }) => isAgent(span) && !above.some(isAgent)).map(({ span }) => span);
  const [start, end] = [agents[0]?.start ?? NaN, agents.reduce((last, { end }) => Math.max(last, end), -Infinity)];
  const counted = innermost(
    placed.filter(({ span, above }) =>
      !agents.length || above.some(isAgent) ||
      !(span.start < start || span.start > end)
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
    turns: [{ request: counted.find(({ request }) => request)?.request, isFinished: agents.length > 0 || undefined }],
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
