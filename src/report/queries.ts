/**
 * The query behind each table. The report computes no metric of its own.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import type { Table } from "../text/formats.ts";
import { shellWord } from "../text/shell.ts";
import { shortThreshold } from "./numbers.ts";
import { agentKey, type Results, sliceKey, type Subject } from "./rows.ts";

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
  /** The data set's name, in place of those of the imported files. */
  name?: string;
  /** An SQL condition on the episodes. */
  where?: string;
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
    task_families: "select task_family, count(*) as n_episodes, count(y) as n, n / n_episodes as outcome_coverage, " +
      "count(*) filter (is_synthetic) as n_synthetic, bool_or(is_synthetic) as is_synthetic, " +
      "count(task_id) as n_with_task_id, count(observed_at) as n_dated, " +
      "min(observed_at)::date::text as first_day, max(observed_at)::date::text as last_day " +
      "from episodes group by task_family order by task_family",
    metrics_by_model: "from metrics_by_model",
    calibration_bins: "from calibration_bins",
    // The widest threshold in each percent of coverage: at most 100 exact points of each curve.
    risk_coverage: "select task_family, signal_source, model_family, model, min(threshold) as threshold, " +
      "max(n_kept) as n_kept, max(n_errors) as n_errors, max(coverage) as coverage, arg_max(risk, n_kept) as risk, " +
      "max(episode_coverage) as episode_coverage from risk_coverage " +
      "group by task_family, signal_source, model_family, model, ceil(100 * coverage) " +
      "order by task_family, signal_source, model_family, model, n_kept",
    thresholds: `from thresholds_at(target := ${target}, confidence := ${confidence})`,
    signal_comparisons: "from signal_comparisons",
    monitor_health: "from monitor_health",
    agent_reliability: "from agent_reliability",
    pass_k: "from pass_k",
    control_effects: "from control_effects",
    intervention_benefit:
      `from intervention_benefit_by([], success := ${success}, withhold := ${withhold}, failure := ${failure})`,
    fitted_signals: "from fitted_signals",
    trust: `from trust_at(target := ${target}, confidence := ${confidence})`,
    pooling: "from pooling",
    ranks: "from ranks_by([], 'success_rate')",
    drift: "from drift where signal_source is not null",
    confident_failures: "from confident_failures",
  };
}

/** Results that later queries build on are kept as tables, under these names. */
const KEPT: Record<string, string> = {
  metrics_by_model: "_report_metrics",
  fitted_signals: "_report_fitted",
};

/** Whether each of these tables can have a row, going by the results before it. If not, it is not even planned. */
const IS_POSSIBLE: Record<string, (results: Results, hasParts: boolean) => boolean> = {
  pooling: (results, hasParts) => hasParts && results.metrics_by_model.length > 0,
  ranks: ({ task_families, agent_reliability }) =>
    agent_reliability.length > task_families.length && task_families.some((row) => row.n_with_task_id > 0),
  drift: (results) => results.metrics_by_model.length > 0,
};

/** Runs every query once. */
export async function readResults(
  db: Database,
  options: ReportOptions,
): Promise<{ results: Results; sources: Source[] }> {
  const filter = options.where === undefined ? "" : ` --where ${shellWord(options.where)}`;
  const hasParts = await db.value<boolean>("select exists(from _parts)");
  const sources: Source[] = [];
  const results = {} as Results;
  for (const [name, sql] of Object.entries(queries(options))) {
    Object.assign(results, { [name]: [] });
    if (IS_POSSIBLE[name]?.(results, hasParts) === false) continue;
    if (KEPT[name]) await db.run(`create temp table ${KEPT[name]} as ${sql}`);
    const table = await db.table(KEPT[name] ? `from ${KEPT[name]}` : sql);
    sources.push({ name, table, origin: { command: `metacog sql "${sql}"${filter} --format csv` } });
    const records = table.rows.map((row) => Object.fromEntries(table.columns.map((column, at) => [column, row[at]])));
    Object.assign(results, { [name]: records });
  }
  await addCautions(db, results, options);
  addShownThresholds(results);
  addAgentCounts(results);
  return { results, sources };
}

async function addCautions(
  db: Database,
  results: Results,
  { success, withhold, failure }: ReportOptions,
): Promise<void> {
  const rows = await db.rows<Subject>(`from _ranking_cautions('${KEPT.metrics_by_model}')`);
  const cautions = new Map(rows.map((row) => [sliceKey(row), row]));
  for (const slice of results.metrics_by_model) Object.assign(slice, cautions.get(sliceKey(slice)));
  for (const benefit of results.intervention_benefit.filter(({ verdict }) => verdict === "helps")) {
    benefit.harmed_part = await db.value<string>(
      `with divided as (from _in_parts('episodes') where task_family = $1)
      select min(_part)
      from intervention_benefit_by(['_part'], 'divided', success := ${success}, withhold := ${withhold}, failure := ${failure})
      where verdict = 'harms'`,
      [benefit.task_family],
    ) ?? undefined;
  }
}

function addShownThresholds({ thresholds, trust }: Results): void {
  for (const row of [...thresholds, ...trust]) {
    if (row.threshold === null) continue;
    row.shown_threshold = shortThreshold(row.threshold, (row as { score_below?: number }).score_below);
  }
}

/** Every row of a model learns how many routes it pools, and every slice how many episodes its model has. */
function addAgentCounts(results: Results): void {
  const agents = new Map(results.agent_reliability.map((row) => [agentKey(row), row]));
  for (const slice of results.metrics_by_model) slice.n_runs = agents.get(agentKey(slice))?.n_runs ?? slice.n_episodes;
  for (const row of Object.values(results).flat() as Subject[]) {
    if ("model" in row && !("episode_id" in row)) row.n_routes ??= agents.get(agentKey(row))?.n_routes;
  }
}
