/**
 * Scores an episode with a saved monitor. This file has no imports, so that it runs in any JavaScript runtime.
 *
 * @module
 */
/** How an input's value is stretched before it is looked up in a term's table. */
export type Scale = "linear" | "log" | "logit";
/** What one input adds to the log-odds of success: straight lines through the points (x, y), level beyond them. */
export interface Term {
    /** A count or cost such as `steps`, or `ending:ENDING`, `signal:SOURCE` or `feature:SOURCE/NAME`. */
    input: string;
    scale: Scale;
    x: number[];
    y: number[];
    /** What is added when the input is unknown. */
    missing: number;
    /** The lowest and highest value seen while fitting, as given. */
    range: [number, number];
}
export interface Parameters {
    intercept: number;
    terms: Term[];
}
/** The monitor of one task family and model. */
export interface MonitorSlice extends Parameters {
    task_family: string;
    model: string | null;
    /** Every input that was tried. An episode with none of them gets no forecast. */
    inputs: string[];
    threshold: {
        verdict: "none_needed" | "threshold_found" | "none_exists" | "insufficient_evidence";
        /** Keep the episodes with at least this forecast. Null unless the verdict is `threshold_found`. */
        value: number | null;
    };
}
/** The part of a file from `metacog fit --out` that scoring needs. */
export interface Monitor {
    format: number;
    name: string;
    slices: MonitorSlice[];
}
export declare const MONITOR_FORMAT = 1;
/** The counts and costs that are known when a run ends, before it is graded. */
export declare const INPUT_FIELDS: readonly ["steps", "useful_steps", "calls", "seconds", "input_tokens", "output_tokens", "expected_cost", "actual_cost"];
/** The fields of an episode event that a monitor reads. */
export type ScoredEpisode = {
    [Field in (typeof INPUT_FIELDS)[number]]?: number | null;
} & {
    task_family: string;
    model?: string | null;
    ending?: string | null;
    predicted_success?: number | null;
    predicted_error?: number | null;
    prediction_source?: string | null;
    signals?: readonly {
        source: string;
        name: string;
        value: number;
        kind: string;
    }[] | null;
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
 * The monitor's forecast, or null if it never saw this task family and model, or the episode has none of its inputs.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const monitor: Monitor = {
 *   format: 1,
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
export declare function scoreEpisode(monitor: Monitor, episode: ScoredEpisode): MonitorScore | null;
/** The same, from the value of each input; NaN is unknown. */
export declare function scoreInputs(slice: MonitorSlice, valueOf: (input: string) => number): MonitorScore | null;
/** An input's value on its term's scale. */
export declare function scaled(scale: Scale, value: number): number;
/** What a term adds to the log-odds, for a value on its scale. */
export declare function contribution({ x, y, missing }: Term, at: number): number;
export declare function probabilityOf(logOdds: number): number;
