import { type Command, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { answer, byOption, fieldsNamed, sqlList } from "./figures.ts";
import { formatOption, storeOption, whereOption } from "./options.ts";

const FIGURES = ["success_rate", "brier", "auroc"] as const;

export function register(program: Command): void {
  program.command("rank")
    .description("put the models of each task family in order, on the tasks that they have in common")
    .addOption(new Option("--figure <name>", "what to rank by").choices(FIGURES).default(FIGURES[0]))
    .addOption(byOption().default([] as string[], "nothing"))
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ figure, ...options }) => {
      if (options.by.some((name) => (FIGURES as readonly string[]).includes(name))) {
        throw new InputError("--by slices the models' episodes", "To choose what they are ranked by, use --figure.");
      }
      const by = await fieldsNamed(options.store, options.by);
      if (by.includes("model")) throw new InputError("models cannot be ranked within a model", "Leave it out of --by.");
      const isSuccess = figure === "success_rate";
      await answer(options, by, {
        ask: (db) => db.table(`from ranks_by(${sqlList(by)}, '${figure}')`),
        brief: [
          ...isSuccess ? [] : ["signal_source"],
          "model",
          "value",
          "rank",
          "rank_low",
          "rank_high",
          "n_tasks",
          "evidence",
        ],
        ifEmpty: `no two models have ${isSuccess ? "outcomes" : "resolved forecasts"} with a task_id; ` +
          "`import table` sets it with --task-id",
        footnote:
          `value is ${figure} on the common tasks. With 95% confidence, every model's true rank in its family ` +
          "lies from rank_low to rank_high. A model with under half of the tasks is not ranked.",
      });
    });
}
