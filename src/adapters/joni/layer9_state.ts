/**
 * Replays Joni's gate. The journal holds refused requests too, unmarked, and those must change nothing.
 *
 * @module
 */
import type { Entry } from "./journal.ts";

const TRANSITIONS = {
  claim: {
    candidate: ["provisional", "active", "rejected", "quarantined"],
    provisional: ["active", "contested", "rejected", "superseded", "quarantined", "expired"],
    active: ["confirmed", "contested", "rejected", "superseded", "quarantined", "expired"],
    confirmed: ["contested", "superseded", "expired"],
    contested: ["active", "confirmed", "rejected", "superseded"],
    quarantined: ["candidate", "rejected"],
    expired: ["active", "rejected"],
  },
  // The step from provisional to active is left out: the first promotion has already set the outcome.
  method: { candidate: ["provisional", "rejected"], provisional: ["rejected"] },
  conflict: {
    open: ["under_review", "resolved", "tolerated", "superseded"],
    under_review: ["open", "resolved", "tolerated", "superseded"],
    tolerated: ["under_review", "resolved", "superseded"],
    resolved: ["open", "superseded"],
  },
} satisfies Record<string, Record<string, string[]>>;

type Kind = keyof typeof TRANSITIONS;

const ID_PREFIX = { claim: "C", method: "M", conflict: "X" };
const MODEL_ORIGINS = ["local_model", "external_model"];
const ORIGINS_WITHOUT_AUTHORITY = ["user", "source", ...MODEL_ORIGINS];
const NEEDS_AUTHORITY = ["claim_confirm", "claim_reject", "conflict_resolve", "method_promote"];

export interface Layer9Object {
  id: string;
  kind: Kind;
  status: string;
  origin: string;
  /** It is a model's output, or derives from one. */
  isTainted: boolean;
  hasReviewedSupport: boolean;
  hardConflicts: Layer9Object[];
}

export class Layer9State {
  readonly objects = new Map<string, Layer9Object>();
  #created = { claim: 0, method: 0, conflict: 0 };

  create(kind: Kind, { provenance, target_objects }: Entry): Layer9Object {
    const object = {
      id: `${ID_PREFIX[kind]}-${++this.#created[kind]}`,
      kind,
      status: kind === "conflict" ? "open" : "candidate",
      origin: provenance.origin_type,
      isTainted: MODEL_ORIGINS.includes(provenance.origin_type) ||
        target_objects.some((parent) => this.objects.get(parent)?.isTainted),
      hasReviewedSupport: false,
      hardConflicts: [],
    };
    this.objects.set(object.id, object);
    return object;
  }

  /** The side effect of opening a conflict. */
  contest(conflict: Layer9Object, claimIds: string[], isHard: boolean): void {
    for (const claim of claimIds.map((id) => this.objects.get(id))) {
      if (claim?.kind !== "claim") continue;
      if (isHard) claim.hardConflicts.push(conflict);
      if (["active", "provisional", "confirmed"].includes(claim.status)) claim.status = "contested";
    }
  }

  /** The entry's first target, if it exists and is of that kind. */
  target(entry: Entry, kind: Kind): Layer9Object | undefined {
    const object = this.objects.get(entry.target_objects[0] ?? "");
    return object?.kind === kind ? object : undefined;
  }

  /** Applies an entry that creates nothing. Returns the object whose status it changed, if any. */
  apply(entry: Entry): Layer9Object | undefined {
    if (entry.operator === "evidence_attach") this.#attachEvidence(entry);
    const [kind, status] = requestedStatus(entry) ?? [];
    const object = kind && this.target(entry, kind);
    if (!object || typeof status !== "string") return;
    const allowed: Record<string, string[]> = TRANSITIONS[object.kind];
    if (!allowed[object.status]?.includes(status)) return;
    if (NEEDS_AUTHORITY.includes(entry.operator) && ORIGINS_WITHOUT_AUTHORITY.includes(entry.provenance.origin_type)) {
      return;
    }
    if (entry.operator === "claim_confirm" && !canConfirm(object)) return;
    object.status = status;
    return object;
  }

  #attachEvidence(entry: Entry): void {
    const claim = this.target(entry, "claim");
    const { relation = "supports", review_status } = entry.payload;
    if (claim && relation === "supports" && review_status === "reviewed") claim.hasReviewedSupport = true;
  }
}

function requestedStatus({ operator, payload }: Entry): [Kind, unknown] | undefined {
  const requests: Record<string, [Kind, unknown]> = {
    claim_revise: ["claim", payload.to_status],
    claim_reject: ["claim", "rejected"],
    claim_confirm: ["claim", "confirmed"],
    claim_contest: ["claim", "contested"],
    method_promote: ["method", "provisional"],
    method_reject: ["method", "rejected"],
    conflict_review: ["conflict", "under_review"],
    conflict_resolve: ["conflict", payload.to ?? "resolved"],
  };
  return Object.hasOwn(requests, operator) ? requests[operator] : undefined;
}

function canConfirm(claim: Layer9Object): boolean {
  const isInHardConflict = claim.hardConflicts.some(({ status }) => status === "open" || status === "under_review");
  return claim.hasReviewedSupport && !isInHardConflict && claim.origin !== "unknown" && !claim.isTainted;
}
