import { z } from "zod";
import { InputError, shown } from "../errors.js";
import { describeIssue } from "../text/issues.js";
import { EVENT_LIMITS } from "./limits.js";
import { eventSchema } from "./schema.js";
import { tagNameProblem } from "./tags.js";
const compiledSchema = z.compile(eventSchema);
/**
 * Returns the value as an event, or throws an `InputError` that names the field.
 *
 * @param where The file and line, or whatever else locates the value.
 */
export function validateEvent(value, where) {
    const parsed = compiledSchema.safeParse(value);
    if (!parsed.success) {
        const issue = mostTelling(parsed.error.issues);
        throw new InputError(`${where}: ${describeIssue(issue, value)}`, adviceFor(issue));
    }
    const problem = crossFieldProblem(value); // zod's copy lacks a tag named __proto__
    if (problem)
        throw new InputError(`${where}: ${problem}`, SCHEMA_ADVICE);
    return parsed.data;
}
const SCHEMA_ADVICE = "`metacog schema` lists the fields of an event.";
// A misspelt field also shows up as a missing one, and the misspelling is the cause.
function mostTelling(issues) {
    return issues.find((issue) => issue.code === "unrecognized_keys") ?? issues[0];
}
function adviceFor(issue) {
    return issue.code === "too_big" && String(issue.path[0]).startsWith("predicted_")
        ? "If these are percentages, divide them by 100, or use `import table` with --scale 100."
        : SCHEMA_ADVICE;
}
function crossFieldProblem(event) {
    if (event.type === "episode")
        return predictionProblem(event) ?? signalsProblem(event) ?? tagsProblem(event);
    if (event.type === "signal")
        return valueProblem(event);
    if (event.outcome !== "unknown" && event.outcome_source == null) {
        return `outcome_source is missing; an outcome of ${event.outcome} must say where it comes from`;
    }
}
function predictionProblem({ predicted_success, predicted_error, prediction_source }) {
    if (predicted_success != null && predicted_error != null) {
        return "predicted_success and predicted_error are both given; keep one";
    }
    if ((predicted_success ?? predicted_error) != null && prediction_source == null) {
        return "prediction_source is missing; a prediction must say where it comes from";
    }
}
function signalsProblem(episode) {
    if (!episode.signals)
        return;
    const hasPrediction = (episode.predicted_success ?? episode.predicted_error) != null;
    const sources = new Set();
    for (const [index, signal] of episode.signals.entries()) {
        const { source, value, kind } = signal;
        if (kind === "feature")
            continue;
        if (valueProblem(signal))
            return `signals[${index}].${valueProblem(signal)}`;
        const contradictsPrediction = hasPrediction && source === episode.prediction_source &&
            value !== episode.predicted_success;
        if (contradictsPrediction || sources.has(source)) {
            return `signals[${index}].source ${shown(source)} gives this episode a second forecast; ` +
                "give each forecast a source of its own, or make it a feature";
        }
        sources.add(source);
    }
}
function valueProblem({ kind, value }) {
    if (kind === "probability" && (value < 0 || value > 1)) {
        return `value must be between 0 and 1 for a probability, found ${value}`;
    }
}
function tagsProblem({ tags }) {
    if (!tags)
        return;
    const names = Object.keys(tags);
    if (names.length > EVENT_LIMITS.tags) {
        return `tags may have at most ${EVENT_LIMITS.tags} entries, found ${names.length}`;
    }
    if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
        return "two tag names differ only in letter case, which SQL ignores";
    }
    return names.map(tagNameProblem).find(Boolean);
}
