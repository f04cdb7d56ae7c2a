/**
 * Scores an episode with a saved monitor. This file has no imports, so that it runs in any JavaScript runtime.
 *
 * @module
 */

/** How an input's value is stretched before it is looked up in a term's table. */
export type Scale = "linear" | "log" | "logit";

/** What one input adds to the log-odds of success: straight lines through the points (x, y), level beyond them. */
export interface Term {
  /** A count or cost such as `steps`, or `evidence:EVIDENCE`, `signal:SOURCE` or `feature:SOURCE/NAME`. */
  input: string;
  scale: Scale;
  x: number[];
  y: number[];
  /** What is added when the input is unknown. */
  missing: number;
  /** The fit never saw it unknown, so no threshold speaks for an episode that lacks it. */
  is_required?: boolean;
  /** The lowest and highest value seen while fitting, as given. */
  range: [number, number];
}

export interface Parameters {
  intercept: number;
  terms: Term[];
}

/** Parameters, and the threshold that was certified for them. */
export interface Fit extends Parameters {
  /** Every input that was tried. An episode with none of them gets no forecast. */
  inputs: string[];
  threshold: {
    verdict: "none_needed" | "threshold_found" | "none_exists" | "insufficient_evidence";
    /** Keep the episodes with at least this forecast. Null unless the verdict is `threshold_found`. */
    value: number | null;
  };
}

/** The monitor of one task family and model. It needs no record of the task. */
export interface MonitorSlice extends Fit {
  task_family: string;
  model: string | null;
  /** Whether the model's answers are claims of completion. */
  makes_claims?: boolean;
}

/** The part of a file from `metacog fit --out` that scoring needs. */
export interface Monitor {
  format: number;
  name: string;
  slices: MonitorSlice[];
}

export const MONITOR_FORMAT = 2;

/** The counts and costs that are known when a run ends, before it is graded. */
export const INPUT_FIELDS = [
  "steps",
  "useful_steps",
  "calls",
  "seconds",
  "input_tokens",
  "output_tokens",
  "expected_cost",
  "actual_cost",
] as const;

/** What a run's steps show of its last test run: it passed, it failed, an edit followed it, or there was none. */
export const EVIDENCE = ["passed", "failed", "stale", "none"] as const;

/** The fields of an episode event that a monitor reads. */
export type ScoredEpisode = { [Field in (typeof INPUT_FIELDS)[number]]?: number | null } & {
  task_family: string;
  model?: string | null;
  control?: string | null;
  ending?: string | null;
  stop_reason?: string | null;
  /** No field of an event: give it where the monitor was fitted on transcripts. */
  evidence?: (typeof EVIDENCE)[number] | null;
  predicted_success?: number | null;
  predicted_error?: number | null;
  prediction_source?: string | null;
  signals?: readonly { source: string; name: string; value: number; kind: string }[] | null;
};

export interface MonitorScore {
  /** The probability of success. */
  p: number;
  /** Null where no threshold was certified. */
  advice: "keep" | "review" | null;
  /** Inputs with a value beyond those that the monitor was fitted on. */
  outOfRange: string[];
  /** Inputs that the monitor uses and the episode lacks. */
  missing: string[];
}

/**
 * The monitor's forecast, or null if it never saw this task family and model, or if the episode gave no answer or has
 * none of its inputs. The task counts as new: only `metacog apply` can read its record.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const monitor: Monitor = {
 *   format: 2,
 *   name: "fitted",
 *   slices: [{
 *     task_family: "coding",
 *     model: null,
 *     inputs: ["steps", "calls"],
 *     intercept: 1,
 *     terms: [{ input: "steps", scale: "linear", x: [0, 40], y: [0, -2], missing: 0, range: [0, 40] }],
 *     threshold: { verdict: "threshold_found", value: 0.7 },
 *   }],
 * };
 * const score = scoreEpisode(monitor, { task_family: "coding", steps: 20 });
 * assert.deepEqual(score, { p: 0.5, advice: "review", outOfRange: [], missing: [] });
 * ```
 */
