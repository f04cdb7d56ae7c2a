/**
 * Scores an episode with a saved monitor. This file has no imports, so that it runs in any JavaScript runtime.
 *
 * @module
 */
export const MONITOR_FORMAT = 1;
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
];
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
export function scoreEpisode(monitor, episode) {
    if (monitor.format !== MONITOR_FORMAT) {
        throw new RangeError(`the monitor has format ${monitor.format}, and this metacog reads format ${MONITOR_FORMAT}`);
    }
    const slice = monitor.slices.find(({ task_family, model }) => task_family === episode.task_family && model === (episode.model ?? null));
    return slice ? scoreInputs(slice, (input) => inputOf(episode, input)) : null;
}
/** The same, from the value of each input; NaN is unknown. */
export function scoreInputs(slice, valueOf) {
    if (slice.inputs.every((input) => Number.isNaN(valueOf(input))))
        return null;
    const outOfRange = [];
    const missing = [];
    let logOdds = slice.intercept;
    for (const term of slice.terms) {
        const value = valueOf(term.input);
        if (Number.isNaN(value))
            missing.push(term.input);
        if (value < term.range[0] || value > term.range[1])
            outOfRange.push(term.input);
        logOdds += contribution(term, scaled(term.scale, value));
    }
    const p = probabilityOf(logOdds);
    const { verdict, value } = slice.threshold;
    const advice = verdict === "none_needed" ? "keep" : value === null ? null : p >= value ? "keep" : "review";
    return { p, advice, outOfRange, missing };
}
function inputOf(episode, input) {
    if (input.startsWith("ending:"))
        return episode.ending == null ? NaN : Number(input === `ending:${episode.ending}`);
    if (!input.includes(":"))
        return episode[input] ?? NaN;
    const predicted = episode.predicted_success ?? 1 - (episode.predicted_error ?? NaN);
    if (input === `signal:${episode.prediction_source}` && !Number.isNaN(predicted))
        return snapped(predicted);
    const signal = episode.signals?.find(({ source, name, kind }) => input === (kind === "feature" ? `feature:${source}/${name}` : `signal:${source}`));
    return signal?.kind === "probability" ? snapped(signal.value) : signal?.value ?? NaN;
}
/** An input's value on its term's scale. */
export function scaled(scale, value) {
    if (scale === "log")
        return Math.sign(value) * Math.log1p(Math.abs(value));
    if (scale === "linear")
        return value;
    return value <= 0 ? -Infinity : value >= 1 ? Infinity : Math.log(value / (1 - value));
}
/** What a term adds to the log-odds, for a value on its scale. */
export function contribution({ x, y, missing }, at) {
    if (Number.isNaN(at))
        return missing;
    if (at <= x[0])
        return y[0];
    let next = 1;
    while (next < x.length && x[next] < at)
        next++;
    if (next === x.length)
        return y[next - 1];
    return y[next - 1] + (y[next] - y[next - 1]) * (at - x[next - 1]) / (x[next] - x[next - 1]);
}
export function probabilityOf(logOdds) {
    return snapped(1 / (1 + Math.exp(-logOdds)));
}
// The store keeps probabilities to 12 decimals, and a threshold must cut at the same place here.
function snapped(p) {
    return Math.round(p * 1e12) / 1e12;
}
