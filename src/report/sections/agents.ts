/**
 * What a task family's outcomes, endings, costs and controls show, with or without a signal.
 *
 * @module
 */
import { aside, type Block, type Text, text } from "../document.ts";
import { amount, count, percent, range, threePlaces } from "../numbers.ts";
import { type Agent, type Benefit, type ControlEffect, isThin } from "../rows.ts";
import type { PassK } from "../rows.ts";
import { sampleSize } from "./signals.ts";
import { type Column, figure, type Frame, label, tableOf, verdict, words } from "./table.ts";

export function reliability(agents: Agent[], { subject, most }: Frame): Block[] {
  return tableOf<Agent>(agents, {
    source: "agent_reliability",
    columns: [
      subject,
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
    ],
    legend: "Each episode is a run. Intervals take tasks, not runs, as the sample.",
    size: (row) => row.n_runs,
    most,
    isThin,
  });
}

export function costs(agents: Agent[], { subject, most }: Frame): Block[] {
  const rows = agents.filter((row) =>
    row.total_cost !== null || row.has_mixed_currencies || row.accepted_per_hour !== null
  );
  return tableOf<Agent>(rows, {
    source: "agent_reliability",
    columns: [
      subject,
      figure("Cost per success", amount, "cost_per_accepted", "cost_per_accepted_low", "cost_per_accepted_high"),
      label("Currency", (row) => (row.has_mixed_currencies ? "several" : row.currency)),
      figure("Successes per hour", amount, "accepted_per_hour", "accepted_per_hour_low", "accepted_per_hour_high"),
    ],
    legend: "Figures for cost and time cover only the runs that record them.",
    size: (row) => row.n_runs,
    most,
    isThin,
  });
}

export function repeats(rows: PassK[], { subject, most }: Frame): Block[] {
  const repeated = new Set(rows.filter(({ k, n_tasks }) => k > 1 && n_tasks > 0).map((row) => row.task_family));
  return tableOf<PassK>(rows.filter((row) => repeated.has(row.task_family) && row.n_tasks > 0), {
    source: "pass_k",
    columns: [
      subject,
      figure("Runs per task (k)", count, "k"),
      figure("Tasks", count, "n_tasks"),
      figure("One run succeeds", percent, "pass_1_same_tasks"),
      figure("All k succeed (pass^k)", percent, "pass_hat_k", "pass_hat_k_low", "pass_hat_k_high"),
      figure("Any succeeds (pass@k)", percent, "pass_at_k", "pass_at_k_low", "pass_at_k_high"),
    ],
    legend: "Each row takes the tasks with at least k resolved runs.",
    size: (row) => -row.k,
    most,
    isThin,
  });
}

/** Nothing where the agent always proceeded and no cost or call can be set against the plain path. */
export function controls(rows: ControlEffect[]): Block[] {
  const isPlain = (row: ControlEffect): boolean =>
    row.control === "proceed" && row.cost_vs_plain === null && row.calls_vs_plain === null;
  const table = (shown: ControlEffect[], legend: string, columns: Column<ControlEffect>[]): Block[] =>
    tableOf<ControlEffect>(shown, {
      source: "control_effects",
      columns: [label("Control", (row) => row.control), ...columns],
      legend,
      size: (row) => row.n_episodes,
      most: Infinity,
      isThin: (row) => isThin({ n_effective: row.n_effective || row.n_answer_known }),
    });
  if (rows.every(isPlain)) return [];
  const priced = rows.filter((row) => row.mean_cost !== null || row.calls_vs_plain !== null);
  return [
    ...table(rows, "The agent chose the control, so a gap between two rows is not an effect of choosing it.", [
      figure("Episodes", count, "n_episodes"),
      figure("Share", percent, "coverage"),
      { heading: "n", isNumeric: true, cell: sampleSize },
      figure("Success rate", percent, "success_rate", "wilson_low", "wilson_high"),
      figure("Rightly withheld", count, "n_right_withholding"),
      figure("Needlessly withheld", count, "n_needless_withholding"),
      figure("Withheld, not knowable", count, "n_unknown_withholding"),
    ]),
    ...table(priced, "The plain path is what would have run without the monitor.", [
      partialMean("Mean cost", "mean_cost", "n_cost"),
      partialMean("Cost over plain", "cost_vs_plain", "n_cost_vs_plain"),
      label("Currency", (row) => row.currency),
      partialMean("Calls over plain", "calls_vs_plain", "n_calls_vs_plain"),
    ]),
  ];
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
