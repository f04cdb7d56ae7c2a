import type { Episode, Event } from "../../events/schema.ts";
import type { AdapterContext } from "../adapter.ts";
import { changedFields, outcomeOf, refuseOtherOptions } from "./changes.ts";
import { Evidence, newestVersions, REPLAYED } from "./evidence.ts";
import type { Remarks } from "./remarks.ts";
import { lookUpStored, refOf, REFS } from "./stored.ts";
import { Summaries } from "./summaries.ts";
import { TaskNames } from "./task_names.ts";
import type { Sample } from "./tool.ts";

const DOUBLES = {
  copy: "copies of other samples, such as those that a retry takes over",
  replay: "replayed from the tool's cache, like or after another run",
};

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
      const isNamed = sample.question !== undefined && refOf(before?.refs, REFS.question) === sample.question;
      const task_id = isNamed ? before!.task_id! : this.#names.nameOf(sample);
      if (task_id !== sample.episode.task_id) {
        remarks.tally("have an id that another run gave to another question, so they are matched by their question.");
      }
      const episode = { ...withRefs(sample), task_id, ...settings, tags: tagsOf(sample, settings.tags) };
      this.summaries.add(sample);

      const double = this.#evidence.doubleOf(sample, episode);
      if (double && !before) {
        remarks.tally(`${DOUBLES[double]}. They count once.`);
        continue;
      }
      if (double) {
        episode.stop_reason = REPLAYED;
        remarks.tally(
          `${DOUBLES[double]}, and stored earlier. They are no repeats in pass_k. To drop them from the other ` +
            `counts too, run \`metacog undo ${before!.batch}\` and import again.`,
        );
      } else if (episode.stop_reason === REPLAYED) {
        remarks.tally("replayed from the tool's cache, and so not counted as repeats in pass_k.");
      }
      const replayBatch = before || sample.isReplay ? undefined : this.#evidence.batchOfReplay(episode);
      if (replayBatch) {
        remarks.tally(
          "the store holds a replay of the same task, which is no repeat in pass_k. To drop it from the other " +
            `counts too, run \`metacog undo ${replayBatch}\`.`,
        );
      }
      if (before) {
        refuseOtherOptions(sample, episode, before, settings);
        remarks.addChange(changedFields(sample, episode, before));
      }
      remarks.add(sample, episode);
      yield episode;
      const outcome = outcomeOf(sample, before);
      if (outcome) yield outcome;
    }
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
