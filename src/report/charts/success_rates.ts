import * as Plot from "@observablehq/plot";
import type { Panel } from "../document.ts";
import { counted } from "../numbers.ts";
import { type Agent, isThin } from "../rows.ts";
import { shortened } from "../render/svg.ts";
import { axes, draw, FAINT, QUARTERS, SOLID } from "./plot.ts";

const ROW_HEIGHT = 34;

/** pass@1 per model with its interval, best first. Each label stands above its line, which suits a narrow screen. */
export function successRates(agents: Agent[]): Panel {
  const rows = agents.toSorted((a, b) => b.pass_1! - a.pass_1!).map((agent, y) => ({ ...agent, y }));
  const [faint, solid] = [rows.filter(isThin), rows.filter((row) => !isThin(row))];
  const interval = { y: "y", x1: "pass_1_low", x2: "pass_1_high" };
  const label = (row: Agent): string =>
    `${shortened(row.model ?? "no model", 28)} · ${counted(row.n_tasks, "task")}` +
    `${isThin(row) ? " · thin" : ""}${row.is_synthetic ? " · synthetic" : ""}`;
  return draw("Share of tasks solved per model, with intervals", {
    width: 400,
    height: rows.length * ROW_HEIGHT + 40,
    margin: 18,
    marginTop: 4,
    marginBottom: 36,
    x: { domain: [0, 1], axis: null },
    y: { domain: [rows.length - 0.7, -0.7], axis: null },
    marks: [
      axes({ label: "Tasks solved in one run (pass@1)", ticks: QUARTERS }),
      Plot.ruleX(QUARTERS, { strokeOpacity: 0.14 }),
      Plot.text(rows, { y: "y", text: label, frameAnchor: "left", dx: 3, dy: -13 }),
      Plot.ruleY(rows.filter((row) => row.outcome_coverage < 1), {
        y: "y",
        x1: "pass_1_min",
        x2: "pass_1_max",
        stroke: FAINT,
        strokeOpacity: 0.35,
        strokeWidth: 9,
      }),
      Plot.ruleY(faint, { ...interval, stroke: FAINT, strokeDasharray: "2 3" }),
      Plot.dot(faint, { x: "pass_1", y: "y", r: 3.5, stroke: FAINT }),
      Plot.ruleY(solid, { ...interval, stroke: SOLID, strokeWidth: 2 }),
      Plot.dot(solid, { x: "pass_1", y: "y", r: 4, fill: SOLID }),
    ],
  });
}
