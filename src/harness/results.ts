/**
 * A campaign's results, for the person who started it.
 *
 * @module
 */
import type { Campaign, CampaignRun } from "./campaign.ts";
import { ofKind } from "./journal/records.ts";
import { countedSteps, summarizeRun } from "./journal/summary.ts";

/** One row for a run. A run that is still open, or has not started, has no outcome. */
export function rowOf({ task, trial, records }: CampaignRun) {
  const summary = summarizeRun(records);
  const [end, verdict] = summary?.isCommitted ? [ofKind(records, "end").at(-1), ofKind(records, "verdict").at(-1)] : [];
  const last = records.at(-1);
  const reasons = verdict ? [...verdict.reasons, ofKind(records, "agent").at(-1)?.note] : [];
  return {
    task_id: task.id,
    trial,
    ending: summary?.ending ?? null,
    stop_reason: summary?.stopReason ?? null,
    outcome: verdict?.outcome ?? null,
    confidence: end?.confidence ?? null,
    is_grounded: verdict?.is_grounded ?? null,
    steps: countedSteps(records),
    cost: summary?.spending.steps ? summary.spending.cost : null,
    /** What the model said at the end. */
    said: end?.text ?? null,
    why: (last?.kind === "pause" ? last.detail : reasons.filter(Boolean).join("; ")) || null,
  };
}

/** One line on a run whose turn is over. */
export function describeRun(run: CampaignRun): string {
  const { task_id, trial, ending, stop_reason, outcome, said, why } = rowOf(run);
  const verdict = outcome ? { success: "accepted", failure: "not accepted", unknown: "not judged" }[outcome] : "paused";
  const how = stop_reason ?? `${ending} ${JSON.stringify(said!.length > 200 ? `${said!.slice(0, 200)}...` : said)}`;
  return `${task_id} #${trial}: ${verdict}, ${how}${why ? ` (${why})` : ""}`;
}

/** The totals, and what the user can do next. */
export function describeCampaign({ runs, halt }: Campaign): string[] {
  const rows = runs.map(rowOf);
  const count = (isCounted: (row: typeof rows[number]) => boolean): number => rows.filter(isCounted).length;
  const claims = count(({ ending, outcome }) => ending === "done" && outcome !== null && outcome !== "unknown");
  const falseClaims = count(({ ending, outcome }) => ending === "done" && outcome === "failure");
  const steps = rows.reduce((sum, row) => sum + (row.steps ?? NaN), 0);
  const unjudged = count(({ outcome }) => outcome === "unknown");
  const unfinished = count(({ outcome }) => outcome === null);
  const waiting = count(({ ending, outcome }) => ending === "needs_input" && outcome !== null);
  const remedy = halt?.startsWith("campaign_") ? "Raise or drop the campaign's budget" : "Put right what failed";
  return [
    `Accepted ${count(({ outcome }) => outcome === "success")} of ${rows.length} runs. ` +
    `False "done": ${falseClaims} of ${claims} claims. Steps: ${
      Number.isNaN(steps) ? "not counted without transcripts" : steps
    }.`,
    unjudged > 0 && `Not judged, and stored with an unknown outcome: ${unjudged}.`,
    runs[0]!.model.isSynthetic && "The model is scripted, so these figures are synthetic.",
    unfinished > 0 &&
    `Unfinished, and not stored: ${unfinished}${halt ? ` (${halt})` : ""}. ${remedy}, and run again to resume.`,
    waiting > 0 && `Ended with a question: ${waiting}. To go on, run that task again with --answer TEXT.`,
  ].filter((line) => line !== false);
}
