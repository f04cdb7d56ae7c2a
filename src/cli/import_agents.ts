import { type Command, Option } from "@commander-js/extra-typings";
import { importSource } from "./import_auto.ts";
import { collect, positiveNumber, setOption, storeOption } from "./options.ts";

const TRANSCRIPTS = [
  ["transcripts", "import ATIF trajectories and lists of chat messages", "ATIF trajectory or list of messages"],
  ["claude-code", "import Claude Code transcripts, with their subagents", "Claude Code transcript"],
  ["codex", "import Codex rollouts, with their subagents", "Codex rollout"],
  ["gemini-cli", "import Gemini CLI chats, with their subagents", "Gemini CLI chat"],
  ["opencode", "import the sessions in OpenCode's database", "OpenCode database"],
  ["openhands", "import OpenHands conversations and evaluation runs", "OpenHands run"],
  ["pi", "import the sessions of the pi coding agent", "pi session"],
] as const;

export function register(parent: Command): void {
  agentCommand(parent, "harbor", "import Harbor and Terminal-Bench jobs")
    .option("--reward <name>", "which of the verifier's rewards gives the outcome (default: reward, or the only one)")
    .action(async (paths, options) => {
      const { harborSource } = await import("../adapters/harbor/mod.ts");
      await importSource(harborSource({ ...options, doneTools: options.doneTool }), "Harbor trial", paths, options);
    });

  agentCommand(parent, "swe-agent", "import mini-swe-agent and SWE-agent runs, with their SWE-bench results")
    .option("--results <path>", "reports or a run summary (repeatable; default: those beside the runs)", collect)
    .action(async (paths, options) => {
      const { sweAgentSource } = await import("../adapters/swe_bench/mod.ts");
      await importSource(
        sweAgentSource({ ...options, doneTools: options.doneTool }),
        "SWE-agent trajectory",
        paths,
        options,
      );
    });

  for (const [name, description, expected] of TRANSCRIPTS) {
    agentCommand(parent, name, description).action(async (paths, options) => {
      const { transcriptSource } = await import("../adapters/transcripts/mod.ts");
      await importSource(transcriptSource(name, { doneTools: options.doneTool }), expected, paths, options);
    });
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
    .action(async (paths, options) => {
      const { otelSource } = await import("../adapters/otel/mod.ts");
      await importSource(
        otelSource({ ...options, doneTools: options.doneTool }),
        "OpenTelemetry trace",
        paths,
        options,
      );
    });
}

function agentCommand(parent: Command, name: string, description: string) {
  return parent.command(name).description(description)
    .argument("<paths...>", "files, or folders to search")
    .option("--done-tool <name>", "a tool with which the agent claims completion (repeatable)", collect)
    .addOption(setOption())
    .addOption(storeOption());
}
