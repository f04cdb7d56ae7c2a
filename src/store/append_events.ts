/**
 * Stores events. They are checked here, one by one, and spooled to disk for DuckDB to convert.
 *
 * @module
 */
import { join } from "node:path";
import { shown } from "../errors.ts";
import type { Event } from "../events/schema.ts";
import { type Settings, withSettings } from "../events/settings.ts";
import { validateEvent } from "../events/validate.ts";
import { append, type AppendOptions, type AppendSummary } from "./append.ts";
import type { Database } from "./database.ts";
import { EventSpool } from "./event_spool.ts";

type Events = Iterable<Event> | AsyncIterable<Event>;

/**
 * Appends events as one batch. `settings` are laid over every episode.
 *
 * @param events The events, or a function that makes them with a view of the store before the import.
 */
export function appendEvents(
  store: string,
  events: Events | ((db: Database) => Events),
  options: AppendOptions & { settings?: Settings },
): Promise<AppendSummary> {
  return append(store, options, async (db, workDir) => {
    const spool = new EventSpool(db, join(workDir, "events"));
    let position = 0;
    for await (const given of typeof events === "function" ? events(db) : events) {
      const event = given.type === "episode" ? withSettings(given, options.settings) : given;
      spool.add(validateEvent(event, `${options.source}, episode ${shown(given.episode_id)}`), ++position);
      if (position % 2000 === 0) options.onProgress?.(`Read ${position} events`);
    }
    return await spool.finish(
      () => options.source,
      "Check that --set and the other options are those of the first import, or import into another store.",
    );
  });
}
