/**
 * Learns the parameters of a monitor from some rows of a slice.
 *
 * @module
 */
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import { fitIsotonic } from "./isotonic.ts";
import { eliminate, fitLogistic } from "./logistic.ts";
import { type ScaledInput, scaleInput } from "./scales.ts";
import { contribution, type Parameters, probabilityOf, type Term } from "./score.ts";
import { countOutcomes, type Rows, type Slice } from "./slice.ts";

/** The chance that inputs without any information are taken to have some. */
const FALSE_ALARM = 0.05;
/** Inputs are tried in the order of their own strength. */
const MOST_COLUMNS = 16;
/** A normal prior on each standardised weight, with this precision. */
const PENALTY = 5;
/** The squared Wald statistic that a column needs to stay, where no task repeats. */
const LEAST_STRENGTH = 3;
/** With more rows, Newton's method starts from a fit to this many. */
const FIRST_ROWS = 2000;
/** With fewer tasks, a free curve follows noise. */
const TASKS_FOR_CURVE = 500;

/** A standardised column of the regression: an input's value, or whether it is unknown. */
interface Column {
  of: ScaledInput;
  isMissingness: boolean;
  values: Float64Array;
}

interface Ranked {
  column: Column;
  z: number;
  designEffect: number;
}

/** A slice's inputs on their scales. No outcome goes into it. */
export class Design {
  readonly inputs: ScaledInput[];
  readonly #columns: Column[];
  readonly #rankings = new WeakMap<Rows, Ranked[]>();

  constructor(private readonly slice: Slice, rows: Rows) {
    this.inputs = slice.inputs.flatMap((input) => scaleInput(input, rows) ?? []);
    this.#columns = this.inputs.flatMap((of) => {
      const column = (isMissingness: boolean): Column => {
        const values = new Float64Array(of.values.length);
        for (let row = 0; row < values.length; row++) values[row] = standardised(of, isMissingness, of.values[row]!);
        return { of, isMissingness, values };
      };
      return [...(of.sd > 0 && of.sd < Infinity ? [column(false)] : []), ...(of.missingShare ? [column(true)] : [])];
    });
  }

  /** Whether some input says more about the outcomes of `rows` than the best of so many useless ones would. */
  beatsChance(rows: Rows, nTried: number = this.#columns.length): boolean {
    const [best] = this.#ranked(rows);
    return best !== undefined && Math.abs(best.z) >= -normalQuantile(FALSE_ALARM / 2 / nTried, 0, 1);
  }

  /** Every one of `rows` has an outcome, and no other outcome has any part in the result. */
  learn(rows: Rows): Parameters {
    const { y } = this.slice;
    const { n_tasks } = countOutcomes(this.slice, rows);
    const { intercept } = this.baseRate(rows);
    const ranked = this.#ranked(rows).filter(({ z }) => z !== 0).slice(0, MOST_COLUMNS);
    const tried = ranked.map(({ column }) => column);
    if (tried.length === 0) return { intercept, terms: [] };
    const fit = (columns: Column[], start: number[], on = rows): ReturnType<typeof fitLogistic> =>
      fitLogistic(columns.map(({ values }) => values), y, on, PENALTY, start);
    const flat = [intercept, ...tried.map(() => 0)];
    const stride = Math.floor(rows.length / FIRST_ROWS);
    const few = rows.filter((_, at) => at % stride === 0);
    const { n, n_success } = countOutcomes(this.slice, few);
    const full = fit(tried, stride > 3 && n_success > 0 && n_success < n ? fit(tried, flat, few).weights : flat);
    const { kept, weights: start } = eliminate(full, ranked.map(({ designEffect }) => LEAST_STRENGTH * designEffect));
    const columns = kept.map((index) => tried[index]!);
    const { weights } = kept.length < tried.length ? fit(columns, start) : full;
    const terms = this.inputs.filter((input) => columns.some(({ of }) => of === input))
      .map((input) => straightTerm(input, columns, weights.slice(1)));
    const [{ of, isMissingness }] = columns as [Column];
    const known = columns.length === 1 && !isMissingness && n_tasks * (1 - of.missingShare) >= TASKS_FOR_CURVE &&
      rows.filter((row) => !Number.isNaN(of.values[row]));
    if (!known) return { intercept: weights[0]!, terms };
    const curve = fitIsotonic(of.values, y, known, Math.sign(weights[1]!));
    return { intercept, terms: [{ ...terms[0]!, x: curve.x, y: curve.y.map((y) => y - intercept), missing: 0 }] };
  }

  /** Half a success and half a failure keep it from certainty. */
  baseRate(rows: Rows): Parameters {
    const { n, n_success } = countOutcomes(this.slice, rows);
    return { intercept: Math.log((n_success + 0.5) / (n - n_success + 0.5)), terms: [] };
  }

  /** The inputs, from the one that says most about the outcome on its own. */
  byStrength(rows: Rows): string[] {
    return this.#ranked(rows).filter(({ column }) => !column.isMissingness).map(({ column }) => column.of.input);
  }

  /** What a term adds to the log-odds of each row. */
  contributions(term: Term, rows: Rows): Float64Array {
    const { values } = this.inputs.find(({ input }) => input === term.input)!;
    const result = new Float64Array(rows.length);
    for (let at = 0; at < rows.length; at++) result[at] = contribution(term, values[rows[at]!]!);
    return result;
  }

  /** Writes the forecasts of `rows` into their places in `forecasts`, with log-odds rounded to any `step`. */
  forecast({ intercept, terms }: Parameters, rows: Rows, forecasts: Float64Array, step?: number): void {
    const parts = terms.map((term) => this.contributions(term, rows));
    for (let at = 0; at < rows.length; at++) {
      let logOdds = intercept;
      for (const part of parts) logOdds += part[at]!;
      forecasts[rows[at]!] = probabilityOf(step ? Math.round(logOdds / step) * step : logOdds);
    }
  }

  #ranked(rows: Rows): Ranked[] {
    const ranked = this.#rankings.get(rows) ??
      this.#columns.map((column) => ({ column, ...scoreStatistic(this.slice, column.values, rows) }))
        .sort((a, b) => Math.abs(b.z) - Math.abs(a.z));
    this.#rankings.set(rows, ranked);
    return ranked;
  }
}

