/**
 * The decisions at Joni's Layer-9 gate. One pass in journal order, so a signal cannot see a later entry.
 *
 * @module
 */
import { z } from "zod";
import type { Ref } from "../../events/schema.ts";
import { parseWith } from "../../text/issues.ts";
import type { Note } from "../../text/notes.ts";
import { FOREIGN_ADVICE, share } from "./checkout.ts";
import { asLabel, type Decision, features } from "./decision.ts";
import { type Entry, readJournal } from "./journal.ts";
import { type Layer9Object, Layer9State } from "./layer9_state.ts";
import { RUNNING_RATE, RunningRate } from "./running_rate.ts";

/** The statuses that settle a decision. A claim becomes active automatically, so for an admission that is none. */
const OUTCOME_OF_STATUS: Record<string, Record<string, "success" | "failure">> = {
  hypothesis: { active: "success", confirmed: "success", rejected: "failure", superseded: "failure" },
  admission: { confirmed: "success", rejected: "failure", superseded: "failure" },
  method: { provisional: "success", rejected: "failure" },
  conflict: { resolved: "success", tolerated: "failure" },
};

const claimSchema = z.object({ support: share.nullish() });
const methodSchema = z.object({ origin: z.string().nullish(), applicable_to: z.array(z.unknown()).nullish() });
const trialSchema = z.object({ success: z.boolean().nullish() });
const conflictSchema = z.object({
  claim_ids: z.array(z.string()).nullish(),
  severity: z.string().nullish(),
  conflict_kind: z.string().nullish(),
});

export async function readLayer9(path: string, note: Note): Promise<Layer9> {
  const layer9 = new Layer9();
  for await (const entry of readJournal(path, note)) layer9.take(entry);
  return layer9;
}

export class Layer9 {
  readonly state = new Layer9State();
  readonly decisions: Decision[] = [];
  /** The decision that created each claim, method and conflict, by its id. */
  readonly creationOf = new Map<string, Decision>();
  entries = 0;
  #hypothesisRate = new RunningRate();
  #trialRates = new Map<string, RunningRate>();

  take(entry: Entry): void {
    this.entries++;
    if (entry.operator === "claim_create") this.#createClaim(entry);
    else if (entry.operator === "method_propose") this.#proposeMethod(entry);
    else if (entry.operator === "conflict_open") this.#openConflict(entry);
    else if (entry.operator === "method_trial_record") this.#recordTrial(entry);
    else {
      const changed = this.state.apply(entry);
      if (changed) this.#settle(changed, entry);
    }
  }

  #createClaim(entry: Entry): void {
    const { support } = payloadOf(entry, claimSchema);
    const { origin_type: origin, source_ids } = entry.provenance;
    const claim = this.state.create("claim", entry);
    const decision = this.#decide(
      entry,
      claim,
      support == null
        ? {
          task_family: "admission",
          control: "proceed",
          knowledge_boundary: "monitor_dark",
          signals: features("layer9", { origin, n_sources: source_ids.length }),
        }
        : {
          task_family: "hypothesis",
          control: "defer",
          knowledge_boundary: "insufficient_evidence",
          predicted_success: support,
          prediction_source: "support",
          signals: [
            { source: RUNNING_RATE, name: "metacog_baseline", value: this.#hypothesisRate.value, kind: "probability" },
            ...features("layer9", { origin, n_parents: entry.target_objects.length }),
          ],
        },
    );
    this.creationOf.set(claim.id, decision);
  }

  #proposeMethod(entry: Entry): void {
    const { origin, applicable_to } = payloadOf(entry, methodSchema);
    const method = this.state.create("method", entry);
    const decision = this.#decide(entry, method, {
      task_family: "method",
      control: "defer",
      knowledge_boundary: "monitor_dark",
      signals: features("layer9", {
        origin: origin && (origin.startsWith("joni:") ? "joni" : "external"),
        n_topics: applicable_to?.length,
      }),
    });
    this.creationOf.set(method.id, decision);
  }

  #openConflict(entry: Entry): void {
    const { claim_ids, severity, conflict_kind } = payloadOf(entry, conflictSchema);
    const claims = claim_ids ?? entry.target_objects;
    const conflict = this.state.create("conflict", entry);
    this.state.contest(conflict, claims, severity === "hard");
    const decision = this.#decide(entry, conflict, {
      task_family: "conflict",
      control: "defer",
      knowledge_boundary: "conflicting",
      signals: features("layer9", { severity, kind: conflict_kind ?? "unqualified", n_claims: claims.length }),
    });
    this.creationOf.set(conflict.id, decision);
  }

  #recordTrial(entry: Entry): void {
    const { success } = payloadOf(entry, trialSchema);
    const method = this.state.target(entry, "method");
    if (!method) return;
    const rate = this.#trialRates.getOrInsert(method.id, new RunningRate());
    const { results } = this.#decide(entry, method, {
      task_family: "trial",
      control: "verify",
      knowledge_boundary: rate.outcomes === 0 ? "insufficient_evidence" : "inside",
      predicted_success: rate.value,
      prediction_source: RUNNING_RATE,
      signals: features("layer9", { n_earlier_trials: rate.outcomes, n_earlier_passes: rate.successes }),
      // Trials of one method are not independent, and a keyword simulator decides them.
      task_id: method.id,
      is_synthetic: true,
    });
    if (success == null) return;
    rate.record(success);
    results.push({
      outcome: success ? "success" : "failure",
      outcome_source: "deterministic_checker",
      outcome_cycle: entry.cycle,
    });
  }

  #decide(entry: Entry, subject: Layer9Object, fields: Omit<Decision["episode"], "decision_seam">): Decision {
    const model = entry.provenance.served_model;
    const decision = {
      key: entry.history,
      episode: {
        ...fields,
        decision_seam: `layer9.${entry.operator}`,
        cycle: entry.cycle,
        model: model && model !== "unknown" ? asLabel(model) : undefined,
        refs: [{ kind: subject.kind, id: subject.id }, proposalOf(entry)],
      },
      results: [],
    };
    this.decisions.push(decision);
    return decision;
  }

  #settle(object: Layer9Object, entry: Entry): void {
    const { episode: { task_family }, results } = this.creationOf.get(object.id)!;
    const outcome = OUTCOME_OF_STATUS[task_family]![object.status];
    if (!outcome || results.length > 0) return;
    if (task_family === "hypothesis") this.#hypothesisRate.record(outcome === "success");
    // Joni submits a person's ruling on a conflict under its own name.
    const isHuman = entry.operator === "conflict_resolve" || entry.provenance.origin_type === "human";
    results.push({
      outcome,
      outcome_source: isHuman ? "human_decision" : "state_transition",
      outcome_cycle: entry.cycle,
      outcome_refs: [proposalOf(entry)],
    });
  }
}

function payloadOf<Schema extends z.ZodType>(entry: Entry, schema: Schema): z.output<Schema> {
  return parseWith(schema, entry.payload, `${entry.where}, payload`, FOREIGN_ADVICE);
}

function proposalOf(entry: Entry): Ref {
  return { kind: "proposal", id: `PROP-${entry.number}` };
}
