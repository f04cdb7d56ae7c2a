import type { Database } from "./database.js";
import type { Manifest } from "./layout.js";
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
export declare function writeParquet(db: Database, path: string, query: string): Promise<ParquetFile>;
