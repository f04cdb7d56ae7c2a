/**
 * Lets each piece of evidence count once, whether its double is in the same import or already in the store.
 *
 * @module
 */
import type { Episode } from "../../events/schema.ts";
import { refOf, REFS, type StoredEpisode } from "./stored.ts";
import type { Sample } from "./tool.ts";

/** The `stop_reason` that `pass_k` takes for no repeat. */
export const REPLAYED = "replayed";

export type Double = "copy" | "replay";

type Run = Pick<Episode, "episode_id" | "task_family" | "model" | "route" | "task_id" | "trial">;

const taskKey = ({ task_family, model, route, task_id }: Run): string =>
  JSON.stringify([task_family, model, route, task_id]);

/** Of several versions of one sample, such as those in a log and in its rescored copy, the newest. */
export function newestVersions(samples: Sample[]): Sample[] {
  const newest = new Map<string, Sample>();
  for (const sample of samples.filter(({ version }) => version !== undefined)) {
    const other = newest.get(sample.episode.episode_id);
    if (!other || other.version! < sample.version!) newest.set(sample.episode.episode_id, sample);
  }
  // Equal versions are all kept: the store counts them once if they agree, and refuses them if they do not.
  return samples.filter(({ version, episode }) => version === newest.get(episode.episode_id)?.version);
}

export class Evidence {
  /** The episode that stands for each attempt. */
  readonly #attempts = new Map<string, string>();
  /** Per system and task, the episode of a live run, and that of each trial's replay. */
  readonly #answers = new Map<string, string>();
  readonly #replayBatches = new Map<string, number>();

  learn(stored: StoredEpisode[]): void {
    for (const episode of stored) {
      if (episode.stop_reason === REPLAYED) this.#replayBatches.set(answerKey(episode, true), episode.batch);
      const attempt = refOf(episode.refs, REFS.attempt);
      if (attempt) claim(this.#attempts, `${episode.model} ${attempt}`, episode);
      // metacog 0.1 kept no such ref, but a copy also keeps the very time and duration of its original.
      else if (episode.started && episode.seconds) claim(this.#attempts, timing(episode, episode.started), episode);
      if (episode.ending !== "crashed") {
        claim(this.#answers, answerKey(episode, episode.stop_reason === REPLAYED), episode);
      }
    }
  }

  /** The batch of a stored replay of this task, which a live run now makes a double. */
  batchOfReplay(episode: Run): number | undefined {
    return this.#replayBatches.get(answerKey(episode, true));
  }

  /** Whether another episode holds this sample's evidence. Ask for the live samples before the replays. */
  doubleOf({ attempt, isReplay = false }: Sample, episode: Omit<Episode, "type">): Double | undefined {
    const isOther = (id: string | undefined): boolean => id !== undefined && id !== episode.episode_id;
    if (attempt) {
      const started = Date.parse(episode.observed_at ?? "") * 1000;
      const isPrecise = /\.\d/.test(episode.observed_at ?? "");
      if (isPrecise && isOther(this.#attempts.get(timing(episode, started)))) return "copy";
      if (isOther(claim(this.#attempts, `${episode.model} ${attempt}`, episode))) return "copy";
    }
    if (isReplay && isOther(this.#answers.get(answerKey(episode, false)))) return "replay";
    if (episode.ending === "crashed") return;
    if (isOther(claim(this.#answers, answerKey(episode, isReplay), episode)) && isReplay) return "replay";
  }
}

const answerKey = (run: Run, isReplay: boolean): string => `${taskKey(run)} ${isReplay ? run.trial ?? 0 : "live"}`;

const timing = ({ model, task_id, trial, seconds }: Run & Pick<Episode, "seconds">, microseconds: number): string =>
  JSON.stringify([model, task_id, trial, seconds, Math.floor(microseconds / 1000)]);

/** The first episode to claim a key keeps it. */
function claim(holders: Map<string, string>, key: string, { episode_id }: Run): string {
  if (!holders.has(key)) holders.set(key, episode_id);
  return holders.get(key)!;
}
