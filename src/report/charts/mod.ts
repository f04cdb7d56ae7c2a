/**
 * The charts of a task family.
 *
 * @module
 */
import { stableId } from "../../events/ids.ts";
import type { Chart } from "../document.ts";
import { count } from "../numbers.ts";
import { type Agent, isThin, modelOf, type Results, type Slice, sliceKey } from "../rows.ts";
import { reliabilityDiagram } from "./reliability.ts";
import { riskCoverageCurve } from "./risk_coverage.ts";
import { successRates } from "./success_rates.ts";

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
      title: model ?? slice.signal_source,
      subtitle: [size, slice.task_family, ...(model === null ? [] : [slice.signal_source])].join(" · "),
      isThin: isThin(slice),
      isSynthetic: slice.is_synthetic ?? false,
      panels: [
        ...(bins.has(key) ? [reliabilityDiagram(bins.get(key)!, isThin(slice))] : []),
        riskCoverageCurve(slice, points.get(key)!, thresholds.get(key)![0]!),
      ],
    };
  });
}

/** The success rates of one family's models. */
export function agentChart(agents: Agent[]): Chart {
  const family = agents[0]!.task_family;
  return {
    path: chartPath([family, "success"], family),
    title: "Success rate",
    subtitle: agents.some((agent) => agent.outcome_coverage < 1)
      ? `${family} · band: what unknown outcomes allow`
      : family,
    isThin: agents.every(isThin),
    isSynthetic: agents.some((agent) => agent.is_synthetic),
    panels: [successRates(agents)],
  };
}

// The words help a person; the hash keeps apart names that differ only in case or in what was dropped.
function chartPath(labels: string[], key: string): string {
  const words = labels.flatMap((label) => label.toLowerCase().slice(0, 32).match(/[a-z0-9]+/g) ?? []);
  return `charts/${[...words, stableId(labels.length, key).slice(0, 10)].join("-")}.svg`;
}
