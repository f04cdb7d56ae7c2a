/**
 * Doktores' decisions to commission a change. The episode never depends on GitHub, which only supplies the outcome.
 *
 * @module
 */
import type { Result } from "../../events/records.ts";
import type { Note } from "../../text/notes.ts";
import { asLabel, type Decision, features, keyOf } from "./decision.ts";
import type { Commission, Extensions, Verification } from "./extensions.ts";
import type { GitHub } from "./github_export.ts";
import { traceCommission, UNCLEAR_RERUN } from "./github_outcome.ts";
import type { Protocol } from "./protocol.ts";
import { verifierFields } from "./verifier.ts";

const DOKTORES = "doktores:";

/** A commission, its verifier record, or both: the lists are capped apart, and a veto may stop the filing. */
interface Case {
  cycle: number;
  module: string;
  commission?: Commission;
  verification?: Verification;
}

export function commissionDecisions(
  extensions: Extensions,
  protocol: Protocol,
  github: GitHub | undefined,
  note: Note,
): Decision[] {
  const cases = pairUp(extensions);
  const untraced: string[] = [];
  const decisions = [...cases].map(([key, found]): Decision => {
    const results: Result[] = [];
    const trace = github && traceCommission(found.commission, github);
    if (typeof trace === "string") untraced.push(trace);
    else if (trace) {
      const cycle = trace.at ? protocol.cycleAt(trace.at) : undefined;
      results.push({ ...trace.result, outcome_cycle: Math.max(found.cycle, cycle ?? 0) });
    }
    return {
      key,
      episode: episodeOf(found),
      results,
      restsOnOtherEntries: !found.verification,
      doubtsSuccess: trace === UNCLEAR_RERUN,
    };
  });
  if (!github && cases.size > 0) note("commission: outcomes need --issues and --prs, which a later import can add.");
  for (const [reason, { length }] of Map.groupBy(untraced, (reason) => reason)) {
    note(`commission: ${length} of ${cases.size} without an outcome, because ${reason}.`);
  }
  return decisions;
}

function pairUp({ commissions, verifier_shadow }: Extensions): Map<string, Case> {
  const cases = new Map<string, Case>();
  const add = (found: Case): void => {
    let key = keyOf("commission", found.cycle, found.module);
    // When it is enforced, the verifier may turn down one paper for a module and pass the next in the same cycle.
    const { mode, action } = found.verification ?? {};
    if (mode === "enforce" && action !== "file") key = keyOf(key, found.verification);
    cases.set(key, { ...cases.get(key), ...found });
  };
  for (const commission of commissions.filter(({ kind }) => kind.startsWith(DOKTORES))) {
    add({
      cycle: commission.cycle,
      module: commission.component_key || commission.kind.slice(DOKTORES.length),
      commission,
    });
  }
  for (const verification of verifier_shadow) {
    add({ cycle: verification.cycle, module: verification.target_module, verification });
  }
  return cases;
}

// With a verifier record, nothing comes from the commission, which leaves its shorter list first.
function episodeOf({ cycle, module, commission, verification }: Case): Decision["episode"] {
  return {
    task_family: "commission",
    decision_seam: "doktores.commission",
    control: "proceed",
    plain_control: "proceed",
    knowledge_boundary: "monitor_dark",
    cycle,
    refs: [{ kind: "module", id: asLabel(module) }],
    signals: features("doktores", { grounded_in: commission?.evidence?.grounded_in }),
    ...(verification && verifierFields(verification)),
  };
}
