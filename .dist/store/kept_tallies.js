/**
 * Keeps the tallies of a large store on disk, and brings them up to date with the batches since. They are disposable:
 * whatever is missing, damaged or from another history is computed again.
 *
 * @module
 */
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { version } from "@duckdb/node-api";
import { messageOf } from "../errors.js";
import { sha256 } from "../events/ids.js";
import { definitionsFor, sqlDefinitions } from "./definitions.js";
import { cacheDir, EPISODES_FILE, REVISIONS_FILE } from "./layout.js";
import { exactPattern, literal, parquetScan } from "./quote.js";
import { touchedIds } from "./stored_views.js";
/** Below these, computing is as quick as reading. */
export const KEEP_FROM = { rows: 100_000, batches: 50 };
/** Where scores hardly tie, a tally stands for one row. Beyond this many, copying them costs more than it saves. */
const MOST_TALLIES = 4_000_000;
/** The definitions that kept copies stand in for. */
export const KEPT_NAMES = "_model_tallies _model_labels _has_tasks";
const TABLES = ["_kept_tallies", "_kept_labels"];
export function isWorthKeeping({ batches }) {
    return batches.length >= KEEP_FROM.batches || rowsIn(batches) >= KEEP_FROM.rows;
}
/** Loads or computes the tallies, on a connection set aside for it. Undefined if they are not worth keeping. */
export async function prepareTallies(db) {
    const kept = findKept(db.snapshot);
    // Another command may replace the files at any moment.
    const isLoaded = kept && await load(db, kept).then(() => true, (error) => {
        if (!messageOf(error).includes(cacheDir(db.snapshot.dir)))
            throw error;
    });
    if (!isLoaded) {
        if (rowsIn(db.snapshot.batches) > MOST_TALLIES && await scoresHardlyTie(db))
            return;
        await db.run(`
      create or replace table memory._kept_tallies as from _model_tallies;
      create or replace table memory._kept_labels as from _model_labels`);
    }
    const hasTasks = await db.value("select count(*) > 0 from memory._kept_labels where n_with_task > 0");
    const statements = `
    create or replace view _model_tallies as from memory._kept_tallies;
    create or replace view _model_labels as from memory._kept_labels;
    create or replace macro _has_tasks() as ${hasTasks}`;
    return { statements, isNew: !isLoaded || kept.batch < db.snapshot.batches.length };
}
function scoresHardlyTie(db) {
    return db.value("select count(distinct score) > count(*) / 2 from (select score from stored_forecasts limit 50000)");
}
async function load(db, { batch, dir }) {
    const [tallies, labels] = TABLES.map((table) => parquetScan([exactPattern(join(dir, table))]));
    if (batch === db.snapshot.batches.length) {
        return await db.run(`
      create or replace table memory._kept_tallies as from ${tallies}; create or replace table memory._kept_labels as from ${labels}`);
    }
    await collectChanges(db, batch);
    await db.run(`
    create or replace table memory._kept_tallies as
    with _earlier as not materialized (from ${tallies}) from _changed_tallies(_earlier, _tally_changes);

    create or replace table memory._kept_labels as
    select * exclude (n_forecasts, n_with_task), sum(n_forecasts)::bigint as n_forecasts, sum(n_with_task)::bigint as n_with_task
    from (from ${labels} union all from _label_changes) group by all having sum(n_forecasts) > 0`);
}
/** Counts the forecasts of the episodes touched since `batch`: as they are now, less as they were then. */
async function collectChanges(db, batch) {
    const { snapshot } = db;
    const [earlier, later] = [snapshot.batches.slice(0, batch), snapshot.batches.slice(batch)];
    const added = later.flatMap(({ dir, files }) => (files[EPISODES_FILE] ? exactPattern(join(dir, EPISODES_FILE)) : []));
    await db.run(`create or replace table memory._touched as select distinct episode_id from (${touchedIds(snapshot, batch)})`);
    // A store takes no second episode under a known id, so the episodes that were added are new ones.
    const isOnlyNew = added.length > 0 && !later.some(({ undoes }) => undoes) &&
        await db.value(`select count(*) from memory._touched anti join ${parquetScan(added)} using (episode_id)`) === 0;
    const withoutEpisodes = earlier.map((one) => ({
        ...one,
        files: { ...one.files, [EPISODES_FILE]: undefined, [REVISIONS_FILE]: undefined },
    }));
    const sides = isOnlyNew
        ? [[1, [...withoutEpisodes, ...later]]]
        : [[1, snapshot.batches], [-1, earlier]];
    const counted = await Promise.all(sides.map(([sign, batches]) => db.aside({ ...snapshot, batches }, async (side) => {
        await side.define("stored_episodes");
        await side.run(`
        alter view stored_episodes rename to _all_episodes;
        create view stored_episodes as from _all_episodes semi join memory._touched using (episode_id);
        create table _changed as
        select task_family, signal_source, kind, score, y, task_id, model_family, model, route, is_synthetic from forecasts;

        create table _scores as
        with _rows as (from _slice_rows(['model_family', 'model'], '_changed'))
        select slice_id, score, ${sign} * columns('^n_') from _count_scores(_rows);

        create table _labels as
        select * exclude (n_forecasts, n_with_task), ${sign} * columns('^n_') from _count_labels('_changed')`);
        return await side.value("select current_database()");
    })));
    const all = (table) => counted.map((catalog) => `from ${catalog}.${table}`).join(" union all ");
    await db.run(`
    create or replace table _tally_changes as ${all("_scores")}; create or replace table _label_changes as ${all("_labels")}`);
}
/** A folder's name says what its tallies are of: the definitions, a batch and the history up to it, and its own bytes. */
function folderName({ batches }, batch, dir) {
    const definitions = definitionsFor(KEPT_NAMES, sqlDefinitions()).map(({ sql }) => sql);
    const checksums = TABLES.map((table) => crc32(Deno.readFileSync(join(dir, table))));
    return `${batch}-${sha256(JSON.stringify([version(), definitions, batches[batch - 1]?.hash, checksums]))}`;
}
function findKept(snapshot) {
    try {
        const parent = cacheDir(snapshot.dir);
        return [...Deno.readDirSync(parent)].map(({ name }) => ({ name, batch: parseInt(name), dir: join(parent, name) }))
            // Counting the changes of a great many rows costs more than counting everything.
            .filter(({ batch }) => batch > 0 && rowsIn(snapshot.batches.slice(batch)) <= rowsIn(snapshot.batches) / 4)
            .sort((a, b) => b.batch - a.batch)
            .find(({ name, batch, dir }) => name === folderName(snapshot, batch, dir));
    }
    catch { /* there are none, or they are damaged */ }
}
/** Writes the prepared tallies. */
export async function keepTallies(db) {
    const parent = cacheDir(db.snapshot.dir);
    try {
        Deno.mkdirSync(parent, { recursive: true });
        for (const { name } of Deno.readDirSync(parent))
            Deno.removeSync(join(parent, name), { recursive: true });
        Deno.writeTextFileSync(join(parent, ".gitignore"), "*\n");
        const dir = Deno.makeTempDirSync({ dir: parent, prefix: "new-" });
        for (const table of TABLES) {
            await db.connection.run(`copy memory.${table} to ${literal(join(dir, table))} (format parquet, dictionary_size_limit 512)`);
        }
        Deno.chmodSync(dir, 0o755);
        Deno.renameSync(dir, join(parent, folderName(db.snapshot, db.snapshot.batches.length, dir)));
    }
    catch { /* a store that cannot be written to is queried without them */ }
}
/** The rows of every kind in these batches. */
export function rowsIn(batches) {
    return batches.flatMap(({ files }) => Object.values(files)).reduce((total, file) => total + (file?.rows ?? 0), 0);
}
