import type { Event } from "../events/schema.ts";
import { validateEvent } from "../events/validate.ts";
import { type Line, parseJson } from "../text/files.ts";

/** JSON Lines for the spool, by type of event. */
export type SpoolText = Record<Event["type"], string>;

/** Lines of the file `name`. An event's position is `start` plus its line number. */
export interface LineGroup {
  name: string;
  start: number;
  lines: Line[];
}

/**
 * A run of events as the spool holds them. An outcome that follows its episode joins that episode's line, because
 * joining them all afterwards would hold them all in memory.
 */
export class SpoolLines {
  readonly #lines: Record<Event["type"], string[]> = { episode: [], outcome: [], signal: [] };
  /** For each episode that has no outcome yet, its place in the lines. */
  readonly #waiting = new Map<string, number>();

  /** Takes an event with its JSON text. */
  add(event: Event, text: string, position: number): void {
    const { episode: episodes, outcome: outcomes } = this.#lines;
    const fields = `"position":${position},${text.slice(text.indexOf("{") + 1)}`;
    if (event.type === "episode") return void this.#waiting.set(event.episode_id, episodes.push(fields) - 1);
    if (event.type === "signal") return void this.#lines.signal.push(fields);
    const place = (event.outcome_path ?? "actual") === "actual" ? this.#waiting.get(event.episode_id) : undefined;
    if (place === undefined) return void outcomes.push(fields);
    episodes[place] = `"result":{${fields},${episodes[place]}`;
    this.#waiting.delete(event.episode_id);
  }

  text(): SpoolText {
    const joined = (lines: string[]): string => (lines.length ? `{${lines.join("\n{")}\n` : "");
    return {
      episode: joined(this.#lines.episode),
      outcome: joined(this.#lines.outcome),
      signal: joined(this.#lines.signal),
    };
  }
}

/** Checks each line, and throws at the first that is no event. */
export function checkLines({ name, start, lines }: LineGroup): SpoolText {
  const checked = new SpoolLines();
  for (const { text, number } of lines) {
    const where = `${name}:${number}`;
    checked.add(validateEvent(parseJson(text, where), where), text, start + number);
  }
  return checked.text();
}
