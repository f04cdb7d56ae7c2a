/**
 * The neutral form of what an agent did, and the one function that counts it. Whatever a format does not record is
 * left undefined, here and in the counts. Text is held as the log has it, and never stored. Times are in milliseconds
 * since 1970.
 *
 * @module
 */
import type { Classified } from "../../events/records.ts";
import type { Episode, Signal } from "../../events/schema.ts";
import { hasFailed } from "./outputs.ts";
import { isPoll } from "./tools.ts";

/** The source of the features that are counted from steps. */
export const TRAJECTORY = "trajectory";

/** A string, or a list of parts that have a `text`. `textOf` reads both. */
export type Content = unknown;

export interface ToolCall {
  name: string;
  /** The arguments, as text or as a JSON value. */
  input?: unknown;
  output?: Content;
  /** The producer's own flag. Where it has none, the exit code decides. */
  isError?: boolean;
  /** Where the producer has no field for it, it is read from the frame around the output. */
  exitCode?: number;
  time?: number;
  /** Set by a reader that cannot hold the text until the run is whole. */
  classified?: Classified;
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
  /** The producer's id, by which a copy of this response in another run is known. Only one that no other has. */
  id?: string;
  /** The number of its turn, from 1. Unless given, that of the step before. */
  turn?: number;
  time?: number;
  /** What the agent said. */
  message?: Content;
  /** Undefined when the format does not record calls; empty when the response made none. */
  calls?: ToolCall[];
  model?: string | null;
  /** Counts toward the totals, but neither names the run's model nor ends the run. */
  isSubagent?: boolean;
}

/** A person's request, and the work on it up to the hand-back. */
export interface Turn {
  /** The producer's id of the request. */
  id?: string;
  request?: Content;
  /** The project's working directory. */
  folder?: string;
  startedAt?: number;
  endedAt?: number;
  isInterrupted?: boolean;
  /** Whether the agent has stopped working on it, for whatever reason. */
  isFinished?: boolean;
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
  // No run is free: producers write 0 for what they did not measure, as with a self-hosted model or a replay.
  const spent = (field: keyof Usage): number | undefined => totals[field] || sumOf(steps, field) || undefined;
  const [input_tokens, cost] = [spent("inputTokens"), spent("costUsd")];
  const calls = steps.some((step) => step.calls) ? steps.flatMap((step) => step.calls ?? []) : undefined;
  const errors = calls?.map((call) => hasFailed(call));
  const hasResults = marksErrors || errors?.some((isError) => isError !== undefined);
  return {
    steps: steps.length,
    input_tokens,
    output_tokens: spent("outputTokens"),
    actual_cost: cost,
    currency: cost === undefined ? undefined : "USD",
    signals: features({
      tool_calls: calls?.length,
      tool_errors: hasResults ? errors?.filter(Boolean).length : undefined,
      repeated_calls: calls && repeatsIn(steps)?.size,
      cached_tokens: input_tokens && (totals.cachedTokens ?? sumOf(steps, "cachedTokens")),
    }),
  };
}

/** Undefined if no part gives the field. */
export function sumOf(parts: Usage[], field: keyof Usage): number | undefined {
  let total: number | undefined;
  for (const part of parts) if (part[field] != null) total = (total ?? 0) + part[field];
  return total;
}

/** The known values, as features from the source `trajectory`. */
export function features(values: Record<string, number | undefined>): Signal[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [{ source: TRAJECTORY, name, value, kind: "feature" as const }]
  );
}

/** Both the counts and the stored calls need them, and to compare all arguments takes long. */
const knownRepeats = new WeakMap<Step[], Set<ToolCall>>();

/** The calls with the name and arguments of an earlier one, except polls. Unknown if arguments were not recorded. */
export function repeatsIn(steps: Step[]): Set<ToolCall> | undefined {
  if (knownRepeats.has(steps)) return knownRepeats.get(steps);
  const [repeats, inputsByTool] = [new Set<ToolCall>(), new Map<string, Set<string>>()];
  for (const call of steps.flatMap(({ calls }) => calls ?? [])) {
    const { name, input } = call;
    if (input === undefined) return undefined;
    const seen = inputsByTool.get(name) ?? inputsByTool.set(name, new Set()).get(name)!;
    const isRepeat = seen.size === seen.add(typeof input === "string" ? input : JSON.stringify(input)).size;
    // Terminus asks for its claim twice.
    if (isRepeat && !isPoll(call) && name !== "mark_task_complete") repeats.add(call);
  }
  knownRepeats.set(steps, repeats);
  return repeats;
}
