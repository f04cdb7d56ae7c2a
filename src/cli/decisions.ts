import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { literal } from "../store/quote.ts";
import { answer, byOption, fieldsNamed, fromModelSlices, sqlList } from "./figures.ts";
import { confidenceLevel, formatOption, fraction, numberFrom, storeOption, whereOption } from "./options.ts";

const utility = numberFrom(0, 1);

export function register(program: Command): void {
  program.command("thresholds")
    .description("advise where to abstain so that the error rate stays under a target")
    .option("--target <rate>", "the highest acceptable error rate among the episodes kept", fraction, 0.1)
    .option("--confidence <level>", "the chance that the bound holds", confidenceLevel, 0.95)
    .addOption(byOption().default(["model"]))
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ target, confidence, ...options }) => {
      const by = await fieldsNamed(options.store, options.by);
      const limits = `target := ${literal(target)}, confidence := ${literal(confidence)}`;
      await answer(options, by, {
        ask: async (db) =>
          db.table(
            await fromModelSlices(db, `thresholds_at(${limits})`, by) ??
              `from thresholds_by(${sqlList(by)}, ${limits})`,
          ),
        brief: [
          "signal_source",
          "verdict",
          "threshold",
          "coverage",
          "risk",
          "risk_bound",
          "n",
          "error_rate",
          "n_needed",
        ],
        ifEmpty: "no episode has a forecast",
        footnote: `For an error rate of at most ${target}, with confidence ${confidence} in each row. ` +
          "It holds for tasks like these. This is advice: nothing was armed.",
      });
    });

  program.command("benefit")
    .description("weigh the monitor's path against the plain path logged beside it")
    .option("--success <utility>", "what a success is worth", utility, 1)
    .option("--withhold <utility>", "what abstaining or deferring is worth", utility, 0.5)
    .option("--failure <utility>", "what a failure is worth", utility, 0)
    .addOption(byOption().default([] as string[], "nothing"))
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ success, withhold, failure, ...options }) => {
      const by = await fieldsNamed(options.store, options.by);
      const worths = `success ${success}, withholding ${withhold}, failure ${failure}`;
      if (failure > withhold || withhold > success || failure === success) {
        throw new InputError(`utilities must run from failure through withholding up to success, found ${worths}`);
      }
      const macro = `intervention_benefit_by(${sqlList(by)}, success := ${literal(success)},
        withhold := ${literal(withhold)}, failure := ${literal(failure)})`;
      await answer(options, by, {
        ask: (db) => db.table(`from ${macro}`),
        brief: ["verdict", "n_paired", "n_changed", "exact_share"].concat(
          ["benefit", "benefit_min", "benefit_max", "benefit_low", "benefit_high", "n_needed"],
        ),
        ifEmpty: "no episode has a plain_control to compare with",
        footnote: `Utility gained per episode, with ${worths}. min and max allow for results never seen; ` +
          "low and high also for chance. Costs are in control_effects.",
      });
    });
}
