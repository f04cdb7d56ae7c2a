/**
 * The figures that the store's own macros give for some blocks. Nothing is computed here.
 *
 * @module
 */
import type { Control } from "../src/events/schema.ts";
import type { Database } from "../src/store/mod.ts";
import { BASELINE } from "./simulated.ts";
import { type Block, MONITOR_SOURCE, STATED_SOURCE } from "./blocks.ts";

type Figure = number | null;

export const MONITORING_FIGURES = [
  "mean_confidence",
  "auroc",
  "auroc_low",
  "auroc_high",
  "brier",
  "brier_low",
  "brier_high",
  "ece",
  "ece_low",
  "ece_high",
] as const;

export interface Metrics extends Record<(typeof MONITORING_FIGURES)[number], Figure> {
  run_id: string;
  signal_source: string;
  success_rate: Figure;
  wilson_low: Figure;
  wilson_high: Figure;
  verdict: string;
}

export interface ControlEffect {
  run_id: string;
  chooser: string;
  control: Control;
  is_withheld: boolean;
  n_episodes: number;
  n_success: number;
  n_right_withholding: Figure;
  n_needless_withholding: Figure;
  n_unknown_withholding: Figure;
  total_cost: number;
}

export interface StoredFigures {
  metrics(block: Block, source: string): Metrics | undefined;
  controls(block: Block, source: string): ControlEffect[];
}

/** Every guess is scored, whether it was given or held back. The monitor is scored on the baseline's answers. */
export async function readFigures(db: Database, blocks: Block[]): Promise<StoredFigures> {
  const values = {
    runs: blocks.map(({ runId }) => runId),
    monitor: MONITOR_SOURCE,
    baseline: BASELINE,
  };
  await db.run(
    `create temp table bench_guesses as
    select task_family, signal_source, kind, score, answer_y as y, task_id, is_synthetic, run_id
    from _answered('forecasts')
    where run_id in (select unnest($runs)) and (signal_source <> $monitor or model = $baseline)`,
    values,
  );
  await db.run(
    `create temp table bench_choices as
    with own as (from episodes where run_id in (select unnest($runs)))
    select $stated as chooser, * from own
    union all
    select $monitor, * replace (shadow_control as control, outcome as plain_outcome) from own where model = $baseline`,
    { ...values, stated: STATED_SOURCE },
  );
  const metrics = await db.rows<Metrics>(
    `select run_id, signal_source, success_rate, wilson_low, wilson_high, verdict, ${MONITORING_FIGURES}
    from metrics(['run_id'], 'bench_guesses')`,
  );
  const controls = await db.rows<ControlEffect>("from control_effects_by(['run_id', 'chooser'], 'bench_choices')");
  return {
    metrics: ({ runId }, source) => metrics.find((row) => row.run_id === runId && row.signal_source === source),
    controls: ({ runId }, source) => controls.filter((row) => row.run_id === runId && row.chooser === source),
  };
}
