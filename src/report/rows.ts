/**
 * The columns that the report reads. The comments in `sql/` define them.
 *
 * @module
 */
import type { Figure } from "./numbers.ts";

type Figures<Name extends string> = Record<Name, Figure>;
type Counts<Name extends string> = Record<Name, number>;
type Estimates<Name extends string> = Figures<Name | `${Name}_low` | `${Name}_high`>;

/** What a row is about. */
export interface Subject {
  task_family: string;
  signal_source?: string | null;
  model_family?: string | null;
  model?: string | null;
  is_synthetic?: boolean;
  /** The routes that the row pools. */
  n_routes?: number;
}

export type Family =
  & Subject
  & Counts<"n_episodes" | "n" | "outcome_coverage" | "n_synthetic" | "n_with_task_id" | "n_dated">
  & Record<"first_day" | "last_day", string | null>;

export type Trust =
  & Subject
  & { verdict: "trust" | "trust_above_threshold" | "do_not_trust" | "insufficient_evidence" }
  & { failing_part: string | null; is_sampled: boolean; shown_threshold?: string }
  & Counts<"n_episodes" | "n_answers" | "n" | "n_tasks" | "n_errors" | "target">
  & Figures<"n_needed" | "threshold" | "coverage" | "n_kept" | "risk" | "failing_part_error_rate">
  & Figures<"error_rate_min" | "error_rate_max" | "n_labels">
  & Estimates<"error_rate">;

export type Pooling =
  & Subject
  & { ranking_holds: boolean; n_parts: number }
  & Record<"weak_part" | "miscalibrated_part", string | null>
  & Figures<"auroc_pooled" | "auroc_within" | "weak_part_auroc">;

export type Failure =
  & Subject
  & { episode_id: string; n_failures: number }
  & Record<"task_id" | "run_id" | "ref", string | null>
  & Figures<"score" | "trial">;

export type Rank =
  & Subject
  & Record<"figure" | "evidence", string>
  & Counts<"n_models" | "n_tasks">
  & Figures<"value" | "rank" | "rank_low" | "rank_high">;

export type Period =
  & Subject
  & { period_kind: string; period: string; alarm: boolean; alarm_figure: string | null }
  & Counts<"period_number" | "n">
  & Figures<"success_rate" | "wilson_low" | "wilson_high">
  & Estimates<"brier" | "auroc">;

export type Fitted =
  & Subject
  & Counts<"n_out_of_fold" | "n_from_monitor">
  & Record<"is_current" | "uses_record", boolean>;

export type Slice =
  & Subject
  & Record<"signal_source" | "verdict" | "worst_case_verdict" | "ranking_verdict" | "kind", string>
  /** All episodes of the model, with this signal or without. */
  & Counts<"n_runs">
  & Record<"is_near_chance" | "ranking_survives_unknowns", boolean>
  & Counts<"n_episodes" | "n" | "n_effective" | "n_tasks" | "n_success" | "n_distinct" | "outcome_coverage">
  & Figures<"success_rate" | "wilson_low" | "wilson_high" | "mean_confidence" | "brier_skill" | "mcb" | "dsc" | "unc">
  & Estimates<"brier" | "ece" | "auroc">;

export type Bin =
  & Subject
  & Counts<"bin_low" | "bin_high" | "n" | "n_effective">
  & Figures<"mean_confidence" | "success_rate" | "wilson_low" | "wilson_high">;

export type RiskPoint = Subject & Counts<"n_kept" | "episode_coverage" | "risk">;

export type Threshold =
  & Subject
  & { verdict: string; shown_threshold?: string }
  & Counts<"n" | "n_episodes" | "outcome_coverage" | "target">
  & Figures<"threshold" | "coverage" | "n_kept" | "n_unresolved" | "risk" | "risk_bound" | "error_rate">;

export type Comparison =
  & Subject
  & Record<"signal_a" | "signal_b" | "ranking_verdict" | "calibration_verdict", string>
  & Counts<"n" | "n_effective">
  & Figures<"auroc_a" | "auroc_b" | "ece_a" | "ece_b">
  & Estimates<"auroc_difference" | "ece_difference">;

export type Health =
  & Subject
  & { is_constant: boolean | null }
  & Counts<"n_episodes" | "n_forecasts" | "n_dark" | "dark_share" | "outcome_coverage" | "n_repeated">
  & Figures<"forecast_outcome_coverage" | "mean_spread" | "zero_spread_share">;

export type Agent =
  & Subject
  & { evidence: string; currency: string | null; has_mixed_currencies: boolean }
  & Counts<"n_runs" | "n_tasks" | "outcome_coverage" | "n_done_claims" | "n_false_done" | "n_done_unresolved">
  & Figures<"pass_1_min" | "pass_1_max" | "total_cost">
  & Estimates<"pass_1" | "false_done_rate" | "no_claim_rate" | "cost_per_accepted" | "accepted_per_hour">;

