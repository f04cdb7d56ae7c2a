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
    const file = await respelled(db, workDir, listed);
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
        const example = await db.value(`select min(episode_id) from ${file.scan} where episode_id not in (select known_id from known_ids)`);
        note(`${unmatched} of the ${file.rows} rows match no episode, and are left out. Import the file again once they do. ` +
            `One has the id ${shown(example)}.`);
    }
    return attached;
}
/** The store's spelling of an id that may come spelled otherwise, and null for any other. */
const STORED_SPELLING = `case
  -- Our CSV puts an apostrophe before an id that a spreadsheet would take for a formula.
  when episode_id[:2] in ('''=', '''+', '''-', '''@') then episode_id[2:]
  when strlen(episode_id) < 24 then null
  -- Exports write a trace id in base64, in decimal or after 0x, and some write it or a UUID in upper case.
  when episode_id similar to '[A-Za-z0-9+/]{22}==' then lower(hex(try(from_base64(episode_id))))
  when episode_id similar to '[0-9]{33,39}' then lpad(lower(hex(try_cast(episode_id as uhugeint))), 32, '0')
  when episode_id similar to '(0x)?[0-9A-Fa-f-]{32,36}' then nullif(lower(replace(episode_id, '0x', '')), episode_id)
end`;
/** The file, with each id that the store knows only in another spelling put into that. */
async function respelled(db, workDir, file) {
    const candidates = `select distinct episode_id, ${STORED_SPELLING} as spelling from ${file.scan} where spelling is not null`;
    if (!await db.value(`select exists (${candidates})`))
        return file;
    return await writeParquet(db, join(workDir, "respelled.parquet"), `with known as (
       select episode_id as id from stored_episodes union all select ${KNOWN_IDS.ref.sql} from stored_episodes
     ), spellings as (from (${candidates}) where spelling in (from known) and episode_id not in (from known))
     select given.* replace (coalesce(spelling, episode_id) as episode_id)
     from ${file.scan} as given left join spellings using (episode_id) order by all`);
}