export function scoreEpisode(monitor: Monitor, episode: ScoredEpisode): MonitorScore | null {
  if (!(monitor.format >= 1 && monitor.format <= MONITOR_FORMAT)) {
    throw new RangeError(
      `the monitor has format ${monitor.format}, and this metacog reads up to format ${MONITOR_FORMAT}`,
    );
  }
  const slice = monitor.slices.find(({ task_family, model }) =>
    task_family === episode.task_family && model === (episode.model ?? null)
  );
  if (!slice) return null;
  const score = scoreInputs(slice, (input) => inputOf(episode, input));
  const isAnswer = givesAnswer(episode, slice);
  if (monitor.format > 1) return isAnswer ? score : null;
  // Format 1 was fitted on every episode.
  return score && { ...score, advice: !isAnswer ? "review" : countedNonAnswers(slice) ? null : score.advice };
}

/** For a slice of format 1: whether runs that gave no answer, and so diluted its error rate, show in its terms. */
export function countedNonAnswers({ terms }: Parameters): boolean {
  return terms.some(({ input }) => input.startsWith("ending:"));
}

// This mirrors _is_answer in sql/, and a test holds them equal.
function givesAnswer({ control, ending, stop_reason }: ScoredEpisode, { makes_claims }: MonitorSlice): boolean {
  if (control === "abstain" || control === "defer") return false;
  return ending == null ? stop_reason == null || !makes_claims : ending === "done";
}

/** The same, from the value of each input; NaN is unknown. */
export function scoreInputs(slice: Fit, valueOf: (input: string) => number): MonitorScore | null {
  if (slice.inputs.every((input) => Number.isNaN(valueOf(input)))) return null;
  const outOfRange: string[] = [];
  const missing: string[] = [];
  let logOdds = slice.intercept;
  for (const term of slice.terms) {
    const value = valueOf(term.input);
    if (Number.isNaN(value)) missing.push(term.input);
    if (value < term.range[0] || value > term.range[1]) outOfRange.push(term.input);
    logOdds += contribution(term, scaled(term.scale, value));
  }
  const p = probabilityOf(logOdds);
  const { verdict, value } = slice.threshold;
  const isCovered = !slice.terms.some(({ input, is_required }) => is_required && missing.includes(input));
  const advice = verdict === "none_needed"
    ? "keep"
    : value === null
    ? null
    : p >= value && isCovered
    ? "keep"
    : "review";
  return { p, advice, outOfRange, missing };
}

function inputOf(episode: ScoredEpisode, input: string): number {
  for (const field of ["ending", "evidence"] as const) {
    if (input.startsWith(`${field}:`)) {
      return episode[field] == null ? NaN : Number(input === `${field}:${episode[field]}`);
    }
  }
  if (!input.includes(":")) return episode[input as (typeof INPUT_FIELDS)[number]] ?? NaN;
  const predicted = episode.predicted_success ?? 1 - (episode.predicted_error ?? NaN);
  if (input === `signal:${episode.prediction_source}` && !Number.isNaN(predicted)) return snapped(predicted);
  const signal = episode.signals?.find(({ source, name, kind }) =>
    input === (kind === "feature" ? `feature:${source}/${name}` : `signal:${source}`)
  );
  return signal?.kind === "probability" ? snapped(signal.value) : signal?.value ?? NaN;
}

/** An input's value on its term's scale. */
export function scaled(scale: Scale, value: number): number {
  if (scale === "log") return Math.sign(value) * Math.log1p(Math.abs(value));
  if (scale === "linear") return value;
  return value <= 0 ? -Infinity : value >= 1 ? Infinity : Math.log(value / (1 - value));
}

/** What a term adds to the log-odds, for a value on its scale. */
export function contribution({ x, y, missing }: Term, at: number): number {
  if (Number.isNaN(at)) return missing;
  if (at <= x[0]!) return y[0]!;
  let next = 1;
  while (next < x.length && x[next]! < at) next++;
  if (next === x.length) return y[next - 1]!;
  return y[next - 1]! + (y[next]! - y[next - 1]!) * (at - x[next - 1]!) / (x[next]! - x[next - 1]!);
}

export function probabilityOf(logOdds: number): number {
  return snapped(1 / (1 + Math.exp(-logOdds)));
}

// The store keeps probabilities to 12 decimals, and a threshold must cut at the same place here.
function snapped(p: number): number {
  return Math.round(p * 1e12) / 1e12;
}
