/**
 * Everything reported about one table of ratings.
 *
 * @module
 */
import { type BootstrapOptions, mRatioInterval } from "./bootstrap.ts";
import { type Counts, defaultPadding, sidesOf, total } from "./counts.ts";
import { fitMetaD, type MetaDFit } from "./fit.ts";

export const METAD_WARNINGS = {
  few_trials: "fewer than 400 trials, so meta-d′ is imprecise",
  low_d_prime: "d′ is below 0.5, so the M-ratio is unstable",
  few_errors: "fewer than 20 wrong answers, so the padding shapes meta-d′ and its intervals may miss",
  open_interval: "the interval of meta-d′ runs past ±10, where the search ends",
  no_m_ratio_interval: "over 2.5% of the resamples could not be fitted, so the M-ratio has no interval",
} as const;

export type MetaDWarning = keyof typeof METAD_WARNINGS;

export interface MetaDEstimate extends MetaDFit {
  m_ratio_low: number | null;
  m_ratio_high: number | null;
  n: number;
  warnings: MetaDWarning[];
}

/** With no resamples, the M-ratio gets no interval. */
export function estimateMetaD(counts: Counts, options: BootstrapOptions & { padding?: number }): MetaDEstimate {
  const padding = options.padding ?? defaultPadding(counts);
  const fit = fitMetaD(counts, padding);
  const isFitted = fit.status === "ok";
  const isResampled = isFitted && options.resamples > 0;
  const interval = isResampled ? mRatioInterval(counts, padding, options) : null;
  const n = total(counts.nR_S1) + total(counts.nR_S2);
  const applies: Record<MetaDWarning, boolean> = {
    few_trials: n < 400,
    low_d_prime: fit.d_prime !== null && fit.d_prime < 0.5,
    few_errors: isFitted && total(sidesOf(counts, 0).flatMap(({ wrong }) => wrong)) < 20,
    open_interval: isFitted && (fit.meta_d_low === null || fit.meta_d_high === null),
    no_m_ratio_interval: isResampled && interval === null,
  };
  return {
    ...fit,
    m_ratio_low: interval?.[0] ?? null,
    m_ratio_high: interval?.[1] ?? null,
    n,
    warnings: (Object.keys(applies) as MetaDWarning[]).filter((warning) => applies[warning]),
  };
}
