/**
 * How often the 95% intervals hold the truth, by seeded simulation.
 *
 *     deno run -A bench/coverage.ts [RUNS]
 *
 * @module
 */
import { formatTable, toTable } from "../src/text/formats.ts";
import { generateItems, MARGIN_LITRES } from "./items.ts";
import { estimateMetaD, type MetaDEstimate } from "./metad/estimate.ts";
import { type Observer, simulateCounts } from "./metad/simulate.ts";
import { seededRandom } from "./random.ts";
import { SIMULATED_SUBJECTS } from "./simulated.ts";
import { blocksOf, ratingCounts } from "./blocks.ts";
import { situationsNamed } from "./situations.ts";

export interface Coverage {
  runs: number;
  /** Runs that gave the M-ratio an interval. The shares are of these. */
  intervals: number;
  meta_d_covered: number;
  m_ratio_covered: number;
  mean_m_ratio: number;
}

export function coverageOf(estimates: MetaDEstimate[], metaD: number, dPrime: number): Coverage {
  const given = estimates.filter(({ m_ratio_low }) => m_ratio_low !== null);
  const mean = (value: (estimate: MetaDEstimate) => number | boolean): number =>
    given.reduce((sum, estimate) => sum + Number(value(estimate)), 0) / given.length;
  const holds = (low: number | null, truth: number, high: number | null): boolean =>
    (low ?? -Infinity) <= truth && truth <= (high ?? Infinity);
  return {
    runs: estimates.length,
    intervals: given.length,
    meta_d_covered: mean(({ meta_d_low, meta_d_high }) => holds(meta_d_low, metaD, meta_d_high)),
    m_ratio_covered: mean(({ m_ratio_low, m_ratio_high }) => holds(m_ratio_low, metaD / dPrime, m_ratio_high)),
    mean_m_ratio: mean(({ m_ratio }) => m_ratio!),
  };
}

/** Fits of tables drawn from the model. */
export function observerEstimates(
  observer: Observer,
  trials: number,
  runs: number,
  resamples: number,
): MetaDEstimate[] {
  const random = seededRandom("coverage", JSON.stringify(observer), trials);
  return Array.from(
    { length: runs },
    (_, seed) => estimateMetaD(simulateCounts(observer, trials, random), { seed, resamples }),
  );
}

const SPREAD = [0.5, 1, 1.5];
const RESAMPLES = 999;
const SETTINGS = [
  { trials: 800, dPrime: 1.5, c: 0, metaD: 1.5 },
  { trials: 800, dPrime: 1.5, c: 0, metaD: 0 },
  { trials: 400, dPrime: 1, c: 0.5, metaD: 0.6 },
  { trials: 400, dPrime: 0.5, c: 0, metaD: 0.5 },
  { trials: 100, dPrime: 2.5, c: 0, metaD: 2.5 },
];

if (import.meta.main) {
  const runs = Number(Deno.args[0] ?? 500);
  const rows = SETTINGS.map(({ trials, dPrime, c, metaD }) => ({
    source: `${trials} trials, d′ ${dPrime}, c ${c}, meta-d′ ${metaD}`,
    ...coverageOf(observerEstimates({ dPrime, c, metaD, spread: SPREAD }, trials, runs, RESAMPLES), metaD, dPrime),
  }));
  // The benchmark cuts its ratings from the confidences it sees, which the bootstrap does not repeat.
  const known = situationsNamed(["known_answer"]);
  const sharp = SIMULATED_SUBJECTS.find(({ name }) => name === "strong_sharp")!;
  const dPrime = 2 * MARGIN_LITRES / known[0]!.noise;
  const estimates = Array.from({ length: runs }, (_, seed) => {
    const [block] = blocksOf(sharp, generateItems(known, 800, seed));
    return estimateMetaD(ratingCounts(block!), { seed, resamples: RESAMPLES });
  });
  rows.push({ source: "strong_sharp on known_answer", ...coverageOf(estimates, dPrime, dPrime) });
  console.log(formatTable(toTable(rows), "markdown"));
}
