/**
 * What a journal says about its run.
 *
 * @module
 */
import { BILLED_CURRENCY } from "../../model/model.ts";
import {
  type AgentCounts,
  type JournalRecord,
  ofKind,
  type PauseReason,
  progressOf,
  type RecordOf,
  type StopReason,
} from "./records.ts";

/** One reply of the model, and what came of it. */
export interface Step {
  /** The call found or wrote something new, or the reply was the agent's own ending. */
  isFruitful: boolean;
}

/** Null is unknown: one reply without a count makes the total unknown. */
export interface Spending {
  steps: number;
  seconds: number;
  inputTokens: number | null;
  outputTokens: number | null;
  cost: number | null;
}

export interface RunSummary {
  start: RecordOf<"start">;
  /** Whether a commit mark closes the run. An open run can be resumed, and has no outcome yet. */
  isCommitted: boolean;
  /** A paused run is `stopped`. One that breaks off with no word is `crashed`, or is still running. */
  ending: "done" | "blocked" | "needs_input" | "stopped" | "crashed";
  /** Null when the agent ended the run itself. */
  stopReason: StopReason | PauseReason | "interrupted" | null;
  outcome: "success" | "failure" | "unknown";
  steps: Step[];
  spending: Spending;
}

/** Undefined for a journal that was cut off within its first record. */
export function summarizeRun(records: readonly JournalRecord[]): RunSummary | undefined {
  const [start] = records;
  if (start?.kind !== "start") return undefined;
  const sinceAnswer = records.slice(records.findLastIndex(({ kind }) => kind === "answer") + 1);
  const [end] = ofKind(sinceAnswer, "end");
  const last = records.findLast(({ kind }) => kind !== "tail_set_aside")!;
  const isCommitted = progressOf(records).at(-1)!.kind === "commit";
  return {
    start,
    isCommitted,
    ending: end?.ending ?? (last.kind === "pause" ? "stopped" : "crashed"),
    stopReason: end ? end.stop_reason : last.kind === "pause" ? last.reason : "interrupted",
    outcome: isCommitted ? ofKind(sinceAnswer, "verdict")[0]?.outcome ?? "unknown" : "unknown",
    steps: stepsOf(records),
    spending: spendingOf(records),
  };
}

export function stepsOf(records: readonly JournalRecord[]): Step[] {
  const steps: Step[] = [];
  for (const record of records) {
    if (record.kind === "reply") steps.push({ isFruitful: false });
    const step = steps.at(-1);
    if (!step) continue;
    if (record.kind === "result") step.isFruitful = record.is_fruitful;
    if (record.kind === "end" && record.ending !== "stopped") step.isFruitful = true;
  }
  return steps;
}

/** The unit of a run's cost. Without declared prices, any cost is one that the provider stated. */
export function currencyOf(records: readonly JournalRecord[]): string | undefined {
  const isBilled = [...ofKind(records, "reply"), ...agentUsage(records)].some(({ cost }) => cost !== null);
  return ofKind(records, "start")[0]?.prices?.currency ?? (isBilled ? BILLED_CURRENCY : undefined);
}

function agentUsage(
  records: readonly JournalRecord[],
): Pick<AgentCounts, "steps" | "input_tokens" | "output_tokens" | "cost">[] {
  const unknown = { steps: null, input_tokens: null, output_tokens: null, cost: null };
  return ofKind(records, "agent").map(({ counts }) => counts ?? unknown);
}

/** A run's steps, or null if an agent's turn left no transcript to count. */
export function countedSteps(records: readonly JournalRecord[]): number | null {
  return agentUsage(records).some(({ steps }) => steps === null) ? null : spendingOf(records).steps;
}

/** What a stretch of records used. For the budgets, an agent's turn without a transcript is one step. */
export function spendingOf(records: readonly JournalRecord[]): Spending {
  const replies = ofKind(records, "reply");
  const turns = agentUsage(records);
  const billed = [...replies, ...turns, ...ofKind(records, "failed_try").flatMap((failure) => failure.billed ?? [])];
  const total = (field: "input_tokens" | "output_tokens" | "cost"): number | null =>
    billed.some((reply) => reply[field] === null) ? null : billed.reduce((sum, reply) => sum + reply[field]!, 0);
  const cost = total("cost");
  return {
    steps: turns.reduce((sum, { steps }) => sum + (steps ?? 1), replies.length),
    seconds: Number(((records.at(-1)?.seconds ?? 0) - (records[0]?.seconds ?? 0)).toFixed(3)),
    inputTokens: total("input_tokens"),
    outputTokens: total("output_tokens"),
    // Without rounding, ten replies at 0.1 would stay below a budget of 1.
    cost: cost === null ? null : Number(cost.toPrecision(12)),
  };
}
