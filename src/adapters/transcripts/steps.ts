/**
 * The neutral form of what an agent did, and the one function that counts it. Whatever a format does not record is
 * left undefined, here and in the counts.
 *
 * @module
 */
import type { Episode, Signal } from "../../events/schema.ts";

/** The source of the features that are counted from steps. */
export const TRAJECTORY = "trajectory";

export interface ToolCall {
  name: string;
  /** The arguments, as text or as a JSON value. They are compared with those of earlier calls, and never stored. */
  input?: unknown;
  /** Undefined when the call has no result, or its result does not say. */
  isError?: boolean;
  /** It only waits for a command that is still running, so it repeats nothing. */
  isPoll?: boolean;
}

export interface Usage {
  /** Includes the tokens that were read from a cache or written to it. */
  inputTokens?: number | null;
  /** The part of the input that was read from a cache. */
  cachedTokens?: number | null;
  outputTokens?: number | null;
  costUsd?: number | null;
}

/** One response of the agent's model. A simulated user's or a grader's is no step. */
export interface Step extends Usage {
  /** Undefined when the format does not record calls; empty when the response made none. */
  calls?: ToolCall[];
  model?: string | null;
  /** Counts toward the totals, but neither names the run's model nor ends the run. */
  isSubagent?: boolean;
}

export interface CountOptions {
  /** The producer's own totals for the run. Each one that is known replaces the sum over the steps. */
  totals?: Usage;
  /** Whether the format marks every failed call, so that a run in which no call has a result has 0 errors. */
  marksErrors?: boolean;
}

export type Counts =
  & Pick<Episode, "steps" | "input_tokens" | "output_tokens" | "actual_cost" | "currency">
  & { signals: Signal[] };

/**
 * The fields and features of an episode that follow from its steps.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const ls = { name: "bash", input: "ls" };
 * const counts = countSteps([{ calls: [{ ...ls, isError: true }], outputTokens: 7 }, { calls: [ls], outputTokens: 2 }]);
 * assert.deepEqual([counts.steps, counts.output_tokens, counts.input_tokens], [2, 9, undefined]);
 * assert.deepEqual(counts.signals.map(({ name, value }) => [name, value]), [
 *   ["tool_calls", 2],
 *   ["tool_errors", 1],
 *   ["repeated_calls", 1],
 * ]);
 * ```
 */
export function countSteps(steps: Step[], { totals = {}, marksErrors = false }: CountOptions = {}): Counts {
  const sum = (field: keyof Usage): number | undefined => {
    const known = steps.filter((step) => step[field] != null);
    return known.length ? known.reduce((total, step) => total + step[field]!, 0) : undefined;
  };
  // No run is free: producers write 0 for what they did not measure, as with a self-hosted model or a replay.
  const spent = (field: keyof Usage): number | undefined => totals[field] || sum(field) || undefined;
  const [input_tokens, cost] = [spent("inputTokens"), spent("costUsd")];
  const calls = steps.some((step) => step.calls) ? steps.flatMap((step) => step.calls ?? []) : undefined;
  const hasResults = marksErrors || calls?.some(({ isError }) => isError !== undefined);
  return {
    steps: steps.length,
    input_tokens,
    output_tokens: spent("outputTokens"),
    actual_cost: cost,
    currency: cost === undefined ? undefined : "USD",
    signals: features({
      tool_calls: calls?.length,
      tool_errors: hasResults ? calls?.filter(({ isError }) => isError).length : undefined,
      repeated_calls: calls && repeatsAmong(calls.filter(({ isPoll }) => !isPoll)),
      cached_tokens: input_tokens && (totals.cachedTokens ?? sum("cachedTokens")),
    }),
  };
}

/** The known values, as features from the source `trajectory`. */
export function features(values: Record<string, number | undefined>): Signal[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [{ source: TRAJECTORY, name, value, kind: "feature" as const }]
  );
}

/** Calls with the name and arguments of an earlier one. Unknown if the arguments were not recorded. */
function repeatsAmong(calls: ToolCall[]): number | undefined {
  if (calls.some(({ input }) => input === undefined)) return undefined;
  const distinct = new Set(
    calls.map(({ name, input }) => `${name}\n${typeof input === "string" ? input : JSON.stringify(input)}`),
  );
  return calls.length - distinct.size;
}
