/**
 * The confidence of a multiple-choice answer: the share of the likelihood that the chosen option has.
 *
 * @module
 */
import type { Episode } from "../../events/schema.ts";
import { isObject, valueAt } from "../json.ts";
import { asNumber } from "../fields.ts";
import { isLogProbability, NO_LOG_PROBABILITY } from "../eval_tools/grades.ts";
import type { ReadContext } from "../eval_tools/tool.ts";
import type { Row } from "./rows.ts";
import type { Run } from "./run.ts";

type Prediction = Pick<Episode, "predicted_success" | "prediction_source">;

/**
 * The prediction that belongs to `metric`, if there is one. A `loglikelihood` task has none: it logs the
 * probability of the gold answer, which gives the outcome away.
 */
export function choicePrediction(row: Row, metric: string, run: Run, { tally }: ReadContext): Prediction | undefined {
  if ((run.outputType ?? "multiple_choice") !== "multiple_choice") return undefined;
  // For mutual information the harness asks for each choice a second time, without the question.
  const nChoices = row.filtered_resps.length / ("acc_mutual_info" in row ? 2 : 1);
  const scores = row.filtered_resps.slice(0, nChoices).map(logLikelihood);
  if (scores.length < 2) return undefined;
  if (scores.some(Number.isNaN)) return undefined;
  // Where a server returns no log-probabilities, the harness adds up nothing, which gives 0.
  if (!scores.every(isLogProbability) || scores.every((score) => score === 0)) return void tally(NO_LOG_PROBABILITY);
  if (metric === "acc") return topShare(scores, "choice_probability");
  if (metric !== "acc_norm") return undefined;
  const lengths = choiceLengths(row, run.delimiter);
  return topShare(scores.map((score, index) => score / (lengths[index] || NaN)), "choice_probability_norm");
}

function logLikelihood(response: unknown): number {
  if (!Array.isArray(response) || !/^(true|false)$/i.test(String(response[1]))) return NaN;
  return response[0] === "-inf" ? -Infinity : asNumber(response[0]) ?? NaN;
}

// Subtracting the maximum keeps exp() in range, and keeps equal confidences equal.
function topShare(scores: number[], prediction_source: string): Prediction | undefined {
  const top = scores.reduce((a, b) => Math.max(a, b));
  const predicted_success = 1 / scores.reduce((sum, score) => sum + Math.exp(score - top), 0);
  return Number.isNaN(predicted_success) ? undefined : { predicted_success, prediction_source };
}

// acc_norm divides by the characters of each choice. Where all continuations are alike, the prompts are the choices.
function choiceLengths(row: Row, delimiter: string): number[] {
  const requests = isObject(row.arguments) ? Object.values(row.arguments) : [];
  const texts = (position: number): string[] =>
    requests.map((request) => String(valueAt(request, [`arg_${position}`]) ?? valueAt(request, [`${position}`]) ?? ""));
  const continuations = texts(1).map((text) => (text.startsWith(delimiter) ? text.slice(delimiter.length) : text));
  return (new Set(continuations).size > 1 ? continuations : texts(0)).map((text) => [...text].length);
}
