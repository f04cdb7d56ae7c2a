/**
 * What a grade means. A checker's grade is an outcome; a model's grade is a signal.
 *
 * @module
 */
import type { Signal } from "../../events/schema.ts";
import { asLabel, asNumber } from "../fields.ts";
import type { Result } from "./tool.ts";

const VERDICTS = new Map(Object.entries({ c: 1, i: 0, p: 0.5, n: 0, yes: 1, no: 0, true: 1, false: 0 }));

const verdictOf = (grade: unknown): number | undefined =>
  typeof grade === "string" || typeof grade === "boolean" ? VERDICTS.get(String(grade).toLowerCase()) : undefined;

const creditOf = (grade: unknown): number | undefined => verdictOf(grade) ?? asNumber(grade);

/** The first grade that is not between fail and pass. It rules out its checker: from 1 to 5, a 1 is no success. */
export function offScale(grades: unknown[]): unknown {
  return grades.find((grade) => {
    const credit = creditOf(grade);
    return grade != null && !(credit !== undefined && credit >= 0 && credit <= 1);
  });
}

/** The outcome that a grade on a pass-or-fail scale gives. Partial credit is `mixed`. */
export function resultOf(grade: unknown, outcome_source: Result["outcome_source"]): Result | undefined {
  const credit = creditOf(grade);
  if (credit === undefined) return undefined;
  return { outcome: credit === 1 ? "success" : credit === 0 ? "failure" : "mixed", outcome_source };
}

/** The `name` of every signal that is a model's grade. */
export const MODEL_GRADE = "model_grade";

/** A verdict is a forecast of 0 or 1. A number has no declared scale, so it only ranks. */
export function gradeSignals(grader: string, grade: unknown): Signal[] {
  const value = creditOf(grade);
  if (value === undefined || !Number.isFinite(value)) return [];
  const kind = verdictOf(grade) === undefined ? "rank" : "probability";
  return [{ source: asLabel(grader), name: MODEL_GRADE, value, kind }];
}

/** Whether a value can be the logarithm of a probability. Rounding can lift one a little above 0. */
export const isLogProbability = (value: unknown): value is number => typeof value === "number" && value <= 1e-4;

/** The remark for a sample with a value that cannot. */
export const NO_LOG_PROBABILITY = "a log-probability is above 0 or missing, as when a server sends logits. " +
  "They get no probability.";
