/**
 * Appends one import to a store as one batch, leaving out what the store already holds.
 *
 * @module
 */
import { basename, join } from "node:path";
import { InputError } from "../errors.js";
import { tagNameProblem } from "../events/tags.js";
import { displayName } from "../text/files.js";
import { EPISODE_FILE_COLUMNS, FILE_COLUMNS, noRows, OUTCOME_FILE_COLUMNS } from "./columns.js";
import { asOnlyWriter, commitBatch } from "./commit.js";
import { withSnapshot } from "./database.js";
import { DATA_FILES, EPISODES_FILE, OUTCOMES_FILE, REVISIONS_FILE, SIGNALS_FILE } from "./layout.js";
import { keepNewEpisodes } from "./new_episodes.js";
import { keepNewOutcomes } from "./new_outcomes.js";
import { keepNewSignals } from "./new_signals.js";
import { tagNames } from "./snapshot.js";
import { writeParquet } from "./staged.js";
/** DuckDB spills to disk beyond this, so that an import's memory does not grow with its input. */
const IMPORT_MEMORY = "1GB";
/** Every tag is a column of the views. */
const MOST_TAG_NAMES = 256;
const MOST_INPUT_NAMES = 5;
export function append(store, options, stage) {
    const { source, onProgress = () => { } } = options;
    const inputs = options.inputs?.slice(0, MOST_INPUT_NAMES).map((path) => basename(displayName(path)));
    return asOnlyWriter(store, () => onProgress("Waiting for another import"), (snapshot, workDir) => withSnapshot(snapshot, { memory_limit: IMPORT_MEMORY, temp_directory: join(workDir, "spill") }, async (db) => {
        onProgress("Reading");
        const staged = await stage(db, workDir);
        onProgress("Comparing with the store");
        const { files, summary } = await keepNew(db, workDir, staged, options.revise ?? false);
        if (files.every(({ rows }) => rows === 0))
            return summary;
        onProgress("Storing");
        // With these two in the first batch, a pattern over all batches always matches.
        const always = snapshot.batches.length ? [] : [EPISODES_FILE, OUTCOMES_FILE];
        const kept = files.filter(({ name, rows }) => rows > 0 || always.includes(name));
        const origin = { source, inputs, numbered: staged.numbered, tags: await tagsIn(db, kept) };
        return { batch: await commitBatch(snapshot, workDir, origin, kept), ...summary };
    }));
}
async function keepNew(db, workDir, staged, mayRevise) {
    const empty = (name, columns) => writeParquet(db, join(workDir, name), noRows(columns));
    const incoming = staged.episodes ?? await empty("no-episodes.parquet", EPISODE_FILE_COLUMNS);
    const loose = staged.outcomes ?? await empty("no-outcomes.parquet", OUTCOME_FILE_COLUMNS);
    const episodes = await keepNewEpisodes(db, workDir, incoming, staged, mayRevise);
    const outcomes = await keepNewOutcomes(db, workDir, episodes.file, loose, episodes.detachedOutcomes, staged);
    const signals = await keepNewSignals(db, workDir, episodes.file, episodes.signals, staged);
    const lateForecasts = `select episode_id from (from _stored_signals
    ${signals.file ? `union all by name from ${signals.file.scan}` : ""}) where kind <> 'feature'`;
    const [added] = await db.rows(`
    select
      (select count(*) from ${episodes.file.scan} where coalesce(predicted_success, predicted_error) is null
        and (n_signals = 0 or not list_has_any([signal.kind for signal in signals], ['probability', 'rank']))
        and episode_id not in (${lateForecasts})) as "withoutConfidence",
      (select count(*) from ${episodes.file.scan} where coalesce(outcome, 'unknown') = 'unknown'
        and episode_id not in (${outcomes.resolvedIds})) as "withoutOutcome",
      (select count(outcome) from ${episodes.file.scan}) as inline`);
    // A table or a revision says all that its source knows, so a user may expect a missing outcome to erase one.
    const restated = staged.extendsEpisodes ? episodes.bare : episodes.revisions &&
        `from (${episodes.bare}) semi join ${episodes.revisions.scan} using (episode_id)`;
    const outcomesKept = restated
        ? await db.value(`select count(*) from (${restated}) anti join ${loose.scan} using (episode_id)
        semi join (from episodes where outcome <> 'unknown') using (episode_id)`)
        : 0;
    const files = {
        [EPISODES_FILE]: episodes.file,
        [OUTCOMES_FILE]: outcomes.file,
        [SIGNALS_FILE]: signals.file,
        [REVISIONS_FILE]: episodes.revisions,
    };
    const revised = episodes.revisions?.rows ?? 0;
    return {
        files: DATA_FILES.flatMap((name) => (files[name] ? { name, ...files[name] } : [])),
        summary: {
            episodesAdded: episodes.file.rows,
            episodesPresent: episodes.present - revised,
            episodesRevised: revised,
            episodesOutdated: episodes.outdated,
            episodesRepeated: incoming.rows - episodes.file.rows - episodes.present,
            withoutConfidence: added.withoutConfidence,
            withoutOutcome: added.withoutOutcome,
            outcomesAdded: added.inline + outcomes.file.rows,
            outcomesPresent: episodes.outcomesPresent + outcomes.present,
            outcomesCorrecting: outcomes.correcting,
            outcomesWaiting: outcomes.waiting,
            outcomesOutranked: outcomes.outranked,
            outcomesKept,
            signalsAdded: signals.file?.rows ?? 0,
            signalsPresent: signals.present,
            signalsReplacing: signals.replacing,
            signalsWaiting: signals.waiting,
        },
    };
}
/** The names of the tags in a batch, for its manifest. */
async function tagsIn(db, files) {
    const tagged = files.filter(({ name }) => "tags" in FILE_COLUMNS[name]);
    if (tagged.length === 0)
        return;
    const rows = tagged.map(({ scan }) => `select unnest(map_keys(tags)) as name from ${scan} where tags is not null`);
    const names = await db.value(`select list(name order by name) from (select distinct name from (${rows.join(" union all ")}) limit ${MOST_TAG_NAMES + 1})`) ?? undefined;
    const problem = names?.map(tagNameProblem).find(Boolean);
    if (problem)
        throw new InputError(problem, "Give the tag another name.");
    if (new Set([...tagNames(db.snapshot), ...names ?? []]).size > MOST_TAG_NAMES) {
        throw new InputError(`the store would have more than ${MOST_TAG_NAMES} tag names`, "Each name becomes a column. Put what varies into a tag's value.");
    }
    return names;
}
