/**
 * Takes batches back by appending one that names them. Nothing is deleted.
 *
 * @module
 */
import { InputError } from "../errors.js";
import { asOnlyWriter, commitBatch } from "./commit.js";
import { withSnapshot } from "./database.js";
import { REVISIONS_FILE } from "./layout.js";
import { batchesInForce, undoneBatches } from "./snapshot.js";
const SEE_LOG = "`metacog log` lists the batches.";
/**
 * Undoes the batches with these numbers, or else the newest import that is in force.
 * `batch` is the number of the retraction, and undefined if all of them were undone already.
 */
export function undo(store, numbers = [], onWait = () => { }) {
    return asOnlyWriter(store, onWait, async (snapshot, workDir) => {
        const chosen = numbers.length ? [...new Set(numbers)].sort((a, b) => a - b) : [newestImport(snapshot, store)];
        const earlier = undoneBatches(snapshot);
        const undone = chosen.map((number) => importNumbered(snapshot, number)).filter(({ number }) => !earlier.has(number));
        if (undone.length === 0)
            return { undone };
        const undoes = undone.map(({ number }) => number);
        await refuseIfRevised(snapshot, undoes);
        return { batch: await commitBatch(snapshot, workDir, { source: "undo", undoes }, []), undone };
    });
}
function newestImport(snapshot, store) {
    const newest = batchesInForce(snapshot).at(-1);
    if (!newest)
        throw new InputError(`the store ${store} holds nothing to undo`, "Name another with --store.");
    return newest.number;
}
function importNumbered({ batches }, number) {
    const batch = batches[number - 1];
    if (!batch)
        throw new InputError(`there is no batch ${number}: the store has ${batches.length}`, SEE_LOG);
    // Its ids may have been given to other episodes since.
    if (batch.undoes)
        throw new InputError(`batch ${number} is itself an undo`, "To get the data back, import it again.");
    return batch;
}
/** A revision repeats the whole episode, and so would keep alive what is undone beneath it. */
async function refuseIfRevised(snapshot, undoes) {
    if (!batchesInForce(snapshot).some(({ files }) => files[REVISIONS_FILE]))
        return;
    const later = await withSnapshot(snapshot, {}, (db) => db.value(`select list(distinct later.batch order by later.batch)
       from _stored_revisions as later
       semi join (from _episode_history where batch in $1) as undone
         on later.episode_id = undone.episode_id and later.batch > undone.batch
       where later.batch not in $1`, [undoes]));
    if (!later)
        return;
    throw new InputError(`${later.length === 1 ? "batch" : "batches"} ${later.join(", ")} revised episodes that this would take back`, `Undo them together: \`metacog undo ${[...undoes, ...later].sort((a, b) => a - b).join(" ")}\`.`);
}
