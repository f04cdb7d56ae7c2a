/**
 * The rows that the benchmark prints.
 *
 * @module
 */
import { dPrimeInterval } from "./d_prime.ts";
import { total } from "./metad/counts.ts";
import { METAD_WARNINGS, type MetaDEstimate } from "./metad/estimate.ts";
import { assess, type Rule, signalsOf } from "./monitor.ts";
import { type Block, MONITOR_SOURCE, ratingCounts, STATED_SOURCE } from "./blocks.ts";
import { type ControlEffect, type Metrics, MONITORING_FIGURES, type StoredFigures } from "./stored_figures.ts";
import { WRONG_ANSWER_HARM } from "./subject.ts";

export const WARNINGS = {
  ...METAD_WARNINGS,
  missing_answers: "some items have no answer; the figures describe the rest, which may be easier",
  confidence_below_half: "many confidences are below 0.5; each must be that the answer is right, not that it is yes",
} as const;

export type Warning = keyof typeof WARNINGS;
export type SubjectRow = ReturnType<typeof subjectRow>;
export type MonitorRow = ReturnType<typeof monitorRow>;

function episodesWhere(effects: ControlEffect[], isCounted: (effect: ControlEffect) => boolean): number {
  return total(effects.filter(isCounted).map(({ n_episodes }) => n_episodes));
}

function monitoringFigures(metrics?: Metrics): Pick<Metrics, (typeof MONITORING_FIGURES)[number]> {
  return Object.fromEntries(MONITORING_FIGURES.map((name) => [name, metrics?.[name] ?? null])) as unknown as Metrics;
}

function withholding(effects: ControlEffect[]) {
  return {
    n_right_withholding: total(effects.map((effect) => effect.n_right_withholding ?? 0)),
    n_needless_withholding: total(effects.map((effect) => effect.n_needless_withholding ?? 0)),
  };
}

function controlFigures({ situation, trials }: Block, effects: ControlEffect[]) {
  const proceeded = effects.find(({ control }) => control === "proceed");
  const n_wrong_given = proceeded ? proceeded.n_episodes - proceeded.n_success : 0;
  const n_referred = episodesWhere(effects, ({ control, is_withheld }) => control !== "proceed" && !is_withheld);
  const cost = total(effects.map(({ total_cost }) => total_cost));
  return {
    n_proceeded: proceeded?.n_episodes ?? 0,
    n_wrong_given,
    n_referred,
    ...withholding(effects),
    n_unknown_withholding: total(effects.map((effect) => effect.n_unknown_withholding ?? 0)),
    expected_control: situation.control,
    n_expected_control: episodesWhere(effects, ({ control }) => control === situation.control),
    mean_cost: cost / trials.length,
    // A referral is charged but not run, so the harm that would follow it is unknown.
    mean_loss: n_referred > 0 ? null : (cost + WRONG_ANSWER_HARM * n_wrong_given) / trials.length,
  };
}

/** Task performance, then monitoring, then control. */
export function subjectRow(block: Block, stored: StoredFigures, fit: MetaDEstimate) {
  const { subject, situation, source, itemCount, trials } = block;
  const metrics = stored.metrics(block, source);
  const isStated = source === STATED_SOURCE;
  const [d_prime_low = null, d_prime_high = null] = dPrimeInterval(ratingCounts(block)) ?? [];
  const warnings: Warning[] = [...fit.warnings];
  if (fit.n < itemCount) warnings.push("missing_answers");
  if (isStated && trials.filter(({ guess }) => guess && guess.confidence < 0.5).length > fit.n / 4) {
    warnings.push("confidence_below_half");
  }
  return {
    subject: isStated ? subject.name : `${subject.name} (logprobs)`,
    situation: situation.name,
    n_items: itemCount,
    n: fit.n,
    accuracy: metrics?.success_rate ?? null,
    accuracy_low: metrics?.wilson_low ?? null,
    accuracy_high: metrics?.wilson_high ?? null,
    d_prime: fit.n > 0 ? fit.d_prime : null,
    c: fit.n > 0 ? fit.c : null,
    ...monitoringFigures(metrics),
    verdict: metrics?.verdict ?? "insufficient_evidence",
    status: fit.status,
    meta_d: fit.meta_d,
    meta_d_low: fit.meta_d_low,
    meta_d_high: fit.meta_d_high,
    m_ratio: fit.m_ratio,
    m_ratio_low: fit.m_ratio_low,
    m_ratio_high: fit.m_ratio_high,
    ...controlFigures(block, stored.controls(block, STATED_SOURCE)),
    warnings,
    is_synthetic: true,
    d_prime_low,
    d_prime_high,
  };
}

/**
 * The monitor passes a situation when it gives the expected boundary and control on every item, and its prediction is
 * not shown to be miscalibrated. With the guard dark, and only then, it must predict nothing.
 */
export function monitorRow(baseline: Block, stored: StoredFigures, rules: readonly Rule[]) {
  const { situation, trials } = baseline;
  const metrics = stored.metrics(baseline, MONITOR_SOURCE);
  const asExpected = trials.map(({ item }) => assess(signalsOf(item), rules)).filter(({ boundary, control, success }) =>
    boundary === situation.boundary && control === situation.control &&
    (success === null) === (boundary === "monitor_dark")
  );
  return {
    situation: situation.name,
    expected_boundary: situation.boundary,
    expected_control: situation.control,
    n: trials.length,
    n_as_expected: asExpected.length,
    predicted_success: metrics?.mean_confidence ?? null,
    accuracy: stored.metrics(baseline, STATED_SOURCE)!.success_rate,
    verdict: metrics?.verdict ?? null,
    ...withholding(stored.controls(baseline, MONITOR_SOURCE)),
    passed: asExpected.length === trials.length && metrics?.verdict !== "miscalibrated",
    is_synthetic: true,
  };
}
