/**
 * The pictures that set a task family's models side by side.
 *
 * @module
 */
import { NO_MODEL } from "../answer/verdicts.ts";
import type { Chart } from "../document.ts";
import { exactPercent, type Figure, twoPlaces } from "../numbers.ts";
import { agentKey, distinct, ENOUGH_COVERAGE, fittedTest, isThin, type Results, type Slice } from "../rows.ts";
import type { Subject, Trust } from "../rows.ts";
import { type Interval, type IntervalPanel, intervalPanels } from "./intervals.ts";
import { ceilingOf, chartPath, FAINT, flagsOf, SERIES, SOLID } from "./plot.ts";

type Estimate = Pick<Interval, "value" | "low" | "high">;

const INK = "currentColor";
const TOLERANCE = 0.05;

const estimate = (value: Figure, low: Figure = null, high: Figure = null): Estimate => ({ value, low, high });
const auroc = (slice: Slice): Estimate => estimate(slice.auroc, slice.auroc_low, slice.auroc_high);
const brier = (slice: Slice): Estimate => estimate(slice.brier, slice.brier_low, slice.brier_high);
const ece = (slice: Slice): Estimate => estimate(slice.ece, slice.ece_low, slice.ece_high);
const labelOf = (row: Subject): string => `${row.model ?? NO_MODEL}${row.n_routes! > 1 ? " *" : ""}`;

/** Thin intervals may run off the end of the axis, so that they do not squash the others. */
function fromZero(intervals: Interval[], least: number): [number, number] {
  const ends = intervals.map(({ value, high, isThin }) => (isThin ? value : high ?? value) ?? 0);
  return [0, ceilingOf([least, ...ends])];
}

function rankingPanel(intervals: Interval[]): IntervalPanel {
  const lowest = Math.min(...intervals.map(({ value }) => value ?? 1));
  return {
    title: "Tells right from wrong (AUROC)",
    hint: "higher is better",
    domain: [lowest < 0.2 ? 0 : lowest < 0.4 ? 0.2 : 0.4, 1],
    step: 0.2,
    format: (tick) => tick.toFixed(1),
    mark: { value: 0.5, label: "chance" },
    intervals,
  };
}

function calibrationPanel(intervals: Interval[]): IntervalPanel {
  const mark = { value: TOLERANCE, label: "tolerance" };
  const domain = fromZero(intervals, 0.2);
  return { title: "Confidence is off by (ECE)", hint: "lower is better", domain, format: twoPlaces, mark, intervals };
}

/** Errors, calibration and ranking of these models, fewest errors first. */
export function modelChart(own: Results, models: Trust[]): Chart[] {
  const agents = new Map(own.agent_reliability.map((row) => [agentKey(row), row]));
  const errors = (row: Trust): number => row.error_rate ?? 2 - (agents.get(agentKey(row))!.pass_1 ?? 0);
  const rows = models.filter((row) => agents.get(agentKey(row))!.pass_1 !== null).sort((a, b) => errors(a) - errors(b));
  if (!rows.length) return [];
  const [{ task_family, target }] = rows as [Trust];
  const place = new Map(rows.map((row, index) => [agentKey(row), index]));
  const isFitted = fittedTest(own);
  const slices = own.metrics_by_model.filter((row) => row.n > 0 && place.has(agentKey(row)) && !isFitted(row));
  const sources = distinct(slices.toSorted((a, b) => b.n - a.n), (row) => row.signal_source).slice(0, SERIES.length);
  const signals = (figure: (slice: Slice) => Estimate): Interval[] =>
    slices.filter((slice) => sources.includes(slice.signal_source)).map((slice) => {
      const lane = sources.indexOf(slice.signal_source);
      return { ...figure(slice), row: place.get(agentKey(slice))!, lane, colour: SERIES[lane]!, isThin: isThin(slice) };
    });
  const wrong = rows.map((trust, row): Interval => ({
    ...estimate(trust.error_rate, trust.error_rate_low, trust.error_rate_high),
    band: trust.n < trust.n_answers && !trust.is_sampled ? [trust.error_rate_min, trust.error_rate_max] : undefined,
    ...{ row, lane: 0, colour: INK, isThin: isThin(trust) },
  }));
  const solved = rows.map((trust, row): Interval => {
    const agent = agents.get(agentKey(trust))!;
    return {
      ...estimate(agent.pass_1, agent.pass_1_low, agent.pass_1_high),
      band: agent.outcome_coverage < 1 ? [agent.pass_1_min, agent.pass_1_max] : undefined,
      ...{ row, lane: 0, colour: INK, isThin: isThin(agent) },
    };
  });
  const hasClaims = own.agent_reliability.some((row) => row.n_done_claims > 0);
  // Where every episode is an answer, the success rate only mirrors the errors.
  const showsSolved = rows.some((row) => row.n_answers < row.n_episodes);
  const { isSynthetic, routes } = flagsOf(rows);
  const hasBands = [...wrong, ...(showsSolved ? solved : [])].some(({ band, value }) => band && value !== null);
  return [{
    path: chartPath([task_family, "success"], task_family),
    title: `${task_family}: ${rows.length > 1 ? "the models side by side" : "the main figures"}`,
    subtitle: `95% intervals${hasBands ? " · band: what unknown outcomes allow" : ""}${
      routes && " · * pools several routes"
    }`,
    isThin: solved.every(({ isThin }) => isThin),
    isSynthetic,
    legend: sources.map((label, index) => ({ label, colour: SERIES[index]! })),
    ...intervalPanels(rows.map(labelOf), [
      {
        title: "Tasks solved (pass@1)",
        hint: "higher is better",
        domain: [0, 1],
        intervals: showsSolved ? solved : [],
      },
      {
        title: hasClaims ? '"Done" is false' : "Wrong answers",
        hint: "lower is better",
        domain: fromZero(wrong, 1.5 * target),
        mark: { value: target, label: `target ${exactPercent(target)}` },
        intervals: wrong,
      },
      calibrationPanel(signals(ece)),
      rankingPanel(signals(auroc)),
    ]),
  }];
}

