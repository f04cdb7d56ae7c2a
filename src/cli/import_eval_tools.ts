import type { Command } from "@commander-js/extra-typings";
import type { EvalOptions } from "../adapters/eval_tools/mod.ts";
import { doneToolOption, importPaths, logCommand } from "./import_auto.ts";
import { collect, positiveNumber } from "./options.ts";

export function register(parent: Command): void {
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

async function importTool(
  only: string,
  paths: string[],
  options: EvalOptions & { store: string; set: string[] },
): Promise<void> {
  await importPaths(paths, { ...options, only, evalTools: options });
}
