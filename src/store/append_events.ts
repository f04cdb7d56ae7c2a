/**
 * Stores events and the records of adapters. They are checked here, one by one, and spooled for DuckDB to convert.
 *
 * @module
 */
import { join } from "node:path";
import { shown } from "../errors.ts";
import type { Doubt, LogRecord, Origin, Run } from "../events/records.ts";
import type { Event } from "../events/schema.ts";
import { setFields, type Settings, withSettings } from "../events/settings.ts";
import { validateEvent } from "../events/validate.ts";
import { append, type AppendOptions, type AppendSummary } from "./append.ts";
import type { Database } from "./database.ts";
import { EventSpool } from "./event_spool.ts";
import { noteOrigins } from "./origins.ts";
import { spoolRuns } from "./runs/mod.ts";
import { among } from "./runs/stored.ts";
import { nameOfSeries } from "./series.ts";
import type { Staged } from "./staged.ts";

export interface EventOptions extends AppendOptions, Pick<Staged, "restates"> {
  /** Laid over every episode. */
  settings?: Settings;
  note?: (message: string) => void;
}

/** Appends events, and any other records of an adapter, as one batch. */
export async function appendEvents(
  store: string,
  records: Iterable<LogRecord> | AsyncIterable<LogRecord>,
  options: EventOptions,
): Promise<AppendSummary> {
  const { source, settings = {}, note = (): void => {} } = options;
  let origins = new Map<string, Origin>();
  const summary = await append(store, options, async (db, workDir) => {
    const spool = new EventSpool(db, join(workDir, "events"));
    const [runs, doubts, places]: [Run[], Doubt[], Places] = [[], [], new Places()];
    const checked = (event: Event, where: string): Event =>
      validateEvent(
        event.type === "episode" ? withSettings(event, settings) : event,
        `${where}, episode ${shown(event.episode_id)}`,
      );
    const take = (record: Exclude<LogRecord, { type: "series" }>): void => {
      if (record.type === "doubt") doubts.push(record);
      else if (record.type === "run") {
        checked(record.episode, record.where);
        runs.push(record);
      } else {
        const { event, where, isTentative } = record.type === "reading"
          ? record
          : { event: record, where: source, isTentative: false };
        spool.add(checked(event, where), places.next(where));
        if (isTentative) spool.mark(event.episode_id, "tentative");
      }
    };
    let count = 0;
    for await (const record of records) {
      if (record.type !== "series") take(record);
      else for (const inner of record.recordsIn(await nameOfSeries(db, record, settings.run_id, note))) take(inner);
      if (++count % 2000 === 0) options.onProgress?.(`Read ${count} records`);
    }

    const settled = runs.length
      ? await spoolRuns(db, spool, runs.splice(0), settings, (where) => places.next(where))
      : undefined;
    for (const [remark, n] of settled?.remarks ?? []) note(`${n} ${n === 1 ? "run" : "runs"}: ${remark}`);
    if (settled?.warning) note(settled.warning);
    origins = settled?.origins ?? origins;
    const nDoubted = await spoolDoubts(db, spool, doubts.concat(settled?.doubts ?? []), places.next(source));
    if (nDoubted) {
      note(
        `${nDoubted} stored outcomes are now unknown, as their logs disown them. \`metacog undo\` takes this import back.`,
      );
    }
    return {
      ...await spool.finish((position) => places.at(position)),
      restates: options.restates,
      set: setFields(settings),
    };
  });
  noteOrigins(store, origins);
  return summary;
}

/** Makes the outcomes in doubt unknown. A label that the user has added since is another outcome, and stays. */
export async function spoolDoubts(db: Database, spool: EventSpool, doubts: Doubt[], position: number): Promise<number> {
  if (doubts.length === 0) return 0;
  const standing = await db.rows<{ episode_id: string; outcome_cycle: number | null }>(
    `select episode_id, outcome_cycle from _episodes where ${
      among("concat(episode_id, outcome, outcome_source)", "$1")
    }`,
    [JSON.stringify(doubts.map(({ episode_id, of }) => episode_id + of.outcome + of.outcome_source))],
  );
  for (const row of standing) {
    spool.addRow("outcome", { ...row, outcome: "unknown", position });
    spool.mark(row.episode_id, "regraded");
  }
  return standing.length;
}

/** Numbers the records of an input. The lines of one file take no memory. */
class Places {
  readonly #starts: { position: number; name: string; line?: number }[] = [];
  #position = 0;

  next(where: string): number {
    const [, name = where, line] = /^(.*):(\d+)$/s.exec(where) ?? [];
    if (this.#starts.length === 0 || this.at(this.#position + 1) !== where) {
      this.#starts.push({ position: this.#position + 1, name, line: line ? Number(line) : undefined });
    }
    return ++this.#position;
  }

  at(position: number): string {
    const start = this.#starts.findLast((start) => start.position <= position)!;
    return start.line === undefined ? start.name : `${start.name}:${start.line + position - start.position}`;
  }
}
