import { dirname, sep } from "node:path";
import { Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { ImportOptions, Logs } from "../imports/mod.ts";
import type { AppendSummary } from "../store/mod.ts";
import { firstFew } from "../text/words.ts";
import { runImport } from "./import_summary.ts";
import { collect } from "./options.ts";

export function doneToolOption() {
  return new Option("--done-tool <name>", "a tool with which the agent claims completion (repeatable)")
    .argParser<string[]>(collect);
}

/** Imports logs as one batch, and says what was found, what was skipped and what was stored. */
export async function importPaths(
  paths: string[],
  { store, set = [], doneTool, ...options }: { store: string; set?: string[]; doneTool?: string[] } & ImportOptions,
): Promise<{ summary: AppendSummary; found: Logs["found"] }> {
  const [{ importLogs }, { parseSettings }] = await Promise.all([
    import("../imports/mod.ts"),
    import("../events/settings.ts"),
  ]);
  let found: Logs["found"] = [];
  const lines: string[] = [];
  const onFound = async (logs: Logs): Promise<void> => {
    found = logs.found;
    lines.push(...options.only ? describeOthers(logs) : await describe(logs));
  };
  const summary = await runImport(store, async (note, onProgress) => {
    const given = { ...options, doneTools: doneTool, settings: parseSettings(set), onFound, note, onProgress };
    return (await importLogs(store, paths, given)).summary;
  }, lines);
  return { summary, found };
}

async function describe({ found, skipped, tables }: Logs): Promise<string[]> {
  return [
    ...found.map(({ source, paths }) => `Found ${source.name}: ${located(paths)}`),
    ...skipped.length ? [`Skipped, in no format that metacog knows: ${listed(skipped)}`] : [],
    ...await suggestTables(tables),
  ];
}

function describeOthers({ found, skipped }: Logs): string[] {
  const unread = skipped.filter((path) => /\.(jsonl?|traj)(\.gz|\.zst)?$/i.test(path));
  return unread.length ? [`Skipped, as no ${found[0]!.source.noun}: ${listed(unread)}`] : [];
}

/** How many there are, and the folder that holds them all. */
function located(paths: string[]): string {
  if (paths.length === 1) return paths[0]!;
  let folder = dirname(paths[0]!);
  while (folder !== dirname(folder) && !paths.every((path) => path.startsWith(folder + sep))) folder = dirname(folder);
  return folder === dirname(folder) && folder !== "."
    ? listed(paths)
    : `${paths.length} files or folders under ${folder}`;
}

const listed = (paths: string[]): string => firstFew(paths, 3);

const MOST_SUGGESTED = 5;

/** A table needs the user's word on what its columns mean, so it is never imported here. */
async function suggestTables(tables: string[]): Promise<string[]> {
  const lines: string[] = [];
  for (const path of tables.slice(0, MOST_SUGGESTED)) {
    try {
      const { command } = await (await import("../tables/mod.ts")).suggestImport([path]);
      const advice = command
        ? `Check the columns, then run:\n  ${command}`
        : "No column looks like a score or an outcome.";
      lines.push(`Skipped the table ${path}. ${advice}`);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      lines.push(`Skipped: ${error.message}`);
    }
  }
  return tables.length > MOST_SUGGESTED
    ? [...lines, `Skipped further tables: ${listed(tables.slice(MOST_SUGGESTED))}`]
    : lines;
}
