import type { Event } from "../events/schema.js";
import { type Settings } from "../events/settings.js";
import { type AppendOptions, type AppendSummary } from "./append.js";
import type { Database } from "./database.js";
type Events = Iterable<Event> | AsyncIterable<Event>;
/**
 * Appends events as one batch. `settings` are laid over every episode.
 *
 * @param events The events, or a function that makes them with a view of the store before the import.
 */
export declare function appendEvents(store: string, events: Events | ((db: Database) => Events), options: AppendOptions & {
    settings?: Settings;
}): Promise<AppendSummary>;
export {};
