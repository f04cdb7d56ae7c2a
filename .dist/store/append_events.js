/**
 * Stores events. They are checked here, one by one, and spooled to disk for DuckDB to convert.
 *
 * @module
 */
import { join } from "node:path";
import { shown } from "../errors.js";
import { withSettings } from "../events/settings.js";
import { validateEvent } from "../events/validate.js";
import { append } from "./append.js";
import { EventSpool } from "./event_spool.js";
/**
 * Appends events as one batch. `settings` are laid over every episode.
 *
 * @param events The events, or a function that makes them with a view of the store before the import.
 */
export function appendEvents(store, events, options) {
    return append(store, options, async (db, workDir) => {
        const spool = new EventSpool(db, join(workDir, "events"));
        let position = 0;
        for await (const given of typeof events === "function" ? events(db) : events) {
            const event = given.type === "episode" ? withSettings(given, options.settings) : given;
            spool.add(validateEvent(event, `${options.source}, episode ${shown(given.episode_id)}`), ++position);
            if (position % 2000 === 0)
                options.onProgress?.(`Read ${position} events`);
        }
        return await spool.finish(() => options.source, "Check that --set and the other options are those of the first import, or import into another store.");
    });
}
