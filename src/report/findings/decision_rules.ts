/**
 * Where to abstain, which signal to prefer, and whether an intervention paid.
 *
 * @module
 */
import { name, text } from "../document.ts";
import { count, estimate, exactPercent, percent, percentAtMost, range, threePlaces, twoPlaces } from "../numbers.ts";
import type { Figure } from "../numbers.ts";
import { agentKey, ENOUGH_COVERAGE, sliceKey } from "../rows.ts";
import type { Benefit, Comparison, Results, Slice, Threshold } from "../rows.ts";
import type { Pooled } from "./pooled.ts";
import { type Rule, sample } from "./rule.ts";

export function thresholdRules(
  target: number,
  { metrics_by_model: slices, agent_reliability }: Results,
  pooled: Pooled,
): Rule<Threshold>[] {
  const goal = `${exactPercent(target)} errors`;
  const byKey = new Map(slices.map((slice) => [sliceKey(slice), slice]));
  const errors = (row: Threshold): string => {
    // The slice's interval fits only when both views count the same outcomes, which withheld answers can prevent.
    const slice = byKey.get(sliceKey(row));
    const isSame = slice?.n === row.n && row.n > 0 && Math.abs(1 - slice.success_rate! - row.error_rate!) < 1e-9;
    const interval = isSame ? ` (${range(percent, 1 - slice.wilson_high!, 1 - slice.wilson_low!)})` : "";
    const episodes = row.n < row.n_episodes ? "the resolved episodes" : "all episodes";
    return `${percent(row.error_rate)}${interval} of ${episodes} failed, ${sample(row)}`;
  };
  const bound = (row: Threshold): string =>
    `${percent(row.risk)} errors (at most ${percentAtMost(row.risk_bound)}), n = ${count(row.n_kept)}`;
  const advice = (row: Threshold): string =>
    `answering from ${row.shown_threshold} up keeps ${percent(row.coverage)}, with ${bound(row)}`;
  const runs = new Map(agent_reliability.map((row) => [agentKey(row), row.n_runs]));
  // The model's episodes without this signal are outside the slice, and might all be wrong.
  const litShare = (row: Threshold): number => Math.min(1, row.n_episodes / (runs.get(agentKey(row)) ?? 0));
  const holdsForAll = (row: Threshold): boolean => row.risk_bound! * litShare(row) + (1 - litShare(row)) <= target;
  return [
    {
      level: "problem",
      headline: `No threshold gets down to ${goal} while keeping 5% of the episodes`,
      applies: (row) => row.verdict === "none_exists",
      weight: (row) => row.error_rate!,
      evidence: errors,
    },
    {
      level: "open",
      isMinor: true,
      headline: `A threshold for ${goal} is neither proven nor ruled out`,
      applies: (row) => row.verdict === "insufficient_evidence" && row.n > 0,
      weight: (row) => row.n,
      evidence: errors,
    },
    {
      level: "good",
      headline: `Abstaining below a threshold keeps the rest within ${goal}`,
      applies: (row) => row.verdict === "threshold_found" && row.error_rate! > target,
      pooled: pooled.errors,
      weight: (row) => row.coverage! * (row.error_rate! - row.risk!),
      evidence: advice,
    },
    {
      level: "neutral",
      isMinor: true,
      headline: `A threshold is proven to keep within ${goal}, but may not be needed`,
      applies: (row) => row.verdict === "threshold_found" && row.error_rate! <= target,
      weight: (row) => row.n,
      evidence: (row) => `${errors(row)}; ${advice(row)}`,
    },
    {
      level: "open",
      headline: `Answers with the signal stay within ${goal}, but that says nothing of those without it`,
      applies: (row) => row.verdict === "none_needed" && !holdsForAll(row),
      weight: (row) => -litShare(row),
      evidence: (row) => `${percent(litShare(row))} of the episodes have the signal, with ${bound(row)}`,
    },
    {
      level: "good",
      headline: `No abstention is needed to stay within ${goal}`,
      applies: (row) => row.verdict === "none_needed" && holdsForAll(row),
      pooled: pooled.errors,
      weight: (row) => row.risk_bound!,
      evidence: bound,
    },
  ];
}

