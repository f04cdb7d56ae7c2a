import assert from "node:assert/strict";
import { importTable } from "../../src/tables/mod.ts";
import { add } from "../gate/support.ts";
import { hasRealData, metacog, query, realData, scratch } from "../support.ts";
import { assertFields, episodes, stated } from "./decision_support.ts";

const run = (model, task_id, ending, actual, output_tokens, p) =>
  episodes(1, { model, task_id, ending, output_tokens, ...p ? stated(p) : {} }, { actual });

const RUNS = [
  ["small", "a", "done", "success", 10, 0.9],
  ["small", "a", "done", "failure", 20, 0.6],
  ["small", "a", "stopped", "failure", 60],
  ["small", "b", "stopped", "success", 30],
  ["small", "b", "stopped", "failure", 30],
  ["small", "b", "done", "failure", 30, 0.7],
  ["large", "a", "done", "success", 100],
  ["large", "b", "done", "success", 200],
];

Deno.test("policies", async (t) => {
  using tmp = scratch();
  await add(tmp.store, RUNS.flatMap((fields) => run(...fields)));
  const rows = await query(tmp.store, "from policies");
  const row = (policy, k, signal = null) =>
    rows.find((r) => r.model === "small" && r.policy === policy && r.k === k && r.signal_source === signal);

  await t.step("once is the mean over tasks", () => {
    assertFields(row("once", 1), { success_rate: 1 / 3, false_claim_rate: 1 / 3, output_tokens: 30, gain: null });
  });

  await t.step("retry stops at the first claim, right or wrong", () => {
    // Task a always ends in a claim, half of them right, for 15 + 60 / 3 tokens. Task b ends in its false claim in four
    // of six orders, and otherwise in a stopped run, half of them right; it takes 5 / 3 runs.
    assertFields(row("retry", 2), {
      success_rate: (1 / 2 + 1 / 6) / 2,
      false_claim_rate: (1 / 2 + 2 / 3) / 2,
      output_tokens: (35 + 50) / 2,
    });
    assertFields(row("retry", 3), { success_rate: 1 / 4, gain: 1 / 4 - 1 / 3, cost_ratio: (35 + 60) / 60 });
  });

  await t.step("best_of picks by the score, and pays for every run", () => {
    assertFields(row("best_of", 2, "stated"), { success_rate: (2 / 3 + 1 / 6) / 2, output_tokens: 60 });
    assertFields(row("best_of", 3, "stated"), { success_rate: 1 / 2, output_tokens: 90 });
  });

  await t.step("escalate hands on the runs without a claim, or also those under the median", () => {
    assertFields(row("escalate", 1), { then_model: "large", success_rate: 2 / 3, output_tokens: 30 + 500 / 6 });
    assertFields(row("escalate", 1, "stated"), { threshold: 0.7, success_rate: 5 / 6, output_tokens: 130 });
  });

  await t.step("a policy that another beats on both success and cost is not efficient", () => {
    assertFields(row("once", 1), { is_efficient: true });
    assertFields(row("retry", 2), { is_efficient: false });
    assertFields(row("retry", 3), { is_efficient: false });
    assertFields(row("best_of", 3, "stated"), { is_efficient: true });
  });

  await t.step("a model with one run per task that always claims can only be run once", () => {
    assert.deepEqual(rows.filter(({ model }) => model === "large").map(({ policy }) => policy), ["once"]);
  });

  await t.step("no policy sees an outcome: with every outcome flipped, each spends the same", async () => {
    const flip = { success: "failure", failure: "success" };
    await add(tmp.path("flipped"), RUNS.flatMap((fields) => run(...fields.with(3, flip[fields[3]]))));
    const flipped = await query(tmp.path("flipped"), "from policies");
    assert.equal(flipped.length, rows.length);
    for (const [index, { output_tokens, success_rate }] of rows.entries()) {
      assertFields(flipped[index], { output_tokens, success_rate: 1 - success_rate });
    }
  });

  await t.step("the command follows --tries and --below", async () => {
    const { stdout } = await metacog([
      "policies",
      "--tries",
      "1",
      "--below",
      "0.95",
      "--format",
      "json",
      "--store",
      tmp.store,
    ]);
    const printed = JSON.parse(stdout);
    assert.deepEqual(printed.map(({ policy }) => policy), ["once", "once", "escalate", "escalate"]);
    assertFields(printed.at(-1), { threshold: 0.95, success_rate: 1, output_tokens: 180 });
  });
});

Deno.test("on Harbor, policies match the reference", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  const path = realData("harbor/signals-all.csv");
  const columns = { model: "model", task_id: "task", ending: "done", output_tokens: "output_tokens" };
  await importTable(tmp.store, path, { id: ["model", "task", "run"], outcome: "success", columns });
  const rows = await query(tmp.store, "from policies");
  const expected = [
    ["once", "tmax-27b", null, 1, 0.427, 21339],
    ["retry", "tmax-27b", null, 3, 0.446, 49166],
    ["escalate", "tmax-9b", "tmax-27b", 1, 0.372, 37075],
  ];
  for (const [policy, model, then, k, success_rate, output_tokens] of expected) {
    const row = rows.find((r) => r.policy === policy && r.model === model && r.then_model === then && r.k === k);
    assertFields(row, { success_rate, n_tasks: 89 }, 0.0005);
    assertFields(row, { output_tokens }, 0.5);
  }
});
