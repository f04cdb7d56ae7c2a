/**
 * Weighs the episodes since a policy's registration. The tests themselves are in `sql/`.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { readRegistration, registeredNames, type Registration } from "./registrations.ts";

/** One row of `_gate_conditions()`. */
export interface GateCondition {
  task_family: string;
  condition: "outcomes" | "beats_plain" | "beats_naive" | "safety" | "cost" | "liveness";
  baseline: string | null;
  status: "met" | "insufficient_evidence";
  /** A count for `outcomes`, otherwise an e-value. */
  evidence: number;
  required: number;
  n: number;
  n_exact: number;
  gain_min: number | null;
  margin: number | null;
}

/** One row of `_gate_intake()`. */
export interface GateIntake {
  task_family: string;
  n_counted: number;
  n_counted_without_signal: number;
  n_counted_undated: number;
  n_earlier: number;
  n_undated: number;
  n_synthetic: number;
  n_repeats: number;
  /** Undone or revised since, and so counted at their worst. */
  n_counted_changed: number;
  /** Of those without the signal: it was stored after the outcome. */
  n_counted_late_signal: number;
}

export interface GateResult {
  registration: Registration;
  /** There is no better result: nothing here switches a policy on. */
  verdict: "eligible_for_human_review" | "insufficient_evidence";
  /** The task families that meet every condition. */
  familiesMet: string[];
  conditions: GateCondition[];
  intake: GateIntake[];
}

const READ = `task_family, treatment, score, is_changed, is_signal_late, observed_at, control, y, plain_control,
  plain_outcome, shadow_control, shadow_outcome, actual_cost, plain_cost, currency`;

export async function checkGate(db: Database, registration: Registration): Promise<GateResult> {
  const values = [JSON.stringify(registration)];
  // Both results read the same episodes, which are the dear part.
  await db.run(`create or replace temp table _gate_covered as select ${READ} from _gate_episodes($1)`, values);
  const conditions = await db.rows<GateCondition>("from _gate_conditions($1, '_gate_covered')", values);
  const intake = await db.rows<GateIntake>("from _gate_intake($1, '_gate_covered')", values);
  const familiesMet = [...Map.groupBy(conditions, ({ task_family }) => task_family)]
    .filter(([, rows]) => rows.every(({ status }) => status === "met")).map(([family]) => family);
  const isEligible = familiesMet.length >= registration.policy.min_families;
  const verdict = isEligible ? "eligible_for_human_review" : "insufficient_evidence";
  return { registration, verdict, familiesMet, conditions, intake };
}

/** The result of every policy registered in the store, by name. An edited registration is refused. */
export async function checkGates(db: Database): Promise<GateResult[]> {
  const results: GateResult[] = [];
  for (const name of registeredNames(db.snapshot)) {
    results.push(await checkGate(db, await readRegistration(db.snapshot, name)));
  }
  return results;
}
