/**
 * A task family's signals: their verdicts, charts, thresholds and health.
 *
 * @module
 */
import { sliceCharts } from "../charts/mod.ts";
import { aside, type Block, heading, name, note, tag, type Text, text } from "../document.ts";
import { count, counted, exactPercent, percent, percentAtMost, threePlaces, twoPlaces } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { type Comparison, type Health, isThin, MIN_OUTCOMES, type Results, type Slice, sliceKey } from "../rows.ts";
import type { Threshold } from "../rows.ts";
import { figure, label, MODEL, SLICE, tableOf, verdict, words } from "./table.ts";

const OPEN_CHARTS = 4;

export function verdicts(slices: Slice[], most: number): Block[] {
  return tableOf<Slice>(slices, {
    source: "metrics_by_model",
    columns: [
      SLICE,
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
export function sampleSize({ n, n_episodes, n_effective }: Pick<Slice, "n" | "n_episodes" | "n_effective">): Text {
  const notes = [
    n < n_episodes && `of ${count(n_episodes)}`,
    n_effective < n && `worth ${count(Math.floor(n_effective))}`,
  ].filter(Boolean);
  return text`${count(n)}${notes.length > 0 && [" ", aside(notes.join(", "))]}`;
}

function calibration(row: Slice): Text {
  return text`${verdict(row.verdict)}${row.verdict !== row.worst_case_verdict && [" ", aside("resolved only")]}`;
}

export function decomposition(slices: Slice[], most: number): Block[] {
  return tableOf<Slice>(slices.filter(({ brier }) => brier !== null), {
    source: "metrics_by_model",
    columns: [
      SLICE,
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

/** The charts of at most `most` slices: solid ones before thin, and among those the worst first. */
export function charts(results: Results, most: number): Block[] {
  const harm = (slice: Slice): number => (slice.ranking_verdict === "inverted" ? 2 : slice.ece_low ?? 0);
  const scored = results.metrics_by_model.filter(({ n }) => n > 0)
    .sort((a, b) => Number(isThin(a)) - Number(isThin(b)) || harm(b) - harm(a) || b.n - a.n);
  if (!scored.length) return [];
  const drawn = sliceCharts(scored.slice(0, most), results);
  const folded = drawn.slice(OPEN_CHARTS);
  const undrawn = scored.length - drawn.length;
  const blocks = [
    heading(3, "Reliability and risk-coverage"),
    note(
      text`A point below the diagonal is overconfident; the bars count each bin's outcomes. A useful signal makes the
        error curve fall to the left, and a diamond marks an advised threshold. Grey, hollow or dashed marks rest on
        fewer than ${count(MIN_OUTCOMES)} independent outcomes.${scored.length > 1 && " The worst slices come first."}${
        undrawn > 0 &&
        ` ${count(undrawn)} of ${count(scored.length)} slices are not drawn; their points are in the CSV files.`
      }`,
    ),
  ];
  blocks.push({ kind: "charts", charts: drawn.slice(0, OPEN_CHARTS) });
  if (folded.length) {
    const summary = `Charts of ${counted(folded.length, "more slice")}`;
    blocks.push({ kind: "fold", summary, blocks: [{ kind: "charts", charts: folded }] });
  }
  return blocks;
}

export function thresholds(results: Results, { target, confidence }: ReportOptions, most: number): Block[] {
  const thin = new Set(results.metrics_by_model.filter(isThin).map(sliceKey));
  return tableOf<Threshold>(results.thresholds, {
    source: "thresholds",
    columns: [
      SLICE,
      figure("n", count, "n"),
      figure("Errors in all", percent, "error_rate"),
      words("Threshold", (row) => verdict(row.verdict)),
      // Rounding would move the cut: token probabilities crowd just below 1.
      figure("Answer from", String, "threshold"),
      figure("Kept", percent, "coverage"),
      figure("Errors in kept", percent, "risk"),
      figure("At most", percentAtMost, "risk_bound"),
    ],
    legend: `For at most ${exactPercent(target)} errors among the kept answers, with ${exactPercent(confidence)} ` +
      "confidence per row, although many thresholds were tried. An unknown outcome counts as an error. " +
      'Episodes without the signal are left out. "None exists" is about thresholds that keep 5% or more.',
    size: (row) => row.n,
    isNotable: (row) => row.verdict !== "insufficient_evidence",
    most,
    isThin: (row) => thin.has(sliceKey(row)),
  });
}

export function comparisons(rows: Comparison[], most: number): Block[] {
  return tableOf<Comparison>(rows, {
    source: "signal_comparisons",
    columns: [
      MODEL,
      label("Signal A", (row) => row.signal_a),
      label("Signal B", (row) => row.signal_b),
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

export function health(rows: Health[], most: number): Block[] {
  return tableOf<Health>(rows, {
    source: "monitor_health",
    columns: [
      words("Signal", (row) => [row.signal_source ? name(row.signal_source) : "none logged"]),
      figure("Episodes", count, "n_episodes"),
      figure("With an outcome", percent, "outcome_coverage"),
      figure("Forecasts", count, "n_forecasts"),
      figure("Forecasts with an outcome", percent, "forecast_outcome_coverage"),
      figure("Dark", percent, "dark_share"),
      figure("Spread of repeats", threePlaces, "mean_spread"),
      figure("Repeats without spread", percent, "zero_spread_share"),
      words("Values", (row) => (row.is_constant ? [tag("constant", "problem")] : null)),
    ],
    legend: "An episode is dark when the monitor said so, or gave neither this signal nor a knowledge boundary.",
    size: (row) => row.n_forecasts,
    most,
  });
}
