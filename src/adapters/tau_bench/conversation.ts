/**
 * What both generations of tau-bench have in common.
 *
 * @module
 */
import { z } from "zod";
import type { Signal } from "../../events/schema.ts";
import type { Result } from "../eval_tools/tool.ts";

/** Steps, tokens and endings are read from the roles, so one that is not known is refused. */
export const role = z.enum(["system", "developer", "user", "assistant", "tool"]);

export const TRANSFER_TOOL = "transfer_to_human_agents";

/** The benchmark counts a reward within 1e-6 of 1 as a success, and any other as a failure. */
export function rewardResult(reward: number | null | undefined): Result | undefined {
  if (reward == null) return undefined;
  return { outcome: Math.abs(reward - 1) <= 1e-6 ? "success" : "failure", outcome_source: "deterministic_checker" };
}

/** What the simulated user cost. It is kept apart from the cost of the agent. */
export function simulatorCost(cost: number | null | undefined): Signal[] {
  return cost == null ? [] : [{ source: "user_simulator", name: "cost_usd", value: cost, kind: "feature" }];
}
