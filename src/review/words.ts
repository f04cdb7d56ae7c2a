/**
 * Where a review stands, in words. The terminal, the page and the report all take them from here.
 *
 * @module
 */
import type { Certificate } from "./queue.ts";
import type { Status } from "./review.ts";

type Standing = Certificate & { target: number };

/** Until this many labels, the forecast is mostly a guess. */
export const FEW_LABELS = 30;

const count = (n: number): string => n.toLocaleString("en");
export const percent = (share: number): string => `${Number((100 * share).toPrecision(12))}%`;

/** The bound on the share of false claims among the accepted, rounded up. Undefined while it rules nothing out. */
export function boundOf(standing: Standing): string | undefined {
  const { n_claims, n_reviewed, max_false_left, max_error_rate, is_certified, target } = standing;
  if (!is_certified && max_false_left === n_claims - n_reviewed) return undefined;
  return percent(Math.min(is_certified ? target : 1, Math.max(0, Math.ceil(1000 * max_error_rate! - 1e-9)) / 1000));
}

/** The certificate, or what can be said so far. */
export function describeCertificate(standing: Standing): string {
  const { n_claims, n_reviewed, n_false_found, n_cannot_tell, max_false_left, is_certified } = standing;
  if (n_reviewed === 0 && n_claims > 0) return `None of the ${count(n_claims)} claims is checked yet.`;
  const [bound, others] = [boundOf(standing), `the other ${count(n_claims - n_reviewed)}`];
  const unsure = n_cannot_tell ? `, counting ${count(n_cannot_tell)} that you could not tell` : "";
  return [
    `You checked ${count(n_reviewed)} of ${count(n_claims)} and found ${count(n_false_found)} false${unsure}.`,
    n_reviewed === n_claims
      ? "Nothing is left to check."
      : bound
      ? `With 95% confidence at most ${count(max_false_left)} of ${others} are false, ` +
        `so at most ${bound} of what you accept is wrong.`
      : `Nothing can be said yet about ${others}.`,
    is_certified &&
    `You may accept ${count(n_claims - n_false_found)}. This holds for this batch, and says nothing about later runs.`,
  ].filter(Boolean).join(" ");
}

/** The same, with what is missing. */
export function describeStatus(status: Status): string {
  if (status.is_certified) return describeCertificate(status);
  const aim = `To be sure that at most ${percent(status.target)} of what you accept is wrong`;
  const left = count(Number(status.n_labels_left.toPrecision(2)));
  return `${describeCertificate(status)} ${boundOf(status) ? `To get to ${percent(status.target)}` : aim}, ` +
    `check about ${left} more${status.n_reviewed < FEW_LABELS ? ", at a first guess" : ""}.`;
}
