/**
 * Compares incoming episodes with each other and with the store.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.ts";
import {
  asGiven,
  EPISODE_COLUMNS,
  EPISODE_FILE_COLUMNS,
  FIELDS,
  noRows,
  outcomeRow,
  RESULT,
  RESULT_COLUMNS,
  signalRow,
  sortedTags,
} from "./columns.ts";
import type { Database } from "./database.ts";
import { identifier } from "./quote.ts";
import { hasTrait, type ParquetFile, type Staged, writeParquet } from "./staged.ts";
import { conflictError, firstDifference, FIXED_FIELDS, judge } from "./verdicts.ts";

export interface NewEpisodes {
  file: ParquetFile;
  revisions?: ParquetFile;
  /** Known to the store, whether they have grown or not. */
  present: number;
  stale: number;
  withdrawn: number;
  /** Outcomes that came in an episode's row and stand in its stored row too. */
  outcomesPresent: number;
  /** Queries, if the input touches the store. */
  known?: {
    /** Those that are no runs, which keep their own versions. */
    episodes?: string;
    outcomes?: string;
    /** The ids that came without an outcome. */
    bare: string;
    /** Outcomes that came in an episode's row, but must be weighed against stored ones. */
    detachedOutcomes: string;
    /** The signals that stored episodes gain. */
    signals?: string;
  };
}

export async function keepNewEpisodes(
  db: Database,
  workDir: string,
  incoming: ParquetFile,
  staged: Staged,
): Promise<NewEpisodes> {
  const distinct = await withoutRepeats(db, workDir, incoming, staged);
  const untouched = { file: distinct, present: 0, stale: 0, withdrawn: 0, outcomesPresent: 0 };
  if (db.snapshot.batches.length === 0) return untouched;
  await db.run(`create temp view incoming_episodes as from ${distinct.scan}`);
  // Most imports are all new, which the ids alone show.
  const isKnownTo = (rows: string): string => `exists (from incoming_episodes semi join ${rows} using (episode_id))`;
  const touchesStore = staged.traits?.has("withdrawn") ||
    (distinct.rows > 0 &&
      await db.value<boolean>(`select ${isKnownTo("_first_episodes")} or ${isKnownTo("stored_outcomes")}`));
  if (!touchesStore) return untouched;
  await judge(db, "incoming_episodes", distinct.rows, staged);
  const [{ touched, conflict, changed, ...counts }] = await db.rows(`
    select count(*) as touched, min(episode_id) filter (verdict = 'conflict') as conflict,
      count(*) filter (is_changed) as changed,
      count(*) filter (verdict <> 'new') as present, count(*) filter (verdict = 'stale') as stale,
      count(*) filter (has_same_result) as "outcomesPresent",
      (select count(*) from known where not is_withdrawn and ${hasTrait(staged, "withdrawn")}) as withdrawn
    from verdicts`) as [Omit<NewEpisodes, "file"> & { touched: number; conflict: string | null; changed: number }];
  if (conflict !== null) throw await conflictError(db, conflict, staged);
  if (touched + counts.withdrawn === 0) return untouched;

  const those = (condition: string): string =>
    `from incoming_episodes semi join (from verdicts where ${condition}) using (episode_id)`;
  const isPlain = `not ${hasTrait(staged, "settled", "restored")}`;
  const outcomesOf = (condition: string): string =>
    `select ${outcomeRow({ episode_id: "episode_id", ...asGiven(RESULT_COLUMNS), position: "0" })}
     ${those(condition)} where outcome is not null`;
  const withheld = Object.keys(RESULT_COLUMNS).map((name) => `if(verdict is null, ${name}, null) as ${name}`);
  const write = (name: string, query: string): Promise<ParquetFile> => writeParquet(db, join(workDir, name), query);
  return {
    ...counts,
    // A new episode is in `verdicts` only if outcomes have been waiting for it.
    file: await write(
      "new-episodes.parquet",
      counts.present === distinct.rows
        ? noRows(EPISODE_FILE_COLUMNS)
        : `select incoming.* replace (${withheld}) from incoming_episodes as incoming left join verdicts using (episode_id)
       where coalesce(verdict, 'new') = 'new'`,
    ),
    revisions: changed + counts.withdrawn ? await write("revisions.parquet", revisionsQuery(staged)) : undefined,
    known: {
      episodes: staged.areAllSettled ? undefined : those(`verdict <> 'new' and ${isPlain}`),
      outcomes: counts.outcomesPresent ? outcomesOf("has_same_result") : undefined,
      bare: `select episode_id ${those("verdict <> 'new'")} where outcome is null`,
      detachedOutcomes: outcomesOf("not has_same_result"),
      signals: changed && !staged.areAllSettled
        ? `select ${signalRow(asGiven({ episode_id: 0, source: 0, name: 0, value: 0, kind: 0, spread: 0, repeats: 0 }))}
           from _own_signals(changed) anti join _own_signals(superseded) using (episode_id, key)
           semi join (from verdicts where verdict = 'grown' and ${isPlain}) using (episode_id)`
        : undefined,
    },
  };
}

