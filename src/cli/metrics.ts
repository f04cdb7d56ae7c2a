import type { Command } from "@commander-js/extra-typings";
import type { Database } from "../store/database.ts";
import { answer, byOption, fieldsNamed, fromModelSlices, sqlList } from "./figures.ts";
import { formatOption, isForPrograms, storeOption, whereOption, wholeFrom } from "./options.ts";

export function register(program: Command): void {
  program.command("metrics")
    .description("print each signal's calibration and ranking, per task family and model")
    .addOption(byOption().default(["model"]))
    .addOption(whereOption())
    .option("--bins <n>", "equal bins for the ECE, to compare with a paper; verdicts keep ten", wholeFrom(1, 1000), 10)
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ bins, ...options }) => {
      const by = await fieldsNamed(options.store, options.by);
      const poolsModels = !by.includes("model");
      await answer(options, by, {
        ask: async (db) => await db.table(await metricsQuery(db, by, bins)),
        brief: ["signal_source", "n", "success_rate", "brier", "ece", "verdict", "n_needed"].concat(
          ["auroc", ...poolsModels ? ["auroc_within_models"] : [], "ranking_verdict", "ranking_n_needed"],
        ),
        ifEmpty: "no episode has a forecast. The view agent_reliability needs none, and `metacog fit` makes one",
        footnote:
          "verdict says whether the confidence can be taken at face value, and ranking_verdict whether it tells " +
          "right from wrong. n_needed is roughly the total n that would settle an open verdict; for ranking, that takes 30 tasks with each outcome." +
          (poolsModels ? " Where a row pools models, a good verdict must also hold within them." : "") +
          (bins === 10 ? "" : ` ece uses ${bins} bins, but the verdicts use ten.`) +
          (isForPrograms(options.format) ? "" : " --format csv adds the intervals."),
      });
    });
}

/** The rows of `metrics(by)`, from the stages that the views share where those will do. */
async function metricsQuery(db: Database, by: string[], bins: number): Promise<string> {
  if (bins !== 10 || by.some((name) => name !== "model" && name !== "model_family")) {
    return `from metrics(${sqlList(by)}, bins := ${bins})`;
  }
  if (!by.includes("model")) return by.length ? "from metrics_by_model_family" : "from metrics_by_source";
  return await fromModelSlices(db, "metrics_by_model", by) ?? `from metrics(${sqlList(by)})`;
}
