import type { Event } from "../events/schema.js";
import type { Database } from "./database.js";
import { type Staged } from "./staged.js";
/** Holds checked events on disk, so that memory does not grow with their number. */
export declare class EventSpool {
    #private;
    private readonly db;
    private readonly dir;
    constructor(db: Database, dir: string);
    /** Takes over an event. An outcome joins the line of an episode just before it: a later join would hold them all. */
    add(event: Event, position: number): void;
    /** Leaves out each episode that differs from an earlier one with its id, and all later events under that id. */
    dropContested(): Promise<{
        id: string;
        since: number;
    }[]>;
    /** Converts the events to Parquet. */
    finish(describePosition: (position: number) => string, conflictAdvice: string): Promise<Staged>;
}
