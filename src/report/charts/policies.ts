import * as Plot from "@observablehq/plot";
import type { Chart } from "../document.ts";
import type { Policy } from "../rows.ts";
import { axes, ceilingOf, chartPath, draw, FAINT, isSynthetic, PANEL, QUARTERS, SOLID } from "./plot.ts";

const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });

/** Success against cost for one task family. The efficient among the `listed` policies carry their row's number. */
export function policyChart(all: Policy[], listed: Policy[]): Chart[] {
  const points = all.filter((row) => row.cost_measure !== null)
    .map((row) => ({ ...row, price: row[row.cost_measure!]!, number: listed.indexOf(row) + 1 }));
  if (points.length < 2) return [];
  const efficient = points.filter((row) => row.is_efficient).sort((a, b) => a.price - b.price);
  const { task_family, cost_measure, currency } = points[0]!;
  const dearest = points.reduce((most, { price }) => Math.max(most, price), 0) || 1;
  const unit = 10 ** Math.floor(Math.log10(dearest / 4));
  const step = unit * [1, 2, 2.5, 5, 10].find((times) => times * unit * 4 >= dearest)!;
  const ceiling = ceilingOf(points.map((row) => row.success_rate_high ?? 1));
  const position = { x: "price", y: "success_rate" };
  const price = cost_measure === "cost" ? `Cost per task${currency ? ` (${currency})` : ""}` : "Output tokens per task";
  return [{
    path: chartPath([task_family, "policies"], task_family),
    title: `${task_family}: success against cost`,
    subtitle: "Each point is a policy, numbered as in the table · 95% intervals",
    isSynthetic: isSynthetic(all),
    legend: [{ label: "efficient", colour: SOLID }, { label: "beaten on both counts", colour: FAINT }],
    panels: [draw("Success rate against cost, for each policy", {
      ...PANEL,
      height: 260,
      x: { domain: [0, 4 * step], axis: null },
      y: { domain: [0, ceiling], axis: null },
      marks: [
        axes(
          { label: price, ticks: QUARTERS.map((share) => share * 4 * step), format: (tick) => SHORT.format(tick) },
          { label: "Tasks solved", ticks: QUARTERS.map((share) => share * ceiling) },
        ),
        Plot.dot(points.filter((row) => !row.is_efficient), { ...position, r: 2, stroke: FAINT, strokeWidth: 1 }),
        Plot.ruleX(efficient, {
          x: "price",
          y1: "success_rate_low",
          y2: "success_rate_high",
          stroke: SOLID,
          strokeOpacity: 0.35,
        }),
        Plot.dot(efficient, { ...position, r: 3.5, fill: SOLID }),
        Plot.text(efficient.filter((row) => row.number), {
          ...position,
          text: "number",
          dx: -7,
          dy: -8,
          fontWeight: 600,
        }),
      ],
    })],
  }];
}
