/**
 * `ingest --follow`: stores the lines of a live log, a batch at a time. It keeps no position of its own. On a restart
 * it reads the log again, and the store leaves out what it holds, so no crash can lose or double an event.
 *
 * @module
 */
import { setTimeout } from "node:timers/promises";
import { EVENT_LIMITS } from "../events/limits.ts";
import { displayName, readLineGroups } from "../text/files.ts";
import { GrowingFile } from "../text/growing_file.ts";
import type { AppendSummary } from "./append.ts";
import { CacheKeeper } from "./cache.ts";
import { ingestLines, type LineGroup } from "./ingest.ts";
import { readSnapshot, unlessMissing } from "./snapshot.ts";

export interface FollowOptions {
  /** Ends the following, once what has been read is stored. A pipe also ends it by closing. */
  signal: AbortSignal;
  /** The least time between two batches. */
  everyMs: number;
  onAppend: (summary: AppendSummary) => void;
  /** Hears of each line that cannot be stored. A follower never stops for one. */
  onSkip: (message: string) => void;
}

/** Reading often leaves little to be lost when a log is emptied in place. */
const POLL_MS = 50;
/** With this many lines in memory, reading waits and storing does not. */
const MOST_WAITING = 200_000;

export async function followLog(store: string, path: string, options: FollowOptions): Promise<void> {
  const { everyMs, onAppend, onSkip } = options;
  readSnapshot(store); // a damaged store is refused now, not at the first event
  const failed = new AbortController();
  const signal = AbortSignal.any([options.signal, failed.signal]);
  const pause = (): Promise<void> => setTimeout(POLL_MS, undefined, { signal }).catch(() => {});
  const contestedIds = new Set<string>();
  const cache = new CacheKeeper(store);
  let isContinuation = false;
  const save = async (groups: Iterable<LineGroup> | AsyncIterable<LineGroup>): Promise<void> => {
    const origin = { source: "ingest --follow", inputs: [path] };
    const restates = isContinuation ? "yes" : "no";
    const summary = await ingestLines(store, groups, { ...origin, onSkip, contestedIds, restates });
    // A pipe may replay old events first, and nothing marks their end but the first new one.
    isContinuation ||= summary.batch !== undefined;
    if (summary.batch) cache.noteBatch();
    onAppend(summary);
  };

  const found = path === "-" ? undefined : unlessMissing(() => Deno.statSync(path));
  const isPipe = path === "-" || (found !== undefined && !found.isFile);
  const file = isPipe ? undefined : new GrowingFile(path, EVENT_LIMITS.lineBytes, onSkip);
  async function* arrivals(): AsyncGenerator<LineGroup> {
    if (!file) {
      const name = displayName(path);
      for await (const lines of readLineGroups(path, EVENT_LIMITS.lineBytes, onSkip)) yield { name, lines };
    } else {
      for (; !signal.aborted; await pause()) yield* file.read();
      yield* file.read();
    }
  }

  const waiting: LineGroup[] = [];
  const isFull = (): boolean => waiting.reduce((count, { lines }) => count + lines.length, 0) >= MOST_WAITING;
  let reading: Promise<void> | undefined;
  try {
    if (file && found?.size) await save(file.read());
    isContinuation = file !== undefined;

    let hasEnded = false;
    reading = (async () => {
      for await (const group of arrivals()) {
        if (group.lines.length) waiting.push(group);
        while (isFull() && !signal.aborted) await pause();
      }
    })().finally(() => (hasEnded = true));
    reading.catch(() => {}); // thrown below, once the lines before the fault are stored

    for (let due = 0; !hasEnded && !signal.aborted; await pause()) {
      if (waiting.length > 0 && (performance.now() >= due || isFull())) {
        await save(waiting.splice(0));
        due = performance.now() + everyMs;
      } else await cache.refreshIfDue();
    }
    // A read of a silent pipe cannot be called off.
    if (file) await reading.catch(() => {});
    if (waiting.length) await save(waiting.splice(0));
    if (hasEnded) await reading;
  } finally {
    failed.abort();
    if (file) await reading?.catch(() => {});
    file?.close();
  }
}
