import * as Plot from "@observablehq/plot";
import { modelName } from "../answer/words.ts";
import type { Chart, Panel } from "../document.ts";
import { shortened } from "../render/svg.ts";
import { MIN_OUTCOMES, type Period, signalKey } from "../rows.ts";
import { axes, type Axis, chartPath, draw, FAINT, isSynthetic, PANEL, QUARTERS, SOLID, TARGET } from "./plot.ts";

const MOST_PERIODS = 100;

/** One series' success rate and AUROC in each period. Without an alarm, it makes no claim: a test may have been impossible. */
export function driftChart(all: Period[], signal?: string): Chart {
  const periods = all.slice(-MOST_PERIODS).map((row, x) => ({ ...row, x }));
  const { task_family, signal_source, model, period_kind } = periods[0]!;
  const last = periods.length - 1;
  const ticks = last === 2 ? [0, 1, 2] : [0, last];
  const x = {
    label: period_kind,
    ticks,
    format: (tick: number) => shortened(periods[tick]!.period, last === 2 ? 12 : 17),
  };
  const alarms = periods.filter(({ alarm }) => alarm);
  const panel = (axis: Axis, y: keyof Period, y1: keyof Period, y2: keyof Period): Panel[] => {
    const known = periods.filter((row) => row[y] !== null);
    const [thin, solid] = [known.filter(({ n }) => n < MIN_OUTCOMES), known.filter(({ n }) => n >= MIN_OUTCOMES)];
    if (known.length < 2) return [];
    const margin = Math.max(0.4, last * 0.18);
    return [draw(`${axis.label} in each ${period_kind}, with 95% intervals`, {
      ...PANEL,
      height: 200,
      x: { domain: [-margin, last + margin], axis: null },
      y: { domain: [0, 1], axis: null },
      marks: [
        axes(x, axis),
        Plot.ruleX(alarms, {
          x: "x",
          stroke: TARGET,
          strokeOpacity: 0.22,
          strokeWidth: Math.min(22, 160 / (last + 1)),
        }),
        Plot.text(alarms.slice(0, 1), { x: "x", text: () => "alarm", frameAnchor: "bottom", dy: -4, fill: TARGET }),
        Plot.line(known, { x: "x", y, stroke: SOLID, strokeWidth: 1 }),
        Plot.ruleX(thin, { x: "x", y1, y2, stroke: FAINT, strokeDasharray: "2 3" }),
        Plot.dot(thin, { x: "x", y, r: 3, stroke: FAINT }),
        Plot.ruleX(solid, { x: "x", y1, y2, stroke: SOLID, strokeWidth: 1.5 }),
        Plot.dot(solid, { x: "x", y, r: 3.5, fill: SOLID }),
      ],
    })];
  };
  return {
    path: chartPath([task_family, signal_source ?? "", model ?? "", "drift"], signalKey(periods[0]!)),
    title: `${task_family}, ${period_kind} by ${period_kind}${alarms.length ? ": a change is shown" : ""}`,
    subtitle: [modelName(periods[0]!), signal, all.length > MOST_PERIODS && `the last ${MOST_PERIODS}`]
      .filter(Boolean).join(" · "),
    isSynthetic: isSynthetic(periods),
    panels: [
      ...panel({ label: "Success rate", ticks: QUARTERS }, "success_rate", "wilson_low", "wilson_high"),
      ...panel({ label: "AUROC", ticks: QUARTERS, format: String }, "auroc", "auroc_low", "auroc_high"),
    ],
  };
}
