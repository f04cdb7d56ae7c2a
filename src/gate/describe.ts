/**
 * A gate's result as rows and as plain sentences. Neither is escaped for any format.
 *
 * @module
 */
import { type Table, toTable } from "../text/formats.ts";
import type { GateIntake, GateResult } from "./check.ts";

/** As in `_e_value`. */
const EVIDENCE_CAP = 1e9;
const LEFT_OUT = [
  ["n_earlier", "from before registration"],
  ["n_undated", "without observed_at"],
  ["n_synthetic", "synthetic"],
  ["n_repeats", "repeating a task"],
] as const;

/** One row per policy, task family and condition. */
export function gateTable(results: GateResult[]): Table {
  return toTable(results.flatMap(({ registration, verdict, conditions }) =>
    conditions.map((row) => ({
      policy: registration.policy.name,
      ...row,
      policy_verdict: verdict,
      registration_hash: registration.hash,
    }))
  ));
}

/** The verdict first, then what each family rests on. */
export function describeGate(result: GateResult): string[] {
  const { registration: { policy }, verdict, familiesMet, intake } = result;
  const tally = policy.scope !== undefined
    ? `The policy's whole scope is ${policy.scope}, and the result says nothing of other task families.`
    : `Every condition is met in ${familiesMet.length} of ${policy.families.length} task families, ` +
      `and ${policy.min_families} are required.`;
  return [
    `${policy.name}: ${verdict}. ${tally}`,
    ...(policy.costs ? ["The policy declares that costs do not apply, so they were not tested."] : []),
    ...intake.map((family) => describeFamily(family, result)),
    ...(result.conditions.some(({ evidence }) => evidence === EVIDENCE_CAP)
      ? [`Evidence is capped at ${EVIDENCE_CAP}, so that figure means "at least".`]
      : []),
    ...(verdict === "eligible_for_human_review"
      ? [
        `Only ${familiesMet.join(", ")} may go to review. Nothing was switched on: a person must approve the policy, ` +
        "and then put it into the agent.",
      ]
      : []),
  ];
}

function describeFamily(family: GateIntake, { conditions }: GateResult): string {
  const own = conditions.filter(({ task_family }) => task_family === family.task_family);
  const open = new Set(own.filter(({ status }) => status !== "met").map(({ condition }) => condition));
  const cost = own.find(({ condition }) => condition === "cost");
  const withoutCost = cost ? cost.n - cost.n_exact - family.n_counted_changed : 0;
  const leftOut = LEFT_OUT.filter(([count]) => family[count] > 0).map(([count, why]) => `${family[count]} ${why}`);
  return [
    `${family.task_family}: ${family.n_counted} ${family.n_counted === 1 ? "episode" : "episodes"} counted.`,
    leftOut.length > 0 && `Left out: ${leftOut.join(", ")}.`,
    family.n_counted === 0 && leftOut.length === 0 && "The store holds none that the policy covers.",
    family.n_counted > 0 && (open.size ? `Not yet shown: ${[...open].join(", ")}.` : "Every condition is met."),
    family.n_counted_without_signal > 0 && `The policy's signal is missing in ${family.n_counted_without_signal}.`,
    family.n_counted_late_signal > 0 &&
    `In ${family.n_counted_late_signal} it was stored after the outcome, which is too late. To test a saved monitor, ` +
      "name its file in the policy.",
    family.n_counted_changed > 0 &&
    `${family.n_counted_changed} ${family.n_counted_changed === 1 ? "was" : "were"} undone or changed after being ` +
      "stored, and so count at their worst.",
    open.has("cost") && withoutCost > 0 &&
    `In ${withoutCost} the cost counts at its worst: it needs actual_cost and plain_cost in the policy's ` +
      "currency, for the action that the policy takes. A policy for data without costs can say that they do not apply.",
    family.n_counted_undated > 0 &&
    `Without observed_at, only the order of import shows that ${family.n_counted_undated} are new.`,
  ].filter(Boolean).join(" ");
}
