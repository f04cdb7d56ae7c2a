/**
 * What the commands say about a review, and about a sheet to label.
 *
 * @module
 */
import { messageOf } from "../errors.ts";
import type { Review } from "../review/review.ts";
import { describeStatus } from "../review/words.ts";
import { counted } from "../text/words.ts";
import { say } from "./output.ts";

export const HOW_TO_LABEL = "Write right, wrong or cannot tell in the column outcome. Work from the top";

export const acceptCommand = (review: number, storeFlag: string): string =>
  `metacog review --accepted --id ${review}${storeFlag}`;

/** `isListing` is for the command that lists what is accepted. */
export function sayStatus(review: Review, storeFlag: string, isListing: boolean = false): void {
  const [status, { where, claims }] = [review.status(), review.journal.header];
  const scope = [status.task_family, where && `where ${where}`, status.is_synthetic && "synthetic"].filter(Boolean);
  const [nSkipped, nWithdrawn] = [review.nSkipped(), claims.length - status.n_claims];
  const notes = [
    nSkipped && !status.is_certified &&
    `a skipped draw (${nSkipped} so far) counts as false until it has a label. --next lists it first.`,
    nWithdrawn && `claims that were undone or have changed (${nWithdrawn}) have left this review.`,
    status.n_waiting && `other claims (${status.n_waiting}) are not covered, and wait for the next review.`,
    review.nNonAnswers &&
    `${
      counted(review.nNonAnswers, "run")
    } without an outcome gave no answer, and no review takes or accepts such runs.`,
  ];
  say(`Review ${status.review} (${scope.join(", ")}). ${describeStatus(status)}`);
  for (const note of notes.filter(Boolean)) say(`note: ${note}`);
  if (status.is_certified && !isListing) say(`To list what may go out: ${acceptCommand(status.review, storeFlag)}`);
}

/** The status of each review whose claims got outcomes in this batch. */
export async function sayReviewsOf(store: string, batch: number, storeFlag: string): Promise<void> {
  const { Journal } = await import("../review/journal.ts");
  try {
    const journals = Journal.current(Journal.list(store));
    if (journals.length === 0) return;
    const [{ Review }, { withStore }] = [await import("../review/review.ts"), await import("../store/database.ts")];
    const sql = `select distinct episode_id from outcome_events where batch = ${batch}`;
    const labelled = new Set((await withStore(store, (db) => db.rows(sql))).map(({ episode_id }) => episode_id));
    for (const { number, header } of journals) {
      if (!header.claims.some(({ episode_id }) => labelled.has(episode_id))) continue;
      sayStatus(await Review.open(store, { id: number, isReadOnly: true }), storeFlag);
    }
  } catch (error) {
    // The outcomes are stored, so the import must not look as if it had failed.
    say(`note: ${messageOf(error)}`);
  }
}
