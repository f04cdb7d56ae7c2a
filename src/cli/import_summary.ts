import type { Adapter } from "../adapters/adapter.ts";
import { InputError } from "../errors.ts";
import type { AppendSummary } from "../store/mod.ts";
import { say, withProgress } from "./output.ts";

/** Runs an adapter into the store as one batch, and says what happened. */
export async function runAdapter(
  command: string,
  options: { store: string; set?: string[]; revise?: boolean; inputs?: string[] },
  adapter: Adapter,
): Promise<AppendSummary> {
  const [{ appendEvents }, { parseSettings }] = await Promise.all([
    import("../store/mod.ts"),
    import("../events/settings.ts"),
  ]);
  return await runImport(options.store, (note, onProgress) => {
    const { inputs, revise } = options;
    const settings = parseSettings(options.set ?? []);
    return appendEvents(
      options.store,
      (db) => adapter({ settings, note, query: (sql, values) => db.rows(sql, values) }),
      {
        source: command,
        inputs,
        revise,
        settings,
        onProgress,
      },
    );
  });
}

/** Shows progress during an import, then its notes and counts. */
export async function runImport(
  store: string,
  work: (note: (message: string) => void, onProgress: (text: string) => void) => Promise<AppendSummary>,
): Promise<AppendSummary> {
  const notes = new Set<string>();
  let summary: AppendSummary;
  try {
    summary = await withProgress("Importing", (update) => work((message) => notes.add(message), update));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.message, `Nothing was written. ${error.advice ?? ""}`.trim());
  } finally {
    for (const note of notes) say(`note: ${note}`);
  }
  say(describeAppend(summary, store));
  return summary;
}

/** The counts of an import, for a person. */
export function describeAppend(summary: AppendSummary, store: string): string {
  const lines = [
    `Episodes: ${summary.episodesAdded} added, ${summary.episodesPresent} already present.`,
    summary.episodesRevised > 0 && `  ${summary.episodesRevised} more had changed, and now supersede the stored ones.`,
    summary.episodesOutdated > 0 &&
    `  ${summary.episodesOutdated} are older versions of stored episodes, and the newer stay. \`metacog undo\` goes back.`,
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
      "To change that, give a higher outcome_cycle.",
    summary.outcomesKept > 0 &&
    `  ${summary.outcomesKept} stored earlier still count, although this import has none for their episodes. ` +
      "To drop them, `metacog undo` the batch that stored them.",
    summary.signalsAdded + summary.signalsPresent > 0 &&
    `Late signals: ${summary.signalsAdded} added, ${summary.signalsPresent} already present.`,
    summary.signalsReplacing > 0 && `  ${summary.signalsReplacing} replaced an earlier value from the same source.`,
    summary.signalsWaiting > 0 &&
    `  ${summary.signalsWaiting} match no stored episode, and count only once it arrives. Check the ids if none will.`,
    summary.batch === undefined
      ? `Nothing new: ${store} is unchanged.`
      : `Stored as batch ${summary.batch} in ${store}.`,
  ];
  return lines.filter(Boolean).join("\n");
}
