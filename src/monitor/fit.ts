/**
 * Learns how likely an answer is to be right, for each task family and model, and stores the out-of-fold forecasts.
 *
 * @module
 */
import { InputError } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { readSnapshot } from "../store/snapshot.ts";
import { withFiltered } from "../store/where.ts";
import { type Contribution, type FitVerdict, fitWithoutRecord, fitWithRecord, type SliceFit } from "./fit_slice.ts";
import { ANSWERS, InputTable, type StoredSlice } from "./input_table.ts";
import { chooseInputs, MOST_INPUTS, refuseTakenName, shortName, storedInputs } from "./inputs.ts";
import { CERTIFIED_COLUMNS, certify, judge, JUDGED_COLUMNS, type Judgement } from "./judge.ts";
import { storeForecasts, withoutRecord } from "./late_signals.ts";
import type { SavedFit, SavedMonitor, SavedSlice } from "./monitor_file.ts";
import { MONITOR_FORMAT, type Parameters } from "./score.ts";
import type { Counts } from "./slice.ts";

export interface FitOptions {
  /** The batch with which this fit is to be undone. */
  partOf?: number;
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
  /** Whether the fit rests on the task's record. Its figures are then those of the answers that have one. */
  uses_record: boolean;
  /** What the figures named `_before` describe: the strongest signal. */
  before: string | null;
  inputs: Contribution[];
  n_inputs_tried: number;
}

export interface FitResult {
  name: string;
  /** Undefined if the store did not change. */
  batch?: number;
  /** The forecasts under `name`, and those beside them that use no record. */
  nStored: number;
  nWithoutRecord: number;
  /** Episodes that were left out because they gave no answer. */
  nNoAnswer: number;
  /** Inputs beyond the limit, which were not tried. */
  nInputsLeftOut: number;
  slices: FitSlice[];
  /** Present if a target was given and some slice could be fitted. */
  monitor?: SavedMonitor;
}

/** A fit without its forecasts. `blind` has the parameters that never saw the held-out tasks. */
type Fit = Omit<SliceFit, "outOfFold" | "holdOut"> & { blind?: { parameters: Parameters; counts: Counts } };

interface SliceFits {
  labels: StoredSlice["labels"];
  withoutRecord: Fit;
  /** Present where the record helps. */
  withRecord?: Fit;
  before?: { input: string; isProbability: boolean };
}

const mainFit = (fits: SliceFits): Fit => fits.withRecord ?? fits.withoutRecord;
/** A condition on the column `slice`. */
const among = (fits: SliceFits[]): string => `slice in (${[-1, ...fits.map(({ labels }) => labels.slice)]})`;

const DEFAULT_NAME = "fitted";

/** Whether a fit under the default name could say anything new. One that a user has just made is left alone. */
export async function needsFit(store: string): Promise<boolean> {
  const snapshot = readSnapshot(store);
  const newest = snapshot.batches.at(-1);
  if (!newest) return false;
  if (newest.source !== "fit" && newest.source !== "apply") return true;
  return await withFiltered(
    snapshot,
    undefined,
    (db) =>
      db.value<boolean>("select bool_and(is_current) is not true from fitted_signals where signal_source = $1", [
        DEFAULT_NAME,
      ]),
  );
}

/** Too little data is a verdict, not an error. Calling it again replaces the forecasts. */
export function fitMonitor(store: string, options: FitOptions = {}): Promise<FitResult> {
  const { name = DEFAULT_NAME, signals = [], features = [], where, target, onProgress = (): void => {} } = options;
  return withFiltered(readSnapshot(store), where, async (db) => {
    onProgress("Reading");
    await refuseTakenName(db, name);
    const chosen = chooseInputs(await storedInputs(db), signals, features);
    if (chosen.length > MOST_INPUTS && signals.length + features.length > 0) {
      throw new InputError(`a fit takes at most ${MOST_INPUTS} inputs, found ${chosen.length}`, "Name fewer.");
    }
    const carried = [...JUDGED_COLUMNS, ...(target === undefined ? [] : CERTIFIED_COLUMNS)];
    const table = await InputTable.create(db, chosen.slice(0, MOST_INPUTS), carried, ANSWERS);
    const fits = await fitSlices(table, target !== undefined, onProgress);

    onProgress("Judging");
    const judgements = await judge(
      db,
      among(fits.filter(({ before }) => before?.isProbability)),
      fits.map(mainFit).some(({ n, n_tasks }) => n_tasks < n),
    );
    const slices = target === undefined ? [] : await slicesToSave(db, fits, target);

    onProgress("Storing");
    const stored = await storeFits(db, fits, name, options.partOf);
    const { batches: { length }, hash } = db.snapshot;
    const fitted_on = { batch: length, hash: hash!, forecasts_batch: stored.batch ?? length, where: where ?? null };
    return {
      name,
      ...stored,
      nNoAnswer: await db.value("select count(*) from episodes") - table.length,
      nInputsLeftOut: Math.max(0, chosen.length - MOST_INPUTS),
      slices: fits.map((fit, index) => summary(fit, judgements[index]!)),
      monitor: slices.length ? { format: MONITOR_FORMAT, name, fitted_on, slices } : undefined,
    };
  });
}

/**
 * Leaves the forecasts in the view `_scored`: those of the main fit as `after`, those of the fit beside it as
 * `without_record`, and on request the forecasts of the held-out tasks by the fits without and with the record.
 */
