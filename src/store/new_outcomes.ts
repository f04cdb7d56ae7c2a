/**
 * Finds the incoming outcomes that the store does not hold yet, and what they change.
 *
 * @module
 */
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { undoAdvice } from "./verdicts.ts";
import { OUTCOME_FILE_COLUMNS, RESULT } from "./columns.ts";
import type { Database } from "./database.ts";
import { hasTrait, type ParquetFile, type Staged, writeParquet } from "./staged.ts";

export interface NewOutcomes {
  file: ParquetFile;
  /** A query for those that the store holds already. */
  held?: string;
  present: number;
  correcting: number;
  waiting: number;
  outranked: number;
  /** A query for the episodes that have a known outcome outside their own row. */
  resolvedIds: string;
}

const COLUMNS = Object.keys(OUTCOME_FILE_COLUMNS).join(", ");
const STORED_RESOLVED = "select episode_id from stored_outcomes where outcome <> 'unknown' and outcome_path = 'actual'";

export async function keepNewOutcomes(
  db: Database,
  workDir: string,
  newEpisodes: ParquetFile,
  loose: ParquetFile,
  detached: string | undefined,
  staged: Staged,
): Promise<NewOutcomes> {
  const unchanged = { file: loose, present: 0, correcting: 0, waiting: 0, outranked: 0, resolvedIds: STORED_RESOLVED };
  if (loose.rows === 0 && !detached) return unchanged;
  await db.run(`create temp table offered as from ${loose.scan} ${detached ? `union all ${detached}` : ""}`);
  const offered = await db.value("select count(*) from offered");
  if (offered === 0) return unchanged;

  await db.run(`
    create temp table held as
    select episode_id, ${RESULT}, batch from stored_episodes semi join offered using (episode_id);

    create temp table history as
    select episode_id, ${RESULT}, 'actual' as outcome_path, 0 as position, batch from held where outcome is not null
    union all
    select ${COLUMNS}, batch from stored_outcomes semi join offered using (episode_id)`);

  // A log may go from success to failure and back. The second success is new unless the store holds two already.
  const batch = db.snapshot.batches.length + 1;
  const file = await writeParquet(
    db,
    join(workDir, "new-outcomes.parquet"),
    `with changes as (
       select *, hash(${RESULT}) as result from offered
       qualify result is distinct from lag(result) over (partition by episode_id, outcome_path order by position)
     ),
     stored as (select episode_id, outcome_path, hash(${RESULT}) as result, count(*) as times from history group by all),
     unseen as (
       select ${COLUMNS} from changes left join stored using (episode_id, outcome_path, result)
       qualify row_number() over (partition by episode_id, outcome_path, result order by position) > coalesce(times, 0)
     ),
     standing as (
       select episode_id, outcome_path, hash(${RESULT}) as standing_result, outcome_cycle as standing_cycle, batch
       from (from history union all select *, ${batch} from unseen semi join history using (episode_id))
       qualify row_number() over (partition by episode_id, outcome_path order by _outcome_rank(outcome_cycle, batch, position) desc) = 1
     ),
     last_word as (
       from changes semi join history using (episode_id)
       qualify row_number() over (partition by episode_id, outcome_path order by outcome_cycle desc nulls last, position desc) = 1
     )
     from unseen
     union all
     select ${COLUMNS} from last_word join standing using (episode_id, outcome_path)
     where result <> standing_result and outcome_cycle is not distinct from standing_cycle and (${
      isRestated(db, staged)
    })
     order by position, episode_id`,
  );

  const winners = (events: string): string =>
    `(select episode_id, outcome_path, arg_max(outcome, _outcome_rank(outcome_cycle, batch, position)) as outcome
      from (${events}) group by all)`;
  const [effect] = await db.rows<{ correcting: number; outranked: number; corrected: string | null }>(`
    select
      count(*) filter (earlier.outcome <> 'unknown' and earlier.outcome <> later.outcome) as correcting,
      min(episode_id) filter (earlier.outcome <> 'unknown' and earlier.outcome <> wanted.outcome) as corrected,
      count(*) filter (wanted.outcome <> later.outcome) as outranked
    from ${winners("from history")} as earlier
    join ${winners(`from history union all select *, ${batch} from ${file.scan} semi join history using (episode_id)`)}
      as later using (episode_id, outcome_path)
    join ${winners(`select *, ${batch} as batch from offered semi join history using (episode_id)`)}
      as wanted using (episode_id, outcome_path)`);
  if (staged.refusesCorrections && effect!.correcting > 0) {
    const [where] = await staged.locate(effect!.corrected!);
    throw new InputError(
      `${where}: the outcome differs from the one stored for this row`,
      `${staged.conflictAdvice} ${await undoAdvice(db, effect!.corrected!)}`,
    );
  }

  return {
    file,
    held: `from offered except from ${file.scan}`,
    present: offered - file.rows,
    correcting: effect!.correcting,
    outranked: effect!.outranked,
    waiting: await db.value(
      `select count(*) from ${file.scan} anti join held using (episode_id) anti join ${newEpisodes.scan} using (episode_id)`,
    ),
    resolvedIds: `${STORED_RESOLVED} union all
      select episode_id from ${file.scan} where outcome <> 'unknown' and outcome_path = 'actual'`,
  };
}

/** A condition on `episode_id`, and on the `batch` of the outcome that stands. */
function isRestated(db: Database, staged: Staged): string {
  const cameBy = (command: string): string =>
    `batch in [${[0, ...db.snapshot.batches.filter(({ source }) => source === command).map(({ number }) => number)]}]`;
  const isApart = staged.episodes ? `episode_id not in (select episode_id from ${staged.episodes.scan})` : "true";
  const rules = {
    // What a follower stored may be newer than a rotated file.
    "unknown": `${isApart} and not ${cameBy("ingest --follow")}`,
    "yes": "true",
    "no": "false",
    "over tables": cameBy("import table"),
  };
  return `${hasTrait(staged, "regraded")} or ${rules[staged.restates ?? "unknown"]}`;
}
