import { type Line } from "../text/files.js";
import { type AppendOptions, type AppendSummary } from "./append.js";
export interface IngestOptions extends Pick<AppendOptions, "onProgress"> {
    /** If given, a line that cannot be stored is left out and reported here, and the others are stored. */
    onSkip?: (message: string) => void;
}
/** Lines of the file `name`. */
export interface LineGroup {
    name: string;
    lines: Line[];
}
interface LinesOptions extends IngestOptions, Pick<AppendOptions, "source" | "inputs"> {
    /** See `Staged`. */
    isContinuation?: boolean;
    /** Ids that a skipped episode took from another. Their later events could belong to either. It grows. */
    contestedIds?: Set<string>;
}
/** Appends the events of JSON Lines files as one batch. `-` is stdin. */
export declare function ingestFiles(store: string, paths: string[], options?: IngestOptions): Promise<AppendSummary>;
/** Appends the events on these lines as one batch. */
export declare function ingestLines(store: string, groups: Iterable<LineGroup> | AsyncIterable<LineGroup>, options: LinesOptions): Promise<AppendSummary>;
export {};
