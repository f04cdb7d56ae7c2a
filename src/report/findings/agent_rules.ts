/**
 * What outcomes show without any confidence, and what the monitor does not see.
 *
 * @module
 */
import { count, counted, estimate, exactPercent, percent, range } from "../numbers.ts";
import { type Agent, ENOUGH_COVERAGE, type Health, isThin, MIN_OUTCOMES, type PassK } from "../rows.ts";
import type { Rule } from "./rule.ts";

const DARK_SHARE = 0.1;

const checkedClaims = (row: Agent): number => row.n_done_claims - row.n_done_unresolved;

/** `hasSignal` says whether the signal rules already speak of the row's success rate. */
export function agentRules(target: number, hasSignal: (row: Agent) => boolean): Rule<Agent>[] {
  const goal = exactPercent(target);
  const isOftenFalse = (row: Agent): boolean =>
    !isThin(row) && checkedClaims(row) >= MIN_OUTCOMES && row.false_done_rate_low! > target;
  const isRated = (row: Agent): boolean => !hasSignal(row) && !isThin(row);
  const claims = {
    example: ["Worst", (row) => row.false_done_rate_low!],
    evidence: (row) =>
      `${count(row.n_false_done)} of ${counted(checkedClaims(row), "checked claim")}, or ` +
      estimate(percent, row.false_done_rate, row.false_done_rate_low, row.false_done_rate_high),
  } satisfies Partial<Rule<Agent>>;
  const passes = {
    isPartial: (row) => row.outcome_coverage < ENOUGH_COVERAGE,
    example: ["Lowest", (row) => -row.pass_1!],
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
      headline: "Many episodes have no outcome, and the others need not speak for them",
      applies: (row) => row.outcome_coverage < ENOUGH_COVERAGE,
      example: ["Largest", (row) => row.n_runs * (1 - row.outcome_coverage)],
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
      example: ["Largest", (row) => row.n_tasks],
    },
    {
      ...passes,
      level: "good",
      headline: `Fewer than ${goal} of tasks fail`,
      applies: (row) => isRated(row) && row.pass_1_low! > 1 - target,
      isPartial: (row) => row.pass_1_low! - (row.pass_1! - row.pass_1_min!) <= 1 - target,
    },
  ];
}

export const REPEAT_RULES: Rule<PassK>[] = [{
  level: "problem",
  headline: "A task solved once is not solved every time",
  applies: (row) => !isThin(row) && row.pass_hat_k_high! < row.pass_1_same_tasks!,
  isPartial: (row) => row.n < ENOUGH_COVERAGE * (row.n + row.n_unresolved),
  example: ["Worst", (row) => row.pass_1_same_tasks! - row.pass_hat_k!],
  evidence: (row) =>
    `one run succeeds in ${percent(row.pass_1_same_tasks)}, all of ${row.k} runs in ` +
    `${estimate(percent, row.pass_hat_k, row.pass_hat_k_low, row.pass_hat_k_high)}, ` +
    `n = ${counted(row.n_tasks, "task")}`,
}];

export function healthRules(rows: Health[]): Rule<Health>[] {
  const watched = new Set(rows.filter((row) => row.dark_share < DARK_SHARE).map((row) => row.task_family));
  const isDark = (row: Health): boolean => row.signal_source !== null && row.dark_share >= DARK_SHARE;
  const darkness = {
    level: "open",
    example: ["Worst", (row) => row.dark_share],
    evidence: (row) => `${count(row.n_dark)} of ${counted(row.n_episodes, "episode")} (${percent(row.dark_share)})`,
  } satisfies Partial<Rule<Health>>;
  return [
    {
      level: "open",
      headline: "No confidence was logged, so nothing shows whether the agent knows when it is wrong",
      applies: (row) => row.signal_source === null,
      example: ["Largest", (row) => row.n_episodes],
      evidence: (row) => `${counted(row.n_episodes, "episode")} without a forecast`,
    },
    {
      ...darkness,
      headline: "The monitor is dark for many episodes",
      applies: (row) => isDark(row) && !watched.has(row.task_family),
    },
    {
      ...darkness,
      isMinor: true,
      headline: "One signal is missing for many episodes that another covers",
      applies: (row) => isDark(row) && watched.has(row.task_family),
    },
    {
      level: "open",
      isMinor: true,
      headline: "Repeated samples of a signal never differ, which may be a cache and not stability",
      applies: (row) => row.zero_spread_share === 1,
      example: ["Largest", (row) => row.n_repeated],
      evidence: (row) => `no spread in ${counted(row.n_repeated, "repeated signal")}`,
    },
  ];
}
