/**
 * Appends one import to a store as one batch, leaving out what the store already holds.
 *
 * @module
 */
import { basename, join } from "node:path";
import { InputError } from "../errors.ts";
import { tagNameProblem } from "../events/tags.ts";
import { displayName } from "../text/files.ts";
import { agreementSignals } from "./agreement.ts";
import { DATA_FILES, type DataFile, EPISODE_FILE_COLUMNS, noRows, OUTCOME_FILE_COLUMNS, TABLES } from "./columns.ts";
import { asOnlyWriter, commitBatch } from "./commit.ts";
import { type Database, withSnapshot } from "./database.ts";
import type { Manifest } from "./layout.ts";
import { keepNewEpisodes } from "./new_episodes.ts";
import { keepNewOutcomes } from "./new_outcomes.ts";
import { keepNewSignals } from "./new_signals.ts";
import { type Snapshot, tagNames } from "./snapshot.ts";
import { hasTrait, type ParquetFile, type Staged, writeParquet } from "./staged.ts";

export interface AppendOptions {
  /** The command that is importing, for the manifest. */
  source: string;
  /** The files or folders that it reads. `metacog log` shows their names. */
  inputs?: string[];
  /** An earlier batch of the same command. An undo of that one takes this one back too. */
  partOf?: number;
  onProgress?: (text: string) => void;
}

export interface AppendSummary {
  /** The new batch's number; undefined when there was nothing to add. */
  batch?: number;
  episodesAdded: number;
  episodesPresent: number;
  episodesRevised: number;
  /** Of those present: older than the stored version. */
  episodesOutdated: number;
  /** Stored earlier, and now known to be copies of others. */
  episodesWithdrawn: number;
  /** Identical to another episode of the same input. */
  episodesRepeated: number;
  /** Of the episodes added. */
  withoutConfidence: number;
  withoutOutcome: number;
  outcomesAdded: number;
  outcomesPresent: number;
  /** Episodes whose known outcome this import changed. */
  outcomesCorrecting: number;
  /** Added for an episode that the store does not hold. */
  outcomesWaiting: number;
  /** Episodes whose outcome differs from the one that this import gave them. */
  outcomesOutranked: number;
  /** Stored outcomes that stay, although their episode came again without one. */
  outcomesKept: number;
  /** These count the signals that came apart from a new episode. */
  signalsAdded: number;
  signalsPresent: number;
  signalsReplacing: number;
  signalsWaiting: number;
}

/** Turns an input into Parquet files inside `workDir`. The views of `db` show the store before the import. */
export type Stager = (db: Database, workDir: string) => Promise<Staged>;

/** DuckDB spills to disk beyond this, so that an import's memory does not grow with its input. */
const IMPORT_MEMORY = "1GB";

/** Every tag is a column of the views. */
const MOST_TAG_NAMES = 256;
const MOST_INPUT_NAMES = 5;

type BatchFile = ParquetFile & { name: DataFile };

export function append(store: string, options: AppendOptions, stage: Stager): Promise<AppendSummary> {
  const { source, partOf: part_of, onProgress = (): void => {} } = options;
  const inputs = options.inputs?.slice(0, MOST_INPUT_NAMES).map((path) => basename(displayName(path)));
  const nMore = (options.inputs?.length ?? 0) - MOST_INPUT_NAMES;
  if (nMore > 0) inputs!.push(`and ${nMore} more`);
  return asOnlyWriter(store, () => onProgress("Waiting for another import"), async (snapshot, workDir) => {
    const { files, summary, ...described } = await prepareBatch(snapshot, workDir, stage, onProgress);
    if (files.length === 0) return summary;
    onProgress("Storing");
    return {
      batch: await commitBatch(snapshot, workDir, { source, inputs, part_of, ...described }, files),
      ...summary,
    };
  });
}

/** The files of the batch that an input adds to a snapshot; none if it has nothing new. */
export function prepareBatch(
  snapshot: Snapshot,
  workDir: string,
  stage: Stager,
  onProgress: (text: string) => void = () => {},
): Promise<{ files: BatchFile[]; summary: AppendSummary } & Pick<Manifest, "numbered" | "set" | "tags">> {
  return withSnapshot(snapshot, { memory_limit: IMPORT_MEMORY, temp_directory: join(workDir, "spill") }, async (db) => {
    onProgress("Reading");
    const staged = await stage(db, workDir);
    onProgress("Comparing with the store");
    const { files, summary } = await keepNew(db, workDir, staged);
    return { files, summary, numbered: staged.numbered, set: staged.set, tags: await tagsIn(db, files) };
  });
}

