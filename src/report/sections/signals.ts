/**
 * A task family's signals: their verdicts, charts, thresholds and health.
 *
 * @module
 */
import { aside, type Block, name, tag, type Text, text } from "../document.ts";
import { count, exactPercent, percent, percentAtMost, threePlaces, twoPlaces } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { type Comparison, type Health, isThin, MIN_OUTCOMES, type Results, type Slice, sliceKey } from "../rows.ts";
import type { Pooling, Threshold } from "../rows.ts";
import { figure, type Frame, label, tableOf, verdict, withSignal, words } from "./table.ts";

export function verdicts(slices: Slice[], { subject, most }: Frame): Block[] {
  return tableOf<Slice>(slices, {
    source: "metrics_by_model",
    columns: [
      withSignal(subject),
      { heading: "n", isNumeric: true, cell: sampleSize },
      words("Calibration", (row) => (row.kind === "rank" ? null : calibration(row))),
      figure("Mean confidence", percent, "mean_confidence"),
      figure("Success rate", percent, "success_rate", "wilson_low", "wilson_high"),
      figure("ECE", threePlaces, "ece", "ece_low", "ece_high"),
      words("Ranking", (row) => verdict(row.ranking_verdict)),
      figure("AUROC", twoPlaces, "auroc", "auroc_low", "auroc_high"),
    ],
    legend: '"Calibrated" is an ECE shown to be below 0.05, "miscalibrated" above. A ranking verdict needs ' +
      `${MIN_OUTCOMES} independent failures and as many successes. Repeats of a task are worth fewer outcomes.`,
    size: (row) => row.n,
    isNotable: (row) => row.verdict === "miscalibrated" || row.ranking_verdict === "inverted",
    most,
    isThin,
  });
}

/** n, with the episodes that it is part of and what repeats make it worth. */
export function sampleSize(
  { n, n_episodes, n_effective, n_runs = n_episodes }: Pick<Slice, "n" | "n_episodes" | "n_effective"> & {
    n_runs?: number;
  },
): Text {
  const notes = [
    n < n_runs && `of ${count(n_runs)}`,
    n_effective < n && `worth ${count(Math.floor(n_effective))}`,
  ].filter(Boolean);
  return text`${count(n)}${notes.length > 0 && [" ", aside(notes.join(", "))]}`;
}

function calibration(row: Slice): Text {
  return text`${verdict(row.verdict)}${row.verdict !== row.worst_case_verdict && [" ", aside("resolved only")]}`;
}

export function decomposition(slices: Slice[], { subject, most }: Frame): Block[] {
  return tableOf<Slice>(slices.filter(({ brier }) => brier !== null), {
    source: "metrics_by_model",
    columns: [
      withSignal(subject),
      figure("n", count, "n"),
      figure("Brier score", threePlaces, "brier", "brier_low", "brier_high"),
      figure("Miscalibration", threePlaces, "mcb"),
      figure("Discrimination", threePlaces, "dsc"),
      figure("Uncertainty", threePlaces, "unc"),
      figure("Skill", twoPlaces, "brier_skill"),
    ],
    legend: "Brier score = miscalibration − discrimination + uncertainty. Recalibration can remove the first part; " +
      "the second is what the signal knows. A skill below 0 is worse than always stating the slice's success rate. " +
      "The parts are fitted to these outcomes and have no interval.",
    size: (row) => row.n,
    most,
    isThin,
  });
}

