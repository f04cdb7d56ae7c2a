/**
 * Finds episodes by an id that the user knows. An importer's own ids are often hashes, while a user's results name
 * a trace, a transcript or a task.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.js";
import { writeParquet } from "./staged.js";
import { idsWhere } from "./where.js";
/** In the order in which they are tried. */
const KNOWN_IDS = {
    episode: { noun: "episode id", sql: "episode_id" },
    ref: { noun: "ref, such as a trace or transcript id", sql: "unnest([ref.id for ref in refs])" },
    task: { noun: "task id", sql: "task_id" },
};
/** The rows of `file`, with the id of the stored episode in place of the user's id in `episode_id`. */
export async function attachToEpisodes(db, workDir, listed, { match, where, locate, note }) {
    const file = await withoutFormulaGuards(db, workDir, listed);
    const narrowed = where === undefined ? "" : `semi join (${await idsWhere(db, where)}) using (episode_id)`;
    const pairs = (kind) => `
    from (select episode_id, ${KNOWN_IDS[kind].sql} as known_id from stored_episodes ${narrowed})
    semi join ${file.scan} as given on known_id = given.episode_id`;
    let kind;
    for (const tried of match ? [match] : Object.keys(KNOWN_IDS)) {
        if (!kind && await db.value(`select exists (${pairs(tried)})`))
            kind = tried;
    }
    // Only under an episode's own id can a row wait for it.
    if ((kind ?? match ?? "episode") === "episode" && where === undefined)
        return file;
    if (!kind) {
        if (file.rows === 0)
            return file;
        throw new InputError(`no stored episode${where === undefined ? "" : " that meets --where"} has any of these ids`, 'Import the episodes first. `metacog sql "select episode_id, refs, task_id from episodes"` shows their ids.');
    }
    await db.run(`create temp table known_ids as select distinct * ${pairs(kind)}`);
    const { noun } = KNOWN_IDS[kind];
    const [shared] = await db.rows("select known_id as id, count(*) as count from known_ids group by id having count > 1 order by id limit 1");
    if (shared) {
        throw new InputError(`${(await locate(shared.id))[0]}: ${shared.count} episodes have ${shown(shared.id)} as their ${noun}`, `Say which run the results are of, such as --where "model = 'NAME'", or use an id that names one episode.`);
    }
    const attached = await writeParquet(db, join(workDir, "attached.parquet"), `select given.* replace (known_ids.episode_id as episode_id)
     from ${file.scan} as given join known_ids on known_id = given.episode_id order by all`);
    const [torn] = await db.rows(`
    select list(distinct known_id order by known_id) as ids from ${file.scan} as given join known_ids on known_id = given.episode_id
    group by known_ids.episode_id, outcome_cycle having min(outcome) <> max(outcome) order by ids limit 1`);
    if (torn) {
        throw new InputError(`${(await locate(torn.ids[0]))[0]}: ${torn.ids.map(shown).join(" and ")} name one episode, with different outcomes`, "Keep one.");
    }
    if (!match && kind !== "episode")
        note(`the ids are matched to episodes by their ${noun}.`);
    const unmatched = file.rows - attached.rows;
    if (unmatched > 0) {
        note(`${unmatched} of the ${file.rows} rows match no episode, and are left out. Import the file again once they do.`);
    }
    return attached;
}
/** Our CSV puts an apostrophe before an id that a spreadsheet would take for a formula. Such a table may come back. */
async function withoutFormulaGuards(db, workDir, file) {
    const candidates = `select episode_id from ${file.scan} where episode_id[:2] in ('''=', '''+', '''-', '''@')`;
    if (!await db.value(`select exists (${candidates})`))
        return file;
    const guarded = `from (${candidates}) anti join stored_episodes using (episode_id)
    where episode_id[2:] in (select episode_id from stored_episodes)`;
    return await writeParquet(db, join(workDir, "unguarded.parquet"), `select * replace (if(episode_id in (${guarded}), episode_id[2:], episode_id) as episode_id) from ${file.scan}`);
}
