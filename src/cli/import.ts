import { type Command, Option } from "@commander-js/extra-typings";
import type { EvalOptions } from "../adapters/eval_tools/mod.ts";
import { doneToolOption, importPaths } from "./import_logs.ts";
import * as table from "./import_table.ts";
import { collect, criterionOption, positiveNumber, setOption, storeOption } from "./options.ts";

const TRANSCRIPTS = [
  ["transcripts", "import ATIF trajectories and lists of chat messages"],
  ["claude-code", "import Claude Code transcripts, with their subagents"],
  ["codex", "import Codex rollouts, with their subagents"],
  ["gemini-cli", "import Gemini CLI chats, with their subagents"],
  ["opencode", "import the sessions in OpenCode's database"],
  ["openhands", "import OpenHands conversations and evaluation runs"],
  ["pi", "import the sessions of the pi coding agent"],
] as const;

export function register(program: Command): void {
  const parent = program.command("import").description("import a table, late outcomes, or another system's logs");
  agentCommand(parent, "auto", "import all logs that metacog recognises by their content")
    .action((paths, options) => importLogs(undefined, paths, options));
  for (const add of [table.register, addAgents, addJoni, addEvalTools, addHerness]) add(parent);
}

function addAgents(parent: Command): void {
  agentCommand(parent, "harbor", "import Harbor and Terminal-Bench jobs")
    .option("--reward <name>", "which of the verifier's rewards gives the outcome (default: reward, or the only one)")
    .action((paths, options) => importLogs("harbor", paths, options));

  agentCommand(parent, "swe-agent", "import mini-swe-agent and SWE-agent runs, with their SWE-bench results")
    .option("--results <path>", "reports or a run summary (repeatable; default: those beside the runs)", collect)
    .action((paths, options) => importLogs("swe-agent", paths, options));

  for (const [name, description] of TRANSCRIPTS) {
    agentCommand(parent, name, description).action((paths, options) => importLogs(name, paths, options));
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
    .action((paths, options) => importLogs("otel", paths, { ...options, otel: options }));
}

function addJoni(parent: Command): void {
  parent.command("joni")
    .description("import the decisions in a checkout of the agent Joni, without changing it")
    .argument("<dir>", "the checkout: the folder that holds state/")
    .option("--issues <file>", "the output of `gh issue list --json`, for the outcomes of commissions")
    .option("--prs <file>", "the output of `gh pr list --json`, likewise")
    .addOption(setOption())
    .addOption(storeOption())
    .action((dir, options) => importLogs("joni", [dir], options));
}

function addEvalTools(parent: Command): void {
  toolCommand(parent, "inspect", "import Inspect AI logs (.eval or .json)")
    .option("--scorer <name>", "the scorer, or SCORER.KEY, that gives the outcome (repeatable; first found)", collect)
    .option("--model-graded <scorer>", "a further scorer that is a model's opinion (repeatable)", collect)
    .addOption(doneToolOption())
    .action((paths, options) => importTool("inspect", paths, { ...options, grade: options.scorer }));

  toolCommand(parent, "lm-eval", "import the --log_samples output of lm-evaluation-harness")
    .option("--metric <name>", "the metric that gives the outcome (repeatable; first found)", collect)
    .option("--model-graded <metric>", "a metric that is a model's opinion (repeatable)", collect)
    .action((paths, options) => importTool("lm-eval", paths, { ...options, grade: options.metric }));

  toolCommand(parent, "tau-bench", "import the results of tau-bench or tau2-bench")
    .action((paths, options) => importTool("tau-bench", paths, options));

  toolCommand(parent, "promptfoo", "import the JSON or JSON Lines output of promptfoo eval")
    .option("--model-graded <name>", "a further assertion type or metric that asks a model (repeatable)", collect)
    .action((paths, options) => importTool("promptfoo", paths, options));
}

function addHerness(parent: Command): void {
  parent.command("herness")
    .description("import the runs in herness journals (HSJ1 or HSJ2)")
    .argument("<path>", "a journal, or a folder of them")
    .addOption(criterionOption())
    .addOption(setOption())
    .addOption(storeOption())
    .action((path, options) => importLogs("herness", [path], options));
}

/** An `import` command that takes files and folders. */
function logCommand(parent: Command, name: string, description: string) {
  return parent.command(name).description(description).argument("<paths...>", "files, or folders to search")
    .addOption(setOption()).addOption(storeOption());
}

function agentCommand(parent: Command, name: string, description: string) {
  return logCommand(parent, name, description).addOption(doneToolOption());
}

function toolCommand(parent: Command, name: string, description: string) {
  return logCommand(parent, name, description)
    .option("--confidence <path>", "where a sample holds a confidence, such as metadata.p (repeatable)", collect)
    .option("--scale <n>", "the confidence that stands for certainty, such as 100 (default: 1)", positiveNumber)
    .option("--task-family <path>", "where a sample holds its task family, such as metadata.subject")
    .option(
      "--tag <[name=]path>",
      "where a sample holds a label to slice by, such as difficulty (repeatable)",
      collect,
    );
}

async function importLogs(
  only: string | undefined,
  ...[paths, options]: Parameters<typeof importPaths>
): Promise<void> {
  await importPaths(paths, { ...options, only });
}

function importTool(only: string, paths: string[], options: EvalOptions & { store: string }): Promise<void> {
  return importLogs(only, paths, { ...options, evalTools: options });
}
