/**
 * A policy to start from, made of a store's own task families, signals and thresholds.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { parsePolicy, type Policy } from "./policy.ts";

/** One row of `_gate_suggestions()`. */
interface Suggestion {
  task_family: string;
  signal_source: string;
  model: string | null;
  threshold: number;
  verdict: string;
  is_fitted: boolean;
  share_below: number;
  success_below: number | null;
  is_dated: boolean;
  cost_cap: number | null;
  currency: string | null;
}

const UTILITIES = { success: 1, withhold: 0.5, failure: 0 };
/** More episodes may fall below the threshold later, and the gate must show that the loss is under its margin. */
const LIVENESS_ROOM = 0.15;

const PLACEHOLDERS = ["first-family", "second-family"].map((task_family): Suggestion => ({
  ...{ task_family, signal_source: "stated", model: null, threshold: 0.5, verdict: "", is_fitted: false },
  ...{ share_below: 0.15, success_below: null, is_dated: true, cost_cap: null, currency: null },
}));

/** The policy, and what its reader should know before registering it. */
export async function examplePolicy(db: Database, target: number): Promise<{ policy: Policy; notes: string[] }> {
  const found = await db.rows<Suggestion>(`from _gate_suggestions(${literal(target)}) limit 100`);
  const families = found.length ? found : PLACEHOLDERS;
  const hasCosts = families.every(({ cost_cap }) => cost_cap);
  const mostWithheld = Math.max(...families.map(({ share_below }) => share_below));
  const policy = parsePolicy({
    format: 1,
    name: "abstain-when-unsure",
    alpha: 0.05,
    ...families.length === 1 && { scope: families[0]!.task_family },
    undated_episodes: families.every(({ is_dated }) => is_dated) ? "exclude" : "count",
    ...!hasCosts && { costs: "not_applicable" },
    utilities: UTILITIES,
    margins: {
      ...{ benefit: 0, safety: 0.02, ...hasCosts && { cost: 0.1 } },
      liveness: Math.min(0.95, Math.round(20 * (mostWithheld + LIVENESS_ROOM)) / 20),
    },
    families: families.map(({ task_family, signal_source, model, threshold, cost_cap, currency }) => ({
      ...{ task_family, signal_source, model: model ?? undefined, threshold, min_outcomes: 100 },
      ...hasCosts && { cost_cap, currency: currency ?? undefined },
    })),
  }, "the example");
  const notes = found.length ? found.map((family) => describe(family, target)) : [
    "No episode has a signal that varies, so the families, signals and thresholds are made up.",
  ];
  if (!hasCosts) notes.push("Costs are left out: testing them needs actual_cost and plain_cost on every episode.");
  if (policy.undated_episodes === "count") {
    notes.push("Episodes without observed_at count, since a family has no other.");
  }
  return { policy, notes: [...notes, "The utilities and margins are yours to decide. Edit them before you register."] };
}

function describe(family: Suggestion, target: number): string {
  const percent = (share: number): string => `${+(100 * share).toFixed(1)}%`;
  const { task_family, verdict, share_below, success_below, is_fitted } = family;
  return [
    verdict === "threshold_found"
      ? `${task_family}: the threshold is the one advised for at most ${percent(target)} errors.`
      : `${task_family}: \`thresholds\` says ${verdict}, so the threshold merely cuts off the lowest scores.`,
    `It would have withheld ${percent(share_below)} of the episodes.`,
    success_below !== null && success_below >= UTILITIES.withhold &&
    `Of those, ${
      percent(success_below)
    } succeeded, so the policy can pass only if withholding is worth more than that.`,
    is_fitted && `Its signal is fitted: add "monitor": "FILE", as saved by \`fit --out FILE\`.`,
  ].filter(Boolean).join(" ");
}
