/**
 * A fit's result in plain sentences. They are not escaped for any format.
 *
 * @module
 */
import type { FitResult, FitSlice } from "./fit.ts";
import { LEAST_TASKS } from "./fit_slice.ts";
import { MOST_INPUTS } from "./inputs.ts";
import { withoutRecord } from "./late_signals.ts";

const WHAT_TO_LOG = "Log a confidence from the agent, token counts, steps and tool errors, or repeat each task and " +
  "import the answers with --answer.";
/** With fewer of the rarer outcome, only a very strong input can show itself. */
const FEW_OUTCOMES = 30;

export function describeFit(result: FitResult): string[] {
  const { name, batch, nStored, nWithoutRecord, nNoAnswer, nInputsLeftOut, slices } = result;
  const about = (holds: (slice: FitSlice) => boolean, sentence: (names: string) => string): string | false => {
    const found = slices.filter(holds);
    return found.length > 0 && sentence(sliceNames(found));
  };
  const isRare = ({ n, n_success }: FitSlice): boolean => Math.min(n_success, n - n_success) < FEW_OUTCOMES;
  const isFitted = ({ verdict }: FitSlice): boolean => verdict === "fitted";
  const ranksRepeats = ({ auroc_within_task_low: low, auroc_within_task, n_mixed_tasks }: FitSlice): boolean =>
    low === null ? auroc_within_task === 1 && n_mixed_tasks! >= LEAST_TASKS : low > 0.5;
  return [
    nStored === 0
      ? "No forecast was stored."
      : `${batch ? "Stored" : "The store already holds these"} ${nStored.toLocaleString("en")} out-of-fold forecasts ` +
        `as the signal ${name}${batch ? ` (batch ${batch})` : ""}. Every view and the report now judge them.`,
    nNoAnswer > 0 &&
    `Only answers count: ${nNoAnswer.toLocaleString("en")} runs that stopped, crashed or declined were left out.`,
    slices.length === 0 && "There is no answer to learn from.",
    about(
      ({ uses_record }) => uses_record,
      (names) =>
        `For ${names}, ${name} rests on the task's record: how other models, or earlier runs, fared on the same task. ` +
        `It says nothing about a new task. ` +
        (nWithoutRecord
          ? `Where other inputs beat chance, ${withoutRecord(name)} does.`
          : "No other input beats chance."),
    ),
    about(
      ({ verdict }) => verdict === "too_little_data",
      (names) =>
        `Too little data for ${names}: a fit needs ${LEAST_TASKS} tasks whose answer has an outcome. ` +
        "`metacog sample` draws episodes to label.",
    ),
    about(
      ({ verdict }) => verdict === "no_inputs",
      (names) => `None of the inputs is known for ${names}. ${WHAT_TO_LOG}`,
    ),
    about(
      (slice) => slice.verdict === "nothing_to_learn" && isRare(slice),
      (names) =>
        `Nothing to learn yet for ${names}: no input beats chance, so there is no forecast. ` +
        `The rarer outcome occurs fewer than ${FEW_OUTCOMES} times: collect more outcomes.`,
    ),
    about(
      (slice) => slice.verdict === "nothing_to_learn" && !isRare(slice),
      (names) => `Nothing to learn for ${names}: no input beats chance, so there is no forecast. ${WHAT_TO_LOG}`,
    ),
    about(
      (slice) => isFitted(slice) && slice.ranking_verdict !== "better_than_chance",
      (names) => `The ranking has no verdict of better_than_chance yet for ${names}.`,
    ),
    about(
      (slice) => isFitted(slice) && slice.brier! > slice.brier_before! && slice.brier_before !== null,
      (names) => `The signal as it was has the better Brier score for ${names}.`,
    ),
    about(
      (slice) => isFitted(slice) && ranksRepeats(slice),
      (names) => `The forecast tells good from bad runs of one task, beyond its difficulty, for ${names}.`,
    ),
    about(
      (slice) => isFitted(slice) && !ranksRepeats(slice),
      (names) =>
        `For ${names}, the forecast is not shown to do more than tell easy tasks from hard ones. That is enough to ` +
        `choose what to review. To show self-knowledge takes repeats, with both outcomes in ${LEAST_TASKS} tasks or more.`,
    ),
    about(
      (slice) => isFitted(slice) && slice.is_nearly_perfect,
      (names) => `The ranking is nearly perfect for ${names}. Check that no input was written after the grade.`,
    ),
    nInputsLeftOut > 0 &&
    `Only the ${MOST_INPUTS} inputs that are known most often were tried, and ${nInputsLeftOut} were not. ` +
      "Name others with --feature.",
  ].filter((sentence) => sentence !== false);
}

/** A few slices by name, and how many more there are. */
export function sliceNames(slices: { task_family: string; model: string | null }[]): string {
  const names = slices.slice(0, 3).map(({ task_family, model }) => model ? `${model} on ${task_family}` : task_family);
  return new Intl.ListFormat("en-GB").format(slices.length > 3 ? [...names, `${slices.length - 3} more`] : names);
}