export function thresholds(results: Results, { target, confidence }: ReportOptions, { subject, most }: Frame): Block[] {
  const slices = new Map(results.metrics_by_model.map((slice) => [sliceKey(slice), slice]));
  const answers = (row: Threshold): Text => {
    const withheld = slices.get(sliceKey(row))!.n - row.n;
    return text`${count(row.n)}${withheld > 0 && [" ", aside(`${count(withheld)} were withheld`)]}`;
  };
  const kept = (row: Threshold): Text | null =>
    row.coverage === null
      ? null
      : [percent(row.coverage), " ", aside(`${count(row.n_kept)} of ${count(row.n_episodes)}`)];
  return tableOf<Threshold>(results.thresholds, {
    source: "thresholds",
    columns: [
      withSignal(subject),
      { heading: "Answers with an outcome", isNumeric: true, cell: answers },
      figure("Errors in all", percent, "error_rate"),
      words("Threshold", (row) => verdict(row.verdict)),
      { heading: "Answer from", isNumeric: true, cell: (row) => (row.shown_threshold ? [row.shown_threshold] : null) },
      { heading: "Kept", isNumeric: true, cell: kept },
      figure("Errors in kept", percent, "risk"),
      figure("At most", percentAtMost, "risk_bound"),
    ],
    legend: `For at most ${exactPercent(target)} errors among the kept answers, with ${exactPercent(confidence)} ` +
      "confidence per row, although many thresholds were tried. An unknown outcome counts as an error. " +
      "A withheld episode does not show what answering would have given. " +
      'Episodes without the signal are left out. "None exists" is about thresholds that keep 5% or more.',
    size: (row) => row.n,
    isNotable: (row) => row.verdict !== "insufficient_evidence",
    most,
    isThin: (row) => isThin(slices.get(sliceKey(row))!),
  });
}

export function comparisons(rows: Comparison[], { subject, most }: Frame): Block[] {
  return tableOf<Comparison>(rows, {
    source: "signal_comparisons",
    columns: [
      subject,
      words("Signals", (row) => text`A: ${name(row.signal_a)} ${aside(`B: ${row.signal_b}`)}`),
      figure("n", count, "n"),
      figure("AUROC, A − B", threePlaces, "auroc_difference", "auroc_difference_low", "auroc_difference_high"),
      words("Ranking", (row) => verdict(row.ranking_verdict)),
      figure("ECE, A − B", threePlaces, "ece_difference", "ece_difference_low", "ece_difference_high"),
      words("Calibration", (row) => (row.ece_difference === null ? null : verdict(row.calibration_verdict))),
    ],
    legend: "On the resolved episodes that have both signals. To decide when to abstain, go by the ranking.",
    size: (row) => row.n,
    most,
    isThin,
  });
}

export function health(rows: Health[], { most }: Frame): Block[] {
  const missing = (row: Health): number => row.n_episodes - row.n_forecasts;
  return tableOf<Health>(rows, {
    source: "monitor_health",
    columns: [
      words("Signal", (row) => [row.signal_source ? name(row.signal_source) : "none logged"]),
      figure("Episodes", count, "n_episodes"),
      figure("With an outcome", percent, "outcome_coverage"),
      { heading: "Without the signal", isNumeric: true, cell: (row) => [count(missing(row))] },
      {
        heading: "Marked dark",
        isNumeric: true,
        cell: (row) => (row.n_dark > missing(row) ? [count(row.n_dark)] : null),
      },
      figure("Forecasts with an outcome", percent, "forecast_outcome_coverage"),
      figure("Spread of repeats", threePlaces, "mean_spread"),
      figure("Repeats without spread", percent, "zero_spread_share"),
      words("Values", (row) => (row.is_constant ? [tag("constant", "problem")] : null)),
    ],
    legend: "Each signal over all models of the task family.",
    size: (row) => row.n_forecasts,
    most,
  });
}

/** What is left of a signal's figures within one route, run and period. */
export function pooling(rows: Pooling[], { subject, most }: Frame): Block[] {
  return tableOf<Pooling>(rows, {
    source: "pooling",
    columns: [
      withSignal(subject),
      figure("Parts", count, "n_parts"),
      figure("AUROC pooled", twoPlaces, "auroc_pooled"),
      figure("AUROC within parts", twoPlaces, "auroc_within"),
      words(
        "Ranks worse in",
        (row) =>
          row.weak_part ? text`${name(row.weak_part)} ${aside(`AUROC ${twoPlaces(row.weak_part_auroc)}`)}` : null,
      ),
      label("Miscalibrated in", (row) => row.miscalibrated_part),
    ],
    legend: "A part is one route, run and week or day.",
    size: (row) => row.n_parts,
    most,
  });
}
