/**
 * The columns that the report reads. The comments in `sql/` define them.
 *
 * @module
 */
import type { Standing } from "../review/choose.ts";
import type { Figure } from "./numbers.ts";

type Figures<Name extends string> = Record<Name, Figure>;
type Counts<Name extends string> = Record<Name, number>;
type Labels<Name extends string> = Record<Name, string | null>;
type Estimates<Name extends string> = Figures<Name | `${Name}_low` | `${Name}_high`>;

/** What a row is about. */
export interface Subject {
  task_family: string;
  signal_source?: string | null;
  model_family?: string | null;
  model?: string | null;
  is_synthetic?: boolean;
}

export type Family =
  & Subject
  & Counts<"n_episodes" | "n" | "n_synthetic" | "n_dated" | "n_done_claims" | "n_done_unresolved">
  & { is_watched: boolean }
  & Labels<"first_day" | "last_day">;

export type Trust =
  & Subject
  & { verdict: "trust" | "trust_above_threshold" | "do_not_trust" | "insufficient_evidence" }
  & { is_sampled: boolean; needs_record: boolean | null }
  & Labels<"failing_part" | "new_task_signal_source">
  & Counts<"n_episodes" | "n_answers" | "n" | "n_tasks" | "n_effective" | "n_errors" | "target">
  & Figures<"n_needed" | "threshold" | "score_below" | "coverage" | "risk" | "failing_part_error_rate">
  & Figures<"new_task_threshold">
  & Estimates<"error_rate">;

export type Finding =
  & Subject
  & { level: "problem" | "open" | "good" | "note"; finding: string; figure: string; n: number }
  & Record<"is_resolved_only" | "is_fitted" | "is_too_close", boolean>
  & Labels<"part">
  & Figures<"part_value" | "n_rivals" | "n_others" | "n_left_out" | "n_failure" | "n_without_ending">
  & Estimates<"value">;

export type Task = Subject & { task_id: string } & Counts<"n_done_claims" | "n_false_done">;

export type Saving = Subject & Counts<"n_claims" | "n_reviewed" | "share_reviewed">;

export type TurnShares =
  & Subject
  & Labels<"project">
  & Counts<"n_turns" | `n_${"passed" | "failed" | "stale" | "none" | "unreadable"}`>
  & Counts<`${"passed" | "failed" | "stale" | "none"}_share`>;

export type Turn = Subject & Labels<"project" | "ended_at"> & { episode_id: string; turn: number; evidence: Untested };
type Untested = "failed" | "stale" | "none";

export type Failure =
  & Subject
  & { episode_id: string; is_fitted: boolean | null; score: Figure }
  & Labels<"task_id" | "ref">;

export type Rank = Subject & Figures<"rank" | "rank_low" | "rank_high">;

export type Period =
  & Subject
  & { period_kind: string; period: string; alarm: boolean; n: number }
  & Figures<"success_rate" | "wilson_low" | "wilson_high">
  & Estimates<"auroc">;

export type Slice =
  & Subject
  & { signal_source: string; kind: string }
  & Counts<"n" | "n_effective" | "n_tasks" | "n_models">
  & Figures<"auroc_within_models">
  & Estimates<"ece" | "auroc">;

export type Bin =
  & Subject
  & Counts<"bin_low" | "bin_high" | "n" | "n_effective">
  & Figures<"mean_confidence" | "success_rate" | "wilson_low" | "wilson_high">;

export type RiskPoint = Subject & Counts<"n_kept" | "episode_coverage" | "risk">;

export type Threshold =
  & Subject
  & { verdict: string; target: number }
  & Figures<"threshold" | "score_below" | "coverage" | "risk">;

export type Agent =
  & Subject
  & { has_mixed_currencies: boolean }
  & Labels<"currency">
  & Counts<"n_runs" | "n_tasks" | "outcome_coverage">
  & Figures<"pass_1_min" | "pass_1_max">
  & Estimates<"pass_1" | "no_claim_rate" | "cost_per_accepted">;

export type PassK = Subject & Counts<"k" | "n_tasks"> & Estimates<"pass_hat_k" | "pass_at_k">;

export type Policy =
  & Subject
  & { policy: "once" | "retry" | "best_of" | "escalate"; is_efficient: boolean | null }
  & { cost_measure: "cost" | "output_tokens" | null }
  & Labels<"then_model" | "currency">
  & Counts<"k" | "n_tasks">
  & Figures<"threshold" | "cost" | "output_tokens" | "cost_ratio" | "false_claim_rate">
  & Estimates<"success_rate" | "gain">;

export type ControlEffect =
  & Subject
  & { control: string }
  & Counts<"n_episodes" | "n">
  & Figures<"success_rate" | "wilson_low" | "wilson_high" | "n_right_withholding" | "n_needless_withholding">;

export type Benefit =
  & Subject
  & { verdict: string }
  & Counts<"n_paired" | "n_changed" | "exact_share">
  & Estimates<"benefit">;

/** The rows of each table that is shown, under the name of its CSV file. */
export interface Results {
  task_families: Family[];
  trust: Trust[];
  findings: Finding[];
  fitted_signals: Subject[];
  tasks: Task[];
  review_savings: Saving[];
  reviews: Standing[];
  turn_evidence: TurnShares[];
  untested_turns: Turn[];
  failed_turns: Turn[];
  metrics_by_model: Slice[];
  metrics_by_model_family: Slice[];
  calibration_bins_by_model_family: Bin[];
  risk_coverage: RiskPoint[];
  thresholds: Threshold[];
  agent_reliability: Agent[];
  pass_k: PassK[];
  ranks: Rank[];
  policies: Policy[];
  control_effects: ControlEffect[];
  intervention_benefit: Benefit[];
  drift: Period[];
  confident_failures: Failure[];
}

/** The value of `_min_outcomes()` in SQL. */
export const MIN_OUTCOMES = 30;

/** Whether a row rests on too few tasks, or else independent outcomes, to be relied on. */
export function isThin(row: { n_effective: number } | { n_tasks: number }): boolean {
  return ("n_tasks" in row ? row.n_tasks : row.n_effective) < MIN_OUTCOMES;
}

/** Whether the checked answers can stand for all. Those of a review cannot: it picks the doubtful ones. */
export const isRepresentative = (row: Trust): boolean => row.is_sampled || (row.n > 0 && row.n >= 0.9 * row.n_answers);

/** The same for every row of one model in one task family. */
export const agentKey = (row: Subject): string => JSON.stringify([row.task_family, row.model]);

/** The same for every row of one of its signals. */
export const signalKey = (row: Subject): string => agentKey(row) + row.signal_source;

/** As `signalKey`, but it keeps apart unnamed models of different families. */
export const sliceKey = (row: Subject): string => JSON.stringify([signalKey(row), row.model_family]);

export const byFamily = <Row extends Subject>(rows: Row[]): Map<string, Row[]> =>
  Map.groupBy(rows, (row) => row.task_family);

/** The distinct values, in their first order. */
export function distinct<Row, Value>(rows: Row[], value: (row: Row) => Value): Value[] {
  return [...new Set(rows.map(value))];
}

/** The sum of a count over rows. */
export function total<Row>(rows: Row[], value: (row: Row) => number): number {
  return rows.reduce((sum, row) => sum + value(row), 0);
}

/** The `most` largest rows, in their own order. */
export function largest<Row>(rows: Row[], most: number, size: (row: Row) => number): Row[] {
  const kept = new Set(rows.toSorted((a, b) => size(b) - size(a)).slice(0, most));
  return rows.filter((row) => kept.has(row));
}