/** An unknown value stands at the mean, and its own column says what it means to be unknown. */
function standardised({ mean, sd, missingShare }: ScaledInput, isMissingness: boolean, value: number): number {
  if (!isMissingness) return Number.isNaN(value) ? 0 : (value - mean) / sd;
  return (Number(Number.isNaN(value)) - missingShare) / Math.sqrt(missingShare * (1 - missingShare));
}

function straightTerm(of: ScaledInput, columns: Column[], weights: number[]): Term {
  const at = (value: number): number =>
    columns.reduce(
      (sum, column, j) => sum + (column.of === of ? weights[j]! * standardised(of, column.isMissingness, value) : 0),
      0,
    );
  const x = of.low < of.high ? [of.low, of.high] : [of.low];
  const { input, scale, range, missingShare } = of;
  return { input, scale, x, y: x.map(at), missing: at(NaN), is_required: missingShare === 0, range };
}

/**
 * About standard normal if `x` says nothing about the outcome. Its variance grows by the design effect of the tasks,
 * so that a column which only tells tasks apart gains nothing from their repeats.
 */
function scoreStatistic({ task, y }: Slice, x: Float64Array, rows: Rows): Omit<Ranked, "column"> {
  let [sumX, sumY] = [0, 0];
  for (let at = 0; at < rows.length; at++) sumX += x[rows[at]!]!, sumY += y[rows[at]!]!;
  const [meanX, meanY] = [sumX / rows.length, sumY / rows.length];
  let [total, overTasks, overRows, spread, ofTask] = [0, 0, 0, 0, 0];
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    const gap = x[row]! - meanX;
    const product = gap * (y[row]! - meanY);
    ofTask += product, overRows += product * product, spread += gap * gap;
    if (at + 1 < rows.length && task[rows[at + 1]!] === task[row]) continue;
    total += ofTask, overTasks += ofTask * ofTask, ofTask = 0;
  }
  const designEffect = Math.max(1, overTasks / overRows);
  const variance = spread * meanY * (1 - meanY) * designEffect;
  return { z: variance > 1e-9 ? total / Math.sqrt(variance) : 0, designEffect };
}
