/**
 * Stores native events from JSON Lines.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import { parseEventLine } from "../events/lines.ts";
import { displayName, type Line, readLineGroups } from "../text/files.ts";
import { append, type AppendOptions, type AppendSummary } from "./append.ts";
import { EventSpool } from "./event_spool.ts";
import type { Staged } from "./staged.ts";

export interface IngestOptions extends Pick<AppendOptions, "onProgress"> {
  /** If given, a line that cannot be stored is left out and reported here, and the others are stored. */
  onSkip?: (message: string) => void;
}

/** Lines of the file `name`. */
export interface LineGroup {
  name: string;
  lines: Line[];
}

interface LinesOptions extends IngestOptions, Pick<AppendOptions, "source" | "inputs">, Pick<Staged, "restates"> {
  /** Ids that a skipped episode took from another. Their later events could belong to either. It grows. */
  contestedIds?: Set<string>;
}

/** Appends the events of JSON Lines files as one batch. `-` is stdin. */
export function ingestFiles(store: string, paths: string[], options: IngestOptions = {}): Promise<AppendSummary> {
  async function* groups(): AsyncGenerator<LineGroup> {
    for (const path of paths) {
      const name = displayName(path);
      for await (const lines of readLineGroups(path, EVENT_LIMITS.lineBytes, options.onSkip)) yield { name, lines };
    }
  }
  return ingestLines(store, groups(), { ...options, source: "ingest", inputs: paths });
}

/** Appends the events on these lines as one batch. */
export function ingestLines(
  store: string,
  groups: Iterable<LineGroup> | AsyncIterable<LineGroup>,
  options: LinesOptions,
): Promise<AppendSummary> {
  const { onSkip, onProgress, restates, contestedIds = new Set() } = options;
  return append(store, options, async (db, workDir) => {
    const spool = new EventSpool(db, join(workDir, "events"));
    // A position is a line number counted through all the files.
    const files: { name: string; start: number }[] = [];
    let position = 0;
    for await (const { name, lines } of groups) {
      if (lines.length === 0) continue;
      const last = files.at(-1);
      if (last?.name !== name || last.start + lines[0]!.number <= position) files.push({ name, start: position });
      const { start } = files.at(-1)!;
      for (const { text, number } of lines) {
        position = start + number;
        try {
          const event = parseEventLine(text, `${name}:${number}`);
          if (!contestedIds.has(event.episode_id)) spool.add(event, position);
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          if (!onSkip) throw withWayOut(error);
          onSkip(error.message);
        }
      }
      onProgress?.(`Read ${position - start} lines of ${name}`);
    }

    const describe = (at: number): string => {
      const { name, start } = files.findLast(({ start }) => start < at)!;
      return `${name}:${at - start}`;
    };
    for (const { id, since } of onSkip ? await spool.dropContested() : []) {
      contestedIds.add(id);
      onSkip!(`${describe(since)}: another episode has the id ${shown(id)}; its later events are skipped too`);
    }
    return { ...await spool.finish(describe), restates };
  });
}

function withWayOut({ message, advice = "" }: InputError): InputError {
  return new InputError(message, `${advice} --skip-invalid stores the other lines.`.trim());
}
