/**
 * The charts of one signal of one model.
 *
 * @module
 */
import { NO_MODEL } from "../answer/verdicts.ts";
import type { Chart } from "../document.ts";
import { count } from "../numbers.ts";
import { isThin, modelOf, type Results, type Slice, sliceKey } from "../rows.ts";
import { chartPath, flagsOf } from "./plot.ts";
import { reliabilityDiagram } from "./reliability.ts";
import { riskCoverageCurve } from "./risk_coverage.ts";

/** Per slice, its reliability diagram (unless it only ranks) beside its risk-coverage curve. */
export function sliceCharts(slices: Slice[], results: Results): Chart[] {
  const bins = Map.groupBy(results.calibration_bins, sliceKey);
  const points = Map.groupBy(results.risk_coverage, sliceKey);
  const thresholds = Map.groupBy(results.thresholds, sliceKey);
  return slices.map((slice) => {
    const [key, model] = [sliceKey(slice), modelOf(slice)];
    const size = `n = ${count(slice.n)}${slice.n < slice.n_episodes ? ` of ${count(slice.n_episodes)}` : ""}`;
    return {
      path: chartPath([slice.task_family, slice.signal_source, model ?? ""], key),
      title: `${slice.task_family} · ${slice.signal_source}`,
      subtitle: `${model ?? NO_MODEL} · ${size}${flagsOf([slice]).routes}`,
      isThin: isThin(slice),
      isSynthetic: slice.is_synthetic ?? false,
      panels: [
        ...(bins.has(key) ? [reliabilityDiagram(bins.get(key)!, isThin(slice))] : []),
        riskCoverageCurve(slice, points.get(key)!, thresholds.get(key)![0]!),
      ],
    };
  });
}
