/**
 * What to do next. Each command can be pasted into a shell as it stands.
 *
 * @module
 */
import { literal } from "../../store/quote.ts";
import { shellWord } from "../../text/shell.ts";
import { code, type Step, strong, type Text, text } from "../document.ts";
import { count } from "../numbers.ts";
import { byFamily, largest, type Results, total, type Trust } from "../rows.ts";
import { among } from "./turns.ts";
import type { Words } from "./words.ts";

const step = (action: string, why: Text, ...commands: string[]): Step => ({
  text: text`${strong(action)} ${why}`,
  commands,
});

export function nextSteps(results: Results, words: Words): Step[] {
  const { trust, findings, fitted_signals, turn_evidence } = results;
  const found = (...kinds: string[]): boolean => findings.some((row) => kinds.includes(row.finding) && !row.is_fitted);
  const sound = trust.filter((row) => !words.found("nearly_perfect", row));
  const thresholds = sound.filter(({ verdict }) => verdict === "trust_above_threshold");
  const unwatched = among(turn_evidence, results, "without outcomes").filter((row) => !words.isWatched(row));
  return [
    findings.some((row) => row.finding === "nearly_perfect") &&
    step("Check when each input was written.", text`Import again without any that came after the grade.`),

    found("ranks_but_worse", "got_worse", "success_fell", "changed") &&
    step("Find out what changed.", text`Then report on the later part, with ${code("--where")}.`, "metacog drift"),

    found("routes_pooled") &&
    step("Look at each route by itself.", text`${code("metacog report")} takes ${code("--where")}.`),

    thresholds.some((row) => !words.isFitted(row)) && step(
      "Check the answers below each threshold.",
      text`Before a threshold steers the agent, test it on later episodes with the adoption gate.`,
      "metacog gate example",
    ),

    thresholds.some(words.isFitted) && step(
      "Save metacog's forecast for new runs.",
      text`Saving certifies a threshold of its own.${
        thresholds.some((row) => row.needs_record) &&
        " Where trust needs a record, keep checking new tasks: it does not cover them."
      }`,
      "metacog fit --out monitor.json",
      "metacog apply monitor.json",
    ),

    !fitted_signals.length && found("ranks") && found("overconfident", "underconfident", "miscalibrated") &&
    step("Fit a monitor.", text`It turns a confidence that ranks into a probability that holds.`, "metacog fit"),

    found("no_shared_task", "few_shared_tasks") &&
    step("Run the models on the same tasks.", text`Give each task one ${code("task_id")} for all of them.`),

    found("confidence_missing") && step(
      "Log a confidence where there is none.",
      text`Record the agent's own chance of success as ${code("predicted_success")}, with a ${
        code("prediction_source")
      }.`,
    ),

    unwatched.some((row) => row.project !== null) && step(
      "Get real outcomes with no labelling.",
      text`In the project's folder, this runs your own tests on each hand-back.`,
      'metacog watch --check "npm test"',
    ),

    review(results, words),
  ].filter((advice) => advice !== false);
}

function review({ trust, task_families, reviews }: Results, { answers }: Words): Step {
  const nOpen = (rows: Trust[]): number => total(rows, (row) => row.n_answers - row.n);
  const open = nOpen(trust);
  const certified = reviews.filter((row) => row.is_certified);
  // "Cannot tell" leaves a claim without an outcome, too.
  if (open && open <= total(certified, (row) => row.n_claims - row.n_reviewed + row.n_cannot_tell)) {
    const command = `metacog review --accepted --id ${certified[0]!.review}`;
    return step("List what may go out.", text`The certificate covers its own batch only.`, command);
  }
  const areClaims = open <= total(task_families, (row) => row.n_done_unresolved);
  if (open) {
    const why = text`${count(open)} ${open === 1 ? "has" : "have"} no outcome. A review starts with the doubtful, and
      says when you may stop.`;
    // A review takes one task family.
    const families = [...byFamily(trust).values()].filter(nOpen);
    const { task_family } = largest(families, 1, nOpen)[0]![0]!;
    const hasOthers = families.length > 1 || task_families.some((row) => row.is_watched);
    const scope = hasOthers ? ` --where ${shellWord(`task_family = ${literal(task_family)}`)}` : "";
    return step(`Review the unchecked ${areClaims ? "claims" : "answers"}.`, why, `metacog review${scope}`);
  }
  if (!trust.some(({ n }) => n > 0)) return step("Scan again when there are answers.", text`No run gave one.`);
  const why = text`It shows how few ${answers} of a batch need a check.`;
  return step("Try a review on these outcomes.", why, "metacog review --replay");
}
