import { constants, open } from "node:fs/promises";
import { resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { type IdPart, stableId } from "./ids.ts";
import type { Episode, Outcome, SignalEvent } from "./schema.ts";
import { validateEvent } from "./validate.ts";

/** The fields of an episode. Those in the recorder's `defaults` may be left out. */
export type EpisodeFields = Partial<Omit<Episode, "type">>;

export interface RecorderOptions {
  /** Fields that every episode gets unless it has its own, such as `run_id` and `model`. */
  defaults?: EpisodeFields;
  /** Hears of each event that is dropped. By default the first is reported on stderr. */
  onError?: (message: string) => void;
  /** While this many events wait for the disk, further ones are dropped. The default is 100,000. */
  maxWaiting?: number;
}

// Without O_NONBLOCK, opening a pipe that nobody reads would keep the host from exiting.
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | (constants.O_NONBLOCK ?? 0);
const LINES_PER_WRITE = 1000;

/**
 * Appends events to a JSON Lines file, for `metacog ingest`. No method throws, and none but `flush` waits for the
 * disk: an event that is invalid or cannot be written is dropped and counted.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const path = await Deno.makeTempFile();
 * const recorder = new Recorder(path, { defaults: { run_id: "run-7", task_family: "qa", decision_seam: "answer" } });
 * const id = recorder.episode("question-12", { control: "proceed", predicted_success: 0.8, prediction_source: "verbal" });
 * recorder.outcome(id, { outcome: "success", outcome_source: "gold_label" });
 *
 * assert.deepEqual(await recorder.flush(), { written: 2, dropped: 0 });
 * await Deno.remove(path);
 * ```
 */
export class Recorder {
  readonly #path: string;
  readonly #options: RecorderOptions;
  #waiting: string[] = [];
  #writing?: Promise<void>;
  #counts = { written: 0, dropped: 0 };
  #endsInWholeLine = false;

  constructor(path: string, options?: RecorderOptions) {
    this.#path = path;
    try {
      this.#path = resolve(path); // an agent may change its working folder
    } catch { /* reported when the first event is dropped */ }
    this.#options = options ?? {};
  }

  /**
   * Records a decision and returns its id. Without `observed_at`, it is dated when it is first recorded.
   *
   * @param key Tells the decision from all others with the same run, family, seam, model, task and trial.
   */
  episode(key: IdPart | IdPart[], fields: EpisodeFields): string {
    let id = "";
    this.#record(() => {
      const episode = { ...this.#options.defaults, ...fields };
      const { run_id, task_family, decision_seam, model, task_id, trial } = episode;
      const scope = [run_id, task_family, decision_seam, model, task_id, trial].map((part) => part ?? null);
      id = episode.episode_id ?? stableId(...scope, ...[key].flat());
      // Not observed_at: a decision that is recorded again with another observed_at would be a revision.
      const time = episode.observed_at === undefined && { recorded_at: new Date().toISOString() };
      return { type: "episode", ...time, ...episode, episode_id: id };
    });
    return id;
  }

  /** Records how a decision turned out, or corrects that. */
  outcome(episodeId: string, fields: Omit<Outcome, "type" | "episode_id">): void {
    this.#record(() => ({ type: "outcome", episode_id: episodeId, ...fields }));
  }

  /** Records a score or a feature that arrives after its decision. A later one from the same source supersedes it. */
  signal(episodeId: string, fields: Omit<SignalEvent, "type" | "episode_id">): void {
    this.#record(() => ({ type: "signal", episode_id: episodeId, ...fields }));
  }

  /** Waits until every event is written or dropped. Call it before an explicit exit. */
  async flush(): Promise<{ written: number; dropped: number }> {
    await this.#writing;
    return { ...this.#counts };
  }

  #record(build: () => unknown): void {
    try {
      const line = `${JSON.stringify(validateEvent(build(), "invalid"))}\n`;
      if (this.#waiting.length >= (this.#options.maxWaiting ?? 100_000)) throw new Error("too many events are waiting");
      this.#waiting.push(line);
      this.#writing ??= this.#drain();
    } catch (error) {
      this.#drop(1, error);
    }
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      const lines = this.#waiting.splice(0, LINES_PER_WRITE);
      await this.#append(lines).then(
        () => (this.#counts.written += lines.length),
        (error) => this.#drop(lines.length, error),
      );
    }
    this.#writing = undefined;
  }

  async #append(lines: string[]): Promise<void> {
    const text = lines.join("");
    const file = await open(this.#path, APPEND);
    try {
      // A crash or a full disk may have left half a line, which must not swallow the next event.
      const mayBeTorn = !this.#endsInWholeLine && (await file.stat()).size > 0;
      const bytes = new TextEncoder().encode(mayBeTorn ? `\n${text}` : text);
      this.#endsInWholeLine = false;
      // One write, so that the lines of several processes do not interleave.
      for (let done = 0; done < bytes.length;) done += (await file.write(bytes, done)).bytesWritten;
      this.#endsInWholeLine = true;
    } finally {
      await file.close();
    }
  }

  #drop(count: number, error: unknown): void {
    const isFirst = this.#counts.dropped === 0;
    this.#counts.dropped += count;
    try {
      const message = `metacog dropped ${count === 1 ? "an event" : `${count} events`}: ${messageOf(error)}`;
      if (this.#options.onError) Promise.resolve(this.#options.onError(message)).catch(() => {});
      else if (isFirst) console.warn(message);
    } catch { /* not even the host's own handler may throw into it */ }
  }
}
