/**
 * Gathers the runs of one import, so that each remark about them is made once.
 *
 * @module
 */
import { crc32 } from "node:zlib";
import { InputError, shown } from "../../errors.ts";
import type * as records from "../../events/records.ts";
import { stableId } from "../../events/ids.ts";
import { shellWord } from "../../text/shell.ts";
import type { AdapterContext } from "../adapter.ts";
import { Probe } from "../probe.ts";
import { formatOf } from "./formats/mod.ts";
import { textOf } from "./outputs.ts";
import { storedSteps } from "./stored_steps.ts";
import { episodeOf, type Format, type ReadContext, type Transcript } from "./transcript.ts";

export interface TranscriptOptions {
  /** Tools with which the agent claims completion. */
  doneTools?: string[];
  /** The ids of the only runs to take from a database. */
  onlyRuns?: Set<string>;
}

export interface Run extends Omit<records.Run, "type" | "where"> {
  /** Its main file. */
  path: string;
}

/** The verdict of a benchmark's tests. */
export function checked(isSuccess: boolean): Run["result"] {
  return { outcome: isSuccess ? "success" : "failure", outcome_source: "deterministic_checker" };
}

export class Runs implements ReadContext {
  readonly #runs = new Map<string, Run[]>();
  readonly #remarks = new Map<string, number>();
  readonly #unknownTypes = new Map<unknown, number>();
  readonly #usedTools = new Set<string>();

  constructor(private readonly context: AdapterContext, private readonly options: TranscriptOptions = {}) {}

  readonly note = (message: string): void => this.context.note(message);

  readonly isWanted = (episodeId: string): boolean => this.options.onlyRuns?.has(episodeId) ?? true;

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
          } else inFile.push(knownByContent(this.runOf(transcript, files), transcript));
        }
        return inFile;
      });
      for (const run of found ?? []) runs.push(run);
    }
    for (const run of runs) if (!parts.has(run.path)) this.add(run);
    return others;
  }

  /** The run in a transcript, without its text. */
  runOf(transcript: Transcript, paths: string[]): Run {
    const { doneTools } = this.options;
    const { episodeId: key, formerId = key } = transcript;
    const steps = storedSteps(transcript, doneTools);
    for (const tool of doneTools ?? []) if (steps.calls.some((call) => call.tool === tool)) this.#usedTools.add(tool);
    this.context.onTranscript?.(key, transcript);
    const episode = episodeOf(transcript, doneTools);
    return {
      path: paths[0]!,
      episode,
      steps,
      origin: { paths, key },
      namedBy: transcript.namedBy,
      formerIds: formerId === key ? undefined : [formerId],
    };
  }

  add(run: Run): void {
    this.#runs.getOrInsert(run.episode.episode_id, []).push(run);
  }

  /** Of several copies of a run, the longest. */
  all(): Run[] {
    return [...this.#runs.values()].map((copies) =>
      copies.reduce((a, b) => ((a.episode.steps ?? 0) > (b.episode.steps ?? 0) ? a : b))
    );
  }

  /** The records of all runs, and then the closing notes. */
  *records(): Generator<records.Run> {
    for (const copies of this.#runs.values()) {
      for (const { path, ...run } of copies) yield { type: "run", where: path, ...run };
    }
    // A conversation in a project's folder is handed back turn by turn, and has no ending to look for.
    const lacksEnding = ({ episode, steps }: Run): boolean =>
      !episode.ending && !steps?.turns.some(({ project }) => project);
    const advice = adviceOnEndings(this.all().filter(lacksEnding));
    for (const run of this.all()) {
      const { episode } = run;
      if (lacksEnding(run)) this.tally(`the ending is unknown. ${advice}`);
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

/**
 * Without an id or a time of its own, a run can open just like another, as a rerun does. Its id then covers all of its
 * steps, and its trail tells an early copy of it from another run.
 */
function knownByContent(run: Run, { episodeId, formerId = episodeId, knownId, steps }: Transcript): Run {
  if (episodeId === knownId || steps.some(({ id, time }) => id || time)) return run;
  const marks = steps.filter(({ isSubagent }) => !isSubagent).map(({ message, calls = [] }, index, all) => {
    const [asked, seen] = [
      calls.map(({ name, input }) => [name, input]),
      all[index - 1]?.calls?.map(({ output }) => textOf(output)),
    ];
    return crc32(JSON.stringify([textOf(message), asked, seen])).toString(36).padStart(7, "0");
  });
  // A run that claimed completion is no early copy of a longer one.
  const isDone = run.episode.ending === "done";
  const trail = marks.join("") + (isDone ? "." : "");
  const second = stableId(formerId, "another");
  return {
    ...run,
    episode: { ...run.episode, episode_id: stableId(episodeId, marks.join("")) },
    content: { opening: episodeId, trail },
    formerIds: [formerId, second, stableId(second, "another")],
  };
}

/** Names the tool that ends most of these runs, unless it does ordinary work or is used on the way too. */
function adviceOnEndings(runs: Run[]): string {
  const lastTools = runs.flatMap(({ steps }) => {
    const last = steps?.calls.at(-1);
    return last?.action === "other" && steps!.calls.filter(({ tool }) => tool === last.tool).length <= 2
      ? last.tool
      : [];
  });
  const [tool] = [...Map.groupBy(lastTools, (tool) => tool)].find(([, { length }]) => length > runs.length / 2) ?? [];
  return tool
    ? `Most end with a call of ${shown(tool)}. If that claims completion, add --done-tool ${shellWord(tool)}.`
    : "If a tool claims completion, add --done-tool NAME.";
}
