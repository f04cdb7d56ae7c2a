/**
 * What a task family's outcomes, endings, costs and controls show, with or without a signal.
 *
 * @module
 */
import { agentChart } from "../charts/mod.ts";
import { aside, type Block, note, type Text, text } from "../document.ts";
import { amount, count, counted, percent, range, threePlaces } from "../numbers.ts";
import { type Agent, type Benefit, type ControlEffect, isThin, MIN_OUTCOMES, mostRepeats } from "../rows.ts";
import type { PassK } from "../rows.ts";
import { sampleSize } from "./signals.ts";
import { type Column, figure, label, largest, MODEL, tableOf, verdict, words } from "./table.ts";

const MOST_CHART_ROWS = 20;

export function reliability(agents: Agent[], most: number): Block[] {
  return tableOf<Agent>(agents, {
    source: "agent_reliability",
    columns: [
      MODEL,
      figure("Runs", count, "n_runs"),
      figure("Tasks with an outcome", count, "n_tasks"),
      figure("Solved (pass@1)", percent, "pass_1", "pass_1_low", "pass_1_high"),
      {
        heading: "Unknown outcomes allow",
        isNumeric: true,
        cell: (row) => (row.outcome_coverage < 1 ? [range(percent, row.pass_1_min, row.pass_1_max)] : null),
      },
      figure('False "done"', percent, "false_done_rate", "false_done_rate_low", "false_done_rate_high"),
      figure("Ended without a claim", percent, "no_claim_rate", "no_claim_rate_low", "no_claim_rate_high"),
      figure("Cost per success", amount, "cost_per_accepted", "cost_per_accepted_low", "cost_per_accepted_high"),
      label("Currency", (row) => (row.has_mixed_currencies ? "several" : row.currency)),
      figure("Successes per hour", amount, "accepted_per_hour", "accepted_per_hour_low", "accepted_per_hour_high"),
    ],
    legend: "Each episode is a run. Intervals take tasks, not runs, as the sample. " +
      "Figures for cost and time cover only the runs that record them.",
    size: (row) => row.n_runs,
    most,
    isThin,
  });
}

export function successChart(agents: Agent[]): Block[] {
  const rated = agents.filter(({ pass_1 }) => pass_1 !== null);
  if (!rated.length) return [];
  const drawn = largest(rated, MOST_CHART_ROWS, (row) => row.n_tasks);
  const chart: Block = { kind: "charts", charts: [agentChart(drawn)] };
  if (drawn.length === rated.length) return [chart];
  return [chart, note([`The chart shows the ${drawn.length} of ${counted(rated.length, "model")} with most tasks.`])];
}

export function repeats(rows: PassK[], most: number): Block[] {
  return tableOf<PassK>(mostRepeats(rows), {
    source: "pass_k",
    columns: [
      MODEL,
      figure("Runs per task (k)", count, "k"),
      figure("Tasks", count, "n_tasks"),
      figure("One run succeeds", percent, "pass_1_same_tasks"),
      figure("All k succeed (pass^k)", percent, "pass_hat_k", "pass_hat_k_low", "pass_hat_k_high"),
      figure("Any succeeds (pass@k)", percent, "pass_at_k", "pass_at_k_low", "pass_at_k_high"),
    ],
    legend: `The highest k that ${MIN_OUTCOMES} tasks reach, or else the highest of all; the file has every k.`,
    size: (row) => row.n_tasks,
    most,
    isThin,
  });
}

/** Nothing where the agent always proceeded and no cost or call can be set against the plain path. */
export function controls(rows: ControlEffect[]): Block[] {
  const isPlain = (row: ControlEffect): boolean =>
    row.control === "proceed" && row.cost_vs_plain === null && row.calls_vs_plain === null;
  return tableOf<ControlEffect>(rows.every(isPlain) ? [] : rows, {
    source: "control_effects",
    columns: [
      label("Control", (row) => row.control),
      figure("Episodes", count, "n_episodes"),
      figure("Share", percent, "coverage"),
      { heading: "n", isNumeric: true, cell: sampleSize },
      figure("Success rate", percent, "success_rate", "wilson_low", "wilson_high"),
      figure("Rightly withheld", count, "n_right_withholding"),
      figure("Needlessly withheld", count, "n_needless_withholding"),
      figure("Withheld, not knowable", count, "n_unknown_withholding"),
      partialMean("Mean cost", "mean_cost", "n_cost"),
      partialMean("Cost over plain", "cost_vs_plain", "n_cost_vs_plain"),
      label("Currency", (row) => row.currency),
      partialMean("Calls over plain", "calls_vs_plain", "n_calls_vs_plain"),
    ],
    legend: "The agent chose the control, so a gap between two rows is not an effect of choosing it.",
    size: (row) => row.n_episodes,
    most: Infinity,
    isThin: (row) => isThin({ n_effective: row.n_effective || row.n_answer_known }),
  });
}

/** A mean, with its own count where some episodes lack the figure. */
function partialMean(
  heading: string,
  value: "mean_cost" | `${"cost" | "calls"}_vs_plain`,
  size: "n_cost" | `n_${"cost" | "calls"}_vs_plain`,
): Column<ControlEffect> {
  const cell = (row: ControlEffect): Text | null =>
    row[value] === null
      ? null
      : text`${amount(row[value])}${row[size] < row.n_episodes && [" ", aside(`n = ${count(row[size])}`)]}`;
  return { heading, isNumeric: true, cell };
}

export function benefit(rows: Benefit[]): Block[] {
  const [first] = rows;
  return tableOf<Benefit>(rows, {
    source: "intervention_benefit",
    columns: [
      words("Against the plain path", (row) => verdict(row.verdict)),
      figure("Paired episodes", count, "n_paired"),
      figure("With another action", count, "n_changed"),
      figure("Known exactly", percent, "exact_share"),
      {
        heading: "Gain per episode",
        isNumeric: true,
        cell: (row) =>
          text`${row.benefit === null ? range(threePlaces, row.benefit_min, row.benefit_max) : threePlaces(row.benefit)}
            ${aside(range(threePlaces, row.benefit_low, row.benefit_high))}`,
      },
    ],
    legend: `A success is worth ${first?.utility_success}, withholding ${first?.utility_withhold} and a failure ` +
      `${first?.utility_failure}. A result that was never seen makes the gain a range; nothing is imputed.`,
    size: (row) => row.n_paired,
    most: Infinity,
    isThin,
  });
}
