/**
 * Each claim's chance of being false: a guess at first, which the labels then correct.
 *
 * @module
 */
import { fitLogistic } from "../monitor/logistic.ts";
import type { Labels } from "./bound.ts";

/** A row for each claim of a batch, and then one for each earlier answer that has an outcome. */
export interface Evidence {
  /** Log-odds of being false before any label is known; 0 for an average claim. */
  guess: Float64Array;
  /** Standardised, with 0 for unknown. */
  inputs: Float64Array[];
  /** Ways in which rows belong together, such as by task, with the variance of a group's effect. -1 is no group. */
  groupings: { group: Int32Array; variance: number }[];
  earlier: Labels;
}

export type Forecaster = (labels: Labels) => Float64Array;

/** One claim in five. */
const USUAL_LOG_ODDS = -1.4;
/** Imaginary labels that agree with the guess. */
const IMAGINED = [-1.5, 1.5, -1.5, 1.5, -1.5, 1.5, -1.5, 1.5];
const PENALTY = 10;
/** So large a column all but escapes the penalty. */
const GUESS_SCALE = 10;
const SUREST = 5;

const logistic = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** A ridge logistic regression on the guess and the inputs, with a shrunken effect for each group. */
export function forecasterFor({ guess, inputs, groupings, earlier }: Evidence): Forecaster {
  const [nRows, nClaims] = [guess.length, guess.length - earlier.length];
  const columns = [
    Float64Array.from([...guess, ...IMAGINED], (logOdds) => GUESS_SCALE * logOdds),
    ...inputs.map((input) => Float64Array.from([...input, ...IMAGINED.map(() => 0)])),
  ];
  const y = Float64Array.from([...guess, ...IMAGINED], (logOdds) => logistic(USUAL_LOG_ODDS + logOdds));
  const start = [USUAL_LOG_ODDS, 1 / GUESS_SCALE, ...inputs.map(() => 0)];

  return (labels) => {
    const known: number[] = [];
    for (let row = 0; row < nRows; row++) {
      const label = row < nClaims ? labels[row] : earlier[row - nClaims];
      if (label === "right" || label === "wrong") known.push(row), y[row] = Number(label === "wrong");
    }
    const rows = Int32Array.from([...known, ...IMAGINED.map((_, at) => nRows + at)]);
    const [intercept, ...weights] = fitLogistic(columns, y, rows, PENALTY, start).weights;
    const logOdds = new Float64Array(nRows).fill(intercept!);
    for (const [index, weight] of weights.entries()) {
      const column = columns[index]!;
      for (let row = 0; row < nRows; row++) logOdds[row]! += weight * column[row]!;
    }
    for (const { group, variance } of groupings) {
      const [surprise, information] = [new Float64Array(nRows), new Float64Array(nRows).fill(1 / variance)];
      for (const row of known.filter((row) => group[row]! >= 0)) {
        const chance = logistic(logOdds[row]!);
        surprise[group[row]!]! += y[row]! - chance;
        information[group[row]!]! += chance * (1 - chance);
      }
      for (let row = 0; row < nRows; row++) {
        if (group[row]! >= 0) logOdds[row]! += surprise[group[row]!]! / information[group[row]!]!;
      }
    }
    return logOdds.slice(0, nClaims).map((value) => logistic(Math.min(SUREST, Math.max(-SUREST, value))));
  };
}
