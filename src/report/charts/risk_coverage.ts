import * as Plot from "@observablehq/plot";
import { modelName } from "../answer/words.ts";
import type { Chart, Panel } from "../document.ts";
import { exactPercent } from "../numbers.ts";
import { distinctLabels, shortened } from "../render/svg.ts";
import { isThin, type RiskPoint, type Slice, type Threshold } from "../rows.ts";
import { axes, caption, ceilingOf, chartPath, draw, FAINT, HALVES, isSynthetic, LETTERS } from "./plot.ts";
import { SMALL, SOLID, TARGET } from "./plot.ts";

// With few distinct scores only the points can be reached, so they are shown.
const MOST_DOTS = 30;

export interface Curve {
  slice: Slice;
  points: RiskPoint[];
  advice?: Threshold;
  isFitted: boolean;
}

/** For some signals of one task family: errors among the kept answers against the share kept. */
export function riskCoverageChart(curves: Curve[], target: number): Chart[] {
  if (!curves.length) return [];
  const labels = distinctLabels(curves.map(({ slice }) => modelName(slice)), LETTERS.small);
  const { task_family } = curves[0]!.slice;
  return [{
    path: chartPath([task_family, "risk-coverage"], task_family),
    title: `${task_family}: what a threshold buys`,
    subtitle: `Errors (up) against the share kept (across) · line: ${exactPercent(target)} target · ◆ threshold`,
    isSynthetic: isSynthetic(curves.map(({ slice }) => slice)),
    panels: curves.map((curve, index) => panel(labels[index]!, curve, target)),
  }];
}

function panel(label: string, { slice, points, advice, isFitted }: Curve, target: number): Panel {
  // Repeats of a task shrink every part of the curve as they shrink the slice.
  const isFaint = (point: RiskPoint): boolean => isThin({ n_effective: point.n_kept * slice.n_effective / slice.n });
  const [faint, solid] = [points.filter(isFaint), points.filter((point) => !isFaint(point))];
  // A few thin points must not squash the rest: they run along the top instead.
  const ceiling = ceilingOf([target * 1.2, ...(solid.length ? solid : points).map(({ risk }) => risk)]);
  const position = { x: "episode_coverage", y: (point: RiskPoint) => Math.min(point.risk, ceiling) };
  const hasDots = points.length <= MOST_DOTS;
  return draw(`Risk-coverage curve of ${label}`, {
    ...SMALL,
    x: { domain: [0, 1], axis: null },
    y: { domain: [0, ceiling], axis: null },
    marks: [
      caption([label, shortened(slice.signal_source, LETTERS.small), ...isFitted ? ["metacog's forecast"] : []]),
      axes({ ticks: HALVES }, { ticks: HALVES.map((share) => share * ceiling) }),
      Plot.ruleY([target], { stroke: TARGET }),
      faint.length
        ? Plot.line([...faint, ...solid.slice(0, 1)], { ...position, stroke: FAINT, strokeDasharray: "2 4" })
        : null,
      faint.length && hasDots ? Plot.dot(faint, { ...position, r: 2, stroke: FAINT }) : null,
      solid.length ? Plot.line(solid, { ...position, stroke: SOLID, strokeWidth: hasDots ? 1 : 2 }) : null,
      solid.length && hasDots ? Plot.dot(solid, { ...position, r: 2, fill: SOLID }) : null,
      advice?.verdict === "threshold_found"
        ? Plot.dot([advice], { x: "coverage", y: "risk", r: 4, symbol: "diamond2", fill: TARGET })
        : null,
    ],
  });
}
