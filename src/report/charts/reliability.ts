import * as Plot from "@observablehq/plot";
import { NO_MODEL } from "../answer/words.ts";
import type { Chart, Panel } from "../document.ts";
import { count, threePlaces, twoPlaces } from "../numbers.ts";
import { distinctLabels } from "../render/svg.ts";
import { type Bin, isThin, type Slice, sliceKey } from "../rows.ts";
import { axes, caption, chartPath, draw, FAINT, HALVES, isSynthetic, LETTERS, SMALL, SOLID } from "./plot.ts";

// The bins' sizes stand in a strip below 0% on the same scale.
const STRIP = { floor: -0.2, height: 0.15 };

/** One signal in one task family, with a reliability diagram for each model family. */
export function reliabilityChart(families: Slice[], bins: Map<string, Bin[]>, signal: string, remark: string): Chart {
  const labels = distinctLabels(families.map((row) => row.model_family ?? NO_MODEL), LETTERS.small);
  const { task_family, signal_source } = families[0]!;
  return {
    path: chartPath([task_family, signal_source, "reliability"], JSON.stringify([task_family, signal_source])),
    title: `${task_family}: reliability of ${signal}`,
    subtitle: `Success rate (up) against confidence (across), by model family${remark}`,
    isSynthetic: isSynthetic(families),
    panels: families.map((family, index) => diagram(labels[index]!, family, bins.get(sliceKey(family))!)),
  };
}

function diagram(label: string, family: Slice, allBins: Bin[]): Panel {
  const bins = allBins.filter(({ n }) => n > 0);
  const isFaint = (bin: Bin): boolean => isThin(family) || isThin(bin);
  const most = Math.max(...bins.map(({ n }) => n));
  const interval = { x: "mean_confidence", y1: "wilson_low", y2: "wilson_high" };
  const point = { x: "mean_confidence", y: "success_rate" };
  const [faint, solid] = [bins.filter(isFaint), bins.filter((bin) => !isFaint(bin))];
  // Pooled, the AUROC would also reward a family for having one model that is both better and surer.
  const ranking = family.n_models > 1
    ? `AUROC ${twoPlaces(family.auroc_within_models)} within ${family.n_models} models`
    : `AUROC ${twoPlaces(family.auroc)}`;
  return draw(`Reliability diagram of ${label}`, {
    ...SMALL,
    x: { domain: [0, 1], axis: null },
    y: { domain: [STRIP.floor, 1], axis: null },
    marks: [
      caption([label, `n = ${count(family.n)} · ECE ${threePlaces(family.ece)}`, ranking]),
      axes({ ticks: HALVES }, { ticks: HALVES }),
      Plot.line([[0, 0], [1, 1]], { strokeOpacity: 0.45, strokeWidth: 1 }),
      Plot.rect(bins, {
        x1: "bin_low",
        x2: "bin_high",
        y1: STRIP.floor,
        y2: (bin) => STRIP.floor + STRIP.height * Math.max(bin.n / most, 0.06),
        fill: FAINT,
        insetRight: 1,
      }),
      faint.length ? Plot.ruleX(faint, { ...interval, stroke: FAINT, strokeDasharray: "2 3" }) : null,
      faint.length ? Plot.dot(faint, { ...point, r: 2.5, stroke: FAINT }) : null,
      solid.length ? Plot.ruleX(solid, { ...interval, stroke: SOLID, strokeWidth: 1.5 }) : null,
      solid.length ? Plot.dot(solid, { ...point, r: 3, fill: SOLID }) : null,
    ],
  });
}
