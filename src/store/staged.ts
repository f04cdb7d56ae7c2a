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

/** An input in the store's own columns. If all of it is new, these very files become the batch. */
export interface Staged {
  episodes?: ParquetFile;
  outcomes?: ParquetFile;
  /** Signals for episodes of this or an earlier import, in the columns of `signalRow`. */
  signals?: ParquetFile;
  /** Set when those are distinct, of stored episodes, and from a source that no episode carries itself. */
  signalsAreChecked?: boolean;
  /** Set when a stored episode may come again with further signals or tags, which are then added to it. */
  extendsEpisodes?: boolean;
  numbered?: Manifest["numbered"];
  /** Where an episode stands in the input, such as `runs.jsonl:12`, from the first time that it does to the last. */
  locate(episodeId: string): Promise<string[]>;
  /** What to do about two different episodes under one id. */
  conflictAdvice: string;
  /** Set when ids are too weak to trust that a changed outcome is a correction. */
  refusesCorrections?: boolean;
  /** Set when the input is sure not to repeat an earlier one, so that an outcome seen before may be a new correction. */
  isContinuation?: boolean;
}

/** Writes the rows of a query. */
export async function writeParquet(db: Database, path: string, query: string): Promise<ParquetFile> {
  const rows = await db.value(`copy (${query}) to ${literal(resolve(path))} (format parquet)`);
  return { path, rows, scan: parquetScan([exactPattern(path)]) };
}
