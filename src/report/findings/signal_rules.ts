/**
 * Can a signal be trusted? Calibration and ranking are judged apart.
 *
 * @module
 */
import { count, estimate, percent, threePlaces, twoPlaces } from "../numbers.ts";
import { isThin, MIN_OUTCOMES, type Slice } from "../rows.ts";
import { type Rule, sample } from "./rule.ts";

const WEAK_AUROC = 0.6;

const success = (row: Slice): string => estimate(percent, row.success_rate, row.wilson_low, row.wilson_high);
const rarer = (row: Slice): number => Math.min(row.n_success, row.n - row.n_success);
const isConstant = (row: Slice): boolean => row.n_distinct === 1 && !isThin(row);
const isTooHigh = (row: Slice): boolean => row.mean_confidence! > row.wilson_high!;
const isTooLow = (row: Slice): boolean => row.mean_confidence! < row.wilson_low!;
const isWeak = (row: Slice): boolean => (row.auroc_high ?? row.auroc!) < WEAK_AUROC;
const isUnranked = (row: Slice): boolean => row.ranking_verdict === "insufficient_evidence" && !isThin(row);

const calibration = {
  isPartial: (row: Slice) => row.worst_case_verdict !== row.verdict,
  example: ["Worst", (row) => row.ece_low!],
  evidence: (row: Slice) =>
    `it says ${percent(row.mean_confidence)} on average and succeeds in ${success(row)}; ` +
    `ECE ${estimate(threePlaces, row.ece, row.ece_low, row.ece_high)}, ${sample(row)}`,
} satisfies Partial<Rule<Slice>>;

const ranking = {
  isPartial: (row: Slice) => !row.ranking_survives_unknowns,
  evidence: (row: Slice) => `AUROC ${estimate(twoPlaces, row.auroc, row.auroc_low, row.auroc_high)}, ${sample(row)}`,
};

export const SIGNAL_RULES: Rule<Slice>[] = [
  {
    ...ranking,
    level: "problem",
    headline: "Confidence points the wrong way: failures score higher than successes",
    canBeChance: true,
    applies: (row) => row.ranking_verdict === "inverted",
    example: ["Worst", (row) => -row.auroc!],
  },
  {
    ...calibration,
    level: "problem",
    headline: "Confidence is too high",
    applies: (row) => row.verdict === "miscalibrated" && isTooHigh(row),
  },
  {
    ...calibration,
    level: "problem",
    headline: "Confidence is too low",
    applies: (row) => row.verdict === "miscalibrated" && isTooLow(row),
  },
  {
    ...calibration,
    level: "problem",
    headline: "Confidence fits on average, but is wrong at its different levels",
    applies: (row) => row.verdict === "miscalibrated" && !isTooHigh(row) && !isTooLow(row),
  },
  {
    level: "problem",
    headline: "Confidence never varies, so it cannot tell success from failure",
    applies: isConstant,
    isPartial: ranking.isPartial,
    example: ["Largest", (row) => row.n],
    evidence: (row) => `one value throughout, with success in ${success(row)}, ${sample(row)}`,
  },
  {
    ...ranking,
    level: "open",
    headline: "Confidence ranks near chance, and is not shown to beat it",
    applies: (row) => isUnranked(row) && row.is_near_chance,
    example: ["Clearest", (row) => row.auroc_low! - row.auroc_high!],
    evidence: (row) => `${ranking.evidence(row)}. Any value in that range remains possible`,
  },
  {
    level: "open",
    headline: `Too few outcomes to judge the signal: a verdict needs ${MIN_OUTCOMES} independent ones`,
    applies: isThin,
    example: ["Largest", (row) => row.n_episodes],
    evidence: (row) =>
      `${count(row.n)} of ${count(row.n_episodes)} episodes have an outcome` +
      (row.n_effective < row.n ? `, and repeats make them worth ${count(Math.floor(row.n_effective))}` : ""),
  },
  {
    level: "open",
    isMinor: true,
    headline: "Too few failures or successes to judge the ranking",
    applies: (row) => isUnranked(row) && !row.is_near_chance && !isConstant(row),
    example: ["Thinnest", (row) => -rarer(row)],
    evidence: (row) => `${count(row.n - row.n_success)} failed and ${count(row.n_success)} succeeded, ${sample(row)}`,
  },
  {
    ...ranking,
    level: "neutral",
    isMinor: true,
    headline: `Confidence beats chance only slightly, with an AUROC below ${WEAK_AUROC}`,
    canBeChance: true,
    applies: (row) => row.ranking_verdict === "better_than_chance" && isWeak(row),
    example: ["Weakest", (row) => -row.auroc!],
  },
  {
    ...ranking,
    level: "good",
    headline: "Confidence ranks successes above failures better than chance",
    canBeChance: true,
    applies: (row) => row.ranking_verdict === "better_than_chance" && !isWeak(row),
    example: ["Best", (row) => row.auroc_low ?? row.auroc!],
  },
  {
    ...calibration,
    level: "good",
    isMinor: true,
    headline: "Confidence is calibrated to within 0.05",
    applies: (row) => row.verdict === "calibrated_within_tolerance",
    example: ["Best", (row) => -row.ece_high!],
    evidence: (row) => `${calibration.evidence(row)}. That alone does not make it useful for ranking`,
  },
];
