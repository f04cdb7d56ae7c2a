/**
 * Follows the logs of coding agents, imports what is new, and tells of each turn that ends. It only reads the logs and
 * the project.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { agentFolders } from "../adapters/agent_folders.ts";
import { Probe } from "../adapters/probe.ts";
import { QUIET } from "../adapters/transcripts/transcript.ts";
import { InputError } from "../errors.ts";
import { importLogs } from "../imports/mod.ts";
import { holds, realPath } from "../text/paths.ts";
import { type CheckOptions, ProjectCheck } from "./check.ts";
import { type Log, LogFiles } from "./log_files.ts";
import { Outcomes, type Sighting } from "./outcomes.ts";
import { type Ended, Progress } from "./progress.ts";
import { keyOf, rowsOf, type SeenTurn, turnsOf } from "./turns.ts";

export type { Ended };

export interface WatchOptions {
  store: string;
  project: string;
  /** Files and folders, all of whose conversations are followed. Without any, the project's in the agents' folders. */
  paths: string[];
  check?: Omit<CheckOptions, "project">;
  signal: AbortSignal;
  /** Called once the logs that were already there have been imported. */
  onReady(nConversations: number): void;
  onTurn(turn: Ended): void;
  note(message: string): void;
}

const LOOK_EVERY_MS = 250;
/** Each import is a batch, so a turn in progress is imported after this long, and then whenever its age has doubled. */
const FIRST_IMPORT_MS = 3000;

// DuckDB's memory is freed only once its small wrappers are collected, for which V8 sees no need for a long time.
setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

/** Runs until the signal is given. */
export async function watch(given: WatchOptions): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([given.signal, failure.signal]);
  const options = {
    ...given,
    signal,
    project: realPath(given.project),
    onError: (error: unknown) => failure.abort(error),
  };
  const { store, project } = options;
  await using check = given.check && await ProjectCheck.open({ ...given.check, project, leaveOut: [store] });
  using progress = new Progress(store, project);
  const outcomes = check && new Outcomes(check, { ...options, ...given.check! }, progress);
  const watcher = new Watcher(options, progress, outcomes);
  try {
    await outcomes?.resume();
    const nConversations = await watcher.look("first");
    await outcomes?.takeBaseline();
    options.onReady(nConversations);
    while (!signal.aborted) {
      await sleep(LOOK_EVERY_MS);
      await watcher.look(signal.aborted ? "last" : "usual");
    }
  } catch (error) {
    failure.abort(error);
  }
  await outcomes?.idle;
  if (failure.signal.aborted && failure.signal.reason !== given.signal.reason) throw failure.signal.reason;
}

class Watcher {
  readonly #files: LogFiles;
  /** By main file: the logs that have changes to import, and when these are due. */
  readonly #unstored = new Map<string, { log: Log; conversations: Set<string>; dueAt: number }>();
  /** Of the conversations in a database. */
  readonly #versions = new Map<string, number | undefined>();

