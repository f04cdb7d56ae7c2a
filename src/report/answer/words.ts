/**
 * One name for each thing, throughout the report.
 *
 * @module
 */
import { name, type Text, text } from "../document.ts";
import { type Results, signalKey, type Subject, total } from "../rows.ts";
import { type Column, label } from "../sections/table.ts";

export const NO_MODEL = "No model named";

export const modelName = (row: Subject): string => row.model ?? row.model_family ?? NO_MODEL;

export interface Words {
  /** "claims" only where every checked answer is a claim of "done". */
  answers: "claims" | "answers";
  wrong: "false" | "wrong";
  /** The heading for the wrong ones. */
  errors: "False claims" | "Wrong answers";
  isFitted(row: Subject): boolean;
  /** A signal that the agent did not log says so. */
  signal(row: Subject): string;
  /** The model, with its task family if there are several. */
  agent(row: Subject): Text;
  /** The same as columns. */
  subject: Column<Subject>[];
}

export function wordsFor({ task_families, trust, fitted_signals }: Results): Words {
  const claims = total(task_families, (row) => row.n_done_claims - row.n_done_unresolved);
  const areClaims = claims > 0 && claims >= total(trust, (row) => row.n);
  const fitted = new Set(fitted_signals.map(signalKey));
  // A row for a model family has no model.
  const fittedInFamily = new Set(fitted_signals.map((row) => signalKey({ ...row, model: undefined })));
  const isFitted = (row: Subject): boolean => ("model" in row ? fitted : fittedInFamily).has(signalKey(row));
  const hasFamilies = task_families.length > 1;
  return {
    answers: areClaims ? "claims" : "answers",
    wrong: areClaims ? "false" : "wrong",
    errors: areClaims ? "False claims" : "Wrong answers",
    isFitted,
    signal: (row) => (isFitted(row) ? `metacog's forecast "${row.signal_source}"` : row.signal_source!),
    agent: (row) => text`${name(modelName(row))}${hasFamilies && text` on ${name(row.task_family)}`}`,
    subject: [label("Model", modelName), label("Task family", (row) => (hasFamilies ? row.task_family : null))],
  };
}
