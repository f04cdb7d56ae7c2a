/**
 * Compares incoming episodes with each other and with the store.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.js";
import { firstDifference, resolveChanges } from "./changed_episodes.js";
import { FIELDS, outcomeRow, RESULT, RESULT_COLUMNS } from "./columns.js";
import { writeParquet } from "./staged.js";
export async function keepNewEpisodes(db, workDir, incoming, staged, mayRevise) {
    const distinct = await withoutRepeats(db, workDir, incoming, staged);
    const isKnown = `from ${distinct.scan} semi join`;
    const touchesStore = db.snapshot.batches.length > 0 && distinct.rows > 0 && await db.value(`select exists (${isKnown} stored_episodes using (episode_id)) or exists (${isKnown} stored_outcomes using (episode_id))`);
    if (!touchesStore)
        return { file: distinct, present: 0, outcomesPresent: 0, outdated: 0 };
    const digests = (rows) => `(select episode_id, hash(${FIELDS}) as fields, if(outcome is null, null, hash(${RESULT})) as result from ${rows})`;
    await db.run(`
    create temp table touched as
    select
      episode_id,
      stored.fields is not null as is_present,
      stored.fields <> incoming.fields as is_changed,
      incoming.result is null as is_bare,
      history.episode_id is not null as has_history,
      coalesce(stored.result = incoming.result and not has_history, false) as has_same_result
    from ${digests(distinct.scan)} as incoming
    left join ${digests(`stored_episodes semi join ${distinct.scan} using (episode_id)`)} as stored using (episode_id)
    left join (select distinct episode_id from stored_outcomes) as history using (episode_id)
    where is_present or has_history`);
    const changes = await db.value("select exists (from touched where is_changed)")
        ? await resolveChanges(db, workDir, `${isKnown} (from touched where is_changed) using (episode_id)`, staged, mayRevise)
        : { outdated: 0 };
    const withheld = Object.keys(RESULT_COLUMNS).map((name) => `if(has_history, null, ${name}) as ${name}`).join(", ");
    const asGiven = Object.fromEntries(["episode_id", ...Object.keys(RESULT_COLUMNS)].map((name) => [name, name]));
    return {
        ...changes,
        bare: "select episode_id from touched where is_present and is_bare",
        file: await writeParquet(db, join(workDir, "new-episodes.parquet"), `select incoming.* replace (${withheld})
       from (from ${distinct.scan} anti join (from touched where is_present) using (episode_id)) as incoming
       left join (from touched where not is_present) using (episode_id)`),
        present: await db.value("select count(*) from touched where is_present"),
        outcomesPresent: await db.value("select count(*) from touched where has_same_result"),
        detachedOutcomes: `select ${outcomeRow({ ...asGiven, position: "0" })} from ${distinct.scan}
      semi join (from touched where not has_same_result) using (episode_id) where outcome is not null`,
    };
}
async function withoutRepeats(db, workDir, incoming, staged) {
    // Counting hashes is several times cheaper than counting ids; a collision only costs the exact check below.
    if (await db.value(`select count(distinct hash(episode_id)) from ${incoming.scan}`) === incoming.rows) {
        return incoming;
    }
    await db.run(`
    create temp table repeated as
    select episode_id, min(digest) <> max(digest) as is_conflict, min(file_row_number) as first_row
    from (select episode_id, hash(${FIELDS}, ${RESULT}) as digest, file_row_number from ${incoming.scan})
    group by episode_id
    having count(*) > 1`);
    const conflict = await db.value("select arg_min(episode_id, first_row) from repeated where is_conflict");
    if (conflict !== null) {
        const versions = `select ${FIELDS}, ${RESULT} from ${incoming.scan} where episode_id = $1
      group by all order by min(file_row_number) desc`;
        const places = await staged.locate(conflict);
        throw new InputError(`${places.at(-1)}: two different episodes have the id ${shown(conflict)}: ` +
            await firstDifference(db, versions, conflict, `at ${places[0]}`), staged.conflictAdvice);
    }
    return await writeParquet(db, join(workDir, "distinct-episodes.parquet"), `select incoming.* exclude (row) from (select *, file_row_number as row from ${incoming.scan}) as incoming
     left join repeated using (episode_id) where first_row is null or first_row = row`);
}
