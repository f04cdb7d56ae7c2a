import assert from "node:assert/strict";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { assertFields } from "../adapters/eval_tools/support.ts";
import { episode, outcome, scratch } from "../support.ts";

const RESULTS = { s: "success", f: "failure", u: "unknown", m: "mixed" };
let nextId = 0;

/** Runs of one task, a letter each. */
const runs = (task_family, task_id, results, fields = {}) =>
  [...results].flatMap((letter) => {
    const id = `run-${nextId++}`;
    return [episode(id, { task_family, task_id, model: "m", ...fields }), outcome(id, RESULTS[letter])];
  });
const tasks = (family, results, fields) => results.flatMap((letters, task) => runs(family, `${task}`, letters, fields));

const eightOfTen = [..."ssssssssff"];
const EVENTS = [
  tasks("uneven", [...Array(8).fill("ss"), "ff", "ffff", "fff", "fff", "sfff", "ssff", "sss"]),
  tasks("subset", ["ss", "f", "f", "f"]),
  tasks("unknowns", ["sss", "sff", "ssu"]),
  tasks("unscored", ["u", "m"], { actual_cost: 1, seconds: 60, ending: "done" }),
  tasks("once", eightOfTen, { ending: "done", actual_cost: 1 }),
  tasks("copied", eightOfTen.map((letter) => letter.repeat(20)), { ending: "done", actual_cost: 1 }),
  runs("untasked", null, eightOfTen, { ending: "done", actual_cost: 1 }),
  tasks("perfect", ["ssss", "ssss", "ssss"], { ending: "done", actual_cost: 1, seconds: 60 }),
  tasks("enough", Array(30).fill("s")),
  runs("routes", "a", "ss", { route: "long prompt" }),
  runs("routes", "a", "ff", { route: "short prompt", is_synthetic: true }),
  runs("replays", "a", "s"),
  runs("replays", "a", "ss", { stop_reason: "replayed" }),
  runs("claims", "a", "sssf", { ending: "done" }),
  runs("claims", "b", "fu", { ending: "done" }),
  runs("claims", "c", "ff", { ending: "stopped", stop_reason: "max_steps" }),
  runs("claims", "d", "u", { ending: "crashed" }),
  runs("claims", "e", "s", { stop_reason: "user_stop" }),
  runs("claims", "f", "ss"),
  runs("costs", "a", "ss", { actual_cost: 1, currency: "USD", seconds: 900 }),
  runs("costs", "b", "fu", { actual_cost: 3, currency: "USD", seconds: 1800 }),
  runs("costs", "c", "s"),
  runs("currencies", "a", "s", { actual_cost: 1, currency: "USD" }),
  runs("currencies", "b", "s", { actual_cost: 150, currency: "JPY" }),
  tasks("wasted", ["f", "f"], { actual_cost: 2 }),
].flat();

