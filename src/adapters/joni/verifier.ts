/**
 * What the probabilistic verifier adds to a commission's episode.
 *
 * @module
 */
import { configHash } from "../../events/ids.ts";
import type { Control, Signal } from "../../events/schema.ts";
import { type Decision, features } from "./decision.ts";
import type { Verification } from "./extensions.ts";

const CONTROL_OF_ACTION = {
  file: "proceed",
  read_full_text: "retrieve",
  run_additional_pass: "verify",
  human_review: "ask_human",
  abstain: "abstain",
} satisfies Record<string, Control>;

// Fixed lists, because a model writes the keys of its own reply.
const DIMENSIONS = [
  "module_fit",
  "evidence_grounding",
  "consistency",
  "hard_constraint_compliance",
  "reasoning_stability",
  "impact",
  "alternatives",
  "error_safety",
  "info_needed",
  "overclaim_risk",
];
const ESCALATION_REASONS = ["abstract_only_evidence", "acceptance_maybe_unfalsifiable"];

export function verifierFields(record: Verification): Partial<Decision["episode"]> {
  const shadow = record.action && CONTROL_OF_ACTION[record.action];
  const evidence = record.verifier_evidence ?? record.grounded_in;
  return {
    control: record.mode === "enforce" && shadow ? shadow : "proceed",
    shadow_control: shadow,
    knowledge_boundary: evidence === "abstract" ? "insufficient_evidence" : "inside",
    ...(record.aggregate_score != null && { predicted_success: record.aggregate_score, prediction_source: "verifier" }),
    signals: [...dimensionSignals(record), ...summarySignals(record)],
    // The costs are those of verifying, which the plain path does not do.
    ...(record.cost_eur != null && { actual_cost: record.cost_eur, plain_cost: 0, currency: "EUR" }),
    config_hash: configHash({ CONTROL_OF_ACTION, mode: record.mode, prompt_version: record.prompt_version }),
  };
}

function dimensionSignals({ dimensions, reps }: Verification): Signal[] {
  return DIMENSIONS.flatMap((name): Signal[] => {
    const { score, variance } = dimensions[name] ?? {};
    if (score === undefined) return [];
    const spread = variance == null ? undefined : Math.sqrt(variance);
    return [{ source: "verifier", name, value: score, kind: "feature", spread, repeats: reps }];
  });
}

function summarySignals(record: Verification): Signal[] {
  const severities = record.red_flags?.map(({ severity }) => String(severity).trim().toLowerCase());
  return features("verifier", {
    // One minus the mean variance: how well the repetitions agree, not a chance of success.
    confidence: record.confidence,
    n_red_flags: severities?.length,
    n_high_red_flags: severities?.filter((severity) => severity === "high").length,
    is_vetoed: record.veto == null ? undefined : record.veto !== "",
    veto: record.veto,
    grounded_in: record.grounded_in,
    verifier_evidence: record.verifier_evidence,
    ...Object.fromEntries(ESCALATION_REASONS.map((reason) => [reason, record.escalation_reasons.includes(reason)])),
  });
}
