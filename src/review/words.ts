/**
 * Where a review stands, in words.
 *
 * @module
 */
import type { Status } from "./review.ts";

const count = (n: number): string => n.toLocaleString("en");
export const percent = (share: number): string => `${Number((100 * share).toPrecision(12))}%`;

/** The certificate, or what can be said so far and what is missing. */
export function describeStatus(status: Status): string[] {
  const { n_claims, n_reviewed, n_false_found, n_cannot_tell, max_false_left, max_error_rate, target } = status;
  if (n_reviewed === 0 && n_claims > 0) {
    return [
      `None of the ${count(n_claims)} claims is checked yet. The aim: at most ${
        percent(target)
      } of what you accept is wrong.`,
    ];
  }
  const unsure = n_cannot_tell ? `, counting ${count(n_cannot_tell)} that you could not tell` : "";
  const checked = `You checked ${count(n_reviewed)} of ${count(n_claims)} and found ${
    count(n_false_found)
  } false${unsure}.`;
  if (n_reviewed === n_claims) return [checked, "Nothing is left to check."];
  const rate = status.is_certified ? target : Math.ceil(1000 * max_error_rate! - 1e-9) / 1000;
  return [
    checked,
    max_false_left === n_claims - n_reviewed && !status.is_certified
      ? `Nothing can be said yet about the other ${count(max_false_left)}.`
      : `With 95% confidence at most ${count(max_false_left)} of the other ${
        count(n_claims - n_reviewed)
      } are false, ` +
        `so at most ${percent(rate)} of what you accept is wrong.`,
    status.is_certified
      ? "This holds for this batch, and says nothing about later runs."
      : `To get to ${percent(target)}, check about ${count(Number(status.n_labels_left.toPrecision(2)))} more.`,
  ];
}
