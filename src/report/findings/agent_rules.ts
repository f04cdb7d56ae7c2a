/**
 * What outcomes show without any confidence, and what the monitor does not see.
 *
 * @module
 */
import { count, counted, estimate, exactPercent, percent, range } from "../numbers.ts";
import { type Agent, agentKey, ENOUGH_COVERAGE, type Health, isThin, MIN_OUTCOMES } from "../rows.ts";
import type { PassK, Slice } from "../rows.ts";
import type { Pooled } from "./pooled.ts";
import type { Rule } from "./rule.ts";

const DARK_SHARE = 0.1;

const checkedClaims = (row: Agent): number => row.n_done_claims - row.n_done_unresolved;

/** `hasSignal` says whether the signal rules already speak of the row's success rate. */
export function agentRules(target: number, hasSignal: (row: Agent) => boolean, pooled: Pooled): Rule<Agent>[] {
  const goal = exactPercent(target);
  const isOftenFalse = (row: Agent): boolean =>
    !isThin(row) && checkedClaims(row) >= MIN_OUTCOMES && row.false_done_rate_low! > target;
  const isRated = (row: Agent): boolean => !hasSignal(row) && !isThin(row);
  const claims = {
    weight: (row) => row.false_done_rate_low!,
    evidence: (row) =>
      `${count(row.n_false_done)} of ${counted(checkedClaims(row), "checked claim")}, or ` +
      estimate(percent, row.false_done_rate, row.false_done_rate_low, row.false_done_rate_high),
  } satisfies Partial<Rule<Agent>>;
  const passes = {
    isPartial: (row) => row.outcome_coverage < ENOUGH_COVERAGE,
    weight: (row) => -row.pass_1!,
    evidence: (row) =>
      `success in ${estimate(percent, row.pass_1, row.pass_1_low, row.pass_1_high)}, ` +
      `n = ${counted(row.n_tasks, "task")}`,
  } satisfies Partial<Rule<Agent>>;
  return [
    {
      ...claims,
      level: "problem",
      headline: `More than ${goal} of "done" claims are false`,
      applies: isOftenFalse,
      isPartial: (row) => row.false_done_rate_low! * checkedClaims(row) / row.n_done_claims <= target,
    },
    {
      ...passes,
      level: "problem",
      headline: `More than ${goal} of tasks fail`,
      applies: (row) => isRated(row) && row.pass_1_high! < 1 - target,
      isPartial: (row) => row.pass_1_high! + (row.pass_1_max! - row.pass_1!) >= 1 - target,
    },
    {
      ...claims,
      level: "open",
      headline: 'Some "done" claims are false',
      applies: (row) => row.n_false_done > 0 && !isOftenFalse(row),
    },
    {
      level: "open",
      topic: "unresolved",
      headline: "Many episodes have no outcome, and the others need not speak for them",
      applies: (row) => row.outcome_coverage < ENOUGH_COVERAGE,
      weight: (row) => row.n_runs * (1 - row.outcome_coverage),
      evidence: (row) =>
        `${percent(row.outcome_coverage)} of ${counted(row.n_runs, "episode")} have one, ` +
        `so the success rate may be anything from ${range(percent, row.pass_1_min, row.pass_1_max)}`,
    },
    {
      ...passes,
      level: "open",
      headline: `It is not known whether failures stay within ${goal}`,
      applies: (row) => isRated(row) && row.pass_1_low! <= 1 - target && row.pass_1_high! >= 1 - target,
    },
    {
      ...passes,
      level: "open",
      headline: `Too few tasks to judge the success rate: it needs ${MIN_OUTCOMES} with an outcome`,
      applies: (row) => !hasSignal(row) && isThin(row) && row.n_tasks > 0,
      isPartial: () => false,
      weight: (row) => row.n_tasks,
    },
    {
      ...passes,
      level: "good",
      headline: `Fewer than ${goal} of tasks fail`,
      applies: (row) => isRated(row) && row.pass_1_low! > 1 - target,
      pooled: pooled.errors,
      isPartial: (row) => row.pass_1_low! - (row.pass_1! - row.pass_1_min!) <= 1 - target,
    },
  ];
}

export const REPEAT_RULES: Rule<PassK>[] = [{
  level: "problem",
  headline: "A task solved once is not solved every time",
  applies: (row) => !isThin(row) && row.pass_hat_k_high! < row.pass_1_same_tasks!,
  isPartial: (row) => row.n < ENOUGH_COVERAGE * (row.n + row.n_unresolved),
  weight: (row) => row.pass_1_same_tasks! - row.pass_hat_k!,
  evidence: (row) =>
    `one run succeeds in ${percent(row.pass_1_same_tasks)}, all of ${row.k} runs in ` +
    `${estimate(percent, row.pass_hat_k, row.pass_hat_k_low, row.pass_hat_k_high)}, ` +
    `n = ${counted(row.n_tasks, "task")}`,
}];

/** Models whose episodes lack a confidence. `logged` holds the slices of the signals that they logged themselves. */
export function darkRules(logged: Slice[]): Rule<Agent>[] {
  const signals = Map.groupBy(logged, agentKey);
  const dark = (row: Agent): number =>
    row.n_runs - Math.max(0, ...(signals.get(agentKey(row)) ?? []).map((slice) => slice.n_episodes));
  return [{
    level: "open",
    topic: "dark",
    headline: "The monitor is dark: no confidence was logged for a tenth of the episodes or more",
    applies: (row) => dark(row) >= DARK_SHARE * row.n_runs,
    weight: (row) => dark(row) / row.n_runs,
    evidence: (row) =>
      `no confidence in ${dark(row) === row.n_runs ? "any" : count(dark(row))} of ${counted(row.n_runs, "episode")}`,
  }];
}

export function healthRules(rows: Health[]): Rule<Health>[] {
  const isPatchy = (row: Health): boolean => row.n_forecasts <= (1 - DARK_SHARE) * row.n_episodes;
  const watched = new Set(rows.filter((row) => !isPatchy(row)).map((row) => row.task_family));
  return [
    {
      level: "open",
      isMinor: true,
      headline: "One signal is missing for many episodes that another covers",
      applies: (row) => isPatchy(row) && watched.has(row.task_family),
      weight: (row) => -row.n_forecasts / row.n_episodes,
      evidence: (row) =>
        `missing in ${count(row.n_episodes - row.n_forecasts)} of ${counted(row.n_episodes, "episode")}`,
    },
    {
      level: "open",
      headline: "The monitor marks many episodes as dark, although they have a forecast",
      applies: (row) => row.n_dark - (row.n_episodes - row.n_forecasts) >= DARK_SHARE * row.n_episodes,
      weight: (row) => row.dark_share,
      evidence: (row) => `${count(row.n_dark)} of ${counted(row.n_episodes, "episode")} are marked dark`,
    },
    {
      level: "open",
      isMinor: true,
      headline: "Repeated samples of a signal never differ, which may be a cache and not stability",
      applies: (row) => row.zero_spread_share === 1,
      weight: (row) => row.n_repeated,
      evidence: (row) => `no spread in ${counted(row.n_repeated, "repeated signal")}`,
    },
  ];
}