/** A run's new version replaces the stored row. Any other record only fills what that row lacks. */
function revisionsQuery(staged: Staged): string {
  const filled: Record<string, string> = {
    ...asGiven(EPISODE_COLUMNS, "stored."),
    ...Object.fromEntries(FIXED_FIELDS.map((name) => [name, `coalesce(stored."${name}", incoming."${name}")`])),
    is_synthetic: "stored.is_synthetic or incoming.is_synthetic",
    tags: sortedTags("map_concat(coalesce(incoming.tags, map()), coalesce(stored.tags, map()))"),
    knowledge_boundary: `if(stored.knowledge_boundary = 'monitor_dark'
      and episode_id in (select episode_id from _own_signals(changed) where kind <> 'feature'),
      incoming.knowledge_boundary, stored.knowledge_boundary)`,
    n_signals: "stored.n_signals",
  };
  const isReplaced = hasTrait(staged, "settled", "restored");
  const fields = Object.entries(filled).map(([name, value]) =>
    staged.areAllSettled
      ? `incoming.${identifier(name)}`
      : `if(is_replaced, incoming.${identifier(name)}, ${value}) as ${identifier(name)}`
  );
  const result = Object.values(asGiven(RESULT_COLUMNS, "stored."));
  return `
    with grown as (
      select ${fields}, ${result}, stored.batch as first_batch, false as is_withdrawn
      from (select *, ${isReplaced} as is_replaced from changed) as incoming
      join superseded as stored using (episode_id)
      semi join (from verdicts where verdict = 'grown') using (episode_id)
    )
    from grown where hash(${FIELDS}) not in (select hash(${FIELDS}) from superseded where not is_withdrawn)
    union all
    select ${FIELDS}, n_signals, ${RESULT}, batch, true from known where not is_withdrawn and ${
    hasTrait(staged, "withdrawn")
  }
    order by episode_id`;
}

async function withoutRepeats(
  db: Database,
  workDir: string,
  incoming: ParquetFile,
  staged: Staged,
): Promise<ParquetFile> {
  // Counting hashes is several times cheaper than counting ids; a collision only costs the exact check below.
  if (await db.value(`select count(distinct hash(episode_id)) from ${incoming.scan}`) === incoming.rows) {
    return incoming;
  }

  await db.run(`
    create temp table repeated as
    select episode_id, min(digest) <> max(digest) as is_conflict, min(file_row_number) as first_row
    from (
      select episode_id, hash(${FIELDS}, ${RESULT}) as digest, file_row_number
      from (select * replace (if(${
    hasTrait(staged, "undated")
  }, null, observed_at) as observed_at), file_row_number from ${incoming.scan})
    )
    group by episode_id
    having count(*) > 1`);
  const conflict = await db.value<string | null>(
    "select arg_min(episode_id, first_row) from repeated where is_conflict",
  );
  if (conflict !== null) {
    const versions = `select ${FIELDS}, ${RESULT} from ${incoming.scan} where episode_id = $1
      group by all order by min(file_row_number) desc`;
    const places = await staged.locate(conflict);
    throw new InputError(
      `${places.at(-1)}: two different episodes have the id ${shown(conflict)}: ` +
        await firstDifference(db, versions, conflict, `at ${places[0]}`),
      staged.conflictAdvice,
    );
  }
  return await writeParquet(
    db,
    join(workDir, "distinct-episodes.parquet"),
    `select incoming.* exclude (row) from (select *, file_row_number as row from ${incoming.scan}) as incoming
     left join repeated using (episode_id) where first_row is null or first_row = row`,
  );
}
