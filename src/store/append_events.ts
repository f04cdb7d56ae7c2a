/**
 * Stores events. They are checked here, one by one, and spooled to disk for DuckDB to convert.
 *
 * @module
 */
import { join } from "node:path";
import { shown } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import type { Event } from "../events/schema.ts";
import type { Settings } from "../events/settings.ts";
import { validateEvent } from "../events/validate.ts";
import { displayName, parseJson, readLineGroups } from "../text/files.ts";
import { append, type AppendOptions, type AppendSummary } from "./append.ts";
import { EventSpool } from "./event_spool.ts";

/** Appends events as one batch. `settings` are laid over every episode. */
export function appendEvents(
  store: string,
  events: Iterable<Event> | AsyncIterable<Event>,
  options: AppendOptions & { settings?: Settings },
): Promise<AppendSummary> {
  return append(store, options, async (db, workDir) => {
    const spool = new EventSpool(db, join(workDir, "events"));
    let position = 0;
    for await (const given of events) {
      const event = given.type === "episode" ? { ...given, ...options.settings } : given;
      const text = JSON.stringify(validateEvent(event, `${options.source}, episode ${shown(given.episode_id)}`));
      if (spool.add(event, text, ++position)) {
        options.onProgress?.(`Read ${position} events`);
        await spool.flush();
      }
    }
    return await spool.finish(
      () => options.source,
      "Episodes never change. Check that --set and the other options are those of the first import, " +
        "or import into another store.",
    );
  });
}

/** Appends the events of JSON Lines files as one batch. `-` is stdin. */
export function ingestFiles(
  store: string,
  paths: string[],
  options: Omit<AppendOptions, "source"> = {},
): Promise<AppendSummary> {
  return append(store, { ...options, source: "ingest" }, async (db, workDir) => {
    const spool = new EventSpool(db, join(workDir, "events"));
    // A position is a line number counted through all the files.
    const starts: number[] = [];
    let position = 0;
    for (const path of paths) {
      const [name, start] = [displayName(path), position];
      starts.push(start);
      for await (const lines of readLineGroups(path, EVENT_LIMITS.lineBytes)) {
        for (const { text, number } of lines) {
          const where = `${name}:${number}`;
          position = start + number;
          if (spool.add(validateEvent(parseJson(text, where), where), text, position)) {
            options.onProgress?.(`Read ${number} lines of ${name}`);
            await spool.flush();
          }
        }
      }
    }
    return await spool.finish((at) => {
      const index = starts.findLastIndex((start) => start < at);
      return `${displayName(paths[index]!)}:${at - starts[index]!}`;
    }, "Episodes never change. Give each decision an id of its own; send a correction as an outcome event.");
  });
}
