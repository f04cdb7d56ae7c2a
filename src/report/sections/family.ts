/**
 * The section of each task family: its pictures, and its tables on demand.
 *
 * @module
 */
import { driftChart } from "../charts/drift.ts";
import { fittedChart, modelChart } from "../charts/models.ts";
import { repeatChart } from "../charts/repeats.ts";
import { type Block, type Chart, folded, heading, note, paragraph, SYNTHETIC, text, titled } from "../document.ts";
import { count, counted } from "../numbers.ts";
import type { ReportOptions } from "../queries.ts";
import { byFamily, type Results, sliceKey, total } from "../rows.ts";
import * as agents from "./agents.ts";
import { familyAnchor, type Layout, modelLink } from "./layout.ts";
import * as signals from "./signals.ts";
import { largest, words } from "./table.ts";
import { commonTables } from "./tables.ts";

const DRIFT_CHARTS = { open: 2, most: 12 };
/** With more task families than this, the pictures after the first are folded away too. */
const OPEN_FAMILIES = 3;

export function familySections(results: Results, layout: Layout, options: ReportOptions): Block[] {
  const frame = {
    subject: words("Model", (row: { model?: string | null }) => modelLink(layout, row.model)),
    most: layout.mostRows(layout.families.length),
  };
  const sections = byFamily(results).filter((own) => layout.families.includes(own.task_families[0]!.task_family));
  return titled(2, "Task families", [
    note(["Hollow or dashed marks rest on too few tasks to be relied on."]),
    ...sections.flatMap((own) => {
      const models = largest(own.trust, layout.mostModels, (row) => row.n);
      const fitted = chartBlocks(fittedChart(own, models));
      return [
        ...introduction(own, models.length),
        ...chartBlocks(modelChart(own, models)),
        ...(sections.length > OPEN_FAMILIES ? folded("Before and after fitting a monitor", fitted) : fitted),
        ...chartBlocks(repeatChart(own.pass_k)),
        ...drift(own, options.full),
        ...folded("Tables", [
          ...commonTables(own, options, frame),
          ...titled(4, "Controls and intervention", [
            ...agents.controls(own.control_effects),
            ...agents.benefit(own.intervention_benefit),
          ]),
          ...titled(4, "Monitor health", signals.health(own.monitor_health, frame)),
        ]),
      ];
    }),
  ], "families");
}

const chartBlocks = (charts: Chart[]): Block[] => (charts.length ? [{ kind: "charts", charts }] : []);

function introduction(own: Results, drawnModels: number): Block[] {
  const { task_family, n_episodes, n, n_synthetic } = own.task_families[0]!;
  const share = n_synthetic === n_episodes ? "All" : count(n_synthetic);
  return [
    heading(3, `Task family: ${task_family}`, familyAnchor(task_family)),
    paragraph(
      text`${counted(n_episodes, "episode")}, ${n === n_episodes ? "all" : n ? count(n) : "none"} with an outcome.${
        n_synthetic > 0 && text` ${SYNTHETIC} ${share} of them came from a simulation or a benchmark.`
      }${
        drawnModels < own.trust.length &&
        ` The pictures show the ${count(drawnModels)} of ${count(own.trust.length)} models with most outcomes.`
      }`,
    ),
  ];
}

/** Slices with an alarm are shown; the others wait in a fold. */
function drift(own: Results, full: boolean): Block[] {
  const hasAlarm = (periods: Results["drift"]): boolean => periods.some(({ alarm }) => alarm);
  const slices = [...Map.groupBy(own.drift, sliceKey).values()].filter((periods) => periods.some(({ n }) => n > 0))
    .sort((a, b) => Number(hasAlarm(b)) - Number(hasAlarm(a)) || total(b, (row) => row.n) - total(a, (row) => row.n));
  const charts = slices.slice(0, full ? Infinity : DRIFT_CHARTS.most).map(driftChart);
  const open = Math.min(slices.filter(hasAlarm).length, DRIFT_CHARTS.open);
  const rest = charts.slice(open);
  const alarms = slices.filter(hasAlarm).length - open;
  return [
    ...chartBlocks(charts.slice(0, open)),
    ...folded(
      `Over time: ${counted(rest.length, open ? "more slice" : "slice")}, ${
        alarms ? `with ${counted(alarms, "alarm")}` : "no alarm"
      }` +
        (charts.length < slices.length ? `; ${count(slices.length - charts.length)} more are in drift.csv` : ""),
      chartBlocks(rest),
    ),
  ];
}
