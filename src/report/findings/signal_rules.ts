/**
 * Can a signal be trusted? Calibration and ranking are judged apart.
 *
 * @module
 */
import { count, counted, estimate, percent, threePlaces, twoPlaces } from "../numbers.ts";
import { isThin, MIN_OUTCOMES, type Period, type Slice } from "../rows.ts";
import { alarmOf, type Pooled } from "./pooled.ts";
import { type Rule, sample } from "./rule.ts";

/** The value of `_weak_auroc()` in SQL. */
export const WEAK_AUROC = 0.6;

const success = (row: Slice): string => estimate(percent, row.success_rate, row.wilson_low, row.wilson_high);
const rarer = (row: Slice): number => Math.min(row.n_success, row.n - row.n_success);
const isConstant = (row: Slice): boolean => row.n_distinct === 1 && !isThin(row);
const isTooHigh = (row: Slice): boolean => row.mean_confidence! > row.wilson_high!;
const isTooLow = (row: Slice): boolean => row.mean_confidence! < row.wilson_low!;
const isWeak = (row: Slice): boolean => (row.auroc_high ?? row.auroc!) < WEAK_AUROC;
const isUnranked = (row: Slice): boolean => row.ranking_verdict === "insufficient_evidence" && !isThin(row);

const calibration = {
  isPartial: (row: Slice) => row.worst_case_verdict !== row.verdict,
  weight: (row) => row.ece_low!,
  evidence: (row: Slice) =>
    `it says ${percent(row.mean_confidence)} on average and succeeds in ${success(row)}; ` +
    `ECE ${estimate(threePlaces, row.ece, row.ece_low, row.ece_high)}, ${sample(row)}`,
} satisfies Partial<Rule<Slice>>;

const ranking = {
  isPartial: (row: Slice) => !row.ranking_survives_unknowns,
  evidence: (row: Slice) => `AUROC ${estimate(twoPlaces, row.auroc, row.auroc_low, row.auroc_high)}, ${sample(row)}`,
};

/** For the signals that the agent logged. */
export const signalRules = (pooled: Pooled): Rule<Slice>[] => [
  {
    ...ranking,
    level: "problem",
    topic: "inverted",
    headline: "Confidence points the wrong way: failures score higher than successes",
    canBeChance: true,
    applies: (row) => row.ranking_verdict === "inverted",
    weight: (row) => -row.auroc!,
  },
  {
    ...calibration,
    level: "problem",
    topic: "too_high",
    headline: "Confidence is too high",
    applies: (row) => row.verdict === "miscalibrated" && isTooHigh(row),
  },
  {
    ...calibration,
    level: "problem",
    topic: "too_low",
    headline: "Confidence is too low",
    applies: (row) => row.verdict === "miscalibrated" && isTooLow(row),
  },
  {
    ...calibration,
    level: "problem",
    topic: "uneven",
    headline: "Confidence fits on average, but is wrong at its different levels",
    applies: (row) => row.verdict === "miscalibrated" && !isTooHigh(row) && !isTooLow(row),
  },
  {
    level: "problem",
    topic: "constant",
    headline: "Confidence never varies, so it cannot tell success from failure",
    applies: isConstant,
    isPartial: ranking.isPartial,
    weight: (row) => row.n,
    evidence: (row) => `one value throughout, with success in ${success(row)}, ${sample(row)}`,
  },
  {
    ...ranking,
    level: "open",
    headline: "Confidence ranks near chance, and is not shown to beat it",
    applies: (row) => isUnranked(row) && row.is_near_chance,
    weight: (row) => row.auroc_low! - row.auroc_high!,
  },
  {
    level: "open",
    headline: `Too few outcomes to judge the signal: a verdict needs ${MIN_OUTCOMES} tasks`,
    applies: isThin,
    weight: (row) => row.n_episodes,
    evidence: (row) =>
      (row.n_runs > row.n_episodes
        ? `the signal is missing in ${count(row.n_runs - row.n_episodes)} of ${count(row.n_runs)} episodes, and ${
          count(row.n)
        } of the rest have an outcome`
        : `${count(row.n)} of ${counted(row.n_episodes, "episode")} have an outcome`) +
      (row.n_tasks < row.n ? `, on ${counted(row.n_tasks, "task")}` : ""),
  },
  {
    level: "open",
    isMinor: true,
    headline: "Too few failures or successes to judge the ranking",
    applies: (row) => isUnranked(row) && !row.is_near_chance && !isConstant(row),
    weight: (row) => -rarer(row),
    evidence: (row) => `${count(row.n - row.n_success)} failed and ${count(row.n_success)} succeeded, ${sample(row)}`,
  },
  {
    ...ranking,
    level: "neutral",
    isMinor: true,
    headline: `Confidence beats chance only slightly, with an AUROC below ${WEAK_AUROC}`,
    canBeChance: true,
    applies: (row) => row.ranking_verdict === "better_than_chance" && isWeak(row),
    pooled: pooled.ranking,
    weight: (row) => -row.auroc!,
  },
  {
    ...ranking,
    level: "good",
    topic: "ranks",
    headline: "Confidence ranks successes above failures better than chance",
    canBeChance: true,
    applies: (row) => row.ranking_verdict === "better_than_chance" && !isWeak(row),
    pooled: pooled.ranking,
    weight: (row) => row.auroc_low ?? row.auroc!,
  },
  {
    ...calibration,
    level: "good",
    isMinor: true,
    topic: "calibrated",
    headline: "Confidence is calibrated to within 0.05, which alone does not make it useful for ranking",
    applies: (row) => row.verdict === "calibrated_within_tolerance",
    pooled: pooled.calibration,
    weight: (row) => -row.ece_high!,
  },
];

/** For the forecasts of fitted monitors. */
export function fittedRules(pooled: Pooled): Rule<Slice>[] {
  const isUseful = (row: Slice): boolean => row.ranking_verdict === "better_than_chance" && !isWeak(row);
  return [
    {
      ...calibration,
      level: "problem",
      headline: "A fitted monitor is miscalibrated",
      applies: (row) => row.verdict === "miscalibrated",
    },
    {
      ...ranking,
      level: "open",
      isMinor: true,
      headline: "A fitted monitor is not shown to be of use in telling success from failure",
      applies: (row) => !isUseful(row),
      evidence: (row) =>
        ranking.evidence(row) +
        (isUnranked(row) && row.auroc_low! > 0.5
          ? `; a verdict needs ${MIN_OUTCOMES} tasks that failed and as many that succeeded`
          : ""),
      weight: (row) => row.n,
    },
    {
      ...ranking,
      level: "good",
      topic: "fitted",
      headline: "A fitted monitor tells success from failure, on tasks that it was not fitted to",
      canBeChance: true,
      applies: isUseful,
      pooled: pooled.ranking,
      weight: (row) => row.auroc_low ?? row.auroc!,
    },
  ];
}

/** For the first alarm of each slice. */
export const DRIFT_RULES: Rule<Period>[] = [{
  level: "problem",
  topic: "drift",
  headline: "The figures changed over time, so those for all episodes together may not describe the latest",
  applies: (row) => row.alarm,
  weight: (row) => row.n,
  evidence: (row) =>
    `${alarmOf(row)}, where success is ${percent(row.success_rate)}` +
    `${row.auroc === null ? "" : ` and the AUROC ${twoPlaces(row.auroc)}`}, n = ${count(row.n)}`,
}];
