/**
 * A journal as events for the store: ids, labels and numbers, and none of its text.
 *
 * @module
 */
import { features } from "../adapters/transcripts/steps.ts";
import { configHash, stableId } from "../events/ids.ts";
import type { Control, Episode, Outcome } from "../events/schema.ts";
import { logprobSignals } from "../model/answers.ts";
import { routeOf } from "../model/model.ts";
import { type JournalRecord, ofKind, type RecordOf } from "./journal/records.ts";
import { countedSteps, currencyOf, spendingOf, stepsOf } from "./journal/summary.ts";
import { rulesFor } from "./protocol.ts";

export interface RunEvents {
  episode: Episode;
  outcome: Outcome;
}

// A run that the harness stopped was still proceeding. It never declined.
const CONTROL: Record<RecordOf<"end">["ending"], Control> = {
  done: "proceed",
  stopped: "proceed",
  blocked: "abstain",
  needs_input: "ask_human",
};

/**
 * One episode for each commit. An open run has none yet, because a stored episode cannot change.
 *
 * What a run does after a person has answered its question goes to a task family of its own, `FAMILY/after-answer`.
 * So no family counts a run twice, and none mixes helped work with unattended work.
 */
export function eventsOf(records: readonly JournalRecord[]): RunEvents[] {
  const [start] = ofKind(records, "start");
  const commits = records.flatMap(({ kind }, index) => (kind === "commit" ? [index] : []));
  return commits.map((end, answers) => episodeOf(start!, records.slice(commits[answers - 1] ?? 0, end + 1), answers));
}

/** The family of the work that a run does after so many answers from a person. */
export function familyAfter(family: string, answers: number): string {
  return family + (["", "/after-answer"][answers] ?? `/after-answer-${answers}`);
}

function episodeOf(start: RecordOf<"start">, records: JournalRecord[], answers: number): RunEvents {
  const [end, verdict] = [ofKind(records, "end")[0]!, ofKind(records, "verdict")[0]!];
  const spending = spendingOf(records);
  // A request that got no reply may still have been billed.
  const known = (amount: number | null): number | null => (spending.steps > 0 ? amount : null);
  const episode_id = stableId("harness", start.run_id, answers);
  const episode: Episode = {
    type: "episode",
    episode_id,
    task_family: familyAfter(start.task_family, answers),
    decision_seam: "run_end",
    control: CONTROL[end.ending],
    predicted_success: end.confidence,
    prediction_source: end.confidence === null ? null : "verbal",
    signals: verdict.is_grounded === null ? null : [
      { source: "grounding", name: "is_grounded", value: Number(verdict.is_grounded), kind: "rank" },
      ...logprobSignals(ofKind(records, "reply").at(-1)?.answer_probability),
    ],
    run_id: start.run_id,
    cycle: answers,
    observed_at: end.at,
    task_id: start.task_id,
    trial: start.trial,
    refs: [{ kind: "journal", id: records.at(-1)!.sum }],
    model: start.model,
    route: routeOf(start.settings),
    actual_cost: known(spending.cost),
    currency: currencyOf([start, ...records]),
    calls: ofKind(records, "call").length,
    steps: spending.steps,
    useful_steps: stepsOf(records).filter(({ isFruitful }) => isFruitful).length,
    seconds: spending.seconds,
    input_tokens: known(spending.inputTokens),
    output_tokens: known(spending.outputTokens),
    ending: end.ending,
    stop_reason: end.stop_reason,
    is_synthetic: start.is_synthetic,
    monitor_version: `metacog-run-${start.metacog_version}`,
    config_hash: configHash([
      start.limits,
      start.prices,
      start.hooks_hash,
      rulesFor(start),
      ...start.command_limits ? [start.command_limits] : [],
    ]),
    ...start.agent && agentFields(start, records),
  };
  const outcome_source = verdict.outcome === "unknown" ? null : "deterministic_checker";
  return { episode, outcome: { type: "outcome", episode_id, outcome: verdict.outcome, outcome_source } };
}

/** What a command-line agent did is known only from its transcript, and which of its steps were useful not at all. */
function agentFields(start: RecordOf<"start">, records: JournalRecord[]): Partial<Episode> {
  const counted = ofKind(records, "agent")[0]?.counts?.features;
  return {
    route: `agent-${start.agent!.slice(0, 8)}`,
    signals: counted ? features(counted) : null,
    calls: counted?.tool_calls ?? null,
    steps: countedSteps(records),
    useful_steps: null,
    config_hash: configHash([start.limits, start.prices, start.command_limits, start.agent]),
  };
}
