/**
 * Every limit, checked before each request. A run's limit ends it; a campaign's only pauses it, because how much was
 * left when its turn came says nothing about the model.
 *
 * @module
 */
import { fruitlessCalls } from "./dead_ends.ts";
import {
  type Entry,
  type JournalRecord,
  type Limits,
  ofKind,
  type PauseReason,
  progressOf,
  type StopReason,
} from "./journal/records.ts";
import { type Spending, spendingOf } from "./journal/summary.ts";

export interface Budget {
  steps?: number;
  seconds?: number;
  cost?: number;
}

export function runLimitReached(limits: Limits, records: readonly JournalRecord[]): StopReason | undefined {
  const { steps, seconds, cost } = spendingOf(records);
  if (limits.dead_end && Math.max(...fruitlessCalls(records).values()) >= limits.dead_end.stop_after) return "dead_end";
  if (unreadableInARow(records) >= limits.unreadable_replies) {
    // What the provider withheld may have been right.
    const replies = ofKind(records, "reply").slice(-limits.unreadable_replies);
    return replies.some(({ finish }) => finish === "filtered") ? "content_filter" : "unreadable_replies";
  }
  if (steps >= limits.steps) return "step_budget";
  if (seconds >= limits.seconds) return "time_budget";
  if (limits.cost !== null && cost === null) return "cost_unknown";
  if (limits.cost !== null && cost! >= limits.cost) return "cost_budget";
}

export function campaignLimitReached(budget: Budget, runs: Spending[]): PauseReason | undefined {
  const total = (field: keyof Budget): number =>
    Number(runs.reduce((sum, run) => sum + (run[field] ?? NaN), 0).toPrecision(12));
  if (total("steps") >= (budget.steps ?? Infinity)) return "campaign_step_budget";
  if (total("seconds") >= (budget.seconds ?? Infinity)) return "campaign_time_budget";
  if (budget.cost !== undefined && Number.isNaN(total("cost"))) return "campaign_cost_unknown";
  if (total("cost") >= (budget.cost ?? Infinity)) return "campaign_cost_budget";
}

function unreadableInARow(records: readonly JournalRecord[]): number {
  const kinds = progressOf(records).map(({ kind }) => kind).filter((kind) => kind !== "reply");
  return kinds.length - 1 - kinds.findLastIndex((kind) => kind !== "correction");
}

export function stop(reason: StopReason): Entry {
  return { kind: "end", ending: "stopped", stop_reason: reason, text: null, confidence: null };
}
