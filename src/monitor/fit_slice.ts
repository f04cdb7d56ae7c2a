/**
 * Fits one task family and model: out-of-fold forecasts, and the parameters that a monitor file may hold.
 *
 * @module
 */
import { EARLIER_RUNS, isRecord } from "./inputs.ts";
import { Design } from "./learn.ts";
import { moments } from "./scales.ts";
import type { Parameters } from "./score.ts";
import { countOutcomes, type Counts, type InputColumn, type Rows, rowsWhere, type Slice } from "./slice.ts";

/** The number of tasks that every verdict needs. */
export const LEAST_TASKS = 30;

const FOLDS = 5;

/** One task in this many is kept from a saved monitor, to certify its threshold. */
const HELD_OUT = 3;

/** Far finer than any fit is accurate. With fewer distinct forecasts, every query on them is quicker. */
const LOG_ODDS_STEP = 0.002;

export type FitVerdict = "fitted" | "nothing_to_learn" | "too_little_data" | "no_inputs";

export interface Contribution {
  input: string;
  /** Whether a higher value makes success more or less likely; `known` if all that matters is whether it is there. */
  direction: "raises" | "lowers" | "known";
  /** The standard deviation of what it adds to the log-odds. */
  effect: number;
  /** Its part of the sum of the effects. */
  share: number;
}

export interface SliceFit extends Counts {
  verdict: FitVerdict;
  /** The inputs that some resolved episode has, the strongest first. */
  tried: string[];
  contributions: Contribution[];
  /** From all resolved episodes. Undefined, like the rest, where nothing was fitted. */
  parameters?: Parameters;
  /** NaN for an episode without any input. Undefined also where nothing was learned. */
  outOfFold?: Float64Array;
  /** Learns without the held-out tasks, and forecasts those. */
  holdOut?: () => { parameters: Parameters; counts: Counts; forecasts: Float64Array };
}

export function fitWithoutRecord(slice: Slice): SliceFit {
  const known = knownInputs(slice);
  const inputs = known.filter(({ input }) => !isRecord(input));
  const fit = fitRows({ ...slice, inputs }, anyKnown(inputs, slice.y.length));
  if (inputs.length > 0 || known.length === 0) return fit;
  // The record was all there is to try.
  return { ...fit, verdict: fit.n_tasks < LEAST_TASKS ? "too_little_data" : "nothing_to_learn" };
}

/** The fit of the answers whose task has a record; undefined unless the record beats chance and adds to the rest. */
export function fitWithRecord(slice: Slice): SliceFit | undefined {
  const inputs = knownInputs(slice);
  const telling = inputs.filter((record) => {
    if (!isRecord(record.input)) return false;
    const rows = rowsWhere(slice.y.length, (row) => !Number.isNaN(record.values[row]! + slice.y[row]!));
    return new Design({ ...slice, inputs: [record] }, rows).beatsChance(rows, inputs.length);
  });
  if (telling.length === 0) return;
  const used = inputs.filter((one) => !isRecord(one.input) || telling.includes(one));
  const fit = fitRows({ ...slice, inputs: used }, anyKnown(telling, slice.y.length));
  return fit.parameters?.terms.some(({ input }) => isRecord(input)) ? fit : undefined;
}

/** The inputs that some episode with an outcome has, or any episode if none has an outcome. */
function knownInputs({ y, inputs }: Slice): InputColumn[] {
  const hasOutcomes = y.some((label) => !Number.isNaN(label));
  return inputs.filter(({ values }) =>
    values.some((value, row) => !Number.isNaN(value) && !(hasOutcomes && Number.isNaN(y[row])))
  );
}

function anyKnown(inputs: InputColumn[], length: number): Uint8Array {
  const isKnown = new Uint8Array(length);
  for (const { values } of inputs) {
    for (let row = 0; row < length; row++) isKnown[row]! |= +!Number.isNaN(values[row]);
  }
  return isKnown;
}

/** Tasks are numbered in the order of a hash, so no outcome has a say in their folds, or in which are held out. */
function fitRows(slice: Slice, isEligible: Uint8Array): SliceFit {
  const { task, y, inputs } = slice;
  const eligible = (holds: (row: number) => boolean): Rows =>
    rowsWhere(y.length, (row) => isEligible[row] === 1 && holds(row));
  const training = (holds: (row: number) => boolean): Rows => eligible((row) => !Number.isNaN(y[row]) && holds(row));

  const rows = inputs.length ? training(() => true) : rowsWhere(y.length, (row) => !Number.isNaN(y[row]));
  const counts = countOutcomes(slice, rows);
  const unfitted = { ...counts, tried: inputs.map(({ input }) => input), contributions: [] };
  if (inputs.length === 0) return { ...unfitted, verdict: "no_inputs" };
  if (counts.n_tasks < LEAST_TASKS) return { ...unfitted, verdict: "too_little_data" };

  const design = new Design(slice, rows);
  const hasLearned = design.beatsChance(rows);
  const parameters = hasLearned ? design.learn(rows) : design.baseRate(rows);
  const outOfFold = hasLearned ? new Float64Array(y.length).fill(NaN) : undefined;
  // Later runs of a task carry its outcomes in this input, so that even its scale must come from other tasks.
  const carriesOutcomes = inputs.some(({ input }) => input === EARLIER_RUNS);
  for (let fold = 0; outOfFold && fold < FOLDS; fold++) {
    const others = training((row) => task[row]! % FOLDS !== fold);
    const own = carriesOutcomes ? new Design(slice, others) : design;
    own.forecast(own.learn(others), eligible((row) => task[row]! % FOLDS === fold), outOfFold, LOG_ODDS_STEP);
  }
  return {
    ...counts,
    verdict: hasLearned ? "fitted" : "nothing_to_learn",
    tried: [...new Set([...design.byStrength(rows), ...unfitted.tried])],
    contributions: contributions(design, parameters, rows),
    parameters,
    outOfFold,
    holdOut() {
      const kept = training((row) => task[row]! % HELD_OUT !== 0);
      const blind = new Design(slice, kept);
      const parameters = hasLearned ? blind.learn(kept) : blind.baseRate(kept);
      const forecasts = new Float64Array(y.length).fill(NaN);
      blind.forecast(parameters, eligible((row) => task[row]! % HELD_OUT === 0), forecasts);
      return { parameters, counts: countOutcomes(slice, kept), forecasts };
    },
  };
}

function contributions(design: Design, { terms }: Parameters, rows: Rows): Contribution[] {
  const places = rowsWhere(rows.length, () => true);
  const effects = terms.map((term) => moments(design.contributions(term, rows), places).sd);
  const total = effects.reduce((a, b) => a + b, 0);
  return terms.map(({ input, y }, index): Contribution => ({
    input,
    direction: y.at(-1)! > y[0]! ? "raises" : y.at(-1)! < y[0]! ? "lowers" : "known",
    effect: effects[index]!,
    share: total > 0 ? effects[index]! / total : 0,
  })).sort((a, b) => b.effect - a.effect);
}
