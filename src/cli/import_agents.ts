import { type Command, Option } from "@commander-js/extra-typings";
import { doneToolOption, importPaths, logCommand } from "./import_auto.ts";
import { collect, positiveNumber } from "./options.ts";

const TRANSCRIPTS = [
  ["transcripts", "import ATIF trajectories and lists of chat messages"],
  ["claude-code", "import Claude Code transcripts, with their subagents"],
  ["codex", "import Codex rollouts, with their subagents"],
  ["gemini-cli", "import Gemini CLI chats, with their subagents"],
  ["opencode", "import the sessions in OpenCode's database"],
  ["openhands", "import OpenHands conversations and evaluation runs"],
  ["pi", "import the sessions of the pi coding agent"],
] as const;

export function register(parent: Command): void {
  agentCommand(parent, "harbor", "import Harbor and Terminal-Bench jobs")
    .option("--reward <name>", "which of the verifier's rewards gives the outcome (default: reward, or the only one)")
    .action(async (paths, options) => void await importPaths(paths, { ...options, only: "harbor" }));

  agentCommand(parent, "swe-agent", "import mini-swe-agent and SWE-agent runs, with their SWE-bench results")
    .option("--results <path>", "reports or a run summary (repeatable; default: those beside the runs)", collect)
    .action(async (paths, options) => void await importPaths(paths, { ...options, only: "swe-agent" }));

  for (const [name, description] of TRANSCRIPTS) {
    agentCommand(parent, name, description).action(async (paths, options) =>
      void await importPaths(paths, { ...options, only: name })
    );
  }

  agentCommand(parent, "otel", "import OpenTelemetry traces: OTLP JSON, or Jaeger and Tempo exports")
    .option("--outcome <name>", "the evaluation or attribute that gives the outcome; never a model's opinion")
    .addOption(
      new Option("--outcome-source <source>", "what established the outcomes")
        .choices(["deterministic_checker", "gold_label", "state_transition", "human_decision"] as const)
        .default("deterministic_checker" as const),
    )
    .option("--confidence <name>", "the evaluation or attribute that gives the predicted success")
    .option("--scale <n>", "the confidence that stands for certainty, such as 100 (default: 1)", positiveNumber)
    .option("--task-id <name>", "the attribute that repeats of one task share")
    .action(async (paths, options) => void await importPaths(paths, { ...options, only: "otel", otel: options }));
}

function agentCommand(parent: Command, name: string, description: string) {
  return logCommand(parent, name, description).addOption(doneToolOption());
}
