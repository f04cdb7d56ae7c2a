/**
 * Takes batches back by appending one that names them. Nothing is deleted. What another import brought too is stored
 * again in that same batch.
 *
 * @module
 */
import { InputError } from "../errors.ts";
import { prepareBatch } from "./append.ts";
import { asOnlyWriter, commitBatch } from "./commit.ts";
import { stageHeld } from "./held.ts";
import { type Batch, batchesInForce, type Snapshot, undoneBatches } from "./snapshot.ts";

const SEE_LOG = "`metacog log` lists the batches.";

/**
 * Undoes the batches with these numbers, or else all that the newest command in force stored.
 * `batch` is the number of the retraction, and undefined if all of them were undone already.
 */
export function undo(
  store: string,
  numbers: number[] = [],
  onWait: () => void = () => {},
): Promise<{ batch?: number; undone: Batch[]; episodesKept?: number }> {
  return asOnlyWriter(store, onWait, async (snapshot, workDir) => {
    const chosen = new Set(numbers.length ? numbers : [newestImport(snapshot, store)]);
    for (const number of chosen) checkNumber(snapshot, number);
    const earlier = undoneBatches(snapshot);
    const undone = snapshot.batches.filter(({ number, part_of = 0 }) =>
      (chosen.has(number) || chosen.has(part_of)) && !earlier.has(number)
    );
    if (undone.length === 0) return { undone };

    // What the last undo stored again may rest on a batch that goes now, so it is worked out anew.
    const undoes = [...batchesInForce(snapshot).filter(({ undoes }) => undoes), ...undone].map(({ number }) => number)
      .sort((a, b) => a - b);
    const marker = { ...snapshot.batches.at(-1)!, number: snapshot.batches.length + 1, undoes, files: {} };
    const { files, tags, summary } = await prepareBatch(
      { ...snapshot, batches: [...snapshot.batches, marker] },
      workDir,
      stageHeld,
    );
    const batch = await commitBatch(snapshot, workDir, { source: "undo", undoes, tags }, files);
    return { batch, undone, episodesKept: summary.episodesAdded };
  });
}

function newestImport(snapshot: Snapshot, store: string): number {
  const newest = batchesInForce(snapshot).findLast(({ undoes }) => !undoes);
  if (!newest) throw new InputError(`the store ${store} holds nothing to undo`, "Name another with --store.");
  return newest.part_of ?? newest.number;
}

function checkNumber({ batches }: Snapshot, number: number): void {
  const batch = batches[number - 1];
  if (!batch) throw new InputError(`there is no batch ${number}: the store has ${batches.length}`, SEE_LOG);
  // Its ids may have been given to other episodes since.
  if (batch.undoes) throw new InputError(`batch ${number} is itself an undo`, "To get the data back, import it again.");
}
