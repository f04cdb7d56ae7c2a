/**
 * The words for a row of the view `trust`.
 *
 * @module
 */
import { type GridCell, name, type Text, text, type Tone } from "../document.ts";
import { count, counted, estimate, percent, roughCount, roughPercent } from "../numbers.ts";
import { distinct, MIN_OUTCOMES, type Subject, type Trust } from "../rows.ts";

export const NO_MODEL = "no model named";

/** Best first. */
export const VERDICTS: Record<Trust["verdict"], { label: string; tone: Tone; cell: GridCell["verdict"] }> = {
  trust: { label: "Trust as it is", tone: "good", cell: "trust" },
  trust_above_threshold: { label: "Trust above a threshold", tone: "good", cell: "above" },
  do_not_trust: { label: "Do not trust", tone: "problem", cell: "distrust" },
  insufficient_evidence: { label: "Not yet known", tone: "neutral", cell: "unknown" },
};

/** How many more outcomes would settle the verdict, if any number would. */
export const moreOutcomes = (row: Trust): number | null => (row.n_needed === null ? null : row.n_needed - row.n);

export function verdictLabel(row: Trust): string {
  if (row.verdict !== "trust_above_threshold") return VERDICTS[row.verdict].label;
  return row.threshold === null ? "Trust where scored" : `Trust at ≥\u00a0${row.shown_threshold}`;
}

/** The one figure that goes with the verdict. */
export function verdictDetail(row: Trust): string {
  if (row.verdict === "trust_above_threshold") return `keeps ${roughPercent(row.coverage)}`;
  if (row.verdict !== "insufficient_evidence") {
    return `${roughPercent(row.error_rate)} wrong${
      row.is_sampled ? ", estimated" : row.n < row.n_answers ? ` of ${count(row.n)} checked` : ""
    }`;
  }
  if (row.n_answers === 0) return "no answer to judge";
  if (row.n === 0) return `needs ${MIN_OUTCOMES} or more outcomes`;
  if (row.failing_part) return "fails in one part";
  const more = moreOutcomes(row);
  return more === null ? "too close to call" : `needs ~${roughCount(more)} more`;
}

/** The evidence for the verdict, without a full stop. */
export function verdictEvidence(row: Trust): string {
  if (row.n_answers === 0) {
    return row.n_episodes === 1
      ? 'the only episode gave no answer and did not claim "done"'
      : `none of ${count(row.n_episodes)} episodes gave an answer or claimed "done"`;
  }
  if (row.n === 0) {
    return row.n_answers === 1
      ? "the only answer has no outcome"
      : `none of ${count(row.n_answers)} answers has an outcome`;
  }
  const unknown = row.n_answers - row.n;
  const rate = estimate(percent, row.error_rate, row.error_rate_low, row.error_rate_high);
  const wrong = row.is_sampled
    ? `an estimated ${rate} of all ${count(row.n_answers)} answers are wrong; ${count(row.n_errors)} of the ` +
      `${count(row.n)} checked ones are, and ${count(row.n_labels)} of those checked were drawn at random`
    : `${count(row.n_errors)} of ${counted(row.n, unknown ? "checked answer" : "answer")}` +
      `${row.n_tasks < row.n ? ` to ${counted(row.n_tasks, "task")}` : ""} ${
        row.n_errors === 1 ? "is" : "are"
      } wrong, ` +
      `${rate}${unknown ? `, and ${count(unknown)} more ${unknown === 1 ? "is" : "are"} unchecked` : ""}`;
  return `${wrong}${rest(row)}${row.n_routes! > 1 ? `; this pools ${count(row.n_routes!)} routes` : ""}`;
}

function rest(row: Trust): string {
  if (row.verdict === "trust_above_threshold") {
    const kept = row.threshold === null ? "any score from" : `${row.shown_threshold} or more on`;
    return `; asking for ${kept} ${row.signal_source} keeps ${percent(row.coverage)} of the episodes, ` +
      `of which ${percent(row.risk)} are wrong`;
  }
  if (row.verdict !== "insufficient_evidence") return "";
  if (row.failing_part) return `; ${percent(row.failing_part_error_rate)} are wrong in ${row.failing_part}`;
  const more = moreOutcomes(row);
  return more === null
    ? "; that is too close to the target to be settled"
    : `; about ${roughCount(more)} more outcomes${row.n_tasks < row.n ? ", on new tasks," : ""} would settle it`;
}

/** Names a case by its model, its task family or both, whichever tells the rows apart. */
export function caseNamer(rows: Subject[]): (row: Subject) => Text {
  const hasFamilies = distinct(rows, (row) => row.task_family).length > 1;
  const hasModels = distinct(rows, (row) => row.model).length > 1;
  return ({ model, task_family }) => {
    if (!model || (hasFamilies && !hasModels)) return [name(task_family)];
    return hasFamilies ? text`${name(model)} on ${name(task_family)}` : [name(model)];
  };
}

/** What the rows of `trust` are, in the singular and the plural. */
export function caseWords(rows: Subject[]): [one: string, many: string] {
  if (distinct(rows, (row) => row.task_family).length === 1) return ["model", "models"];
  return distinct(rows, (row) => row.model).length === 1 ? ["task family", "task families"] : ["case", "cases"];
}
