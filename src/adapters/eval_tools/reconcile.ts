import type { Episode, Event } from "../../events/schema.ts";
import type { AdapterContext } from "../adapter.ts";
import { changedFields, outcomeOf, refuseOtherOptions } from "./changes.ts";
import { Evidence, newestVersions, REPLAYED } from "./evidence.ts";
import type { Remarks } from "./remarks.ts";
import { lookUpStored, REFS, type StoredEpisode } from "./stored.ts";
import { Summaries } from "./summaries.ts";
import { TaskNames } from "./task_names.ts";
import type { Sample } from "./tool.ts";

const DOUBLES = {
  copy: "copied from another log or run, as by a retry",
  replay: "replayed from the tool's cache",
};

const undoAdvice = (batch: number): string =>
  `pass_k takes these for no repeats. To drop them from the other counts too, run \`metacog undo ${batch}\``;

/** Turns samples into events, in the light of each other and of what the store holds. */
export class Reconciler {
  readonly summaries: Summaries = new Summaries();
  readonly #names = new TaskNames();
  readonly #evidence = new Evidence();

  constructor(private readonly context: AdapterContext, private readonly remarks: Remarks) {}

  async *eventsOf(all: Sample[]): AsyncGenerator<Event> {
    const { context: { settings, query }, remarks } = this;
    const samples = newestVersions(all);
    for (let n = samples.length; n < all.length; n++) {
      remarks.tally("also in a newer version of their log, which counts.");
    }
    const stored = await lookUpStored(
      samples.map(({ episode }) => ({ ...episode, ...settings })),
      samples.flatMap(({ attempt }) => attempt ?? []),
      query,
    );
    const storedById = new Map(stored.episodes.map((episode) => [episode.episode_id, episode]));
    const incoming = new Set(samples.map(({ episode }) => episode.episode_id));
    this.#names.learn(stored.questions);
    this.#evidence.learn(stored.episodes.filter(({ episode_id }) => !incoming.has(episode_id)));
    remarks.learn(stored.episodes);

    // Of two doubles, the live one counts, and else the one that is stored already.
    const turn = ({ isReplay, episode }: Sample): number =>
      (isReplay ? 2 : 0) + Number(!storedById.has(episode.episode_id));
    for (const sample of samples.sort((a, b) => turn(a) - turn(b))) {
      const before = storedById.get(sample.episode.episode_id);
      const task_id = this.#names.nameOf(sample, before);
      if (task_id !== sample.episode.task_id) {
        remarks.tally("have an id that another run gave to another question, so they are matched by their question.");
      }
      const episode = { ...withRefs(sample), task_id, ...settings, tags: tagsOf(sample, settings.tags) };
      this.summaries.add(sample);
      if (!this.#admit(sample, episode, before)) continue;
      if (before) {
        refuseOtherOptions(sample, episode, before, settings);
        remarks.addChange(episode.episode_id, changedFields(sample, episode, before));
      }
      remarks.add(sample, episode);
      yield episode;
      const outcome = outcomeOf(sample, before);
      if (outcome) yield outcome;
      else if (sample.result) remarks.tally("the store holds a later grade or an invalidation, which stays.");
    }
  }

  /** Whether the episode is to be stored. A double that is in the store cannot be left out, so it is marked. */
  #admit(sample: Sample, episode: Episode, before?: StoredEpisode): boolean {
    const { tally } = this.remarks;
    const double = this.#evidence.doubleOf(sample, episode);
    if (double && !before) {
      tally(`${DOUBLES[double]}, and left out because the other run counts.`);
      return false;
    }
    const replayBatch = before || sample.isReplay ? undefined : this.#evidence.batchOfReplay(episode);
    if (double) {
      episode.stop_reason = REPLAYED;
      tally(`${DOUBLES[double]}, and stored earlier. ${undoAdvice(before!.batch)} and import again.`);
    } else if (replayBatch) tally(`the store holds a replay of the same task. ${undoAdvice(replayBatch)}.`);
    else if (episode.stop_reason === REPLAYED) tally(`${DOUBLES.replay}, and so not counted as repeats in pass_k.`);
    return true;
  }
}

function withRefs({ episode, question, attempt }: Sample): Episode {
  const refs = [
    ...episode.refs ?? [],
    ...question ? [{ kind: REFS.question, id: question }] : [],
    ...attempt ? [{ kind: REFS.attempt, id: attempt }] : [],
  ];
  const signals = episode.signals?.length ? episode.signals : undefined;
  return { type: "episode", ...episode, signals, refs: refs.length ? refs : undefined };
}

function tagsOf({ episode }: Sample, given: Episode["tags"]): Episode["tags"] {
  return episode.tags || given ? { ...episode.tags, ...given } : undefined;
}
