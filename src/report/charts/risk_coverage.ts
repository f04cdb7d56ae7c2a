import * as Plot from "@observablehq/plot";
import type { Panel } from "../document.ts";
import { exactPercent } from "../numbers.ts";
import { isThin, type RiskPoint, type Slice, type Threshold } from "../rows.ts";
import { axes, ceilingOf, draw, FAINT, PANEL, QUARTERS, SOLID, TARGET } from "./plot.ts";

// With few distinct scores only the points can be reached, so they are shown.
const MOST_DOTS = 30;

/** Errors among the kept answers against the share kept, with the target and any advised threshold. */
export function riskCoverageCurve(slice: Slice, points: RiskPoint[], advice: Threshold): Panel {
  // Repeats of a task shrink every part of the curve as they shrink the slice.
  const isFaint = (point: RiskPoint): boolean => isThin({ n_effective: point.n_kept * slice.n_effective / slice.n });
  const [faint, solid] = [points.filter(isFaint), points.filter((point) => !isFaint(point))];
  const advised = advice.verdict === "threshold_found"
    ? [{ risk: advice.risk, episode_coverage: advice.coverage }]
    : [];
  // A few thin points must not squash the rest: they run off the top instead.
  const ceiling = ceilingOf([advice.target * 1.2, ...(solid.length ? solid : points).map(({ risk }) => risk)]);
  const position = { x: "episode_coverage", y: "risk" };
  const hasDots = points.length <= MOST_DOTS;
  const isCurveAbove = points.at(-1)!.risk > advice.target;
  return draw("Risk-coverage curve: errors among the kept answers against the share kept", {
    ...PANEL,
    x: { domain: [0, 1], axis: null },
    y: { domain: [0, ceiling], axis: null },
    marks: [
      axes(
        { label: "Episodes kept, surest first", ticks: QUARTERS },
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
        ? Plot.line([...faint, ...solid.slice(0, 1)], {
          ...position,
          y: (point) => Math.min(point.risk, ceiling),
          stroke: FAINT,
          strokeDasharray: "2 4",
        })
        : null,
      faint.length && hasDots
        ? Plot.dot(faint.filter(({ risk }) => risk <= ceiling), { ...position, r: 2.5, stroke: FAINT })
        : null,
      solid.length ? Plot.line(solid, { ...position, stroke: SOLID, strokeWidth: hasDots ? 1 : 2 }) : null,
      solid.length && hasDots ? Plot.dot(solid, { ...position, r: 2.5, fill: SOLID }) : null,
      advised.length ? Plot.dot(advised, { ...position, r: 5, symbol: "diamond2", fill: TARGET }) : null,
    ],
  });
}
