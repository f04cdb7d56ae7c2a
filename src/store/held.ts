/**
 * Finds what an undo must keep: the records of undone batches that an import in force brought as well.
 *
 * @module
 */
import { join } from "node:path";
import { spoolDoubts } from "./append_events.ts";
import {
  asGiven,
  EPISODE_COLUMNS,
  EPISODE_FILE_COLUMNS,
  episodeRow,
  OUTCOME_FILE_COLUMNS,
  RESULT,
  SIGNAL_FILE_COLUMNS,
  signalRow,
} from "./columns.ts";
import type { Database } from "./database.ts";
import { EventSpool } from "./event_spool.ts";
import { respoolRuns } from "./runs/mod.ts";
import { type ParquetFile, type Staged, writeParquet } from "./staged.ts";
import { FIXED_FIELDS } from "./verdicts.ts";

const UNDONE = "batch in (select batch from _undone_batches)";

/** One episode from the rows that several imports had for it. */
const COMBINED = Object.entries({
  ...Object.fromEntries(Object.keys(EPISODE_COLUMNS).map((name) => [name, `arg_min_null("${name}", rank)`])),
  ...Object.fromEntries(FIXED_FIELDS.map((name) => [name, `arg_min("${name}", rank)`])),
  knowledge_boundary: "coalesce(arg_min(nullif(knowledge_boundary, 'monitor_dark'), rank), 'monitor_dark')",
  is_synthetic: "bool_or(is_synthetic)",
  tags: "map_from_entries(list_distinct(flatten(list(map_entries(tags)) filter (tags is not null))))",
}).map(([name, value]) => `${value} as "${name}"`);

/** The views of `db` show the store without the undone batches. */
export async function stageHeld(db: Database, workDir: string): Promise<Staged> {
  const write = (name: string, query: string): Promise<ParquetFile> =>
    writeParquet(db, join(workDir, `kept-${name}.parquet`), query);
  await db.run(`
    create temp table lost as
    ${
    ["_episode_files", "_revision_files", "_run_files"].map((files) =>
      `select episode_id from ${files} where ${UNDONE}`
    ).join(" union ")
  }`);
  const list = async (column: string, rows: string): Promise<string[]> =>
    await db.value<string[] | null>(`select list(distinct ${column}) from ${rows}`) ?? [];
  const spool = new EventSpool(db, join(workDir, "runs"));
  const doubts = await respoolRuns(
    db,
    spool,
    await list("episode_id", "lost semi join _run_versions using (episode_id)"),
    await list("link", "(select unnest(links) as link from _run_files semi join lost using (episode_id))"),
  );
  await spoolDoubts(db, spool, doubts, 2 ** 40);
  const runs = await spool.finish(() => "undo");

  // Before format 3, a revision was all that a batch kept of an episode that came again.
  const nOld = db.snapshot.batches.filter(({ format }) => format < 3).length;
  await db.run(`
    create temp view old_revisions as select * exclude (first_batch, is_withdrawn) from _revisions where batch <= ${nOld};
    create temp view all_offers as
    with again as (select *, batch as rank from _held_episodes union all by name select *, -batch as rank from old_revisions)
    from (from again union all by name select *, 0 as rank from _first_episodes semi join again using (episode_id))
    semi join lost using (episode_id) anti join (from _run_versions where is_offered) using (episode_id);

    -- An episode that one import holds, and that has no outcome elsewhere, goes back as it is.
    create temp table offered_ids as
    select episode_id, count(*) = 1 and episode_id not in (select episode_id from stored_outcomes) as is_simple
    from all_offers group by episode_id;
    create temp view simple_offers as from all_offers semi join (from offered_ids where is_simple) using (episode_id);
    create temp table offers as from all_offers semi join (from offered_ids where not is_simple) using (episode_id);
    create temp view first_offers as from offers qualify rank = min(rank) over (partition by episode_id);
    create temp table if not exists traits (episode_id varchar, trait varchar);
    insert into traits select episode_id, 'restored' from offered_ids`);
  const row = episodeRow(asGiven(EPISODE_COLUMNS));
  const episodes = await write(
    "episodes",
    `
    select ${episodeRow(asGiven(EPISODE_FILE_COLUMNS))} from simple_offers
    union all
    select ${row} from (select ${COMBINED} from offers group by offers.episode_id order by offers.episode_id)
    union all
    select ${row} from ${runs.episodes!.scan}`,
  );

  // `position` is the batch that held the record. What that batch or a later one stored is newer, and stays.
  const outcomes = await write(
    "outcomes",
    `
    with lost_outcomes as (
      select episode_id, ${RESULT}, outcome_path from _outcome_files where ${UNDONE}
      union all select episode_id, ${RESULT}, 'actual' from _episode_files where ${UNDONE} and outcome is not null
    ),
    held as (
      select * exclude (batch, position), batch as position, position as line from _held_outcomes
      where hash(episode_id, outcome, outcome_path) in (select hash(episode_id, outcome, outcome_path) from lost_outcomes)
      union all by name
      select episode_id, ${RESULT}, 'actual' as outcome_path, first_batch as position from _revisions
      where batch <= ${nOld} and outcome is not null and episode_id not in (select episode_id from stored_episodes)
      union all by name
      from ${runs.outcomes!.scan}
    )
    select ${
      Object.values(asGiven(OUTCOME_FILE_COLUMNS)).slice(0, -1)
    }, row_number() over (order by held.position, line, episode_id) as position
    from held
    anti join (from ${episodes.scan} where outcome is not null) as restored
      on restored.episode_id = held.episode_id and held.outcome_path = 'actual'
    anti join stored_outcomes as later
      on later.episode_id = held.episode_id and later.outcome_path = held.outcome_path and later.batch >= held.position`,
  );
  const signal = signalRow({ ...asGiven(SIGNAL_FILE_COLUMNS), position: "batch" });
  const signals = await write(
    "signals",
    `
    select ${signal}
    from (
      from (select *, _signal_key(source, name, kind) as key from _held_signals)
      where episode_id in (select episode_id from _signal_files where ${UNDONE} union all from lost)
      union all by name
      select *, 0 as batch from _own_signals(offers) anti join _own_signals(first_offers) using (episode_id, key)
    ) as held
    anti join _stored_signals as later on later.episode_id = held.episode_id and later.batch >= held.batch
      and _signal_key(later.source, later.name, later.kind) = held.key`,
  );
  const answers = await write(
    "answers",
    `select distinct episode_id, answer_hash from _stored_answer_hashes
    where exists (from _answer_files where ${UNDONE}) order by episode_id`,
  );
  return {
    ...runs,
    episodes,
    outcomes,
    signals,
    answers: answers.rows ? answers : undefined,
    traits: new Set([...runs.traits!, "restored"]),
    areAllSettled: true,
    restates: "yes",
  };
}
