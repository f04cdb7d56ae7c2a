/**
 * Figures with their intervals: a row for each model, and a panel with one shared axis for each figure.
 *
 * @module
 */
import * as Plot from "@observablehq/plot";
import type { Chart, Panel } from "../document.ts";
import type { Figure } from "../numbers.ts";
import { shortened } from "../render/svg.ts";
import { axes, draw, TARGET } from "./plot.ts";

export interface Interval {
  row: number;
  /** Its place among the intervals of one row, from 0. */
  lane: number;
  colour: string;
  value: Figure;
  low: Figure;
  high: Figure;
  isThin: boolean;
  /** What the unknown outcomes allow. */
  band?: [Figure, Figure];
}

export interface IntervalPanel {
  title: string;
  /** Says which end is the good one. */
  hint: string;
  domain: [number, number];
  /** Between ticks; a quarter of the axis unless this is given. */
  step?: number;
  format?: (tick: number) => string;
  mark?: { value: number; label: string };
  intervals: Interval[];
}

const WIDTH = { labels: 200, figures: 880, onePanel: 440, stacked: 350, stackedLabels: 135 };
const [TOP, BOTTOM, LANE] = [34, 36, 8];

/** Panels without a value are left out. */
export function intervalPanels(labels: string[], all: IntervalPanel[]): Pick<Chart, "panels" | "stacked"> {
  const panels = all.map((panel) => ({ ...panel, intervals: panel.intervals.filter(({ value }) => value !== null) }))
    .filter(({ intervals }) => intervals.length);
  const lanes = Math.max(...panels.flatMap(({ intervals }) => intervals.map(({ lane }) => lane + 1)));
  const height = TOP + BOTTOM + labels.length * (12 + lanes * LANE);
  const width = Math.min(WIDTH.onePanel, Math.floor(WIDTH.figures / panels.length));
  return {
    panels: panels.map((panel, index) => {
      const margin = index ? 0 : WIDTH.labels;
      return drawn(panel, labels, width + margin, height, margin);
    }),
    stacked: panels.map((panel) => drawn(panel, labels, WIDTH.stacked, height, WIDTH.stackedLabels)),
  };
}

function drawn(panel: IntervalPanel, labels: string[], width: number, height: number, labelWidth: number): Panel {
  const { title, hint, domain: [from, to], step = (to - from) / 4, format, mark } = panel;
  const inside = (x: Figure): Figure => (x === null ? null : Math.min(to, Math.max(from, x)));
  const rowHeight = (height - TOP - BOTTOM) / labels.length;
  const points = [...Map.groupBy(panel.intervals, ({ row }) => row).values()].flatMap((own) =>
    own.toSorted((a, b) => a.lane - b.lane).map((point, index) => ({
      ...point,
      y: point.row + (index - (own.length - 1) / 2) * LANE / rowHeight,
      x: inside(point.value),
      x1: inside(point.low),
      x2: inside(point.high),
    }))
  );
  const [thin, solid] = [points.filter(({ isThin }) => isThin), points.filter(({ isThin }) => !isThin)];
  const banded = points.filter(({ band }) => band);
  const rows = labels.map((_, row) => row);
  const ticks = Array.from({ length: Math.round((to - from) / step) + 1 }, (_, index) => from + index * step);
  const line = { y: "y", x1: "x1", x2: "x2", stroke: "colour" };
  return draw(`${title}, per model with 95% intervals`, {
    width,
    height,
    marginLeft: labelWidth + 18,
    marginRight: 18,
    marginTop: TOP,
    marginBottom: BOTTOM,
    x: { domain: [from, to], axis: null },
    y: { domain: [labels.length - 0.5, -0.5], axis: null },
    color: { type: "identity" },
    marks: [
      Plot.ruleY(rows.filter((row) => row % 2 === 0), { strokeOpacity: 0.045, strokeWidth: rowHeight }),
      axes({ label: hint, ticks, format }),
      Plot.ruleX(ticks, { strokeOpacity: 0.12 }),
      Plot.text([title], {
        frameAnchor: "top-left",
        dy: 2 - TOP,
        fontSize: width - labelWidth < 240 ? 10.5 : 12,
        fontWeight: 600,
      }),
      labelWidth
        ? Plot.text(rows, {
          y: Plot.identity,
          text: (row) => shortened(labels[row]!, Math.floor(labelWidth / 6.2)),
          frameAnchor: "left",
          textAnchor: "end",
          dx: -10,
          fontSize: 11,
        })
        : null,
      mark && Plot.ruleX([mark.value], { stroke: TARGET }),
      mark && Plot.text([mark.label], { x: mark.value, frameAnchor: "top", dy: -13, fill: TARGET }),
      banded.length
        ? Plot.ruleY(banded, {
          y: "y",
          x1: ({ band }) => inside(band[0]),
          x2: ({ band }) => inside(band[1]),
          strokeOpacity: 0.18,
          strokeWidth: 9,
        })
        : null,
      thin.length ? Plot.ruleY(thin, { ...line, strokeDasharray: "2 3" }) : null,
      thin.length ? Plot.dot(thin, { x: "x", y: "y", r: 3, stroke: "colour" }) : null,
      solid.length ? Plot.ruleY(solid, { ...line, strokeWidth: 2 }) : null,
      solid.length ? Plot.dot(solid, { x: "x", y: "y", r: 3.5, fill: "colour" }) : null,
    ],
  });
}
