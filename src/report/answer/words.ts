/**
 * One name for each thing, throughout the report.
 *
 * @module
 */
import { name, type Text, text } from "../document.ts";
import { type Finding, type Results, signalKey, type Subject, total } from "../rows.ts";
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
  /** The finding of this kind on the row's signal or, if it has none, on its model. */
  found(finding: string, row: Subject): Finding | undefined;
  /** Whether the row is about conversations whose turns `watch --check` judged as episodes of their own. */
  isWatched(row: Subject): boolean;
  /** A signal that the agent did not log says so. */
  signal(row: Subject): string;
  /** The model, with its task family if there are several. */
  agent(row: Subject): Text;
  /** The same as columns. */
  subject: Column<Subject>[];
}

export function wordsFor({ task_families, trust, fitted_signals, findings }: Results): Words {
  const claims = total(task_families, (row) => row.n_done_claims - row.n_done_unresolved);
  const areClaims = claims > 0 && claims >= total(trust, (row) => row.n);
  const fitted = new Set(fitted_signals.map(signalKey));
  // A row for a model family has no model.
  const fittedInFamily = new Set(fitted_signals.map((row) => signalKey({ ...row, model: undefined })));
  const isFitted = (row: Subject): boolean => ("model" in row ? fitted : fittedInFamily).has(signalKey(row));
  const hasFamilies = task_families.length > 1;
  const kinds = new Map(findings.map((row) => [row.finding + signalKey(row), row]));
  return {
    answers: areClaims ? "claims" : "answers",
    wrong: areClaims ? "false" : "wrong",
    errors: areClaims ? "False claims" : "Wrong answers",
    isFitted,
    isWatched: (row) => task_families.some((own) => own.is_watched && own.task_family === row.task_family),
    found: (finding, row) => kinds.get(finding + signalKey({ signal_source: null, ...row })),
    signal: (row) => (isFitted(row) ? `metacog's forecast "${row.signal_source}"` : row.signal_source!),
    agent: (row) => text`${name(modelName(row))}${hasFamilies && text` on ${name(row.task_family)}`}`,
    subject: [label("Model", modelName), label("Task family", (row) => (hasFamilies ? row.task_family : null))],
  };
}
