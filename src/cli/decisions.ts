import { Argument, type Command, Option } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { identifier, literal } from "../store/quote.ts";
import type { Format, Table } from "../text/formats.ts";
import { printBrief } from "./brief_table.ts";
import { formatOption, fraction, numberWhere, storeOption } from "./options.ts";
import { say } from "./output.ts";

// Only what is known when the decision is taken: a slice chosen by its outcome would void every interval.
const SLICE_COLUMNS = [
  "task_family",
  "model",
  "model_family",
  "route",
  "decision_seam",
  "knowledge_boundary",
  "run_id",
  "monitor_version",
  "config_hash",
] as const;

const byOption = (): Option<"--by <column...>"> =>
  new Option("--by <column...>", "what to slice by, beside the task family").choices(
    SLICE_COLUMNS as readonly string[],
  );
const utility = numberWhere("a number from 0 to 1", (value) => value >= 0 && value <= 1);
const confidenceLevel = numberWhere("above 0.5 and below 1, such as 0.95", (value) => value > 0.5 && value < 1);
const slicing = (by: readonly string[]): string =>
  `[${[...new Set(by)].filter((name) => name !== "task_family").map(literal)}]`;

export function register(program: Command): void {
  program.command("thresholds")
    .description("advise where to abstain so that the error rate stays under a target")
    .option("--target <rate>", "the highest acceptable error rate among the episodes kept", fraction, 0.1)
    .option("--confidence <level>", "the chance that the bound holds", confidenceLevel, 0.95)
    .addOption(byOption().default(["model"]))
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ target, confidence, by, format, store }) => {
      const macro = `thresholds_by(${slicing(by)}, target := ${literal(target)}, confidence := ${literal(confidence)})`;
      await answer(store, format, (db) => db.table(`from ${macro}`), {
        brief: [...by, "signal_source", "verdict", "threshold", "coverage", "risk", "risk_bound", "n", "error_rate"],
        ifEmpty: "no episode has a forecast",
        footnote: `For an error rate of at most ${target}, with confidence ${confidence} in each row. ` +
          "It holds for tasks like these. This is advice: nothing was armed.",
      });
    });

  program.command("compare")
    .description("compare two signals on their common episodes, or two models on their common tasks")
    .addArgument(new Argument("<what>", "what to compare").choices(["signals", "models"] as const))
    .argument("[a]", "a signal source or model; by default, every pair is compared")
    .argument("[b]", "the other; by default, each of the others")
    .addOption(byOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (what, a, b, { by = what === "signals" ? ["model"] : [], format, store }) => {
      if (a !== undefined && a === b) throw new InputError(`both sides are ${shown(a)}`, "Name two different ones.");
      if (what === "models" && by.some((name) => name.startsWith("model"))) {
        throw new InputError("models cannot be compared within a model or model family", "Leave it out of --by.");
      }
      await answer(store, format, async (db) => {
        await refuseUnknown(db, what === "signals" ? "signal_source" : "model", [a, b]);
        return await db.table(`from compare_${what}(${literal(a)}, ${literal(b)}, ${slicing(by)})`);
      }, {
        brief: [...by, "signal_source", "signal_a", "signal_b", "model_a", "model_b", "n", "n_rarer"].concat(
          ["ranking_verdict", "auroc_difference", "auroc_difference_low", "auroc_difference_high"],
          ["calibration_verdict", "ece_difference", "ece_difference_low", "ece_difference_high"],
        ),
        ifEmpty: what === "signals"
          ? "no resolved episode has both signals"
          : "no task_id has a resolved forecast from both models; `import table` sets it with --task-id",
        footnote: "Differences are a minus b: a higher AUROC and a lower ECE are better. " +
          "A ranking verdict needs 30 of the rarer outcome (n_rarer). Each 95% interval stands alone.",
      });
    });

  program.command("benefit")
    .description("weigh the monitor's path against the plain path logged beside it")
    .option("--success <utility>", "what a success is worth", utility, 1)
    .option("--withhold <utility>", "what abstaining or deferring is worth", utility, 0.5)
    .option("--failure <utility>", "what a failure is worth", utility, 0)
    .addOption(byOption().default([] as string[], "nothing"))
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ success, withhold, failure, by, format, store }) => {
      const worths = `success ${success}, withholding ${withhold}, failure ${failure}`;
      if (failure > withhold || withhold > success || failure === success) {
        throw new InputError(`utilities must run from failure through withholding up to success, found ${worths}`);
      }
      const macro = `intervention_benefit_by(${slicing(by)}, success := ${literal(success)},
        withhold := ${literal(withhold)}, failure := ${literal(failure)})`;
      await answer(store, format, (db) => db.table(`from ${macro}`), {
        brief: [...by, "verdict", "n_paired", "n_changed", "exact_share"].concat(
          ["benefit", "benefit_min", "benefit_max", "benefit_low", "benefit_high"],
        ),
        ifEmpty: "no episode has a plain_control to compare with",
        footnote: `Utility gained per episode, with ${worths}. min and max allow for results never seen; ` +
          "low and high also for chance. Costs are in control_effects.",
      });
    });
}

async function answer(
  store: string,
  format: Format,
  ask: (db: Database) => Promise<Table>,
  { brief, ifEmpty, footnote }: { brief: string[]; ifEmpty: string; footnote: string },
): Promise<void> {
  const { withStore } = await import("../store/database.ts");
  const table = await withStore(store, ask);
  const hasSynthetic = table.rows.some((row) => row[table.columns.indexOf("is_synthetic")]);
  await printBrief(table, format, ["task_family", ...brief, ...(hasSynthetic ? ["is_synthetic"] : [])]);
  say(table.rows.length ? footnote : `Nothing to show in ${store}: ${ifEmpty}.`);
}

async function refuseUnknown(db: Database, column: string, names: (string | undefined)[]): Promise<void> {
  if (names.every((name) => name === undefined)) return;
  const { rows } = await db.table(`select distinct ${identifier(column)} as name from forecasts order by name`);
  const known = rows.flat().filter((name) => name !== null);
  const unknown = names.find((name) => name !== undefined && !known.includes(name));
  if (unknown === undefined) return;
  throw new InputError(
    `no forecast has the ${column} ${shown(unknown)}`,
    `The store has ${known.slice(0, 20).map(shown).join(", ") || "none"}${known.length > 20 ? " and more" : ""}.`,
  );
}