Deno.test("the agent views", async (t) => {
  using tmp = scratch();
  await appendEvents(tmp.store, EVENTS, { source: "test" });
  const [reliability, passes, endings, byCurrency, byRoute] = await withStore(tmp.store, async (db) => [
    await db.rows("from agent_reliability"),
    await db.rows("from pass_k"),
    await db.rows("select ending, stop_reason, n_runs, share from run_endings where task_family = 'claims'"),
    await db.rows("from agent_reliability_by(['currency']) where task_family = 'currencies'"),
    await db.rows("from pass_k_by(['route']) where task_family = 'routes' and k = 2"),
  ]);
  const row = (family) => reliability.find(({ task_family }) => task_family === family);
  const pass = (family, k) => passes.find((found) => found.task_family === family && found.k === k);

  await t.step("weigh tasks equally, so extra runs of hard tasks do not put pass^2 above pass@1", () => {
    assertFields(row("uneven"), { n_runs: 39, n_accepted: 22, n_tasks: 15, pass_1: 0.65 });
    assertFields(pass("uneven", 2), { pass_hat_k: (9 + 1 / 6) / 15, pass_at_k: (9 + 1 / 2 + 5 / 6) / 15 });
  });

  await t.step("give pass@1 of the same tasks when some were run too few times", () => {
    assertFields(row("subset"), { pass_1: 0.25 });
    assertFields(pass("subset", 2), { pass_hat_k: 1, pass_1_same_tasks: 1, n_tasks: 1, n_tasks_left_out: 3 });
    assert.equal(pass("subset", 3), undefined);
  });

  await t.step("leave unknown outcomes out of the estimate, and bound what they could change", () => {
    assertFields(row("unknowns"), { n_unknown: 1, pass_1: 7 / 9, pass_1_min: 2 / 3, pass_1_max: 7 / 9 });
    assertFields(pass("unknowns", 2), { pass_hat_k: 2 / 3, pass_hat_k_min: 4 / 9, pass_hat_k_max: 2 / 3, n: 8 });
    assertFields(pass("unknowns", 3), { pass_hat_k: 1 / 2, pass_at_k: 1, pass_hat_k_min: 1 / 3, n_unresolved: 1 });
  });

  await t.step("give nulls, not zeros, when no outcome is known", () => {
    assertFields(row("unscored"), { n_tasks: 0, n_unknown: 1, n_mixed: 1, pass_1: null, pass_1_low: null });
    assertFields(row("unscored"), { pass_1_min: 0, pass_1_max: 1, false_done_rate: null, false_done_rate_high: null });
    assertFields(row("unscored"), { total_cost: 2, accepted_per_cost: null, accepted_per_hour: null });
  });

  await t.step("give the Wilson interval of the tasks, which copies of a run do not narrow", () => {
    // Wilson for 8 of 10, as in Newcombe's method 3.
    const expected = { n_tasks: 10, pass_1_low: 0.490162, pass_1_high: 0.943318, evidence: "insufficient_evidence" };
    for (const family of ["once", "copied", "untasked"]) {
      assertFields(row(family), { ...expected, false_done_rate_high: 1 - 0.490162, accepted_per_cost_low: 0.490162 });
      assertFields(row(family), { false_done_rate_by_task: 0.2, no_claim_rate_high: 0.277533 });
    }
    assertFields(row("enough"), { evidence: "measured" });
  });

  await t.step("keep a wide interval when every run passed", () => {
    const low = 3 / (3 + 1.959964 ** 2);
    assertFields(row("perfect"), { pass_1: 1, pass_1_low: low, false_done_rate: 0, false_done_rate_high: 1 - low });
    assertFields(row("perfect"), { cost_per_accepted: 1, cost_per_accepted_high: 1 / low });
    assertFields(pass("perfect", 4), { pass_hat_k_low: low, pass_at_k_low: low });
  });

  await t.step("count runs by different routes as one task, but not as repeats", () => {
    assertFields(pass("routes", 2), { n_tasks: 1, pass_hat_k: 0.5, pass_at_k: 0.5, is_synthetic: true });
    assert.equal(pass("routes", 3), undefined);
    assert.equal(row("routes").n_routes, 2);
    assert.deepEqual(byRoute.map((found) => [found.pass_hat_k, found.is_synthetic]), [[1, false], [0, true]]);
  });

  await t.step("do not count an answer replayed from a cache as a repeat", () => {
    assertFields(row("replays"), { n_runs: 3, n_tasks: 1, pass_1: 1 });
    assert.equal(pass("replays", 2), undefined);
  });

  await t.step("rate false claims among the checked claims only", () => {
    assertFields(row("claims"), { n_done_claims: 6, n_false_done: 2, n_done_unresolved: 1, false_done_rate: 2 / 5 });
    assertFields(row("claims"), { false_done_rate_min: 2 / 6, false_done_rate_max: 3 / 6 });
    assertFields(row("claims"), { false_done_rate_by_task: (1 / 4 + 1) / 2 });
    assertFields(row("uneven"), { n_done_claims: 0, false_done_rate: null, no_claim_rate: null });
  });

  await t.step("say how many runs ended with no claim, and why", () => {
    assertFields(row("claims"), { n_stopped: 2, n_crashed: 1, n_ending_unknown: 2, no_claim_rate: 3 / 10 });
    assertFields(row("claims"), { no_claim_rate_min: 3 / 12, no_claim_rate_max: 5 / 12 });
    assert.deepEqual(endings[1], { ending: "stopped", stop_reason: "max_steps", n_runs: 2, share: 2 / 12 });
  });

  await t.step("charge failed runs to the accepted ones, and take no unknown cost as 0", () => {
    assertFields(row("costs"), { total_cost: 8, mean_cost: 2, n_cost_unknown: 1, currency: "USD" });
    assertFields(row("costs"), { cost_per_accepted: 4, accepted_per_cost: 0.25, cost_per_accepted_min: 2 });
    assertFields(row("costs"), { total_hours: 1.5, accepted_per_hour: 2 / 1.5, accepted_per_hour_max: 4 / 1.5 });
    assertFields(row("uneven"), { total_cost: null, cost_per_accepted: null, has_mixed_currencies: false });
    assertFields(row("wasted"), { cost_per_accepted: null, cost_per_accepted_high: null, accepted_per_cost: 0 });
  });

  await t.step("never add currencies together", () => {
    assertFields(row("currencies"), { has_mixed_currencies: true, total_cost: null, cost_per_accepted: null });
    assert.deepEqual(byCurrency.map((found) => found.cost_per_accepted), [150, 1]);
  });
});
