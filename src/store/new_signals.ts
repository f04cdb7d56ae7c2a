/**
 * Finds the incoming signals that change what the store holds.
 *
 * @module
 */
import { join } from "node:path";
import { SIGNAL_FILE_COLUMNS } from "./columns.ts";
import type { Database } from "./database.ts";
import { identifier } from "./quote.ts";
import { type ParquetFile, type Staged, writeParquet } from "./staged.ts";

export interface NewSignals {
  file?: ParquetFile;
  /** A query for those that the store holds already. */
  held?: string;
  present: number;
  replacing: number;
  waiting: number;
}

const COLUMNS = Object.keys(SIGNAL_FILE_COLUMNS).map(identifier).join(", ");
const DIGEST = "hash(name, value, kind, spread, repeats)";

/**
 * Of several values for one signal, the last is kept.
 *
 * @param gained Queries for further signals, such as those in the rows of stored episodes.
 */
export async function keepNewSignals(
  db: Database,
  workDir: string,
  newEpisodes: ParquetFile,
  gained: string[],
  staged: Staged,
): Promise<NewSignals> {
  if (staged.signals && staged.signalsAreChecked && !gained.length) {
    return await keepChanged(db, workDir, staged.signals);
  }
  const offers = [staged.signals?.rows ? `from ${staged.signals.scan}` : [], gained].flat();
  if (offers.length === 0) return { present: 0, replacing: 0, waiting: 0 };
  const offered = await db.value(`
    create temp table offered_signals as
    with latest as (
      select *, _signal_key(source, name, kind) as key, ${DIGEST} as digest
      from (${offers.join(" union all ")})
      qualify row_number() over (partition by episode_id, key order by position desc, digest) = 1
    ),
    own as (select episode_id, key, ${DIGEST} as digest from _own_signals(stored_episodes)),
    late as (select episode_id, key, ${DIGEST} as digest from _late_signals)
    select latest.*, coalesce(late.digest, own.digest) as stored_digest
    from latest left join late using (episode_id, key) left join own using (episode_id, key)
    -- A signal without a value only withdraws one.
    where value is not null or stored_digest is not null`);
  const file = await writeParquet(
    db,
    join(workDir, "new-signals.parquet"),
    `select ${COLUMNS} from offered_signals where digest is distinct from stored_digest order by episode_id, key`,
  );
  return {
    file,
    held: `select ${COLUMNS} from offered_signals where digest = stored_digest order by episode_id, key`,
    present: offered - file.rows,
    replacing: await db.value("select count(*) from offered_signals where digest <> stored_digest"),
    waiting: await db.value(`select count(*) from ${file.scan}
      anti join stored_episodes using (episode_id) anti join ${newEpisodes.scan} using (episode_id)`),
  };
}

/** The short way, for signals that can only meet late ones. */
async function keepChanged(db: Database, workDir: string, offered: ParquetFile): Promise<NewSignals> {
  const isRepeated = await db.value<boolean>(
    `select exists (from _stored_signals semi join ${offered.scan} using (source))`,
  );
  if (!isRepeated) return { file: offered, present: 0, replacing: 0, waiting: 0 };
  const keyed = (rows: string): string =>
    `(select *, _signal_key(source, name, kind) as key, ${DIGEST} as digest from ${rows})`;
  const late =
    `(select episode_id, key, ${DIGEST} as digest from _late_signals semi join ${offered.scan} using (source))`;
  const file = await writeParquet(
    db,
    join(workDir, "new-signals.parquet"),
    `select ${COLUMNS} from ${
      keyed(offered.scan)
    } anti join ${late} using (episode_id, key, digest) order by episode_id, key`,
  );
  const replacing = await db.value(
    `select count(*) from ${keyed(file.scan)} semi join ${late} using (episode_id, key)`,
  );
  return { file, present: offered.rows - file.rows, replacing, waiting: 0 };
}