  constructor(
    private readonly options: WatchOptions,
    private readonly progress: Progress,
    private readonly outcomes?: Outcomes,
  ) {
    const { paths, note } = options;
    this.#files = paths.length ? new LogFiles(() => paths, () => true, note) : new LogFiles(agentFolders, (path) => {
      const folder = /"cwd":\s*("(?:[^"\\\p{Cc}]|\\\\)*")/u.exec(new Probe(path).head)?.[1];
      return folder === undefined ? undefined : this.#isInProject(JSON.parse(folder));
    }, note);
  }

  /** Deals with what has changed. Returns the number of conversations that have. */
  async look(which: "first" | "usual" | "last"): Promise<number> {
    const { progress, outcomes } = this;
    const { turns, nConversations } = await this.#read(this.#files.changed(which !== "usual"));
    const isRecent = ({ endedAt = 0 }: SeenTurn): boolean => endedAt >= progress.state.since;
    const finished = turns.filter(({ isFinished }) => isFinished).sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
    const ended = which === "first" ? finished.filter(isRecent) : finished;

    // The snapshots come before the import, which takes a moment in which the files may move on.
    const sightings = new Map<SeenTurn, Sighting | undefined>();
    // A log that the user named and that names no folder is taken to be this project's.
    const isOurs = ({ folder }: SeenTurn): boolean => folder === undefined || this.#isInProject(folder);
    for (const { folder } of outcomes ? ended.filter((turn) => !isOurs(turn)) : []) {
      this.options.note(`Turns in ${folder} are not checked, as that is outside ${this.options.project}.`);
    }
    await outcomes?.notice(turns.filter(isOurs));
    for (const turn of ended.filter(isOurs).filter(isRecent)) sightings.set(turn, await outcomes?.sight(turn));
    await this.#import(which !== "usual" || finished.length > 0);
    if (!finished.length) return nConversations;

    const rows = ended.length ? await rowsOf(this.options.store, ended) : undefined;
    const unchecked: Ended[] = [];
    for (const seen of ended) {
      const [row, sighting] = [rows!.get(keyOf(seen)), sightings.get(seen)];
      if (row && sighting) {
        const waiting = { seen: { ...seen, folder: undefined }, row, beforeId: sighting.beforeId };
        progress.state.waiting.push(waiting);
        progress.reach(seen);
        outcomes!.settle(waiting, sighting);
      } else if (row) unchecked.push({ seen, row });
      else if (sighting) await outcomes!.drop(sighting);
    }
    for (const seen of finished) progress.reach(seen);
    progress.save();
    for (const turn of unchecked) this.options.onTurn(turn);
    return nConversations;
  }

  /** The turns in these logs that have not been dealt with. */
  async #read(logs: Log[]): Promise<{ turns: SeenTurn[]; nConversations: number }> {
    const turns: SeenTurn[] = [];
    let nConversations = 0;
    const isWanted = (id: string, version?: number): boolean =>
      this.#versions.get(id) !== this.#versions.set(id, version).get(id);
    for (const log of logs) {
      const unstored = this.#unstored.get(log.files[0]!) ?? { log, conversations: new Set(), dueAt: Infinity };
      await this.#unlessFaulty(async () => {
        for await (const transcript of log.format.read(log.files, { ...QUIET, isWanted })) {
          const all = turnsOf(transcript);
          if (!this.options.paths.length && !all.some(({ folder }) => this.#isInProject(folder))) continue;
          for (const turn of all) if (this.progress.isNew(turn)) turns.push(turn);
          const { isFinished, startedAt = Date.now() } = all.at(-1) ?? {};
          const wait = Math.max(FIRST_IMPORT_MS, isFinished ? 0 : Math.min(Date.now() - startedAt, 300_000));
          unstored.conversations.add(transcript.episodeId);
          this.#unstored.set(log.files[0]!, { ...unstored, log, dueAt: Math.min(unstored.dueAt, Date.now() + wait) });
          nConversations++;
        }
      });
    }
    return { turns, nConversations };
  }

  async #import(isDue: boolean): Promise<void> {
    const logs = [...this.#unstored.values()];
    if (!logs.some(({ dueAt }) => isDue || dueAt <= Date.now())) return;
    const onlyRuns = new Set(logs.flatMap(({ conversations }) => [...conversations]));
    const paths = logs.flatMap(({ log }) => log.files).filter((path) => existsSync(path));
    const note = (message: string): void =>
      void (/Skipped: |not valid JSON/.test(message) && this.options.note(message));
    try {
      await importLogs(this.options.store, paths, { command: "watch", isLenient: true, onlyRuns, note });
      this.#unstored.clear();
      collectGarbage();
    } catch (error) {
      if (paths.every((path) => existsSync(path))) throw error;
      await this.#import(true);
    }
  }

  /** A log that cannot be read does not stop the watch of the others. */
  async #unlessFaulty(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof Deno.errors.NotFound)) throw error;
      this.options.note(`Skipped: ${error.message}`);
    }
  }

  #isInProject(folder: string | undefined): boolean {
    return folder !== undefined && isAbsolute(folder) && holds(this.options.project, realPath(folder));
  }
}