async function fitSlices(
  table: InputTable,
  holdsOut: boolean,
  onProgress: (text: string) => void,
): Promise<SliceFits[]> {
  const names = ["before", "after", "without_record", ...holdsOut ? ["held_out", "held_out_with_record"] : []];
  const columns = Object.fromEntries(names.map((name) => [name, table.emptyColumn()]));
  const all: SliceFits[] = [];
  for await (const slice of table.read()) {
    onProgress(`Fitting ${all.length + 1} of ${table.slices.length}`);
    const put = (column: string, values?: Float64Array): void =>
      values?.forEach((value, row) => (columns[column]![slice.place[row]!] = value));
    const keep = ({ outOfFold, holdOut, ...fit }: SliceFit, column: string, heldOutColumn: string): Fit => {
      put(column, outOfFold);
      if (!holdsOut || !holdOut) return fit;
      const { forecasts, ...blind } = holdOut();
      put(heldOutColumn, forecasts);
      return { ...fit, blind };
    };
    const withRecord = fitWithRecord(slice);
    const fits: SliceFits = {
      labels: slice.labels,
      withRecord: withRecord && keep(withRecord, "after", "held_out_with_record"),
      withoutRecord: keep(fitWithoutRecord(slice), withRecord ? "without_record" : "after", "held_out"),
    };
    all.push(fits);
    const { tried, parameters } = mainFit(fits);
    const strongest = tried.find((input) => input.startsWith("signal:"));
    const column = slice.inputs.find(({ input }) => input === strongest);
    if (!parameters || !column) continue;
    // Before and after are compared on the same answers.
    put("before", column.values.map((value, row) => (Number.isNaN(withRecord?.outOfFold?.[row]) ? NaN : value)));
    fits.before = { input: column.input, isProbability: column.isProbability };
  }
  await table.attach(columns);
  return all;
}

/** A fit that learned nothing stores nothing, and takes back what an earlier one stored for that model. */
async function storeFits(
  db: Database,
  fits: SliceFits[],
  name: string,
  partOf?: number,
): Promise<Pick<FitResult, "batch" | "nStored" | "nWithoutRecord">> {
  const [main, beside] = [literal(name), literal(withoutRecord(name))];
  const rows = `
    select episode_id, ${main} as source, ${among(fits.filter((one) => one.withRecord))} as uses_record, after as value
    from _scored where ${among(fits.filter((one) => mainFit(one).verdict === "fitted"))}
    union all
    select episode_id, ${beside}, false, without_record
    from _scored where ${among(fits.filter((one) => one.withRecord && one.withoutRecord.verdict === "fitted"))}`;
  const withdrawn = `
    from (from _fitted_rows where source in (${main}, ${beside}) and _is_out_of_fold(name, kind))
    join stored_episodes as episode using (episode_id)
    semi join (select distinct task_family, model from episodes) as fitted
      on episode.task_family = fitted.task_family and episode.model is not distinct from fitted.model
    anti join (${rows}) using (episode_id, source)`;
  const [counts] = await db.rows<{ nStored: number; nWithoutRecord: number }>(`
    select count(value) filter (source = ${main}) as "nStored", count(value) - "nStored" as "nWithoutRecord" from (${rows})`);
  return {
    ...counts!,
    batch: await storeForecasts(db, { command: "fit", maker: "out_of_fold", rows, withdrawn, partOf }),
  };
}

async function slicesToSave(db: Database, fits: SliceFits[], target: number): Promise<SavedSlice[]> {
  const thresholds = await certify(db, "held_out", target);
  const recordThresholds = fits.some((one) => one.withRecord) && await certify(db, "held_out_with_record", target);
  const claiming = await db.value<number[] | null>("select list(distinct slice) from _scored where ending = 'done'");
  const uncertified = { verdict: "insufficient_evidence", value: null, target, confidence: 0.95 } as const;
  const saved = ({ blind, parameters, tried, n, n_success, n_tasks }: Fit, found?: SavedFit["threshold"]): SavedFit => {
    const threshold = found ?? { ...uncertified, coverage: null, risk_bound: null, n_held_out: 0 };
    // Only a threshold rests on the parameters. Without one, nothing is lost by learning from every task.
    const kept = threshold.verdict === "threshold_found" ? blind! : { parameters, counts: { n, n_success, n_tasks } };
    const inputs = parameters ? tried.toSorted() : [];
    return { fitted_on: kept.counts, inputs, intercept: 0, terms: [], ...kept.parameters, threshold };
  };
  return fits.filter((one) => mainFit(one).parameters).map(({ labels, withoutRecord, withRecord }) => ({
    task_family: labels.task_family,
    model: labels.model,
    makes_claims: claiming?.includes(labels.slice) ?? false,
    ...saved(withoutRecord, thresholds.get(labels.slice)),
    ...withRecord && recordThresholds && { with_record: saved(withRecord, recordThresholds.get(labels.slice)) },
  }));
}

function summary(fits: SliceFits, judgement: Judgement): FitSlice {
  const { verdict, n, n_success, n_tasks, contributions, tried } = mainFit(fits);
  const rate = n_success / n;
  return {
    task_family: fits.labels.task_family,
    model: fits.labels.model,
    verdict,
    uses_record: fits.withRecord !== undefined,
    n,
    n_success,
    n_tasks,
    before: fits.before ? shortName(fits.before.input) : null,
    ...judgement,
    // No forecast does better than the success rate, and that ranks nothing.
    ...verdict === "nothing_to_learn" &&
      { success_rate: rate, brier_base_rate: rate * (1 - rate), brier: rate * (1 - rate) },
    inputs: contributions,
    n_inputs_tried: tried.length,
  };
}
