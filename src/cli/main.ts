import { Command, CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import manifest from "../../deno.json" with { type: "json" };
import { sayError, withProgress } from "./output.ts";

type CommandModule = { register(parent: Command): void };
type Entry = [names: string[], load: () => Promise<CommandModule>];

// A module is loaded only when its command is named, or for the overall help.
const COMMANDS: Record<string, Entry[]> = {
  "From logs to an answer:": [
    [["scan"], () => import("./scan.ts")],
  ],
  "Check the doubtful claims, and know when to stop:": [
    [["review"], () => import("./review.ts")],
  ],
  "Get data in, and take a mistake back:": [
    [["import"], () => import("./import.ts")],
    [["ingest"], () => import("./ingest.ts")],
    [["log", "undo"], () => import("./history.ts")],
  ],
  "See how good each signal is:": [
    [["metrics"], () => import("./metrics.ts")],
    [["sql"], () => import("./sql.ts")],
    [["views"], () => import("./views.ts")],
    [["export"], () => import("./export.ts")],
  ],
  "Make a better signal:": [
    [["fit"], () => import("./fit.ts")],
    [["apply"], () => import("./apply.ts")],
  ],
  "Work with few labels:": [
    [["sample"], () => import("./sample.ts")],
    [["estimate"], () => import("./estimate.ts")],
  ],
  "Compare models and runs:": [
    [["rank"], () => import("./rank.ts")],
    [["compare"], () => import("./compare.ts")],
    [["drift"], () => import("./drift.ts")],
  ],
  "Decide when to retry, escalate or abstain:": [
    [["policies"], () => import("./policies.ts")],
    [["thresholds", "benefit"], () => import("./decisions.ts")],
    [["gate"], () => import("./gate.ts")],
  ],
  "Tell the others:": [
    [["report"], () => import("./report.ts")],
  ],
  "Produce evidence:": [
    [["bench"], () => import("./bench.ts")],
    [["metad"], () => import("./metad.ts")],
    [["run"], () => import("./run.ts")],
    [["silence"], () => import("./silence.ts")],
    [["audit"], () => import("./audit.ts")],
  ],
  "Check the store and its format:": [
    [["verify"], () => import("./verify.ts")],
    [["schema"], () => import("./schema.ts")],
  ],
};

/** After these, the store's cache is brought up to date. */
const ADD_BATCHES = ["import", "ingest", "undo", "fit", "apply"];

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
export async function main(args: string[]): Promise<void> {
  try {
    const program = await buildProgram(args[0]);
    program.hook("preAction", async (_, command) => {
      dropUnusedPermissions(command);
      const out = command.getOptionValue("out");
      if (typeof out === "string") (await import("../store/protected_paths.ts")).refuseIfRecords(out);
    });
    program.hook("postAction", async (_, command) => {
      if (!ADD_BATCHES.includes(args[0]!)) return;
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

// Only a command that was given an endpoint may use the network, and only two start programs.
function dropUnusedPermissions(command: CommandUnknownOpts): void {
  if (command.getOptionValue("endpoint") === undefined) Deno.permissions.revokeSync({ name: "net" });
  if (!["run", "audit"].includes(command.name())) Deno.permissions.revokeSync({ name: "run" });
}

function reported(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // The reader of a pipe, such as `head`, has all it wants.
  if (error instanceof Deno.errors.BrokenPipe) return 0;
  sayError(error);
  return 2;
}