/** Each comparison as given and with its sides swapped, so that a rule need only ask whether `a` won. */
export function bothWays(rows: Comparison[]): Comparison[] {
  const minus = (value: Figure): Figure => (value === null ? null : -value);
  const swapped = (verdict: string): string => ({ a_better: "b_better", b_better: "a_better" })[verdict] ?? verdict;
  return rows.flatMap((row) => [row, {
    ...row,
    signal_a: row.signal_b,
    signal_b: row.signal_a,
    ranking_verdict: swapped(row.ranking_verdict),
    calibration_verdict: swapped(row.calibration_verdict),
    auroc_a: row.auroc_b,
    auroc_b: row.auroc_a,
    auroc_difference: minus(row.auroc_difference),
    auroc_difference_low: minus(row.auroc_difference_high),
    auroc_difference_high: minus(row.auroc_difference_low),
    ece_a: row.ece_b,
    ece_b: row.ece_a,
    ece_difference: minus(row.ece_difference),
    ece_difference_low: minus(row.ece_difference_high),
    ece_difference_high: minus(row.ece_difference_low),
  }]);
}

export function comparisonRules(slices: Slice[]): Rule<Comparison>[] {
  const key = (row: Slice | Comparison, signal: string): string => JSON.stringify([row.task_family, row.model, signal]);
  const partial = new Set(
    slices.filter((row) => row.outcome_coverage < ENOUGH_COVERAGE).map((row) => key(row, row.signal_source)),
  );
  const common = {
    level: "neutral",
    canBeChance: true,
    signal: (row) => text`${name(row.signal_a)} over ${name(row.signal_b)}`,
    isPartial: (row) => partial.has(key(row, row.signal_a)) || partial.has(key(row, row.signal_b)),
  } satisfies Partial<Rule<Comparison>>;
  return [
    {
      ...common,
      headline: "One signal ranks better than another on the same episodes",
      applies: (row) => row.ranking_verdict === "a_better",
      weight: (row) => row.auroc_difference_low ?? row.auroc_difference!,
      evidence: (row) =>
        `AUROC ${twoPlaces(row.auroc_a)} against ${twoPlaces(row.auroc_b)}, a difference of ` +
        `${estimate(threePlaces, row.auroc_difference, row.auroc_difference_low, row.auroc_difference_high)}, ` +
        `n = ${count(row.n)}`,
    },
    {
      ...common,
      isMinor: true,
      headline: "One signal is better calibrated than another, which says nothing of its ranking",
      applies: (row) => row.calibration_verdict === "a_better",
      weight: (row) => -row.ece_difference_high!,
      evidence: (row) =>
        `ECE ${threePlaces(row.ece_a)} against ${threePlaces(row.ece_b)}, a difference of ` +
        `${estimate(threePlaces, row.ece_difference, row.ece_difference_low, row.ece_difference_high)}, ` +
        `n = ${count(row.n)}`,
    },
  ];
}

function gain(row: Benefit): string {
  const size = count(row.n_paired) + (row.n_paired < row.n_episodes ? ` of ${count(row.n_episodes)} episodes` : "");
  if (row.n_changed === 0 && row.benefit === 0) return `both paths always chose the same action, n = ${size}`;
  const seen = row.benefit === null
    ? `between ${threePlaces(row.benefit_min)} and ${threePlaces(row.benefit_max)}`
    : threePlaces(row.benefit);
  return `the gain in utility per episode is ${seen} (${range(threePlaces, row.benefit_low, row.benefit_high)}), ` +
    `n = ${size}, ${percent(row.exact_share)} known exactly`;
}

export const BENEFIT_RULES: Rule<Benefit>[] = [
  {
    level: "problem",
    headline: "The intervention does worse than the plain path",
    applies: (row) => row.verdict === "harms",
    weight: (row) => -row.benefit_high!,
    evidence: gain,
  },
  {
    level: "open",
    headline: "It is not known whether the intervention helps",
    applies: (row) => row.verdict === "insufficient_evidence",
    weight: (row) => row.n_paired,
    evidence: gain,
  },
  {
    level: "good",
    headline: "The intervention does better than the plain path, cost aside",
    applies: (row) => row.verdict === "helps",
    pooled: (row) => row.harmed_part && `it does worse in ${row.harmed_part}`,
    weight: (row) => row.benefit_low!,
    evidence: gain,
  },
];
