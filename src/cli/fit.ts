import type { Command } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import type { FitSlice, SavedFit, SavedMonitor, SavedSlice } from "../monitor/mod.ts";
import type { Format } from "../text/formats.ts";
import { collect, formatOption, fraction, isForPrograms, storeOption, whereOption } from "./options.ts";
import { print, printRecords, say, withProgress } from "./output.ts";
import { snapshotToQuery } from "./stores.ts";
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
  "Ranking, where 0.5 is chance: of all answers, of new tasks, and among repeats of one task:": [
    "before",
    "auroc_before",
    "auroc",
    "auroc_low",
    "auroc_high",
    "auroc_without_record",
    "auroc_within_task",
  ],
};

export function register(program: Command): void {
  program.command("fit")
    .description("learn how likely an answer is to be right, from what was known before its outcome")
    .option("--signal <source>", "use this signal; with neither option, every input is tried (repeatable)", collect)
    .option("--feature <name>", "use this feature, count or cost, `record` or `evidence` (repeatable)", collect)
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
      const options = {
        name,
        signals: signal,
        features: feature,
        where,
        target: out ? target ?? DEFAULT_TARGET : undefined,
      };
      const result = await withProgress("Fitting", (onProgress) => fitMonitor(store, { ...options, onProgress }));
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
  const isMet = (fit?: SavedFit): boolean => ["threshold_found", "none_needed"].includes(fit?.threshold.verdict ?? "");
  const met = slices.filter(isMet).length;
  const byRecord = slices.filter((slice) => isMet(slice.with_record)).length;
  return [
    `Saved the monitor as ${path}. An error rate of at most ${target} is certified in ${met} of ${slices.length} slices`,
    " for new tasks like these",
    slices.some(({ with_record }) => with_record) ? `, and in ${byRecord} for tasks with a record` : "",
    met + byRecord > 0 ? ", each with 95% confidence." : ".",
    met < slices.length ? " More tasks, or a higher --target, may certify others." : "",
    " This is advice: nothing was armed.",
  ].join("");
}

function thresholdFigures(fit: SavedFit | undefined, suffix: string): Record<string, unknown> {
  const { verdict, value, coverage, risk_bound, n_held_out } = fit?.threshold ?? {};
  const figures = { threshold_verdict: verdict, threshold: value, coverage, risk_bound, n_held_out };
  return Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name + suffix, figure]));
}

async function printFit(slices: FitSlice[], monitor: SavedMonitor | undefined, format: Format): Promise<void> {
  const { shortName } = await import("../monitor/mod.ts");
  const saved = new Map(monitor?.slices.map((slice) => [JSON.stringify([slice.task_family, slice.model]), slice]));
  const savedOf = ({ task_family, model }: FitSlice): SavedSlice | undefined =>
    saved.get(JSON.stringify([task_family, model]));
  if (isForPrograms(format)) {
    const rows = slices.map((slice) => ({
      ...slice,
      ...monitor && thresholdFigures(savedOf(slice), ""),
      ...monitor && thresholdFigures(savedOf(slice)?.with_record, "_with_record"),
    }));
    return await printRecords(rows, format);
  }

  const show = async (title: string, records: object[], columns: string[]): Promise<void> => {
    const hasValue = (record: object, column: string): boolean => Reflect.get(record, column) != null;
    const filled = records.filter((record) => columns.some((column) => hasValue(record, column)));
    if (filled.length === 0) return;
    const used = ["task_family", "model", ...columns].filter((name) => filled.some((row) => hasValue(row, name)));
    print(`${title}\n${format === "table" ? "" : "\n"}`);
    await printRecords(filled, format, used);
    print("\n");
  };
  for (const [title, columns] of Object.entries(TABLES)) await show(title, slices, columns);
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
  const showThresholds = (title: string, fitOf: (slice?: SavedSlice) => SavedFit | undefined): Promise<void> => {
    const rows = slices.map((slice) => {
      const fit = fitOf(savedOf(slice));
      // A rounded threshold keeps other episodes than those that its bound is about.
      return { ...slice, ...thresholdFigures(fit, ""), threshold: fit?.threshold.value?.toString() };
    });
    return show(
      `The saved thresholds ${title}, tested on held-out tasks:`,
      rows,
      Object.keys(thresholdFigures(undefined, "")),
    );
  };
  await showThresholds("for new tasks", (slice) => (slice?.inputs.length ? slice : undefined));
  await showThresholds("for tasks with a record", (slice) => slice?.with_record);
}
