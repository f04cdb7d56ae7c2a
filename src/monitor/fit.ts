/**
 * Learns the probability of success for each task family and model, and stores the out-of-fold forecasts.
 *
 * @module
 */
import { InputError } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { readSnapshot } from "../store/snapshot.ts";
import { applyWhere, withFiltered } from "../store/where.ts";
import { type Contribution, fitSlice, type FitVerdict, type SliceFit } from "./fit_slice.ts";
import { InputTable, type StoredSlice } from "./input_table.ts";
import { chooseInputs, MOST_INPUTS, refuseTakenName, shortName, storedInputs } from "./inputs.ts";
import { CERTIFIED_COLUMNS, certify, judge, JUDGED_COLUMNS, type Judgement } from "./judge.ts";
import { storeSignal } from "./late_signals.ts";
import type { SavedMonitor, SavedSlice } from "./monitor_file.ts";
import { MONITOR_FORMAT, type Parameters } from "./score.ts";
import type { Counts } from "./slice.ts";

export interface FitOptions {
  /** The signal source of the forecasts; `fitted` by default. */
  name?: string;
  /** With neither signals nor features, every input is tried. */
  signals?: string[];
  features?: string[];
  where?: string;
  /** Asks for a monitor to save, with a threshold for this error rate. */
  target?: number;
  onProgress?: (text: string) => void;
}

export interface FitSlice extends Counts, Judgement {
  task_family: string;
  model: string | null;
  verdict: FitVerdict;
  /** What the figures named `_before` describe: the strongest signal, or else the claim of completion. */
  before: string | null;
  inputs: Contribution[];
  n_inputs_tried: number;
}

export interface FitResult {
  name: string;
  /** Undefined if the store did not change. */
  batch?: number;
  nStored: number;
  /** Forecasts of an earlier fit under this name in the same slices, which this one did not replace. */
  nLeftOver: number;
  /** Inputs beyond the limit, which were not tried. */
  nInputsLeftOut: number;
  slices: FitSlice[];
  /** Present if a target was given and some slice could be fitted. */
  monitor?: SavedMonitor;
}

interface Fitted extends Omit<SliceFit, "outOfFold" | "holdOut"> {
  labels: StoredSlice["labels"];
  before?: { input: string; isProbability: boolean };
  /** The parameters that never saw the held-out tasks. */
  blind?: { parameters: Parameters; counts: Counts };
  hasRepeats: boolean;
}

const NO_RANKING = Object.fromEntries(
  ["auroc", "auroc_claims", "auroc_within_task"].flatMap((name) =>
    ["", "_low", "_high"].map((end) => [name + end, null])
  ),
);

/** Too little data is a verdict, not an error. Calling it again replaces the forecasts. */
export function fitMonitor(store: string, options: FitOptions = {}): Promise<FitResult> {
  const { name = "fitted", signals = [], features = [], where, target, onProgress = (): void => {} } = options;
  return withFiltered(readSnapshot(store), undefined, async (db) => {
    onProgress("Reading");
    const everywhere = await storedInputs(db);
    refuseTakenName(name, everywhere);
    await applyWhere(db, where);
    const chosen = chooseInputs(where === undefined ? everywhere : await storedInputs(db), signals, features);
    if (chosen.length > MOST_INPUTS && signals.length + features.length > 0) {
      throw new InputError(`a fit takes at most ${MOST_INPUTS} inputs, found ${chosen.length}`, "Name fewer.");
    }
    const carried = [...JUDGED_COLUMNS, ...(target === undefined ? [] : CERTIFIED_COLUMNS)];
    const table = await InputTable.create(db, chosen.slice(0, MOST_INPUTS), carried);
    const fits = await fitSlices(table, target !== undefined, onProgress);

    onProgress("Judging");
    const judgements = await judge(
      db,
      fits.filter(({ before }) => before?.isProbability).map(({ labels }) => labels.slice),
      fits.some(({ hasRepeats }) => hasRepeats),
    );
    const slices = target === undefined ? [] : await slicesToSave(db, fits, target);

    onProgress("Storing");
    const forecasts = "select episode_id, after as value from _scored where after is not null";
    const nStored = await db.value(`select count(*) from (${forecasts})`);
    const nLeftOver = !await db.value<boolean>("select _has_late_signals()") ? 0 : await db.value(
      `select count(*) from (from _signals where source = $1 and _is_out_of_fold(name, kind)) as earlier
      semi join _input_slices as slices
        on earlier.task_family = slices.task_family and earlier.model is not distinct from slices.model
      anti join (${forecasts}) using (episode_id)`,
      [name],
    );
    const signal = { source: name, name: "out_of_fold", kind: "probability" } as const;
    const batch = nStored ? await storeSignal(db, "fit", signal, forecasts) : undefined;
    const { batches: { length }, hash } = db.snapshot;
    const fitted_on = { batch: length, hash: hash!, forecasts_batch: batch ?? length, where: where ?? null };
    return {
      name,
      batch,
      nStored,
      nLeftOver,
      nInputsLeftOut: Math.max(0, chosen.length - MOST_INPUTS),
      slices: fits.map((fit, index) => summary(fit, judgements[index]!)),
      monitor: slices.length ? { format: MONITOR_FORMAT, name, fitted_on, slices } : undefined,
    };
  });
}

