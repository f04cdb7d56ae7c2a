import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { FitSlice, SavedMonitor } from "../monitor/mod.ts";
import type { Format } from "../text/formats.ts";
import { collect, formatOption, fraction, storeOption, whereOption } from "./options.ts";
import { print, printTable, say, withProgress } from "./output.ts";
import { snapshotToQuery } from "./store_notice.ts";
import { checkUserFile, writeUserFile } from "./user_file.ts";

const DEFAULT_TARGET = 0.1;

// Each list is one table that fits a terminal. The formats for programs have one row with every column.
const TABLES: Record<string, (keyof FitSlice)[]> = {
  "Calibration, where lower is better:": [
    "verdict",
    "n",
    "success_rate",
    "brier_base_rate",
    "brier_before",
    "brier",
    "ece_before",
    "ece",
  ],
  "Ranking, where 0.5 is chance: of all episodes, among claims of completion, and among repeats of one task:": [
    "before",
    "auroc_before",
    "auroc",
    "auroc_low",
    "auroc_high",
    "auroc_claims",
    "auroc_within_task",
  ],
};

export function register(program: Command): void {
  program.command("fit")
    .description("learn the probability of success from what was known before the outcome")
    .option("--signal <source>", "use this signal; with neither option, every input is tried (repeatable)", collect)
    .option("--feature <name>", "use this feature, count or cost, or the ending (repeatable)", collect)
    .option("--name <name>", "the signal under which the out-of-fold forecasts are stored", "fitted")
    .option("--out <file>", "also save a monitor for `apply`, as JSON")
    .option(
      "--target <rate>",
      `the error rate for the saved monitor's threshold (default: ${DEFAULT_TARGET})`,
      fraction,
    )
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ signal, feature, name, out, target, where, format, store }) => {
      if (target !== undefined && out === undefined) {
        throw new InputError("--target is for a saved monitor", "Add --out FILE.");
      }
      if (out !== undefined) checkUserFile(out, store);
      const { describeFit, fitMonitor, monitorText } = await import("../monitor/mod.ts");
      snapshotToQuery(store);
      const options = { name, signals: signal, features: feature, where };
      const result = await withProgress(
        "Fitting",
        (onProgress) =>
          fitMonitor(store, {
            ...options,
            target: out === undefined ? undefined : target ?? DEFAULT_TARGET,
            onProgress,
          }),
      );
      if (result.monitor) writeUserFile(out!, monitorText(result.monitor));
      await printFit(result.slices, result.monitor, format);
      describeFit(result).forEach((sentence) => say(sentence));
      if (result.monitor) {
        say(describeSaved(result.monitor, out!));
      } else if (out !== undefined) {
        say(`Nothing could be fitted, so ${out} was not written.`);
        Deno.exitCode = 1;
      }
    });
}

function describeSaved({ slices }: SavedMonitor, path: string): string {
  const { target } = slices[0]!.threshold;
  const met = slices.filter(({ threshold }) => ["threshold_found", "none_needed"].includes(threshold.verdict)).length;
  return [
    `Saved the monitor as ${path}. An error rate of at most ${target} is certified in ${met} of ${slices.length} slices`,
    met > 0 ? ", each with 95% confidence on new tasks like these." : ".",
    met < slices.length ? " More tasks, or a higher --target, may certify others." : "",
    " This is advice: nothing was armed.",
  ].join("");
}

async function printFit(slices: FitSlice[], monitor: SavedMonitor | undefined, format: Format): Promise<void> {
  const [{ toTable }, { shortName }] = await Promise.all([import("../text/formats.ts"), import("../monitor/mod.ts")]);
  const thresholds = new Map(
    monitor?.slices.map(({ task_family, model, threshold: { verdict, value, coverage, risk_bound, n_held_out } }) => [
      JSON.stringify([task_family, model]),
      { threshold_verdict: verdict, threshold: value, coverage, risk_bound, n_held_out },
    ]),
  );
  const thresholdColumns = monitor ? ["threshold_verdict", "threshold", "coverage", "risk_bound", "n_held_out"] : [];
  const rows = slices.map((slice) => ({
    ...slice,
    ...thresholds.get(JSON.stringify([slice.task_family, slice.model])),
  }));
  if (format === "csv" || format === "json") {
    return await printTable(toTable(rows, [...Object.keys(slices[0] ?? {}), ...thresholdColumns]), format);
  }

  const show = async (title: string, records: object[], columns: string[]): Promise<void> => {
    const hasValue = (record: object, column: string): boolean => Reflect.get(record, column) != null;
    const filled = records.filter((record) => columns.some((column) => hasValue(record, column)));
    if (filled.length === 0) return;
    const used = ["task_family", "model", ...columns].filter((name) => filled.some((row) => hasValue(row, name)));
    print(`${title}\n${format === "markdown" ? "\n" : ""}`);
    await printTable(toTable(filled, used), format);
    print("\n");
  };
  for (const [title, columns] of Object.entries(TABLES)) await show(title, rows, columns);
  const contributions = slices.map(({ task_family, model, inputs }) => ({
    task_family,
    model,
    inputs:
      inputs.map(({ input, direction, share }) =>
        `${shortName(input)} ${{ raises: "+", lowers: "-", known: "±" }[direction]}${Math.round(100 * share)}%`
      ).join(", ") || null,
  }));
  await show("Each input's share of the forecast; - means that more of it lowers the forecast:", contributions, [
    "inputs",
  ]);
  // A rounded threshold keeps other episodes than those that its bound is about.
  const exact = rows.map((row) => ({ ...row, threshold: row.threshold?.toString() }));
  await show("The saved monitor's thresholds, tested on the held-out tasks:", exact, thresholdColumns);
}