async function keepNew(
  db: Database,
  workDir: string,
  staged: Staged,
): Promise<{ files: BatchFile[]; summary: AppendSummary }> {
  const write = (name: string, query: string): Promise<ParquetFile> => writeParquet(db, join(workDir, name), query);
  const incoming = staged.episodes ?? await write("no-episodes.parquet", noRows(EPISODE_FILE_COLUMNS));
  const loose = staged.outcomes ?? await write("no-outcomes.parquet", noRows(OUTCOME_FILE_COLUMNS));
  const { known, ...episodes } = await keepNewEpisodes(db, workDir, incoming, staged);
  const outcomes = await keepNewOutcomes(db, workDir, episodes.file, loose, known?.detachedOutcomes, staged);
  const gained = [known?.signals ?? [], staged.answers ? agreementSignals(staged.answers, episodes.file) : []].flat();
  const signals = await keepNewSignals(db, workDir, episodes.file, gained, staged);

  const lateForecasts = `select episode_id from (from _stored_signals
    ${signals.file ? `union all by name from ${signals.file.scan}` : ""}) where kind <> 'feature'`;
  const [added] = await db.rows<{ withoutConfidence: number; withoutOutcome: number; inline: number }>(`
    select
      (select count(*) from ${episodes.file.scan} where coalesce(predicted_success, predicted_error) is null
        and (n_signals = 0 or not list_has_any([signal.kind for signal in signals], ['probability', 'rank']))
        and episode_id not in (${lateForecasts})) as "withoutConfidence",
      (select count(*) from ${episodes.file.scan} where coalesce(outcome, 'unknown') = 'unknown'
        and episode_id not in (${outcomes.resolvedIds})) as "withoutOutcome",
      (select count(outcome) from ${episodes.file.scan}) as inline`);
  // A table says all that its source knows, so a user may expect a missing outcome to erase one.
  const outcomesKept = known && staged.restates === "over tables"
    ? await db.value(`select count(*) from (${known.bare}) anti join ${loose.scan} using (episode_id)
        semi join (from episodes where outcome <> 'unknown') using (episode_id)`)
    : 0;

  const files: Partial<Record<DataFile, ParquetFile>> = {
    "episodes.parquet": episodes.file,
    "outcomes.parquet": outcomes.file,
    "signals.parquet": signals.file,
    "revisions.parquet": episodes.revisions,
  };
  const hasNews = Object.values(files).some((file) => file?.rows) || await db.value<boolean>(`select
    ${staged.runs ? `exists (from ${staged.runs.scan} where is_current)` : false} or
    ${
    staged.answers
      ? `exists (from ${staged.answers.scan} anti join _stored_answer_hashes using (episode_id, answer_hash))`
      : false
  }`);
  if (hasNews) {
    Object.assign(files, { "logged_runs.parquet": staged.runs, "answers.parquet": staged.answers });
    const knownOutcomes = [known?.outcomes ?? [], outcomes.held ?? []].flat().map((query) => `(${query})`);
    const held = {
      "held_episodes.parquet": known?.episodes,
      // The outcomes of runs come back with their versions.
      "held_outcomes.parquet": knownOutcomes.length > 0 &&
        `from (${knownOutcomes.join(" union all ")}) where not ${hasTrait(staged, "graded", "restored")} order by all`,
      "held_signals.parquet": signals.held,
    };
    for (const [name, query] of Object.entries(held)) if (query) files[name as DataFile] = await write(name, query);
  }
  // With these two in the first batch, a pattern over all batches always matches.
  const always = db.snapshot.batches.length ? [] : ["episodes.parquet", "outcomes.parquet"];
  const revised = (episodes.revisions?.rows ?? 0) - episodes.withdrawn;
  return {
    files: DATA_FILES.filter((name) => hasNews && (files[name]?.rows || always.includes(name)))
      .map((name) => ({ name, ...files[name]! })),
    summary: {
      episodesAdded: episodes.file.rows,
      episodesPresent: episodes.present - revised,
      episodesRevised: revised,
      episodesOutdated: episodes.stale,
      episodesWithdrawn: episodes.withdrawn,
      episodesRepeated: incoming.rows - episodes.file.rows - episodes.present,
      withoutConfidence: added!.withoutConfidence,
      withoutOutcome: added!.withoutOutcome,
      outcomesAdded: added!.inline + outcomes.file.rows,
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
async function tagsIn(db: Database, files: BatchFile[]): Promise<string[] | undefined> {
  const tagged = files.filter(({ name }) => "tags" in TABLES[name].columns);
  if (tagged.length === 0) return;
  const rows = tagged.map(({ scan }) => `select unnest(map_keys(tags)) as name from ${scan} where tags is not null`);
  const names = await db.value<string[] | null>(
    `select list(name order by name) from (select distinct name from (${rows.join(" union all ")}) limit ${
      MOST_TAG_NAMES + 1
    })`,
  ) ?? undefined;
  const problem = names?.map(tagNameProblem).find(Boolean);
  if (problem) throw new InputError(problem, "Give the tag another name.");
  if (new Set([...tagNames(db.snapshot), ...names ?? []]).size > MOST_TAG_NAMES) {
    throw new InputError(
      `the store would have more than ${MOST_TAG_NAMES} tag names`,
      "Each name becomes a column. Put what varies into a tag's value.",
    );
  }
  return names;
}