/** Leaves the forecasts in the view `_scored`, as the columns `after`, `before` and `held_out`. */
async function fitSlices(table: InputTable, holdsOut: boolean, onProgress: (text: string) => void): Promise<Fitted[]> {
  const [after, before, heldOut] = [table.emptyColumn(), table.emptyColumn(), holdsOut && table.emptyColumn()];
  const fits: Fitted[] = [];
  for await (const slice of table.read()) {
    onProgress(`Fitting ${fits.length + 1} of ${table.slices.length}`);
    const put = (values: Float64Array, column: Float64Array): void =>
      values.forEach((value, row) => (column[slice.place[row]!] = value));
    const { outOfFold, holdOut, ...fit } = fitSlice(slice);
    const fitted: Fitted = { ...fit, labels: slice.labels, hasRepeats: fit.n_tasks < fit.n };
    fits.push(fitted);
    if (!outOfFold) continue;
    put(outOfFold, after);
    const strongest = fit.tried.find((input) => input.startsWith("signal:")) ??
      fit.tried.find((input) => input === "ending:done");
    const column = slice.inputs.find(({ input }) => input === strongest);
    if (column) {
      put(column.values, before);
      fitted.before = { input: column.input, isProbability: column.isProbability };
    }
    if (heldOut) {
      const { forecasts, ...blind } = holdOut!();
      put(forecasts, heldOut);
      fitted.blind = blind;
    }
  }
  await table.attach({ after, before, ...(heldOut ? { held_out: heldOut } : {}) });
  return fits;
}

async function slicesToSave(db: Database, fits: Fitted[], target: number): Promise<SavedSlice[]> {
  const thresholds = await certify(db, target);
  return fits.flatMap(({ labels: { slice, task_family, model }, blind, parameters, tried, n, n_success, n_tasks }) => {
    const threshold = thresholds.get(slice);
    if (!blind || !threshold) return [];
    // Only a threshold rests on the parameters. Without one, nothing is lost by learning from every task.
    const saved = threshold.verdict === "threshold_found"
      ? blind
      : { parameters: parameters!, counts: { n, n_success, n_tasks } };
    return { task_family, model, fitted_on: saved.counts, inputs: tried.toSorted(), ...saved.parameters, threshold };
  });
}

function summary(fit: Fitted, judgement: Judgement): FitSlice {
  const { labels: { task_family, model }, verdict, n, n_success, n_tasks, before, contributions, tried } = fit;
  return {
    task_family,
    model,
    verdict,
    n,
    n_success,
    n_tasks,
    before: before ? shortName(before.input) : null,
    ...judgement,
    // The success rate ranks nothing. It only differs a little from fold to fold.
    ...(verdict === "nothing_to_learn" ? NO_RANKING : {}),
    inputs: contributions,
    n_inputs_tried: tried.length,
  };
}
