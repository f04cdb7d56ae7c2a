import type { Database } from "./database.js";
import { type ParquetFile, type Staged } from "./staged.js";
/** In the order in which they are tried. */
declare const KNOWN_IDS: {
    episode: {
        noun: string;
        sql: string;
    };
    ref: {
        noun: string;
        sql: string;
    };
    task: {
        noun: string;
        sql: string;
    };
};
export interface Attachment {
    /** What the ids are. By default, the first kind of which the store knows any of them. */
    match?: keyof typeof KNOWN_IDS;
    /** A condition that the episodes must meet. */
    where?: string;
    locate: Staged["locate"];
    note: (message: string) => void;
}
/** The rows of `file`, with the id of the stored episode in place of the user's id in `episode_id`. */
export declare function attachToEpisodes(db: Database, workDir: string, listed: ParquetFile, { match, where, locate, note }: Attachment): Promise<ParquetFile>;
export {};
