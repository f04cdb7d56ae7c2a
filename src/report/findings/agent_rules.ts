/**
 * What outcomes show without any confidence, and what the monitor does not see.
 *
 * @module
 */
import { count, counted, estimate, exactPercent, percent, range } from "../numbers.ts";
import { type Agent, agentKey, ENOUGH_COVERAGE, type Health, isThin, MIN_OUTCOMES } from "../rows.ts";
import type { PassK, Results, Slice, Trust } from "../rows.ts";
import type { Pooled } from "./pooled.ts";
import type { Rule } from "./rule.ts";

const DARK_SHARE = 0.1;

const checkedClaims = (row: Agent): number => row.n_done_claims - row.n_done_unresolved;

/** A model's row of `trust`, where a random sample speaks for its unchecked answers. */
type Sampled = (row: Agent) => Trust | undefined;

export function sampledIn({ trust }: Results): Sampled {
  const rows = new Map(trust.filter((row) => row.is_sampled).map((row) => [agentKey(row), row]));
  return (row) => rows.get(agentKey(row));
}

const estimated = (row: Trust): string =>
  `an estimated ${estimate(percent, row.error_rate, row.error_rate_low, row.error_rate_high)}`;

export function claimRules(target: number, sampled: Sampled): Rule<Agent>[] {
  const estimateOf: Sampled = (row) => (sampled(row)?.n_answers === row.n_done_claims ? sampled(row) : undefined);
  const low = (row: Agent): number => estimateOf(row)?.error_rate_low ?? row.false_done_rate_low!;
  const isOftenFalse = (row: Agent): boolean => !isThin(row) && checkedClaims(row) >= MIN_OUTCOMES && low(row) > target;
  const evidence = (row: Agent): string => {
    const all = estimateOf(row);
    return `${count(row.n_false_done)} of ${counted(checkedClaims(row), "checked claim")}, ` +
      (all
        ? `and ${estimated(all)} of all ${count(all.n_answers)}`
        : `or ${estimate(percent, row.false_done_rate, row.false_done_rate_low, row.false_done_rate_high)}`);
  };
  return [
    {
      level: "problem",
      headline: `More than ${exactPercent(target)} of "done" claims are false`,
      applies: isOftenFalse,
      isPartial: (row) => !estimateOf(row) && low(row) * checkedClaims(row) / row.n_done_claims <= target,
      weight: low,
      evidence,
    },
    {
      level: "open",
      headline: 'Some "done" claims are false',
      applies: (row) => row.n_false_done > 0 && !isOftenFalse(row),
      weight: low,
      evidence,
    },
  ];
}

export function unresolvedRules(sampled: Sampled): Rule<Agent>[] {
  const weight = (row: Agent): number => row.n_runs * (1 - row.outcome_coverage);
  const known = (row: Agent): string =>
    `${percent(row.outcome_coverage)} of ${counted(row.n_runs, "episode")} have one`;
  return [
    {
      level: "open",
      topic: "unresolved",
      headline: "Many episodes have no outcome, and the others need not speak for them",
      applies: (row) => row.outcome_coverage < ENOUGH_COVERAGE && !sampled(row),
      weight,
      evidence: (row) =>
        `${known(row)}, so the success rate may be anything from ${range(percent, row.pass_1_min, row.pass_1_max)}`,
    },
    {
      level: "neutral",
      headline: "Many episodes have no outcome, but a random sample speaks for the unchecked answers",
      applies: (row) => row.outcome_coverage < ENOUGH_COVERAGE && !!sampled(row),
      weight,
      evidence: (row) => `${known(row)}, and ${estimated(sampled(row)!)} of all answers are wrong`,
    },
  ];
}

export function successRules(target: number, sampled: Sampled, pooled: Pooled): Rule<Agent>[] {
  const goal = exactPercent(target);
  // An estimate for the answers is one for the tasks only where every run gave an answer.
  const estimateOf: Sampled = (row) => (sampled(row)?.n_answers === row.n_runs ? sampled(row) : undefined);
  const passes = {
    isPartial: (row) => row.outcome_coverage < ENOUGH_COVERAGE,
    weight: (row) => -row.pass_1!,
    evidence: (row) =>
      `success in ${estimate(percent, row.pass_1, row.pass_1_low, row.pass_1_high)}, ` +
      `n = ${counted(row.n_tasks, "task")}`,
  } satisfies Partial<Rule<Agent>>;
  return [
    {
      ...passes,
      level: "problem",
      headline: `More than ${goal} of tasks fail`,
      applies: (row) => !isThin(row) && row.pass_1_high! < 1 - target,
      isPartial: (row) =>
        estimateOf(row)?.verdict !== "do_not_trust" && row.pass_1_high! + (row.pass_1_max! - row.pass_1!) >= 1 - target,
    },
    {
      ...passes,
      level: "open",
      headline: `It is not known whether failures stay within ${goal}`,
      applies: (row) => !isThin(row) && row.pass_1_low! <= 1 - target && row.pass_1_high! >= 1 - target,
    },
    {
      ...passes,
      level: "open",
      headline: `Too few tasks to judge the success rate: it needs ${MIN_OUTCOMES} with an outcome`,
      applies: (row) => isThin(row) && row.n_tasks > 0,
      isPartial: () => false,
      weight: (row) => row.n_tasks,
    },
    {
      ...passes,
      level: "good",
      headline: `Fewer than ${goal} of tasks fail`,
      applies: (row) => !isThin(row) && row.pass_1_low! > 1 - target,
      pooled: pooled.errors,
      isPartial: (row) =>
        estimateOf(row)?.verdict !== "trust" && row.pass_1_low! - (row.pass_1! - row.pass_1_min!) <= 1 - target,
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