export type PassK =
  & Subject
  & { evidence: string }
  & Counts<"k" | "n_tasks" | "n" | "n_unresolved">
  & Figures<"pass_1_same_tasks">
  & Estimates<"pass_hat_k" | "pass_at_k">;

export type ControlEffect =
  & Subject
  & { control: string; currency: string | null }
  & Counts<"n_episodes" | "coverage" | "n" | "n_effective" | "n_answer_known">
  & Counts<"n_cost" | "n_cost_vs_plain" | "n_calls_vs_plain">
  & Figures<"success_rate" | "wilson_low" | "wilson_high" | "mean_cost" | "cost_vs_plain" | "calls_vs_plain">
  & Figures<"n_right_withholding" | "n_needless_withholding" | "n_unknown_withholding">;

export type Benefit =
  & Subject
  & { verdict: string; harmed_part?: string }
  & Counts<"n_episodes" | "n_paired" | "n_effective" | "n_changed" | "exact_share" | "benefit_min" | "benefit_max">
  & Counts<"utility_success" | "utility_withhold" | "utility_failure">
  & Estimates<"benefit">;

/** The rows of each table, under the name of its CSV file. */
export interface Results {
  task_families: Family[];
  metrics_by_model: Slice[];
  calibration_bins: Bin[];
  risk_coverage: RiskPoint[];
  thresholds: Threshold[];
  signal_comparisons: Comparison[];
  monitor_health: Health[];
  agent_reliability: Agent[];
  pass_k: PassK[];
  control_effects: ControlEffect[];
  intervention_benefit: Benefit[];
  trust: Trust[];
  pooling: Pooling[];
  ranks: Rank[];
  drift: Period[];
  fitted_signals: Fitted[];
  confident_failures: Failure[];
}

/** The value of `_min_outcomes()` in SQL. */
export const MIN_OUTCOMES = 30;

/** Below this share of episodes with an outcome, the gap is a finding of its own. */
export const ENOUGH_COVERAGE = 0.9;

/** Whether a row rests on too few tasks, or else independent outcomes, to be relied on. */
export function isThin(row: { n_effective: number } | { n_tasks: number }): boolean {
  return ("n_tasks" in row ? row.n_tasks : row.n_effective) < MIN_OUTCOMES;
}

/** The same for every row of one slice. */
export function sliceKey(row: Subject): string {
  return JSON.stringify([row.task_family, row.signal_source, row.model_family, row.model]);
}

/** The same for every row of one model in one task family. */
export function agentKey(row: Subject): string {
  return JSON.stringify([row.task_family, row.model]);
}

/** The model's name, or else its family's. */
export function modelOf(row: Subject): string | null {
  return row.model ?? row.model_family ?? null;
}

/** Whether a slice's signal is a monitor that metacog fitted, and not something that the agent logged. */
export function fittedTest({ fitted_signals }: Results): (row: Subject) => boolean {
  const key = (row: Subject): string => agentKey(row) + row.signal_source;
  const fitted = new Set(fitted_signals.map(key));
  return (row) => fitted.has(key(row));
}

/** The distinct values, in their first order. */
export function distinct<Row, Value>(rows: Row[], value: (row: Row) => Value): Value[] {
  return [...new Set(rows.map(value))];
}

/** The sum of a count over rows. */
export function total<Row>(rows: Row[], value: (row: Row) => number): number {
  return rows.reduce((sum, row) => sum + value(row), 0);
}

/** The results of each task family, in the order of `task_families`. */
export function byFamily(results: Results): Results[] {
  return divided(results, (row) => row.task_family, results.task_families.map((row) => row.task_family));
}

/** The results of each of these models. Tables that are not per model give the rows of the model without a name. */
export function byModel(results: Results, models: (string | null)[]): Results[] {
  return divided(results, (row) => row.model ?? null, models);
}

function divided<Key>(results: Results, keyOf: (row: Subject) => Key, keys: Key[]): Results[] {
  const tables = Object.entries(results).map(([table, rows]: [string, Subject[]]) =>
    [table, Map.groupBy(rows, keyOf)] as const
  );
  return keys.map((key) =>
    Object.fromEntries(tables.map(([table, groups]) => [table, groups.get(key) ?? []])) as unknown as Results
  );
}

/** Per model, the row with the most repeats that enough tasks reach, or else the one with the most repeats. */
export function mostRepeats(rows: PassK[]): PassK[] {
  return [...Map.groupBy(rows.filter(({ k, n_tasks }) => k > 1 && n_tasks > 0), sliceKey).values()]
    .map((ks) => ks.findLast((row) => !isThin(row)) ?? ks.at(-1)!);
}
