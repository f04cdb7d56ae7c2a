import { checkGates, parsePolicy, registerPolicy } from "../../src/gate/mod.ts";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { episodes, stated } from "../sql/decision_support.ts";

export const REGISTERED_AT = new Date("2030-01-01T00:00:00Z");

/** A policy that abstains below 0.5. `families` maps each task family to its own settings. */
export const policyFor = (families, fields = {}) => ({
  format: 1,
  name: "test",
  alpha: 0.05,
  undated_episodes: "count",
  utilities: { success: 1, withhold: 0.5, failure: 0 },
  margins: { benefit: 0, safety: 0.05, cost: 0.1, liveness: 0.5 },
  families: Object.entries(families).map(([task_family, own]) => ({
    task_family,
    signal_source: "stated",
    threshold: 0.5,
    min_outcomes: 100,
    cost_cap: 1,
    ...own,
  })),
  ...fields,
});

export const register = (store, policy) => registerPolicy(store, parsePolicy(policy, "test"), () => REGISTERED_AT);
export const add = (store, events) => appendEvents(store, events, { source: "test" });
export const check = async (store) => (await withStore(store, checkGates))[0];

/** Episodes that cost the same on both paths. */
export const block = (task_family, count, p, actual, fields = {}) =>
  episodes(count, { task_family, ...stated(p), actual_cost: 1, plain_cost: 1, ...fields }, actual ? { actual } : {});

/** 200 episodes in which the signal singles out the 40 failures. */
export const convincing = (family, fields = {}) => [
  ...block(family, 160, 0.9, "success", fields),
  ...block(family, 40, 0.1, "failure", fields),
];
