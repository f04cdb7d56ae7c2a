/**
 * The one way in for logs: finds them by their content, reads them with their adapters, and stores them as one batch.
 * It keeps nothing between calls.
 *
 * @module
 */
import { resolve } from "node:path";
import { findLogs, findLogsOf, type Logs, nothingFound, readLogs } from "../adapters/auto.ts";
import { type SourceOptions, sourcesWith } from "../adapters/sources.ts";
import { InputError } from "../errors.ts";
import type { Settings } from "../events/settings.ts";
import type { AppendSummary } from "../store/append.ts";
import { appendEvents } from "../store/append_events.ts";
import { holds, realPath, statOf } from "../text/paths.ts";

export type { Logs };

export interface ImportOptions extends SourceOptions {
  /** The name of the one source to read. Unless given, all that are recognised are read. */
  only?: string;
  /** For `metacog log`. */
  command?: string;
  settings?: Settings;
  /** Folders that are not searched, beside the store. */
  leaveOut?: string[];
  /** Set when a broken file is to be skipped with a note, and to find nothing is no error. */
  isLenient?: boolean;
  /** Hears what was found, before it is read. */
  onFound?: (logs: Logs) => void | Promise<void>;
  note?: (message: string) => void;
  onProgress?: (text: string) => void;
}

/** Imports the logs in these files and folders. */
export async function importLogs(
  store: string,
  paths: string[],
  options: ImportOptions = {},
): Promise<{ summary: AppendSummary; logs: Logs }> {
  const { only, settings = {}, isLenient, note = (): void => {}, onProgress } = options;
  const [sources, leaveOut] = [sourcesWith(options), [store, ...options.leaveOut ?? []]];
  const logs = only ? findLogsOf(only, paths, sources, leaveOut) : findLogs(paths, sources, leaveOut);
  await options.onFound?.(logs);
  if (!logs.found.length && !isLenient) throw nothingFound(paths, "logs that metacog can import by itself", logs);
  // Such a folder is another system's own, as a checkout is. The default store lies in the current one.
  for (const folder of logs.found.flatMap(({ source, paths }) => (source.ownsFolder ? paths : []))) {
    if (!statOf(folder)?.isDirectory || !holds(realPath(folder), realPath(store))) continue;
    throw new InputError(
      `the store ${store} lies inside ${folder}, and metacog never writes to a folder that it observes`,
      "Give --store a folder outside it, such as --store ../metacog-store.",
    );
  }
  const records = readLogs(logs, { settings, note, namedPaths: isLenient ? [] : paths });
  // A file that is found in a folder is found again next time, and must not then undo a correction.
  const isNamed = logs.found.every((found) =>
    found.source.name === "events" && found.paths.every((path) => paths.includes(path))
  );
  const source = options.command ?? `import ${only ?? "auto"}`;
  const summary = await appendEvents(store, records, {
    source,
    inputs: paths.map((path) => resolve(path)),
    settings,
    note,
    onProgress,
    restates: isNamed ? "unknown" : "no",
  });
  return { summary, logs };
}
