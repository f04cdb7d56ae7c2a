/**
 * The findings that the answer did not state: those on models, and those on signals.
 *
 * @module
 */
import { figureOf, findingsTable, isInAnswer, labelOf, toneOf } from "../answer/findings.ts";
import { type Block, folded, note, tag, type Text, titled } from "../document.ts";
import { count, counted, roughPercent, shortThreshold } from "../numbers.ts";
import { distinct, type Finding, largest, type Slice, sliceKey } from "../rows.ts";
import { figure, label, type Page, qualified, tableOf, verdict, words as column } from "./table.ts";

/** More signals than this are counted by finding, and their table is folded away. */
const MOST_OPEN_ROWS = 12;
const MOST_ROWS = 600;

const TERMS = "AUROC is the chance that a right answer gets a higher score than a wrong one; 0.5 is a coin toss. " +
  "ECE is the mean gap between confidence and success over ten bins. Ranges are 95% bounds.";

export function findingsSection(page: Page): Block[] {
  const { results, words } = page;
  const isStated = isInAnswer(results);
  const rest = results.findings.filter((row) => !isStated(row));
  const onSignals = rest.filter((row) => row.signal_source !== null);
  const keys = new Set(onSignals.map(sliceKey));
  const slices = results.metrics_by_model.filter((row) => keys.has(sliceKey(row)));
  const table = signalTable(slices, onSignals, page);
  return titled(2, "Findings", [
    ...slices.length > MOST_OPEN_ROWS
      ? [...findingsTable(rest, results, words), ...folded(`Each of the ${counted(slices.length, "signal")}`, table)]
      : [...findingsTable(rest.filter((row) => row.signal_source === null), results, words), ...table],
    ...results.metrics_by_model.some(({ n }) => n > 0) ? [note([TERMS])] : [],
  ], "findings");
}

function signalTable(slices: Slice[], rows: Finding[], { results, words, limit }: Page): Block[] {
  const findings = Map.groupBy(rows, sliceKey);
  const thresholds = new Map(results.thresholds.map((row) => [sliceKey(row), row]));
  const found = (figure: string) => (slice: Slice): Text | null => {
    const row = findings.get(sliceKey(slice))?.find((one) => one.figure === figure);
    return row
      ? qualified(
        [tag(labelOf(row), toneOf(row))],
        (row.value !== null || row.finding === "ranking_unknown") && figureOf(row),
      )
      : null;
  };
  const threshold = (slice: Slice): Text | null => {
    const row = thresholds.get(sliceKey(slice));
    if (!row || row.threshold === null) return row ? verdict(row.verdict) : null;
    const cut = tag(`≥\u00a0${shortThreshold(row.threshold, row.score_below)}`, "above");
    return qualified([cut], `keeps ${roughPercent(row.coverage)} of those with the signal`);
  };
  const hasProblem = (slice: Slice): boolean =>
    !!findings.get(sliceKey(slice))?.some(({ level }) => level === "problem");
  return tableOf<Slice>(largest(slices, limit(MOST_ROWS), (row) => Number(hasProblem(row)) * 2 ** 40 + row.n), {
    source: "metrics_by_model",
    columns: [
      ...words.subject,
      label("Signal", words.signal),
      figure("Scores checked", count, "n"),
      column("Ranking", found("auroc")),
      column("Calibration", found("ece")),
      column("Threshold", threshold),
    ],
    outOf: slices.length,
    legend: distinct(slices, words.isFitted).includes(true)
      ? "The agent never saw or stated metacog's forecasts. Each is judged on tasks that it was not fitted to."
      : undefined,
  });
}
