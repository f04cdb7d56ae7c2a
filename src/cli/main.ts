import { Command, CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import manifest from "../../deno.json" with { type: "json" };
import { sayError, withProgress } from "./output.ts";

type CommandModule = { register(parent: Command): void };
type Entry = [names: string[], load: () => Promise<CommandModule>];

// A module is loaded only when its command is named, or for the overall help. Without `as string`, Deno would still
// read every source file at each start, which takes a quarter of a short command.
const COMMANDS: Record<string, Entry[]> = {
  "From logs to an answer:": [
    [["scan"], () => import("./scan.ts" as string)],
  ],
  "Check the doubtful claims, and know when to stop:": [
    [["review"], () => import("./review.ts" as string)],
    [["show"], () => import("./show.ts" as string)],
  ],
  "Keep watch over a running agent:": [
    [["watch"], () => import("./watch.ts" as string)],
  ],
  "Get data in, and take a mistake back:": [
    [["import"], () => import("./import.ts" as string)],
    [["ingest"], () => import("./ingest.ts" as string)],
    [["log", "undo"], () => import("./history.ts" as string)],
  ],
  "See how good each signal is:": [
    [["metrics"], () => import("./metrics.ts" as string)],
    [["sql"], () => import("./sql.ts" as string)],
    [["views"], () => import("./views.ts" as string)],
    [["export"], () => import("./export.ts" as string)],
  ],
  "Make a better signal:": [
    [["fit"], () => import("./fit.ts" as string)],
    [["apply"], () => import("./apply.ts" as string)],
  ],
  "Work with few labels:": [
    [["sample"], () => import("./sample.ts" as string)],
    [["estimate"], () => import("./estimate.ts" as string)],
  ],
  "Compare models and runs:": [
    [["rank"], () => import("./rank.ts" as string)],
    [["compare"], () => import("./compare.ts" as string)],
    [["drift"], () => import("./drift.ts" as string)],
  ],
  "Decide when to retry, escalate or abstain:": [
    [["policies"], () => import("./policies.ts" as string)],
    [["thresholds", "benefit"], () => import("./decisions.ts" as string)],
    [["gate"], () => import("./gate.ts" as string)],
  ],
  "Tell the others:": [
    [["report"], () => import("./report.ts" as string)],
  ],
  "Produce evidence:": [
    [["bench"], () => import("./bench.ts" as string)],
    [["metad"], () => import("./metad.ts" as string)],
    [["run"], () => import("./run.ts" as string)],
    [["silence"], () => import("./silence.ts" as string)],
    [["audit"], () => import("./audit.ts" as string)],
  ],
  "Check the store and its format:": [
    [["verify"], () => import("./verify.ts" as string)],
    [["schema"], () => import("./schema.ts" as string)],
  ],
};

/** After these, the store's cache is brought up to date. */
const ADD_BATCHES = ["import", "ingest", "undo"];

/** The command line, with every command or only the one named. */
export async function buildProgram(name?: string): Promise<Command> {
  const program = new Command("metacog")
    .description("Measures whether an AI agent knows when it is wrong.")
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride();
  const isKnown = Object.values(COMMANDS).flat().some(([names]) => names.includes(name ?? ""));
  for (const [heading, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [names, load] of entries) {
      if (!isKnown || names.includes(name!)) (await load()).register(program);
    }
  }
  acceptStoreEverywhere(program);
  return program;
}

/** Runs one command. Exit code 0: done. 1: a check did not pass. 2: bad input or usage. */
export async function main(args: string[], { refreshesCache = true } = {}): Promise<void> {
  try {
    const program = await buildProgram(args[0]);
    program.hook("preAction", async (_, command) => {
      dropUnusedPermissions(command);
      const out = command.getOptionValue("out");
      if (typeof out === "string") (await import("../store/protected_paths.ts")).refuseIfRecords(out);
    });
    program.hook("postAction", async (_, command) => {
      if (!refreshesCache || !ADD_BATCHES.includes(args[0]!)) return;
      const { refreshCache } = await import("../store/cache.ts");
      await withProgress("Counting", () => refreshCache(command.getOptionValue("store") as string));
    });
    // SQL that opens with a comment is not an option.
    await program.parseAsync(args.map((arg) => arg.replace(/^--\s/, " $&")), { from: "user" });
  } catch (error) {
    Deno.exitCode = reported(error);
  }
}

function acceptStoreEverywhere(command: CommandUnknownOpts): void {
  if (command.commands.length) return command.commands.forEach(acceptStoreEverywhere);
  if (command.options.some((option) => option.long === "--store")) return;
  command.addOption(command.createOption("--store <dir>").hideHelp());
}

// Only the review page and a command with an endpoint may use the network, and only three start programs.
function dropUnusedPermissions(command: CommandUnknownOpts): void {
  const usesNetwork = command.getOptionValue("endpoint") !== undefined || command.name() === "review";
  if (!usesNetwork) Deno.permissions.revokeSync({ name: "net" });
  if (!["run", "audit", "watch"].includes(command.name())) Deno.permissions.revokeSync({ name: "run" });
}

function reported(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // The reader of a pipe, such as `head`, has all it wants.
  if (error instanceof Deno.errors.BrokenPipe) return 0;
  sayError(error);
  return 2;
}
