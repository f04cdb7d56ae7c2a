/**
 * Why a good result may be due to pooling runs, routes or periods.
 *
 * @module
 */
import { percent, twoPlaces } from "../numbers.ts";
import { agentKey, type Period, type Results, sliceKey, type Subject } from "../rows.ts";

/** Each gives the reason for doubt, or nothing where the result holds in the parts. */
export type Pooled = Record<"ranking" | "calibration" | "errors", (row: Subject) => string | undefined>;

const FIGURES: Record<string, string> = { auroc: "AUROC", brier: "Brier score", success_rate: "success rate" };

export const alarmOf = ({ alarm_figure, period_kind, period }: Period): string =>
  `the ${FIGURES[alarm_figure!] ?? "signal"} changed in ${period_kind} ${period}`;

export function pooledIn({ pooling, trust, drift }: Results): Pooled {
  const signalKey = (row: Subject): string => agentKey(row) + row.signal_source;
  const slices = new Map(pooling.map((row) => [sliceKey(row), row]));
  const agents = new Map(trust.map((row) => [agentKey(row), row]));
  const alarms = Map.groupBy(drift.filter(({ alarm }) => alarm), signalKey);
  const changed = (row: Subject): string | undefined => alarms.get(signalKey(row))?.map(alarmOf)[0];
  return {
    ranking(row) {
      const slice = slices.get(sliceKey(row));
      if (!slice || slice.ranking_holds) return changed(row);
      if (slice.weak_part) return `the AUROC is ${twoPlaces(slice.weak_part_auroc)} in ${slice.weak_part}`;
      return `within one run, route and period the AUROC is ${twoPlaces(slice.auroc_within)}, not shown to beat chance`;
    },
    calibration(row) {
      const part = slices.get(sliceKey(row))?.miscalibrated_part;
      return part ? `it is miscalibrated in ${part}` : changed(row);
    },
    errors(row) {
      const agent = agents.get(agentKey(row));
      return agent?.failing_part
        ? `${percent(agent.failing_part_error_rate)} are wrong in ${agent.failing_part}`
        : undefined;
    },
  };
}
