/**
 * Without `--id`, a row is known by its file's name and its number. These checks keep a renamed, grown or
 * reordered copy from being counted twice.
 *
 * @module
 */
import { basename } from "node:path";
import { InputError } from "../errors.js";
import { EVENT_LIMITS } from "../events/limits.js";
import { batchesInForce } from "../store/snapshot.js";
export const TABLE_SOURCE = "import table";
/** What tells rows apart when their ids do not. The outcome is left out, since a later copy may fill it in. */
const ROW_DIGEST = `hash(task_family, model, task_id, trial, run_id, observed_at,
  coalesce(predicted_success, predicted_error), actual_cost)`;
/** The dataset of a table without ids: that of a stored file with the same bytes, or else the file's name. */
export function defaultDataset(db, source, sha256) {
    return sameFile(db, sha256)?.numbered?.dataset ??
        basename(source.name.replace(/ \(and \d+ more\)$/, "")).normalize().replace(/\p{Cc}/gu, " ").slice(-EVENT_LIMITS.labelLength);
}
/** The batch that took this very file without ids, if any did. */
export function sameFile(db, sha256) {
    return batchesInForce(db.snapshot).find(({ numbered }) => numbered?.sha256 === sha256);
}
/** Refuses a table that mostly repeats one stored under another name, and reports a smaller overlap. */
export async function checkOverlap(db, source, dataset, incoming, note) {
    const others = batchesInForce(db.snapshot).filter((batch) => batch.source === TABLE_SOURCE && batch.numbered?.dataset !== dataset);
    if (others.length === 0 || incoming.rows === 0)
        return;
    const [closest] = await db.rows(`with tables as (select unnest($batches) as batch, unnest($names) as name),
     stored as (
       select name, ${ROW_DIGEST} as digest, count(*) as n, sum(n) over (partition by name) as total
       from stored_episodes join tables using (batch) group by name, digest
     ),
     offered as (select ${ROW_DIGEST} as digest, count(*) as n from ${incoming.scan} group by digest)
     select name, sum(least(stored.n, offered.n)) as shared, least(max(total), ${incoming.rows}) as smaller
     from stored join offered using (digest) group by name order by shared / smaller desc, name limit 1`, {
        batches: others.map(({ number }) => number),
        names: others.map(({ number, numbered }) => numbered?.dataset ?? `batch ${number}`),
    });
    if (!closest)
        return;
    const overlap = `${closest.shared} of the ${incoming.rows} rows of ${source.name} look like rows of ${closest.name}`;
    if (closest.shared <= closest.smaller / 2)
        return note(`${overlap}. Without --id, they count as further episodes.`);
    const isNumbered = others.some(({ numbered }) => numbered?.dataset === closest.name);
    throw new InputError(`${overlap}, and without --id they could be counted twice`, "If these are other episodes, name them with --dataset NAME. " +
        (isNumbered
            ? `If this is that table with rows added at the end, use --dataset ${JSON.stringify(closest.name)}.`
            : "If they are the same, give the --id that you gave then."));
}
