import { type Counts, defaultPadding, sensitivity, sidesOf, total } from "./metad/counts.ts";
import { normalQuantile } from "./normal.ts";

/** The 95% interval of d′ by the delta method: z(p) of n trials has the variance p(1 − p) / (n φ(z(p))²). */
export function dPrimeInterval(counts: Counts): [low: number, high: number] | undefined {
  if (total(counts.nR_S1) === 0 || total(counts.nR_S2) === 0) return;
  const [s1, s2] = sidesOf(counts, defaultPadding(counts));
  const variance = (yes: number, no: number): number =>
    yes * no / (yes + no) ** 3 * 2 * Math.PI * Math.exp(normalQuantile(yes / (yes + no)) ** 2);
  const margin = normalQuantile(0.975) *
    Math.sqrt(variance(total(s2.right), total(s1.wrong)) + variance(total(s2.wrong), total(s1.right)));
  const { dPrime } = sensitivity([s1, s2]);
  return [dPrime - margin, dPrime + margin];
}
