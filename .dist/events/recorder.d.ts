import { type IdPart } from "./ids.js";
import type { Episode, Outcome, SignalEvent } from "./schema.js";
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
export declare class Recorder {
    #private;
    constructor(path: string, options?: RecorderOptions);
    /**
     * Records a decision and returns its id.
     *
     * @param key Tells the decision from all others with the same run, family, seam, model, task and trial.
     */
    episode(key: IdPart | IdPart[], fields: EpisodeFields): string;
    /** Records how a decision turned out, or corrects that. */
    outcome(episodeId: string, fields: Omit<Outcome, "type" | "episode_id">): void;
    /** Records a score or a feature that arrives after its decision. A later one from the same source supersedes it. */
    signal(episodeId: string, fields: Omit<SignalEvent, "type" | "episode_id">): void;
    /** Waits until every event is written or dropped. Call it before an explicit exit. */
    flush(): Promise<{
        written: number;
        dropped: number;
    }>;
}
