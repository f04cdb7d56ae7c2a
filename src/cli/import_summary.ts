import { InputError } from "../errors.ts";
import type { AppendSummary } from "../store/mod.ts";
import { Notes } from "../text/notes.ts";
import { say, withProgress } from "./output.ts";

/** Shows progress during an import, then the lines of `preface`, its notes and its counts. */
export async function runImport(
  store: string,
  work: (note: (message: string) => void, onProgress: (text: string) => void) => Promise<AppendSummary>,
  preface: string[] = [],
): Promise<AppendSummary> {
  const notes = new Notes();
  let summary: AppendSummary;
  try {
    summary = await withProgress("Importing", (update) => work(notes.add, update));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.message, `Nothing was written. ${error.advice ?? ""}`.trim());
  } finally {
    for (const line of preface) say(line);
    for (const note of notes.lines()) say(`note: ${note}`);
  }
  say(describeAppend(summary, store));
  return summary;
}

/** The counts of an import, for a person. */
export function describeAppend(summary: AppendSummary, store: string): string {
  const changes = summary.episodesAdded + summary.episodesRevised + summary.episodesWithdrawn + summary.outcomesAdded +
    summary.signalsAdded;
  const lines = [
    `Episodes: ${summary.episodesAdded} added, ${summary.episodesPresent} already present.`,
    summary.episodesRevised > 0 && `  ${summary.episodesRevised} more had changed, and now supersede the stored ones.`,
    summary.episodesOutdated > 0 &&
    `  ${summary.episodesOutdated} are older versions of stored episodes, and the newer stay. \`metacog undo\` goes back.`,
    summary.episodesWithdrawn > 0 &&
    `  ${summary.episodesWithdrawn} stored earlier are copies of these, and no longer count.`,
    summary.episodesRepeated > 0 &&
    `  ${summary.episodesRepeated} repeated an identical one in the input, and count once.`,
    summary.episodesAdded > 0 &&
    `  Of those added, ${summary.withoutConfidence} without a confidence, ${summary.withoutOutcome} without an outcome.`,
    `Outcomes: ${summary.outcomesAdded} added, ${summary.outcomesPresent} already present.`,
    summary.outcomesCorrecting > 0 && `  ${summary.outcomesCorrecting} corrected an earlier outcome.`,
    summary.outcomesWaiting > 0 &&
    `  ${summary.outcomesWaiting} match no stored episode, and count only once it arrives. Check the ids if none will.`,
    summary.outcomesOutranked > 0 &&
    `  ${summary.outcomesOutranked} had no effect, because a later correction or a higher outcome_cycle wins. ` +
      "To change that, use `import outcomes`, with a higher cycle if the stored one has any.",
    summary.outcomesKept > 0 &&
    `  ${summary.outcomesKept} stored earlier still count, although this import has none for their episodes. ` +
      "To drop them, `metacog undo` the batch that stored them.",
    summary.signalsAdded + summary.signalsPresent > 0 &&
    `Late signals: ${summary.signalsAdded} added, ${summary.signalsPresent} already present.`,
    summary.signalsReplacing > 0 && `  ${summary.signalsReplacing} replaced an earlier value from the same source.`,
    summary.signalsWaiting > 0 &&
    `  ${summary.signalsWaiting} match no stored episode, and count only once it arrives. Check the ids if none will.`,
    summary.batch !== undefined && changes === 0 &&
    "No count changes. The batch keeps what else the input holds, such as steps, answers or copies of stored runs.",
    summary.batch === undefined
      ? `Nothing new: ${store} is unchanged.`
      : `Stored as batch ${summary.batch} in ${store}.`,
  ];
  return lines.filter(Boolean).join("\n");
}