/** Each fitted monitor beside the model's best logged signal, or beside its success rate where it logged none. */
export function fittedChart(own: Results, models: Trust[]): Chart[] {
  const [isFitted, shown] = [fittedTest(own), new Set(models.map(agentKey))];
  const scored = own.metrics_by_model.filter((row) => row.n > 0 && shown.has(agentKey(row)));
  const after = scored.filter(isFitted).sort((a, b) => b.success_rate! - a.success_rate!);
  if (!after.length) return [];
  const logged = Map.groupBy(scored.filter((row) => !isFitted(row)).sort((a, b) => b.auroc! - a.auroc!), agentKey);
  const pairs = (figure: (slice: Slice) => Estimate, otherwise: (fitted: Slice) => Figure): Interval[] =>
    after.flatMap((slice, row) => {
      // A signal on part of the episodes would be judged on other tasks than the monitor.
      const before = logged.get(agentKey(slice))?.find(({ n }) => n >= ENOUGH_COVERAGE * slice.n);
      const earlier = before && figure(before).value !== null ? figure(before) : estimate(otherwise(slice));
      return [
        { ...earlier, row, lane: 0, colour: FAINT, isThin: isThin(slice) },
        { ...figure(slice), row, lane: 1, colour: SOLID, isThin: isThin(slice) },
      ];
    });
  const losses = pairs(brier, (slice) => slice.unc);
  const hasNames = distinct(after, (row) => row.signal_source).length > 1;
  const [{ task_family }] = after as [Slice];
  const { isSynthetic, routes } = flagsOf(after);
  return [{
    path: chartPath([task_family, "fitted"], task_family),
    title: `${task_family}: before and after fitting a monitor`,
    subtitle: `95% intervals, on tasks that the monitor was not fitted to${routes && " · * pools several routes"}`,
    isThin: after.every(isThin),
    isSynthetic,
    legend: [
      {
        label: logged.size
          ? "before: the best logged signal, or else the success rate"
          : "before: the success rate alone",
        colour: FAINT,
      },
      { label: "after", colour: SOLID },
    ],
    ...intervalPanels(after.map((row) => labelOf(row) + (hasNames ? ` · ${row.signal_source}` : "")), [
      {
        title: "Forecast error (Brier score)",
        hint: "lower is better",
        domain: fromZero(losses, 0.2),
        format: twoPlaces,
        intervals: losses,
      },
      calibrationPanel(pairs(ece, () => null)),
      rankingPanel(pairs(auroc, () => 0.5)),
    ]),
  }];
}
