/**
 * Finds the logs under some paths by their content, and reads them all as one import.
 *
 * @module
 */
import { resolve } from "node:path";
import { InputError, shown } from "../errors.ts";
import type { LogRecord } from "../events/records.ts";
import { COMPRESSED } from "../text/compressed.ts";
import { holds, statOf } from "../text/paths.ts";
import type { AdapterContext, Source } from "./adapter.ts";
import { Probe } from "./probe.ts";
import { sourcesWith } from "./sources.ts";
import { filesUnder } from "./walk.ts";

export interface Logs {
  found: { source: Source; paths: string[] }[];
  /** Files that `import table` may be able to read. */
  tables: string[];
  skipped: string[];
}

/** @param leaveOut Folders that are not searched. */
export function findLogs(paths: string[], sources: Source[] = sourcesWith(), leaveOut: string[] = []): Logs {
  const isLeftOut = (folder: string): boolean => leaveOut.some((other) => resolve(other) === resolve(folder));
  const owners = new Map<string, Source | undefined>();
  const isOwned = (folder: string): boolean =>
    owners.set(folder, sources.find((source) => source.ownsFolder?.(folder))).get(folder) !== undefined;
  const listed = paths.flatMap((path) => {
    const info = statOf(path);
    if (!info) throw new InputError(`${path}: no such file or folder`, "Check the path.");
    if (!info.isDirectory && !info.isFile) {
      throw new InputError(`${path} is not a file or folder`, "Save it as a file.");
    }
    return info.isDirectory
      ? filesUnder(path, (folder) => (folder !== path && isLeftOut(folder)) || isOwned(folder)).filter((found) =>
        !isLeftOut(found)
      )
      : [path];
  });

  const found = new Map(sources.map((source) => [source, [] as string[]]));
  const [tables, skipped]: [string[], string[]] = [[], []];
  for (const path of new Map(listed.map((path) => [resolve(path), path])).values()) {
    const file = owners.get(path) ? undefined : new Probe(path);
    const unit = file && sources.map((source) => source.folderOf?.(file)).find(Boolean);
    if (unit) {
      if (!owners.get(unit) && isOwned(unit)) found.get(owners.get(unit)!)!.push(unit);
      continue;
    }
    const source = owners.get(path) ?? sources.find((source) => source.recognises?.(file!));
    (source ? found.get(source)! : isTable(file!) ? tables : skipped).push(path);
  }
  return { found: [...found].flatMap(([source, paths]) => (paths.length ? [{ source, paths }] : [])), tables, skipped };
}

function isTable({ path, head }: Probe): boolean {
  return /\.(csv|tsv|parquet|xlsx|jsonl|ndjson)(\.gz)?$/i.test(path) ||
    (/\.json$/i.test(path) && /^\[\s*\{/.test(head));
}

/** The logs of one source. The others keep their files: a log of an eval tool holds lists of messages too. */
export function findLogsOf(name: string, paths: string[], sources: Source[], leaveOut?: string[]): Logs {
  const rank = sources.findIndex((source) => source.name === name);
  const source = sources[rank]!;
  const { found, tables, skipped } = findLogs(paths, sources.slice(0, rank + 1), leaveOut);
  // A unit that was reached from a file inside it stands for that file.
  const isGiven = (unit: string): boolean => paths.some((path) => holds(resolve(path), resolve(unit)));
  const mine = found.map((logs) =>
    logs.source === source
      ? logs
      : { ...logs, paths: logs.source.folderOf ? logs.paths.filter((path) => !isGiven(path)) : [] }
  ).filter(({ paths }) => paths.length);
  if (!mine.length && source.explainsFaults) return { found: [{ source, paths }], tables: [], skipped: [] };
  const left = [...found.flatMap((logs) => (logs.source === source ? [] : logs.paths)), ...tables, ...skipped];
  const foreign = paths.find((path) => left.includes(path));
  if (foreign || !mine.length) throw nothingFound(foreign ? [foreign] : paths, source.noun);
  return { found: mine, tables: [], skipped: left };
}

/** The records of all that was found. */
export async function* readLogs({ found }: Logs, context: AdapterContext): AsyncGenerator<LogRecord> {
  let isEmpty = true;
  for (const { source, paths } of found) {
    const note = (text: string): void => context.note(found.length > 1 ? `${source.name}: ${text}` : text);
    for await (const record of source.adapter(paths)({ ...context, note })) {
      isEmpty = false;
      if (record.type === "run" && record.origin) record.origin.source = source.name;
      yield record;
    }
    if (source.advice && !isEmpty) context.note(source.advice);
  }
  if (isEmpty && context.namedPaths?.length) {
    throw new InputError(`no run could be read from ${context.namedPaths.join(", ")}`);
  }
}

/** The error for paths that hold none of the logs that were expected, which says what they hold instead. */
export function nothingFound(paths: string[], expected: string, { found, tables }: Logs = findLogs(paths)): InputError {
  const [path] = paths;
  const file = paths.length === 1 && statOf(path!)?.isFile ? new Probe(path!) : undefined;
  const message = `${paths.join(", ")} ${paths.length > 1 ? "hold" : "holds"} no ${expected}`;
  if (file?.head === "") {
    const fault = COMPRESSED.test(path!) ? "is empty or cannot be unpacked" : "is empty";
    return new InputError(`${path} ${fault}`, "Wait until the file is complete, or copy it again.");
  }
  if (found.length) {
    const commands = found.map(({ source: { name } }) => (name === "events" ? "`ingest`" : `\`import ${name}\``));
    return new InputError(message, `It looks like input for ${commands.join(" and ")}.`);
  }
  if (file && /\.(zip|tgz|tar(\.\w+)?)$/i.test(path!) && !tables.length) {
    return new InputError(message, "Unpack it first.");
  }
  const cutOff = file?.isJson && !/[}\]]\s*$/.test(file.tail) ? "Its JSON is cut off. " : "";
  const notJson = file && !file.isJson && /\.jsonl?$/i.test(path!)
    ? `It begins with ${shown(file.head)}, not with JSON. `
    : "";
  const table = tables.length && !notJson ? "`import table` reads tables. " : "";
  return new InputError(message, `${cutOff}${notJson}${table}\`metacog import --help\` lists the formats.`);
}
