/**
 * Notices which logs have changed. It looks rather than waits for events, which mounted and shared folders do not send.
 *
 * @module
 */
import { statSync } from "node:fs";
import process from "node:process";
import { Probe } from "../adapters/probe.ts";
import { groupsOf } from "../adapters/transcripts/runs.ts";
import { type Format, QUIET } from "../adapters/transcripts/transcript.ts";
import { filesUnder } from "../adapters/walk.ts";
import { InputError } from "../errors.ts";

/** The files of one conversation, or of one database, with the main one first. */
export interface Log {
  format: Format;
  files: string[];
}

interface Entry {
  /** Its size and time when last looked at. */
  stamp: string;
  modifiedAt: number;
  /** Since when it has had changes that were not handed on. */
  changedAt?: number;
  log?: Log;
  /** Undefined while its beginning does not say. */
  isWanted?: boolean;
}

/** So many of the latest files are looked at each time. The others, and new ones, are found by a sweep of all. */
const N_RECENT = 20;
/** Sweeps are spaced so that they take this share of a core. */
const SWEEP_SHARE = 0.008;
/** A record may be written in parts, so a file is read once it has rested, or has kept changing for this long. */
const LONGEST_WAIT_MS = 3000;

export class LogFiles {
  #entries = new Map<string, Entry>();
  #recent: string[] = [];
  #nextSweep = 0;

  /** @param isWanted Tells from a file's beginning whether to follow it, if that can be told. */
  constructor(
    private readonly roots: () => string[],
    private readonly isWanted: (path: string) => boolean | undefined,
    private readonly note: (message: string) => void,
  ) {}

  /** The logs that have changed since the last call. With `isEager`, none waits to come to rest. */
  changed(isEager: boolean): Log[] {
    const now = performance.now();
    const looked = isEager || now >= this.#nextSweep ? this.#sweep() : this.#recent.filter((path) => this.#look(path));
    const moving = new Set(isEager ? [] : looked);
    const due = this.#recent.filter((path) => {
      const { changedAt } = this.#entries.get(path)!;
      return changedAt !== undefined && (!moving.has(path) || now - changedAt > LONGEST_WAIT_MS);
    });
    // If a file vanishes meanwhile, the others are tried again.
    if (!due.length || !this.#orNone(() => [this.#group(due)]).length) return [];
    for (const path of due) this.#entries.get(path)!.changedAt = undefined;
    return [...new Set(due.flatMap((path) => this.#entries.get(path)!.log ?? []))];
  }

  /** Returns the files that have changed just now. */
  #sweep(): string[] {
    const before = process.cpuUsage();
    const paths = this.roots().flatMap((root) =>
      this.#orNone(() => statSync(root, { throwIfNoEntry: false })?.isDirectory() ? filesUnder(root) : [root])
    );
    const isAllKnown = paths.every((path) => this.#entries.has(path));
    this.#entries = new Map(paths.map((path) => [path, this.#entries.get(path) ?? { stamp: "", modifiedAt: 0 }]));
    const changed = paths.filter((path) => this.#look(path));
    this.#recent = [...this.#entries].filter(([, { isWanted }]) => isWanted !== false)
      .sort(([, a], [, b]) => b.modifiedAt - a.modifiedAt)
      .filter(([, { changedAt }], index) => index < N_RECENT || changedAt !== undefined).map(([path]) => path);
    const { user, system } = process.cpuUsage(before);
    // New files make a sweep dear only once.
    this.#nextSweep = performance.now() + (isAllKnown ? (user + system) / 1000 / SWEEP_SHARE : 0);
    return changed;
  }

  #look(path: string): boolean {
    const entry = this.#entries.get(path)!;
    if (entry.isWanted === false) return false;
    // What SQLite has been given lately is in a second file.
    const parts = (path.endsWith(".db") ? [path, `${path}-wal`] : [path]).flatMap((part) => {
      try {
        return Deno.statSync(part);
      } catch {
        return [];
      }
    });
    const stamp = parts.map(({ size, mtime }) => `${size}@${mtime?.getTime()}`).join();
    if (stamp === entry.stamp || !stamp) return false;
    entry.isWanted ??= this.#orNone(() => [this.isWanted(path)])[0];
    if (entry.isWanted === false) return false;
    Object.assign(entry, { stamp, modifiedAt: Math.max(...parts.map(({ mtime }) => Number(mtime))) });
    entry.changedAt ??= performance.now();
    return true;
  }

  /** A new file may be a subagent's, whose parent is then among the recent ones. */
  #group(due: string[]): void {
    const logOf = (path: string): Log | undefined => this.#entries.get(path)?.log;
    const near = due.every(logOf) ? due : this.#recent;
    const paths = new Set(near.flatMap((path) => [...logOf(path)?.files ?? [], path]));
    const readable = [...paths].filter((path) => this.#orNone(() => [new Probe(path)]).length).sort();
    for (const path of due) this.#entries.get(path)!.log = undefined;
    for (const [format, files] of groupsOf(readable, QUIET)) {
      const log = { format, files };
      for (const file of files) Object.assign(this.#entries.get(file) ?? {}, { log });
    }
  }

  /** Files and folders may be deleted at any moment. */
  #orNone<Item>(list: () => Item[]): Item[] {
    try {
      return list();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!/No such file|cannot find/.test(error.message)) this.note(error.message);
      return [];
    }
  }
}
