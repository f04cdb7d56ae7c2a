import { dirname, sep } from "node:path";
import type { Command } from "@commander-js/extra-typings";
import type { Source } from "../adapters/adapter.ts";
import type { Logs } from "../adapters/auto.ts";
import { InputError } from "../errors.ts";
import type { AppendSummary } from "../store/mod.ts";
import { runAdapter } from "./import_summary.ts";
import { setOption, storeOption } from "./options.ts";
import { say } from "./output.ts";

interface ImportOptions {
  store: string;
  set?: string[];
}

export function register(parent: Command): void {
  parent.command("auto").description("import all logs that metacog recognises by their content")
    .argument("<paths...>", "files, or folders to search")
    .addOption(setOption()).addOption(storeOption())
    .action(async (paths, options) => void await importAuto(paths, options));
}

/** Imports all that is recognised as one batch, and says what was found and what was skipped. */
export async function importAuto(
  paths: string[],
  options: ImportOptions,
): Promise<{ summary: AppendSummary; found: Logs["found"] }> {
  const { findLogs, nothingFound } = await import("../adapters/auto.ts");
  const logs = findLogs(paths);
  for (const { source, paths } of logs.found) say(`Found ${source.name}: ${located(paths)}`);
  if (logs.skipped.length) say(`Skipped, in no format that metacog knows: ${listed(logs.skipped)}`);
  await suggestTables(logs.tables);
  if (!logs.found.length) throw nothingFound(paths, "logs that metacog can import by itself", logs);
  return { summary: await importLogs("import auto", paths, logs, options), found: logs.found };
}

/** Imports the logs of one source. `expected` names them in a message. */
export async function importSource(
  source: Source,
  expected: string,
  paths: string[],
  options: ImportOptions,
): Promise<void> {
  const [{ findLogs, nothingFound }, { SOURCES }] = await Promise.all([
    import("../adapters/auto.ts"),
    import("../adapters/sources.ts"),
  ]);
  // The other sources keep their files: a log of an eval tool holds lists of messages too.
  const rivals = SOURCES.slice(0, SOURCES.findIndex(({ name }) => name === source.name));
  const all = findLogs(paths, [...rivals, source]);
  const logs = { ...all, found: all.found.filter((found) => found.source === source) };
  const mine = new Set(logs.found[0]?.paths);
  const left = [...all.found.flatMap((found) => found.paths), ...all.tables, ...all.skipped].filter((path) =>
    !mine.has(path)
  );
  const foreign = paths.find((path) => left.includes(path));
  if (foreign || !mine.size) throw nothingFound(foreign ? [foreign] : paths, expected);
  const unread = left.filter((path) => /\.(jsonl?|traj)$/i.test(path));
  if (unread.length) say(`Skipped, as no ${expected}: ${listed(unread)}`);
  await importLogs(`import ${source.name}`, paths, logs, options);
}

async function importLogs(
  command: string,
  paths: string[],
  logs: Logs,
  options: ImportOptions,
): Promise<AppendSummary> {
  const [{ logsAdapter }, { refuseStoreInside }] = await Promise.all([
    import("../adapters/auto.ts"),
    import("../adapters/observed.ts"),
  ]);
  for (const path of paths) refuseStoreInside(path, options.store);
  return runAdapter(command, { ...options, revise: true, inputs: paths }, logsAdapter(logs, paths));
}

/** How many there are, and the folder that holds them all. */
function located(paths: string[]): string {
  if (paths.length === 1) return paths[0]!;
  let folder = dirname(paths[0]!);
  while (folder !== dirname(folder) && !paths.every((path) => path.startsWith(folder + sep))) folder = dirname(folder);
  return `${paths.length} files or folders under ${folder}`;
}

const MOST_LISTED = 3;

function listed(paths: string[]): string {
  const more = paths.length - MOST_LISTED;
  return paths.slice(0, MOST_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

const MOST_SUGGESTED = 5;

/** A table needs the user's word on what its columns mean, so it is never imported here. */
async function suggestTables(tables: string[]): Promise<void> {
  if (!tables.length) return;
  const { suggestImport } = await import("../tables/mod.ts");
  for (const path of tables.slice(0, MOST_SUGGESTED)) {
    try {
      const { command } = await suggestImport([path]);
      say(
        `Skipped the table ${path}. ${
          command ? `Check the columns, then run:\n  ${command}` : "No column looks like a score or an outcome."
        }`,
      );
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      say(`Skipped: ${error.message}`);
    }
  }
  if (tables.length > MOST_SUGGESTED) say(`Skipped further tables: ${listed(tables.slice(MOST_SUGGESTED))}`);
}
