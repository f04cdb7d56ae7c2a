import * as Plot from "@observablehq/plot";
import type { Panel } from "../document.ts";
import { type Bin, isThin } from "../rows.ts";
import { axes, draw, FAINT, PANEL, QUARTERS, SOLID } from "./plot.ts";

// The bin counts stand in a strip below 0% on the same scale.
const STRIP = { floor: -0.27, height: 0.14 };
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });

/** Success rate against confidence per bin, with Wilson intervals and counts. A thin bin is hollow and dashed. */
export function reliabilityDiagram(allBins: Bin[], isThinSlice: boolean): Panel {
  const bins = allBins.filter(({ n }) => n > 0);
  const isFaint = (bin: Bin): boolean => isThinSlice || isThin(bin);
  const most = Math.max(...bins.map(({ n }) => n));
  const top = (bin: Bin): number => STRIP.floor + STRIP.height * Math.max(bin.n / most, 0.04);
  const interval = { x: "mean_confidence", y1: "wilson_low", y2: "wilson_high" };
  const point = { x: "mean_confidence", y: "success_rate" };
  const [faint, solid] = [bins.filter(isFaint), bins.filter((bin) => !isFaint(bin))];
  return draw("Reliability diagram: success rate against confidence, with the outcomes in each bin", {
    ...PANEL,
    x: { domain: [0, 1], axis: null },
    y: { domain: [STRIP.floor, 1], axis: null },
    marks: [
      axes({ label: "Confidence", ticks: QUARTERS }, { label: "Success rate", ticks: QUARTERS }),
      Plot.line([[0, 0], [1, 1]], { strokeOpacity: 0.45, strokeWidth: 1 }),
      Plot.rect(bins, {
        x1: "bin_low",
        x2: "bin_high",
        y1: STRIP.floor,
        y2: top,
        fill: (bin) => (isFaint(bin) ? FAINT : SOLID),
        fillOpacity: 0.45,
        insetLeft: 1,
        insetRight: 1,
      }),
      Plot.text(bins, {
        x: (bin) => (bin.bin_low + bin.bin_high) / 2,
        y: top,
        text: (bin) => (bin.n < 1000 ? String(bin.n) : SHORT.format(bin.n).replace("K", "k")),
        fontSize: 9,
        dy: -6,
      }),
      Plot.text(["n"], { y: STRIP.floor, frameAnchor: "left", textAnchor: "end", dx: -6, dy: -6, fillOpacity: 0.75 }),
      faint.length ? Plot.ruleX(faint, { ...interval, stroke: FAINT, strokeDasharray: "2 3" }) : null,
      faint.length ? Plot.dot(faint, { ...point, r: 3, stroke: FAINT }) : null,
      solid.length ? Plot.ruleX(solid, { ...interval, stroke: SOLID, strokeWidth: 1.5 }) : null,
      solid.length ? Plot.dot(solid, { ...point, r: 3.5, fill: SOLID }) : null,
    ],
  });
}
