import { resolve } from "node:path";
import type { Database } from "./database.ts";
import type { Manifest } from "./layout.ts";
import { exactPattern, literal, parquetScan } from "./quote.ts";

export interface ParquetFile {
  path: string;
  rows: number;
  /** The file as a table expression. */
  scan: string;
}

/**
 * - `settled`: the row is the outcome of comparing all versions of a run, and replaces the stored one.
 * - `restored`: the same for an undo, which nothing may refuse.
 * - `withdrawn`: another episode holds the same evidence.
 * - `graded`: its outcome is part of the run's version.
 * - `regraded`: its log has changed its outcome.
 * - `tentative`: a stored episode that differs stays.
 * - `undated`: its time is only when it was written down.
 */
export type Trait = "settled" | "restored" | "withdrawn" | "graded" | "regraded" | "tentative" | "undated";

/** An input in the store's own columns. If all of it is new, these very files become the batch. */
export interface Staged {
  episodes?: ParquetFile;
  outcomes?: ParquetFile;
  /** Signals for episodes of this or an earlier import, in the columns of `signalRow`. */
  signals?: ParquetFile;
  /** Set when those are distinct, of stored episodes, and from a source that no episode carries itself. */
  signalsAreChecked?: boolean;
  runs?: ParquetFile;
  answers?: ParquetFile;
  /** The traits that occur in the table `traits`, of `episode_id` and `trait`. */
  traits?: Set<Trait>;
  /** Set when every episode is settled or restored, which spares the comparison field by field. */
  areAllSettled?: boolean;
  numbered?: Manifest["numbered"];
  set?: Manifest["set"];
  /** Where an episode stands in the input, such as `runs.jsonl:12`, from the first time that it does to the last. */
  locate(episodeId: string): Promise<string[]>;
  /** What to do about two different episodes under one id. */
  conflictAdvice: string;
  /** Set when ids are too weak to trust that a changed outcome is a correction. */
  refusesCorrections?: boolean;
  /**
   * Whether an outcome that the store has seen before, and that was since corrected, is meant to stand again.
   * - `unknown`: it is if it comes without its episode. With its episode, it is part of a log that is read again.
   * - `yes`, `no`: the input is known to be new, or may well be old.
   * - `over tables`: a table's row overrules only what another table of episodes said.
   */
  restates?: "unknown" | "yes" | "no" | "over tables";
}

/** A condition on `episode_id`. */
export function hasTrait({ traits }: Pick<Staged, "traits">, ...wanted: Trait[]): string {
  if (!wanted.some((trait) => traits?.has(trait))) return "false";
  return `episode_id in (select episode_id from traits where trait in (${wanted.map(literal)}))`;
}

/** Writes the rows of a query. */
export async function writeParquet(db: Database, path: string, query: string): Promise<ParquetFile> {
  const rows = await db.value(`copy (${query}) to ${literal(resolve(path))} (format parquet)`);
  return { path, rows, scan: parquetScan([exactPattern(path)]) };
}
