/**
 * The signals in charts: how they rank, whether they are calibrated, and where to cut them.
 *
 * @module
 */
import { signalChart } from "../charts/intervals.ts";
import { reliabilityChart } from "../charts/reliability.ts";
import { riskCoverageChart } from "../charts/risk_coverage.ts";
import { type Block, type Chart, charts, note, titled } from "../document.ts";
import { count } from "../numbers.ts";
import { agentKey, byFamily, largest, signalKey, type Slice, sliceKey, total } from "../rows.ts";
import type { Page } from "./table.ts";

/** For each task family, without `--full`. */
const MOST = { models: 16, modelFamilies: 8, signals: 4, curves: 4, everySignal: 8 };

const HOW_TO_READ = "In a reliability diagram, a point below the diagonal is overconfident, and the bars show each " +
  "bin's size. Hollow or dashed marks rest on fewer than 30 tasks. --full draws every signal.";

const partOf = (shown: number, all: number, what: string): string =>
  shown < all ? ` · ${count(shown)} of ${count(all)} ${what}` : "";

export function signalsSection(page: Page): Block[] {
  const slices = page.results.metrics_by_model.filter(({ n }) => n > 0);
  if (!slices.length) return [];
  const curves = curvesOf(page, slices.length <= MOST.everySignal || page.options.full);
  const [families, diagrams] = [byFamily(slices), reliabilityCharts(page)];
  const drawings = page.drawn.filter((family) => families.has(family)).flatMap((family) => {
    const all = families.get(family)!;
    // Where the agents logged many signals of their own, ours would crowd them out.
    const logged = all.filter((slice) => !page.words.isFitted(slice));
    const shown = logged.length > page.limit(MOST.everySignal) ? logged : all;
    return [...comparison(shown, page), ...diagrams(shown), ...curves(all)];
  });
  return drawings.length ? titled(2, "Signals", [note([HOW_TO_READ]), ...charts(drawings)], "signals") : [];
}

function comparison(slices: Slice[], { words, limit }: Page): Chart[] {
  if (slices.length < 2) return [];
  const models = [...Map.groupBy(slices, agentKey).values()];
  const shown = largest(models, limit(MOST.models), (own) => Math.max(...own.map(({ n }) => n)));
  return signalChart(shown.flat(), words.signal, partOf(shown.length, models.length, "models"));
}

function reliabilityCharts({ results, words, limit }: Page): (slices: Slice[]) => Chart[] {
  const bins = Map.groupBy(results.calibration_bins_by_model_family, sliceKey);
  const rows = byFamily(results.metrics_by_model_family.filter((row) => row.n > 0 && bins.has(sliceKey(row))));
  return (slices) => {
    const sources = new Set(slices.map((slice) => slice.signal_source));
    const wanted = (rows.get(slices[0]!.task_family) ?? []).filter((row) => sources.has(row.signal_source));
    const signals = [...Map.groupBy(wanted, (row) => row.signal_source).values()];
    return largest(signals, limit(MOST.signals), (own) => total(own, ({ n }) => n)).map((own) => {
      const shown = largest(own, limit(MOST.modelFamilies), ({ n }) => n);
      return reliabilityChart(shown, bins, words.signal(own[0]!), partOf(shown.length, own.length, "families"));
    });
  };
}

/** Among many signals, only those on which a verdict rests get a curve. */
function curvesOf({ results, words, options, limit }: Page, drawsAll: boolean): (slices: Slice[]) => Chart[] {
  const points = Map.groupBy(results.risk_coverage, sliceKey);
  const advice = new Map(results.thresholds.map((row) => [sliceKey(row), row]));
  const trusted = new Set(results.trust.map(signalKey));
  return (slices) => {
    const chosen = slices.filter((slice) => points.has(sliceKey(slice)) && (drawsAll || trusted.has(signalKey(slice))));
    return riskCoverageChart(
      largest(chosen, limit(MOST.curves), ({ n }) => n).map((slice) => ({
        slice,
        points: points.get(sliceKey(slice))!,
        advice: advice.get(sliceKey(slice)),
        isFitted: words.isFitted(slice),
      })),
      options.target,
    );
  };
}
