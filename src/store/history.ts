/**
 * What each batch of a store holds, for `metacog log`.
 *
 * @module
 */
import type { DataFile } from "./columns.ts";
import type { Database } from "./database.ts";
import { undoneBatches } from "./snapshot.ts";

export interface LogEntry {
  batch: number;
  /** The command, with the names of its files or the batches that it took back. */
  command: string;
  episodes: number;
  revisions: number;
  outcomes: number;
  late_signals: number;
  task_families: string | null;
  models: string | null;
  undone_by: number | null;
}

const MOST_NAMES = 3;

/** One entry per batch, oldest first. */
export async function describeBatches(db: Database): Promise<LogEntry[]> {
  const rows = await db.rows<{ batch: number; outcomes: number; families: string[]; models: string[] | null }>(`
    select batch, count(outcome) filter (not is_revision) as outcomes,
      list(distinct task_family order by task_family) as families,
      list(distinct model order by model) filter (model is not null) as models
    from _episode_history group by batch`);
  const contents = new Map(rows.map((row) => [row.batch, row]));
  const undone = undoneBatches(db.snapshot);
  const isImport = (batch: number): boolean => !db.snapshot.batches[batch - 1]!.undoes;
  return db.snapshot.batches.map(({ number, source, inputs, numbered, undoes, files }) => {
    const count = (file: DataFile): number => files[file]?.rows ?? 0;
    const { outcomes = 0, families, models } = contents.get(number) ?? {};
    return {
      batch: number,
      command: [source, ...undoes?.filter(isImport) ?? inputs ?? (numbered ? [numbered.dataset] : [])].join(" "),
      episodes: count("episodes.parquet"),
      revisions: count("revisions.parquet"),
      outcomes: outcomes + count("outcomes.parquet"),
      late_signals: count("signals.parquet"),
      task_families: abridged(families),
      models: abridged(models),
      undone_by: undoes ? null : undone.get(number) ?? null,
    };
  });
}

/** The batches in force that hold outcomes or signals for episodes that went with these batches. */
export async function batchesReferringTo(db: Database, batches: number[]): Promise<number[]> {
  return await db.value<number[] | null>(
    `select list(distinct batch order by batch)
     from (select episode_id, batch from stored_outcomes union all select episode_id, batch from _stored_signals)
     semi join (from _episode_files where batch in $1) using (episode_id)
     anti join (from stored_episodes where batch not in $1) using (episode_id)`,
    [batches],
  ) ?? [];
}

function abridged(names?: string[] | null): string | null {
  if (!names) return null;
  return names.length > MOST_NAMES ? `${names[0]} and ${names.length - 1} more` : names.join(", ");
}
