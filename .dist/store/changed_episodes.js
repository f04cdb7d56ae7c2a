/**
 * Decides what becomes of an incoming episode that differs from the stored one with its id: it revises that one,
 * adds signals and tags to it, or is refused.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.js";
import { EPISODE_COLUMNS, FIELDS, RESULT, signalRow, sortedTags } from "./columns.js";
import { writeParquet } from "./staged.js";
/** A table with one more score column fills these differently. They are compared signal by signal and tag by tag. */
const EXTENSIBLE = [
    "predicted_success",
    "predicted_error",
    "prediction_source",
    "signals",
    "knowledge_boundary",
    "tags",
];
const FIXED = [
    ...Object.keys(EPISODE_COLUMNS).filter((name) => !EXTENSIBLE.includes(name)),
    "replace(knowledge_boundary, 'monitor_dark', 'unknown')",
];
/** @param changed A query for the incoming episodes that differ from the stored ones. */
export async function resolveChanges(db, workDir, changed, staged, mayRevise) {
    const outdated = await db.value(`
    create temp table outdated as
    select episode_id from (${changed}) as incoming
    semi join (select episode_id, hash(${FIELDS}) as digest from _episode_history where not is_undone) as versions
      on incoming.episode_id = versions.episode_id and digest = hash(${of("incoming", Object.keys(EPISODE_COLUMNS))})`);
    await db.run(`
    create temp view changed as from (${changed}) anti join outdated using (episode_id);
    create temp view superseded as from stored_episodes semi join changed using (episode_id)`);
    const write = (query) => writeParquet(db, join(workDir, "revisions.parquet"), query);
    if (mayRevise) {
        const revisions = await write(`
      select incoming.* exclude (${RESULT}), stored.* exclude (episode_id)
      from changed as incoming
      join (select episode_id, ${RESULT}, batch as first_batch from superseded) as stored using (episode_id)
      order by episode_id`);
        return { revisions, outdated };
    }
    const conflict = await (staged.extendsEpisodes ? conflictInExtension(db) : conflictInFields(db, FIELDS));
    if (conflict) {
        const [where] = await staged.locate(conflict.id);
        throw new InputError(`${where}: the store holds a different episode under the id ${shown(conflict.id)}: ${conflict.difference}`, `${staged.conflictAdvice} ${await undoAdvice(db, conflict.id)}`);
    }
    if (!staged.extendsEpisodes)
        return { outdated };
    const columns = { episode_id: "episode_id", source: "source", name: "name", value: "value", kind: "kind" };
    return {
        outdated: 0,
        signals: `select ${signalRow(columns)}
      from _own_signals(changed) anti join _own_signals(superseded) using (episode_id, key)`,
        revisions: await write(`
      with extended as (
        select stored.*,
          ${sortedTags("map_concat(coalesce(incoming.tags, map()), coalesce(stored.tags, map()))")} as all_tags,
          if(stored.knowledge_boundary = 'monitor_dark' and episode_id in (select episode_id from _own_signals(changed) where kind <> 'feature'),
            incoming.knowledge_boundary, stored.knowledge_boundary) as boundary
        from superseded as stored join changed as incoming using (episode_id)
      )
      select * exclude (batch, all_tags, boundary) replace (all_tags as tags, boundary as knowledge_boundary), batch as first_batch
      from extended where all_tags is distinct from tags or boundary <> knowledge_boundary
      order by episode_id`),
    };
}
/** Points to the command that takes a stored episode back. */
export async function undoAdvice(db, episodeId) {
    const sql = "select list(batch order by batch) from _episode_history where episode_id = $1 and not is_undone";
    const batches = await db.value(sql, [episodeId]);
    return `If the earlier import was the mistake, take it back with \`${["metacog undo", ...batches ?? []].join(" ")}\`.`;
}
/** The first column in which the first and last row of `versions` differ. `$1` in it is the id. */
export async function firstDifference(db, versions, episodeId, elsewhere) {
    const { columns, rows } = await db.table(versions, [episodeId]);
    const [here, there] = [rows[0], rows.at(-1)];
    const index = columns.findIndex((_, column) => JSON.stringify(here[column]) !== JSON.stringify(there[column]));
    const value = (cell) => (cell === null ? "absent" : shown(cell));
    if ([here[index], there[index]].some((cell) => cell !== null && typeof cell === "object")) {
        return `${columns[index]} differ from those ${elsewhere}`;
    }
    return `${columns[index]} is ${value(here[index])} here and ${value(there[index])} ${elsewhere}`;
}
async function conflictInFields(db, compared) {
    const digests = (rows) => `(select episode_id, hash(${compared}) as digest from ${rows})`;
    const id = await db.value(`select min(episode_id) from ${digests("changed")} anti join ${digests("superseded")} using (episode_id, digest)`);
    if (id === null)
        return;
    const shownFields = compared === FIELDS ? FIELDS : [...FIXED.slice(0, -1), "knowledge_boundary"];
    const version = (rows) => `select ${shownFields} from ${rows} where episode_id = $1`;
    return {
        id,
        difference: await firstDifference(db, `${version("changed")} union all ${version("superseded")}`, id, "in the store"),
    };
}
async function conflictInExtension(db) {
    const values = (rows) => `(
    select episode_id, 'signal ' || key as key, 'the signal ' || source as what, kind || ' ' || value as value
    from _own_signals(${rows})
    union all
    select episode_id, 'tag ' || lower(key), 'the tag ' || key, to_json(value)::varchar
    from (select episode_id, unnest(map_entries(tags), max_depth := 2) from ${rows}))`;
    return await conflictInFields(db, FIXED.join(", ")) ?? (await db.rows(`
    select episode_id as id,
      replace(format('{} is {} here and {} in the store', incoming.what, incoming.value, stored.value), 'probability ', '') as difference
    from ${values("changed")} as incoming join ${values("superseded")} as stored using (episode_id, key)
    where incoming.value <> stored.value order by all limit 1`))[0];
}
const of = (table, columns) => columns.map((name) => `${table}."${name}"`).join(", ");
