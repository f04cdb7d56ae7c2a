import type { Command } from "@commander-js/extra-typings";
import { answer, byOption, fieldsNamed, sqlList } from "./figures.ts";
import { formatOption, numberWhere, storeOption, whereOption } from "./options.ts";

const binCount = numberWhere("a whole number from 1 to 1000", (n) => Number.isInteger(n) && n >= 1 && n <= 1000);

export function register(program: Command): void {
  program.command("metrics")
    .description("print each signal's calibration and ranking, per task family and model")
    .addOption(byOption().default(["model"]))
    .addOption(whereOption())
    .option("--bins <n>", "equal bins for the ECE, to compare with a paper; verdicts keep ten", binCount, 10)
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ bins, ...options }) => {
      const by = await fieldsNamed(options.store, options.by);
      // These slicings can use the kept tallies.
      const isByModel = bins === 10 && by.every((name) => name === "model" || name === "model_family");
      const rows = isByModel ? `_model_metrics(${sqlList(by)})` : `metrics(${sqlList(by)}, bins := ${bins})`;
      await answer(options, by, {
        ask: (db) => db.table(`from ${rows}`),
        brief: ["signal_source", "n", "success_rate", "brier", "ece", "verdict", "n_needed"].concat(
          ["auroc", "ranking_verdict", "ranking_n_needed"],
        ),
        ifEmpty: "no episode has a forecast. The view agent_reliability needs none, and `metacog fit` makes one",
        footnote:
          "verdict says whether the confidence can be taken at face value, and ranking_verdict whether it tells " +
          "right from wrong. n_needed is roughly the total n that would settle an open verdict; for ranking, that takes 30 tasks with each outcome." +
          (bins === 10 ? "" : ` ece uses ${bins} bins, but the verdicts use ten.`) +
          (["csv", "json"].includes(options.format) ? "" : " --format csv adds the intervals."),
      });
    });
}
