import * as Plot from "@observablehq/plot";
import type { Panel } from "../document.ts";
import { exactPercent } from "../numbers.ts";
import { isThin, type RiskPoint, type Slice, type Threshold } from "../rows.ts";
import { axes, draw, FAINT, PANEL, QUARTERS, SOLID, TARGET } from "./plot.ts";

// With few distinct scores only the points can be reached, so they are shown.
const MOST_DOTS = 30;
const CEILINGS = [0.02, 0.04, 0.08, 0.2, 0.4, 0.6, 0.8];

/** Errors among the kept answers against the share kept, with the target and any advised threshold. */
export function riskCoverageCurve(slice: Slice, points: RiskPoint[], advice: Threshold): Panel {
  // Repeats of a task shrink every part of the curve as they shrink the slice.
  const isFaint = (point: RiskPoint): boolean => isThin({ n_effective: point.n_kept * slice.n_effective / slice.n });
  const [faint, solid] = [points.filter(isFaint), points.filter((point) => !isFaint(point))];
  // The curve counts only resolved episodes, so its marker must too.
  const advised = advice.verdict === "threshold_found"
    ? [{ risk: advice.risk, coverage: (advice.n_kept! - advice.n_unresolved!) / advice.n }]
    : [];
  const highest = Math.max(advice.target * 1.2, ...points.map(({ risk }) => risk));
  const ceiling = CEILINGS.find((share) => share >= highest) ?? 1;
  const position = { x: "coverage", y: "risk" };
  const hasDots = points.length <= MOST_DOTS;
  const isCurveAbove = points.at(-1)!.risk > advice.target;
  return draw("Risk-coverage curve: errors among the kept answers against the share kept", {
    ...PANEL,
    x: { domain: [0, 1], axis: null },
    y: { domain: [0, ceiling], axis: null },
    marks: [
      axes(
        { label: "Answers kept, surest first", ticks: QUARTERS },
        { label: "Errors among those kept", ticks: QUARTERS.map((share) => share * ceiling) },
      ),
      Plot.ruleY([advice.target], { stroke: TARGET }),
      Plot.text([`target ${exactPercent(advice.target)}`], {
        y: advice.target,
        frameAnchor: "right",
        dy: isCurveAbove && advice.target / ceiling >= 0.08 ? 8 : -8,
        fill: TARGET,
      }),
      faint.length
        ? Plot.line([...faint, ...solid.slice(0, 1)], { ...position, stroke: FAINT, strokeDasharray: "2 4" })
        : null,
      faint.length && hasDots ? Plot.dot(faint, { ...position, r: 2.5, stroke: FAINT }) : null,
      solid.length ? Plot.line(solid, { ...position, stroke: SOLID, strokeWidth: hasDots ? 1 : 2 }) : null,
      solid.length && hasDots ? Plot.dot(solid, { ...position, r: 2.5, fill: SOLID }) : null,
      advised.length ? Plot.dot(advised, { ...position, r: 5, symbol: "diamond2", fill: TARGET }) : null,
    ],
  });
}
