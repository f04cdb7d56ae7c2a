/**
 * Compares incoming episodes with each other and with the store. An id stands for one episode, for good.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.ts";
import type { Cell } from "../text/formats.ts";
import { EPISODE_COLUMNS, outcomeRow, RESULT_COLUMNS } from "./columns.ts";
import type { Database } from "./database.ts";
import { identifier } from "./quote.ts";
import { type ParquetFile, type Staged, writeParquet } from "./staged.ts";

export interface NewEpisodes {
  file: ParquetFile;
  present: number;
  /** Outcomes that came in an episode's row and stand in its stored row too. */
  outcomesPresent: number;
  /** A query for outcomes that came in an episode's row, but must be weighed against stored ones. */
  detachedOutcomes?: string;
}

const FIELDS = Object.keys(EPISODE_COLUMNS).map(identifier).join(", ");
const RESULT = Object.keys(RESULT_COLUMNS).join(", ");

export async function keepNewEpisodes(
  db: Database,
  workDir: string,
  incoming: ParquetFile,
  staged: Staged,
): Promise<NewEpisodes> {
  const distinct = await withoutRepeats(db, workDir, incoming, staged);
  const isKnown = `from ${distinct.scan} semi join`;
  const touchesStore = db.snapshot.batches.length > 0 && distinct.rows > 0 && await db.value<boolean>(
    `select exists (${isKnown} stored_episodes using (episode_id)) or exists (${isKnown} stored_outcomes using (episode_id))`,
  );
  if (!touchesStore) return { file: distinct, present: 0, outcomesPresent: 0 };

  const digests = (rows: string): string =>
    `(select episode_id, hash(${FIELDS}) as fields, if(outcome is null, null, hash(${RESULT})) as result from ${rows})`;
  await db.run(`
    create temp table touched as
    select
      episode_id,
      stored.fields is not null as is_present,
      stored.fields <> incoming.fields as is_conflict,
      history.episode_id is not null as has_history,
      coalesce(stored.result = incoming.result and not has_history, false) as has_same_result
    from ${digests(distinct.scan)} as incoming
    left join ${digests(`stored_episodes semi join ${distinct.scan} using (episode_id)`)} as stored using (episode_id)
    left join (select distinct episode_id from stored_outcomes) as history using (episode_id)
    where is_present or has_history`);

  const conflict = await db.value<string | null>("select min(episode_id) from touched where is_conflict");
  if (conflict !== null) {
    const versions = `select ${FIELDS} from ${distinct.scan} where episode_id = $1
      union all select ${FIELDS} from stored_episodes where episode_id = $1`;
    const [where] = await staged.locate(conflict);
    throw new InputError(
      `${where}: the store holds a different episode under the id ${shown(conflict)}: ` +
        await firstDifference(db, versions, conflict, "in the store"),
      staged.conflictAdvice,
    );
  }

  const withheld = Object.keys(RESULT_COLUMNS).map((name) => `if(has_history, null, ${name}) as ${name}`).join(", ");
  const asGiven = Object.fromEntries(["episode_id", ...Object.keys(RESULT_COLUMNS)].map((name) => [name, name]));
  return {
    file: await writeParquet(
      db,
      join(workDir, "new-episodes.parquet"),
      `select incoming.* replace (${withheld})
       from (from ${distinct.scan} anti join (from touched where is_present) using (episode_id)) as incoming
       left join (from touched where not is_present) using (episode_id)`,
    ),
    present: await db.value("select count(*) from touched where is_present"),
    outcomesPresent: await db.value("select count(*) from touched where has_same_result"),
    detachedOutcomes: `select ${outcomeRow({ ...asGiven, position: "0" })} from ${distinct.scan}
      semi join (from touched where not has_same_result) using (episode_id) where outcome is not null`,
  };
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
    from (select episode_id, hash(${FIELDS}, ${RESULT}) as digest, file_row_number from ${incoming.scan})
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

async function firstDifference(db: Database, versions: string, episodeId: string, elsewhere: string): Promise<string> {
  const { columns, rows } = await db.table(versions, [episodeId]);
  const [here, there] = [rows[0]!, rows.at(-1)!];
  const index = columns.findIndex((_, column) => JSON.stringify(here[column]) !== JSON.stringify(there[column]));
  const value = (cell: Cell | undefined): string => (cell === null ? "absent" : shown(cell));
  if (Array.isArray(here[index]) && Array.isArray(there[index])) {
    return `${columns[index]} differ from those ${elsewhere}`;
  }
  return `${columns[index]} is ${value(here[index])} here and ${value(there[index])} ${elsewhere}`;
}
