import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { literal } from "../store/quote.ts";
import { answer, byOption, fieldsNamed, sqlList } from "./figures.ts";
import { formatOption, numberWhere, storeOption, whereOption, wholeFrom } from "./options.ts";

export function register(program: Command): void {
  program.command("policies")
    .description("replay retries, best-of-k and escalation on the logged runs, to see which pays")
    .option("--tries <k>", "the most runs of one model for one task", wholeFrom(1, 20), 3)
    .option(
      "--below <score>",
      "escalate answers under this score (default: the model's median)",
      numberWhere("a number", Number.isFinite),
    )
    .addOption(byOption().default([] as string[], "nothing"))
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ tries, below, ...options }) => {
      const by = await fieldsNamed(options.store, options.by);
      if (by.includes("model")) throw new InputError("every policy names its models already", "Leave it out of --by.");
      const settings = `tries := ${tries}, below := ${below === undefined ? null : literal(below)}`;
      await answer(options, by, {
        ask: (db) => db.table(`from policies_by(${sqlList(by)}, ${settings})`),
        brief: ["policy", "model", "then_model", "k", "signal_source", "n_tasks", "success_rate"].concat(
          ["gain", "gain_low", "gain_high", "false_claim_rate", "cost", "output_tokens", "is_efficient"],
        ),
        ifEmpty: "no run has both an outcome and a task_id; `import table` sets it with --task-id",
        footnote: "Figures are per task. gain is over running the model once, with its 95% interval. " +
          "is_efficient: no other policy beats this one on both success and cost.",
      });
    });
}
