/**
 * The ranking and calibration of a task family's signals, with a row for each model.
 *
 * @module
 */
import * as Plot from "@observablehq/plot";
import { modelName } from "../answer/words.ts";
import type { Chart, Panel } from "../document.ts";
import { type Figure, twoPlaces } from "../numbers.ts";
import { distinctLabels } from "../render/svg.ts";
import { distinct, isThin, type Slice, type Subject } from "../rows.ts";
import { axes, type Axis, ceilingOf, chartPath, draw, isSynthetic, LETTERS, PANEL, SERIES, TARGET } from "./plot.ts";

/** In pixels. A row's name stands above its intervals, so that it has the panel's whole width. */
const [TOP, BOTTOM, NAME, LANE] = [32, 36, 15, 7];
const TOLERANCE = 0.05;

export function signalChart(all: Slice[], signalName: (row: Subject) => string, remark: string): Chart[] {
  const signals = distinct(all.toSorted((a, b) => b.n - a.n), signalName).slice(0, SERIES.length).sort();
  const slices = all.filter((row) => signals.includes(signalName(row)));
  const models = distinct(slices.toSorted((a, b) => (b.auroc ?? 0) - (a.auroc ?? 0)), modelName);
  const labels = distinctLabels(models, LETTERS.panel);
  const rowHeight = NAME + LANE * signals.length;

  const panel = (title: string, figure: "auroc" | "ece", x: Axis, mark: [number, string]): Panel[] => {
    const [from, to] = [x.ticks[0]!, x.ticks.at(-1)!];
    const inside = (value: Figure): Figure => (value === null ? null : Math.min(to, Math.max(from, value)));
    const points = slices.filter((row) => row[figure] !== null).map((row) => ({
      y: models.indexOf(modelName(row)) * rowHeight + NAME + LANE * signals.indexOf(signalName(row)) + 2,
      x: inside(row[figure]),
      x1: inside(row[`${figure}_low`]),
      x2: inside(row[`${figure}_high`]),
      colour: SERIES[signals.indexOf(signalName(row))],
      isThin: isThin(row),
    }));
    if (!points.length) return [];
    const [thin, solid] = [points.filter(({ isThin }) => isThin), points.filter(({ isThin }) => !isThin)];
    const line = { y: "y", x1: "x1", x2: "x2", stroke: "colour" };
    const tops = models.map((_, row) => row * rowHeight);
    return [draw(`${title}, per model with 95% bounds`, {
      ...{ width: PANEL.width, height: TOP + BOTTOM + models.length * rowHeight },
      ...{ marginLeft: 14, marginRight: 14, marginTop: TOP, marginBottom: BOTTOM },
      x: { domain: [from, to], axis: null },
      y: { domain: [models.length * rowHeight, 0], axis: null },
      color: { type: "identity" },
      marks: [
        Plot.ruleY(tops, { strokeOpacity: 0.12 }),
        axes(x),
        Plot.text([title], { frameAnchor: "top-left", dy: 2 - TOP, fontSize: 12, fontWeight: 600 }),
        Plot.ruleX([mark[0]], { stroke: TARGET, strokeOpacity: 0.5 }),
        Plot.text([mark[1]], { x: mark[0], frameAnchor: "top", dy: -13, fill: TARGET }),
        Plot.text(tops, { y: Plot.identity, text: (_, row) => labels[row], frameAnchor: "left", dy: 7 }),
        thin.length ? Plot.ruleY(thin, { ...line, strokeDasharray: "2 3" }) : null,
        thin.length ? Plot.dot(thin, { x: "x", y: "y", r: 2.5, stroke: "colour" }) : null,
        solid.length ? Plot.ruleY(solid, { ...line, strokeWidth: 2 }) : null,
        solid.length ? Plot.dot(solid, { x: "x", y: "y", r: 3, fill: "colour" }) : null,
      ],
    })];
  };

  const lowest = Math.min(0.4, ...slices.map((row) => row.auroc ?? 1));
  const aurocs = [0, 0.2, 0.4, 0.6, 0.8, 1].filter((tick) => tick + 0.2 > lowest + 1e-9);
  // Thin intervals may run off the end of the axis, so that they do not squash the others.
  const ceiling = ceilingOf([0.2, ...slices.map((row) => (isThin(row) ? row.ece : row.ece_high) ?? 0)]);
  const errors = [0, 1, 2, 3, 4].map((quarter) => quarter * ceiling / 4);
  const panels = [
    ...panel("Tells right from wrong (AUROC)", "auroc", { label: "higher is better", ticks: aurocs, format: String }, [
      0.5,
      "chance",
    ]),
    ...panel("Is off by (ECE)", "ece", { label: "lower is better", ticks: errors, format: twoPlaces }, [
      TOLERANCE,
      "tolerance",
    ]),
  ];
  if (!panels.length) return [];
  const { task_family } = slices[0]!;
  return [{
    path: chartPath([task_family, "signals"], task_family),
    title: `${task_family}: the signals side by side`,
    subtitle: `95% bounds${remark}`,
    isSynthetic: isSynthetic(slices),
    legend: signals.map((label, index) => ({ label, colour: SERIES[index]! })),
    panels,
  }];
}
