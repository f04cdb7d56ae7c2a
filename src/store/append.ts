/**
 * Appends one import to a store as one batch, leaving out what the store already holds.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { EPISODE_FILE_COLUMNS, noRows, OUTCOME_FILE_COLUMNS } from "./columns.ts";
import { asOnlyWriter, commitBatch } from "./commit.ts";
import { type Database, withSnapshot } from "./database.ts";
import { EPISODES_FILE, OUTCOMES_FILE } from "./layout.ts";
import { keepNewEpisodes } from "./new_episodes.ts";
import { keepNewOutcomes } from "./new_outcomes.ts";
import { type ParquetFile, type Staged, writeParquet } from "./staged.ts";

export interface AppendOptions {
  /** The command that is importing, for the manifest. */
  source: string;
  /** The files or folders that it reads. `metacog log` shows their names. */
  inputs?: string[];
  /** Lets a changed episode under a known id supersede the stored one. */
  revise?: boolean;
  onProgress?: (text: string) => void;
}

export interface AppendSummary {
  /** The new batch's number; undefined when there was nothing to add. */
  batch?: number;
  episodesAdded: number;
  episodesPresent: number;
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
}

/** Turns an input into Parquet files inside `workDir`. The views of `db` show the store before the import. */
export type Stager = (db: Database, workDir: string) => Promise<Staged>;

/** DuckDB spills to disk beyond this, so that an import's memory does not grow with its input. */
const IMPORT_MEMORY = "1GB";

export async function append(store: string, options: AppendOptions, stage: Stager): Promise<AppendSummary> {
  const { onProgress = (): void => {} } = options;
  try {
    return await asOnlyWriter(
      store,
      () => onProgress("Waiting for another import"),
      (snapshot, workDir) =>
        withSnapshot(snapshot, { memory_limit: IMPORT_MEMORY, temp_directory: join(workDir, "spill") }, async (db) => {
          onProgress("Reading");
          const staged = await stage(db, workDir);
          onProgress("Comparing with the store");
          const { episodes, outcomes, summary } = await keepNew(db, workDir, staged);
          if (episodes.rows + outcomes.rows === 0) return summary;
          onProgress("Storing");
          const files = [{ name: EPISODES_FILE, ...episodes }, { name: OUTCOMES_FILE, ...outcomes }] as const;
          const kept = files.filter(({ rows }) => rows > 0 || snapshot.batches.length === 0);
          const origin = { source: options.source, numbered: staged.numbered };
          return { batch: await commitBatch(snapshot, workDir, origin, kept), ...summary };
        }),
    );
  } catch (error) {
    if (!/No space left|quota exceeded/i.test(messageOf(error))) throw error;
    throw new InputError(`the disk that holds ${store} is full`, "Free some space and run the same command again.");
  }
}

async function keepNew(
  db: Database,
  workDir: string,
  staged: Staged,
): Promise<{ episodes: ParquetFile; outcomes: ParquetFile; summary: AppendSummary }> {
  const empty = (name: string, columns: Record<string, string>): Promise<ParquetFile> =>
    writeParquet(db, join(workDir, name), noRows(columns));
  const incoming = staged.episodes ?? await empty("no-episodes.parquet", EPISODE_FILE_COLUMNS);
  const loose = staged.outcomes ?? await empty("no-outcomes.parquet", OUTCOME_FILE_COLUMNS);
  const episodes = await keepNewEpisodes(db, workDir, incoming, staged);
  const outcomes = await keepNewOutcomes(db, workDir, episodes.file, loose, episodes.detachedOutcomes, staged);

  const [added] = await db.rows<{ withoutConfidence: number; withoutOutcome: number; inline: number }>(`
    select
      (select count(*) from ${episodes.file.scan} where coalesce(predicted_success, predicted_error) is null
        and (n_signals = 0 or not list_has_any([signal.kind for signal in signals], ['probability', 'rank']))
      ) as "withoutConfidence",
      (select count(*) from ${episodes.file.scan} where coalesce(outcome, 'unknown') = 'unknown'
        and episode_id not in (${outcomes.resolvedIds})) as "withoutOutcome",
      (select count(outcome) from ${episodes.file.scan}) as inline`);
  return {
    episodes: episodes.file,
    outcomes: outcomes.file,
    summary: {
      episodesAdded: episodes.file.rows,
      episodesPresent: episodes.present,
      episodesRepeated: incoming.rows - episodes.file.rows - episodes.present,
      withoutConfidence: added!.withoutConfidence,
      withoutOutcome: added!.withoutOutcome,
      outcomesAdded: added!.inline + outcomes.file.rows,
      outcomesPresent: episodes.outcomesPresent + outcomes.present,
      outcomesCorrecting: outcomes.correcting,
      outcomesWaiting: outcomes.waiting,
      outcomesOutranked: outcomes.outranked,
    },
  };
}
