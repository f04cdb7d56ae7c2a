import * as Plot from "@observablehq/plot";
import { modelName } from "../answer/words.ts";
import type { Chart, Panel } from "../document.ts";
import { agentKey, isThin, type PassK } from "../rows.ts";
import { axes, chartPath, draw, isSynthetic, PANEL, QUARTERS, SERIES } from "./plot.ts";

/** Beyond this, a curve mostly shows which tasks were run that often. */
const MOST_RUNS = 10;

/** pass^k and pass@k at each k, for the models with most tasks. Nothing without repeats. */
export function repeatChart(all: PassK[]): Chart[] {
  const groups = [...Map.groupBy(all.filter(({ k, n_tasks }) => n_tasks > 0 && k <= MOST_RUNS), agentKey).values()];
  const models = groups.sort((a, b) => b.length - a.length || b[0]!.n_tasks - a[0]!.n_tasks).slice(0, SERIES.length);
  const most = Math.max(...models.map((rows) => rows.at(-1)!.k));
  if (most < 2) return [];
  const rows = models.flatMap((own, index) =>
    // Each model stands a little aside, so that its intervals do not hide another's.
    own.map((row) => ({ ...row, colour: SERIES[index]!, x: row.k + (index - (models.length - 1) / 2) * 0.05 }))
  );
  const [thin, solid] = [rows.filter(isThin), rows.filter((row) => !isThin(row))];
  const ticks = Array.from({ length: most }, (_, index) => index + 1);
  const panel = (label: string, y: "pass_hat_k" | "pass_at_k"): Panel =>
    draw(`${label}, against the number of runs`, {
      ...PANEL,
      x: { domain: [0.7, most + 0.3], axis: null },
      y: { domain: [0, 1], axis: null },
      color: { type: "identity" },
      marks: [
        axes({ label: "Runs of one task (k)", ticks, format: String }, { label, ticks: QUARTERS }),
        Plot.ruleX(rows, {
          x: "x",
          y1: `${y}_low`,
          y2: `${y}_high`,
          stroke: "colour",
          strokeOpacity: 0.45,
        }),
        Plot.line(rows, { x: "x", y, z: "colour", stroke: "colour", strokeWidth: 1, strokeDasharray: "2 3" }),
        Plot.line(solid, { x: "x", y, z: "colour", stroke: "colour", strokeWidth: 2 }),
        Plot.dot(thin, { x: "x", y, r: 3, stroke: "colour" }),
        Plot.dot(solid, { x: "x", y, r: 3.5, fill: "colour" }),
      ],
    });
  const { task_family } = rows[0]!;
  return [{
    path: chartPath([task_family, "repeats"], task_family),
    title: `${task_family}: is a task solved every time?`,
    subtitle: `95% intervals · hollow: under 30 tasks${
      groups.length > models.length ? ` · ${models.length} of ${groups.length} models` : ""
    }`,
    isSynthetic: isSynthetic(rows),
    legend: models.map(([first], index) => ({ label: modelName(first!), colour: SERIES[index]! })),
    panels: [panel("All k runs succeed (pass^k)", "pass_hat_k"), panel("Any of k succeeds (pass@k)", "pass_at_k")],
  }];
}
