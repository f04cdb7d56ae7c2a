/**
 * Gathers the runs of one import, so that each counts once and each remark is made once.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { stableId } from "../../events/ids.ts";
import type { Episode, Event, Outcome } from "../../events/schema.ts";
import type { AdapterContext } from "../adapter.ts";
import { Probe } from "../probe.ts";
import { formatOf } from "./formats/mod.ts";
import { episodeOf, type Format, type ReadContext, type Transcript } from "./transcript.ts";

export interface TranscriptOptions {
  /** Tools with which the agent claims completion. */
  doneTools?: string[];
}

export interface Run {
  path: string;
  episode: Episode;
  result?: Omit<Outcome, "type" | "episode_id">;
  /** A sketch of the steps, which tells an earlier copy of a run from another run that opens alike. */
  trail?: string;
}

/** The verdict of a benchmark's tests. */
export function checked(isSuccess: boolean): Run["result"] {
  return { outcome: isSuccess ? "success" : "failure", outcome_source: "deterministic_checker" };
}

export class Runs implements ReadContext {
  readonly #runs = new Map<string, Run>();
  readonly #remarks = new Map<string, number>();
  readonly #unknownTypes = new Map<unknown, number>();
  readonly #usedTools = new Set<string>();

  constructor(private readonly context: AdapterContext, private readonly options: TranscriptOptions = {}) {}

  readonly note = (message: string): void => this.context.note(message);

  readonly skipRecord = (type: unknown): void => {
    this.#unknownTypes.set(shown(type), (this.#unknownTypes.get(shown(type)) ?? 0) + 1);
  };

  /** Counts a run toward one closing note: "3 runs: `remark`". */
  tally(remark: string): void {
    this.#remarks.set(remark, (this.#remarks.get(remark) ?? 0) + 1);
  }

  /** A fault in a file that the user named stops the import. One in a file of a folder skips that file, with a note. */
  async attempt<Result>(path: string, read: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof InputError) || this.context.namedPaths?.includes(path)) throw error;
      this.note(`Skipped: ${error.message}. ${error.advice ?? ""}`.trim());
    }
  }

  /** Adds a run for each transcript in the files. Returns the files that are no transcripts. */
  async read(paths: string[]): Promise<string[]> {
    const others: string[] = [];
    const parts = new Set<string>();
    const runs: Run[] = [];
    for (const [format, files] of groupsOf(paths, this, others)) {
      const path = files[0]!;
      if (parts.has(path)) continue;
      const found = await this.attempt(path, async () => {
        const inFile: Run[] = [];
        for await (const transcript of format.read(files, this)) {
          for (const part of transcript.includes ?? []) parts.add(part);
          if (!transcript.steps.length && !transcript.end?.ending) {
            this.tally("left out, as the model never responded.");
          } else inFile.push({ path, episode: this.episodeOf(transcript), trail: trailOf(transcript) });
        }
        return inFile;
      });
      for (const run of found ?? []) runs.push(run);
    }
    for (const run of runs) if (!parts.has(run.path)) this.add(run);
    return others;
  }

  episodeOf(transcript: Transcript): Episode {
    for (const tool of this.options.doneTools ?? []) {
      if (transcript.steps.some(({ calls }) => calls?.some(({ name }) => name === tool))) this.#usedTools.add(tool);
    }
    return episodeOf(transcript, this.options.doneTools);
  }

  /** Of two copies of a run, the longer is kept, and else the later. */
  add(run: Run): void {
    const id = run.episode.episode_id;
    const other = this.#runs.get(id);
    if (other) {
      const [mine = "", theirs = ""] = [run.trail, other.trail];
      if (!mine.startsWith(theirs) && !theirs.startsWith(mine)) {
        return this.add({ ...run, episode: { ...run.episode, episode_id: stableId(id, "another") } });
      }
      this.tally("found more than once, and counted once.");
      if ((other.episode.steps ?? 0) > (run.episode.steps ?? 0)) return;
    }
    this.#runs.set(id, run);
  }

  all(): Run[] {
    return [...this.#runs.values()];
  }

  /** The events of all runs, and then the closing notes. */
  async *events(): AsyncGenerator<Event> {
    const storedSteps = await this.#storedSteps();
    for (const { episode, result } of this.#runs.values()) {
      if ((storedSteps.get(episode.episode_id) ?? 0) > (episode.steps ?? 0)) {
        this.tally("the store holds a longer copy, which stays. To replace it, `metacog undo` its import first.");
        this.context.onOutdated?.();
      } else yield episode;
      // No event for an unknown outcome: it would overrule one that the user has added since.
      if (result) yield { type: "outcome", episode_id: episode.episode_id, ...result };
      if (!episode.ending) {
        this.tally(
          "the ending is unknown. If a tool claims completion, give --done-tool NAME to this format's import command.",
        );
      }
      if (!episode.model && !this.context.settings.model) {
        this.tally("no model is recorded. --set model=NAME gives one.");
      }
    }
    for (const [remark, count] of this.#remarks) this.note(`${count} ${count === 1 ? "run" : "runs"}: ${remark}`);
    if (this.#unknownTypes.size) {
      const types = [...this.#unknownTypes].sort(([, a], [, b]) => b - a).map(([type, n]) => `${type} (${n})`);
      this.note(`Records of unknown types were skipped: ${types.slice(0, 12).join(", ")}${types[12] ? ", ..." : "."}`);
    }
    for (const tool of this.options.doneTools ?? []) {
      if (!this.#usedTools.has(tool)) this.note(`No run calls ${shown(tool)}. Check the name given to --done-tool.`);
    }
  }

  async #storedSteps(): Promise<Map<string, number>> {
    const rows = await this.context.query<{ episode_id: string; steps: number }>?.(
      `select episode_id, steps from stored_episodes
       where episode_id in (select unnest(from_json($1::varchar, '["varchar"]')))`,
      [JSON.stringify([...this.#runs.keys()])],
    );
    return new Map(rows?.map(({ episode_id, steps }) => [episode_id, steps]));
  }
}

/** The files of each run, with their format. Files of no known format are added to `others`. */
export function groupsOf(paths: string[], context: ReadContext, others: string[] = []): [Format, string[]][] {
  const groups: [Format, string[]][] = [];
  for (const [format, files] of Map.groupBy(paths, (path) => formatOf(new Probe(path)))) {
    for (const run of format?.group?.(files, context) ?? files.map((file) => [file])) {
      if (format) groups.push([format, run]);
      else others.push(...run);
    }
  }
  return groups;
}

/** The last step is left out, because it may still grow. */
function trailOf({ steps }: Transcript): string {
  return steps.filter(({ isSubagent }) => !isSubagent).slice(0, -1).map(({ calls, outputTokens }) =>
    `${outputTokens ?? ""}:${calls?.map(({ name, input }) => (typeof input === "string" ? input : name).length)};`
  ).join("");
}
