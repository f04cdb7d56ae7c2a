import type { Command } from "@commander-js/extra-typings";
import type { EvalOptions, EvalTool } from "../adapters/eval_tools/mod.ts";
import { runAdapter } from "./import_summary.ts";
import { collect, positiveNumber, setOption, storeOption } from "./options.ts";

export function register(parent: Command): void {
  toolCommand(parent, "inspect", "import Inspect AI logs (.eval or .json)")
    .option("--scorer <name>", "the scorer, or SCORER.KEY, that gives the outcome (repeatable; first found)", collect)
    .option("--model-graded <scorer>", "a further scorer that is a model's opinion (repeatable)", collect)
    .option("--done-tool <name>", "a further tool with which the agent claims completion (repeatable)", collect)
    .action(async (paths, options) => {
      const { inspect } = await import("../adapters/inspect/mod.ts");
      await importLogs("inspect", inspect(), paths, { ...options, grade: options.scorer });
    });

  toolCommand(parent, "lm-eval", "import the --log_samples output of lm-evaluation-harness")
    .option("--metric <name>", "the metric that gives the outcome (repeatable; first found)", collect)
    .option("--model-graded <metric>", "a metric that is a model's opinion (repeatable)", collect)
    .action(async (paths, options) => {
      const { lmEval } = await import("../adapters/lm_eval/mod.ts");
      await importLogs("lm-eval", lmEval(), paths, { ...options, grade: options.metric });
    });

  toolCommand(parent, "tau-bench", "import the results of tau-bench or tau2-bench")
    .action(async (paths, options) => {
      const { tauBench } = await import("../adapters/tau_bench/mod.ts");
      await importLogs("tau-bench", tauBench(), paths, options);
    });

  toolCommand(parent, "promptfoo", "import the JSON or JSON Lines output of promptfoo eval")
    .option("--model-graded <name>", "a further assertion type or metric that asks a model (repeatable)", collect)
    .action(async (paths, options) => {
      const { promptfoo } = await import("../adapters/promptfoo/mod.ts");
      await importLogs("promptfoo", promptfoo(), paths, options);
    });
}

function toolCommand(parent: Command, name: string, description: string) {
  return parent.command(name)
    .description(description)
    .argument("<paths...>", "files, or folders to search")
    .option("--confidence <path>", "where a sample holds a confidence, such as metadata.p (repeatable)", collect)
    .option("--scale <n>", "the confidence that stands for certainty, such as 100 (default: 1)", positiveNumber)
    .option("--task-family <path>", "where a sample holds its task family, such as metadata.subject")
    .option("--tag <[name=]path>", "where a sample holds a label to slice by, such as difficulty (repeatable)", collect)
    .addOption(setOption())
    .addOption(storeOption());
}

async function importLogs(
  name: string,
  tool: EvalTool,
  paths: string[],
  options: EvalOptions & { store: string; set: string[] },
): Promise<void> {
  const { evalAdapter } = await import("../adapters/eval_tools/mod.ts");
  await runAdapter(`import ${name}`, { ...options, revise: true, inputs: paths }, evalAdapter(tool, paths, options));
}
