import { type Command, Option } from "@commander-js/extra-typings";
import { isAllowedPadding, METAD_LIMITS, PADDING_RANGE } from "../../bench/metad/limits.ts";
import { InputError } from "../errors.ts";
import { collect, formatOption, numberWhere, seedOption, wholeFrom } from "./options.ts";
import { printTable, say } from "./output.ts";

/** `--resamples`, for the interval of the M-ratio. */
export function resamplesOption() {
  return new Option("--resamples <n>", "bootstrap resamples for the M-ratio's interval; 0 for none")
    .argParser(
      numberWhere("0, or a whole number from 199 to 100000", (n) => n === 0 || (n % 1 === 0 && n >= 199 && n <= 1e5)),
    )
    .default(999);
}

export function register(program: Command): void {
  program.command("metad")
    .description("fit meta-d′ and the M-ratio to a controlled task with two classes")
    .argument("[file]", "a table with one trial a row")
    .addOption(
      new Option("--counts <file>", "instead, a JSON array of {name, nR_S1, nR_S2, padding?}; - is stdin")
        .conflicts(["levels", "stimulus", "response", "rating", "by"]),
    )
    .option("--levels <k>", "ratings run from 1 to this", wholeFrom(2, METAD_LIMITS.levels))
    .option("--stimulus <column>", "the true class", "stimulus")
    .option("--response <column>", "the class answered", "response")
    .option("--rating <column>", "the confidence rating", "rating")
    .option("--by <column>", "fit each value of this column apart (repeatable)", collect)
    .option("--padding <x>", "added to every cell (default: 1/(2k))", numberWhere(PADDING_RANGE, isAllowedPadding))
    .addOption(resamplesOption())
    .addOption(seedOption("seeds the bootstrap"))
    .addOption(formatOption())
    .action(async (file, { counts, levels, by = [], padding, resamples, seed, format, ...columns }) => {
      if ((file === undefined) === (counts === undefined)) {
        throw new InputError(
          "give either a file of trials or --counts FILE",
          "meta-d′ holds only for controlled tasks with two classes, so it never reads the store's episodes.",
        );
      }
      if (file !== undefined && levels === undefined) {
        throw new InputError("--levels is missing", "Declare the scale, such as --levels 4 for ratings from 1 to 4.");
      }
      const tables = counts === undefined
        ? await (await import("../../bench/metad/read_trials.ts")).readTrials(file!, {
          ...columns,
          by,
          levels: levels!,
        })
        : await (await import("../../bench/metad/read_counts.ts")).readCounts(counts);
      const { estimateTables } = await import("../../bench/metad/estimate_tables.ts");
      const { table, notes } = estimateTables(tables, counts === undefined ? by : ["name"], {
        padding,
        resamples,
        seed,
      });
      await printTable(table, format);
      for (const note of notes) say(`warning: ${note}`);
    });
}
