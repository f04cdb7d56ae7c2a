/**
 * Stores events. They are checked here, one by one, and spooled to disk for DuckDB to convert.
 *
 * @module
 */
import { join } from "node:path";
import { shown } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import type { Event } from "../events/schema.ts";
import { type Settings, withSettings } from "../events/settings.ts";
import { validateEvent } from "../events/validate.ts";
import { displayName, type Line, readLineGroups } from "../text/files.ts";
import { append, type AppendOptions, type AppendSummary } from "./append.ts";
import type { Database } from "./database.ts";
import { EventSpool } from "./event_spool.ts";
import { checkLines, type LineGroup, SpoolLines } from "./spool_lines.ts";

const RUN_EVENTS = 2000;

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
    let [run, runLength, position] = [new SpoolLines(), 0, 0];
    for await (const given of typeof events === "function" ? events(db) : events) {
      // A run is cut before an episode, so that the last one keeps its outcome.
      if (++runLength > (given.type === "episode" ? RUN_EVENTS : 2 * RUN_EVENTS)) {
        options.onProgress?.(`Read ${position} events`);
        spool.add(run.text());
        [run, runLength] = [new SpoolLines(), 0];
      }
      const event = given.type === "episode" ? withSettings(given, options.settings) : given;
      const text = JSON.stringify(validateEvent(event, `${options.source}, episode ${shown(given.episode_id)}`));
      run.add(event, text, ++position);
    }
    spool.add(run.text());
    return await spool.finish(
      () => options.source,
      "Check that --set and the other options are those of the first import, or import into another store.",
    );
  });
}

/** Appends the events of JSON Lines files as one batch. `-` is stdin. */
export function ingestFiles(
  store: string,
  paths: string[],
  options: Omit<AppendOptions, "source"> = {},
): Promise<AppendSummary> {
  return append(store, { ...options, source: "ingest", inputs: paths }, async (db, workDir) => {
    const spool = new EventSpool(db, join(workDir, "events"));
    // A position is a line number counted through all the files.
    const starts: number[] = [];
    async function* groups(): AsyncGenerator<LineGroup> {
      let position = 0;
      for (const path of paths) {
        const [name, start] = [displayName(path), position];
        starts.push(start);
        for await (const lines of withOutcomes(readLineGroups(path, EVENT_LIMITS.lineBytes))) {
          position = start + lines.at(-1)!.number;
          options.onProgress?.(`Read ${position - start} lines of ${name}`);
          yield { name, start, lines };
        }
      }
    }
    for await (const group of groups()) spool.add(checkLines(group));
    return await spool.finish((at) => {
      const index = starts.findLastIndex((start) => start < at);
      return `${displayName(paths[index]!)}:${at - starts[index]!}`;
    }, "Give each decision an id of its own, and send what comes later as an outcome or signal event.");
  });
}

/** Moves an episode that ends a group to the next, where its outcome is likely to be. No group is empty. */
async function* withOutcomes(groups: AsyncIterable<Line[]>): AsyncGenerator<Line[]> {
  let held: Line[] = [];
  for await (const group of groups) {
    const lines = held.concat(group);
    held = lines.at(-1)?.text.includes('"episode"') ? lines.splice(-1) : [];
    if (lines.length) yield lines;
  }
  if (held.length) yield held;
}
