/**
 * Fits one task family and model: out-of-fold forecasts, and the parameters that a monitor file may hold.
 *
 * @module
 */
import { assignFolds, FOLDS } from "./folds.ts";
import { Design } from "./learn.ts";
import { moments } from "./scales.ts";
import type { Parameters } from "./score.ts";
import { countOutcomes, type Counts, type Rows, rowsWhere, type Slice } from "./slice.ts";

/** The number of tasks that every verdict needs. */
export const LEAST_TASKS = 30;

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
  /** NaN for an episode without any input. */
  outOfFold?: Float64Array;
  /** Learns without the held-out tasks, and forecasts those. */
  holdOut?: () => { parameters: Parameters; counts: Counts; forecasts: Float64Array };
}

export function fitSlice(given: Slice): SliceFit {
  const { task, y } = given;
  const resolved = rowsWhere(y.length, (row) => !Number.isNaN(y[row]));
  const looked = resolved.length ? resolved : rowsWhere(y.length, () => true);
  const inputs = given.inputs.filter(({ values }) => looked.some((row) => !Number.isNaN(values[row])));
  const slice = { task, y, inputs };
  const hasInput = new Uint8Array(y.length);
  for (const { values } of inputs) {
    for (let row = 0; row < y.length; row++) hasInput[row]! |= +!Number.isNaN(values[row]);
  }
  const forecastable = (holds: (row: number) => boolean): Rows =>
    rowsWhere(y.length, (row) => hasInput[row] === 1 && holds(row));
  const training = (holds: (row: number) => boolean): Rows =>
    forecastable((row) => !Number.isNaN(y[row]) && holds(row));

  const rows = inputs.length ? training(() => true) : resolved;
  const counts = countOutcomes(slice, rows);
  const unfitted = { ...counts, tried: inputs.map(({ input }) => input), contributions: [] };
  if (inputs.length === 0) return { ...unfitted, verdict: "no_inputs" };
  if (counts.n_tasks < LEAST_TASKS) return { ...unfitted, verdict: "too_little_data" };

  const design = new Design(slice, rows);
  const parameters = design.learn(rows);
  const hasLearned = parameters.terms.length > 0;
  const folds = assignFolds(slice, rows);
  const outOfFold = new Float64Array(y.length).fill(NaN);
  for (let fold = 0; fold < FOLDS; fold++) {
    const others = training((row) => folds[task[row]!] !== fold);
    const learned = hasLearned ? design.learn(others) : design.baseRate(others);
    design.forecast(learned, forecastable((row) => folds[task[row]!] === fold), outOfFold, LOG_ODDS_STEP);
  }
  return {
    ...counts,
    verdict: hasLearned ? "fitted" : "nothing_to_learn",
    tried: [...new Set([...design.byStrength(rows), ...unfitted.tried])],
    contributions: contributions(design, parameters, rows),
    parameters,
    outOfFold,
    holdOut() {
      // Tasks are numbered in the order of a hash, so no outcome has a say in which are held out.
      const kept = training((row) => task[row]! % HELD_OUT !== 0);
      const blind = new Design(slice, kept);
      const [parameters, forecasts] = [blind.learn(kept), new Float64Array(y.length).fill(NaN)];
      blind.forecast(parameters, forecastable((row) => task[row]! % HELD_OUT === 0), forecasts);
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
