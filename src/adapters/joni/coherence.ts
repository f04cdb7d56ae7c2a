/**
 * Doktores' verdicts on whether a hypothesis is coherent. A verdict states no probability.
 *
 * @module
 */
import type { Result } from "../../events/records.ts";
import type { Note } from "../../text/notes.ts";
import { type Decision, features, keyOf } from "./decision.ts";
import type { Verdict } from "./extensions.ts";
import type { Layer9 } from "./layer9.ts";
import type { Move, Protocol } from "./protocol.ts";

export function coherenceDecisions(
  verdicts: Verdict[],
  protocol: Protocol,
  layer9: Layer9 | undefined,
  note: Note,
): Decision[] {
  let matured = 0;
  const decisions = verdicts.map((verdict): Decision => {
    const { cycle, hypothesis, coherent } = verdict;
    const move = protocol.moves.get(hypothesis)?.find((later) => later.cycle >= cycle);
    if (move?.kind === "matured") matured++;
    const result = layer9 ? journalResult(verdict, move, layer9) : protocolResult(move);
    const refs = [{ kind: "claim", id: hypothesis }];
    return {
      key: keyOf("coherence", verdict),
      episode: {
        task_family: "coherence",
        decision_seam: "doktores.coherence",
        control: "verify",
        knowledge_boundary: coherent ? "inside" : "conflicting",
        // Not a rank: with the promotions it causes left out, "coherent" would seem to predict failure.
        signals: features("doktores", { coherent }),
        cycle,
        refs,
      },
      results: result ? [{ ...result, outcome_source: "state_transition", outcome_refs: refs }] : [],
    };
  });
  if (matured > 0) {
    note(`coherence: ${matured} of ${verdicts.length} stay unknown, because the verdict itself caused the promotion.`);
  }
  return decisions;
}

function protocolResult(move: Move | undefined): Result | undefined {
  if (!move || move.kind === "matured") return;
  return { outcome: move.kind === "promoted" ? "success" : "failure", outcome_cycle: move.cycle };
}

// The journal says what happened, since a rollback leaves its lines in the protocol. Only the protocol says why.
function journalResult(verdict: Verdict, move: Move | undefined, layer9: Layer9): Result | undefined {
  const settled = layer9.creationOf.get(verdict.hypothesis)?.results[0];
  if (!settled) return;
  const reported = protocolResult(move);
  if (reported?.outcome === settled.outcome) return reported;
  const mayBeCausedByVerdict = settled.outcome === "success" && (verdict.coherent || move?.kind === "matured");
  const cycle = settled.outcome_cycle ?? verdict.cycle;
  if (mayBeCausedByVerdict || cycle < verdict.cycle) return;
  return { outcome: settled.outcome, outcome_cycle: cycle };
}
