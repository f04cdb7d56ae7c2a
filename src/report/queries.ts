/**
 * The query behind each table. The report computes no metric of its own.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import type { Table } from "../text/formats.ts";
import { type Results, sliceKey, type Subject } from "./rows.ts";

export interface ReportOptions {
  /** The highest acceptable error rate. */
  target: number;
  /** The chance that a threshold's bound holds. */
  confidence: number;
  /** What a success, a withheld answer and a failure are worth. */
  success: number;
  withhold: number;
  failure: number;
  /** Show every family, row and chart, however large the page becomes. */
  full: boolean;
}

/** A table as it goes to `tables/NAME.csv`. */
export interface Source {
  name: string;
  table: Table;
  /** The shell command that prints the same bytes, or else how the table was made. */
  origin: { command: string } | { description: string };
}

export const csvPath = (table: string): string => `tables/${table}.csv`;

// No query holds a user's text, and none holds ", $, ! or a backslash, so that each can go between double quotes.
function queries({ target, confidence, success, withhold, failure }: ReportOptions): Record<keyof Results, string> {
  return {
    task_families:
      "select task_family, count(*) as n_episodes, count(y) as n, ratio(n, n_episodes) as outcome_coverage, " +
      "count(*) filter (is_synthetic) as n_synthetic, n_synthetic > 0 as is_synthetic " +
      "from episodes group by task_family order by task_family",
    metrics_by_model: "from metrics_by_model",
    calibration_bins: "from calibration_bins",
    // The widest threshold in each percent of coverage, and the first: at most 101 exact points of each curve.
    risk_coverage: "from risk_coverage " +
      "window surer as (partition by task_family, signal_source, model_family, model order by n_kept) " +
      "qualify row_number() over surer = 1 or ceil(100 * coverage) is distinct from lead(ceil(100 * coverage)) over surer " +
      "order by task_family, signal_source, model_family, model, n_kept",
    thresholds: `from thresholds_by(['model_family', 'model'], target := ${target}, confidence := ${confidence})`,
    signal_comparisons: "from signal_comparisons",
    monitor_health: "from monitor_health",
    agent_reliability: "from agent_reliability",
    pass_k: "from pass_k",
    control_effects: "from control_effects",
    intervention_benefit:
      `from intervention_benefit_by([], success := ${success}, withhold := ${withhold}, failure := ${failure})`,
  };
}

/** Runs every query once. */
export async function readResults(
  db: Database,
  options: ReportOptions,
): Promise<{ results: Results; sources: Source[] }> {
  const sources: Source[] = [];
  for (const [name, sql] of Object.entries(queries(options))) {
    sources.push({ name, table: await db.table(sql), origin: { command: `metacog sql "${sql}" --format csv` } });
  }
  const records = ({ columns, rows }: Table): object[] =>
    rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
  const results = Object.fromEntries(sources.map(({ name, table }) => [name, records(table)]));
  const cautions = await db.rows<Subject>("from _ranking_cautions('metrics_by_model')");
  const byKey = new Map(cautions.map((row) => [sliceKey(row), row]));
  for (const slice of results.metrics_by_model as Subject[]) Object.assign(slice, byKey.get(sliceKey(slice)));
  return { results: results as unknown as Results, sources };
}
