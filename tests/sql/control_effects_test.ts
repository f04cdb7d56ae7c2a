import assert from "node:assert/strict";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { assertFields, episodes } from "./decision_support.ts";

Deno.test("control_effects", async (t) => {
  using tmp = scratch();
  const withheld = { control: "abstain", plain_control: "proceed" };
  const priced = { task_family: "priced", currency: "EUR" };
  await appendEvents(tmp.store, [
    ...episodes(6, {}, { actual: "success" }),
    ...episodes(2, {}, { actual: "failure" }),
    ...episodes(1, {}, { actual: "mixed" }),
    ...episodes(3, withheld, { plain: "failure" }),
    ...episodes(1, { control: "abstain", shadow_control: "proceed" }, { shadow: "success" }),
    ...episodes(2, withheld, { actual: "success" }),
    ...episodes(1, { control: "abstain", plain_control: "verify" }, { plain: "success" }),
    ...episodes(1, { ...priced, actual_cost: 3, plain_cost: 1, expected_cost: 4, calls: 5, plain_calls: 1 }),
    ...episodes(1, { ...priced, actual_cost: 1, calls: 1 }),
    ...episodes(1, { ...priced, plain_cost: 9 }),
    ...episodes(2, (i) => ({ task_family: "two", currency: ["EUR", "USD"][i], actual_cost: 1 + i, plain_cost: 0 })),
    ...episodes(2, (i) => ({ task_family: "unnamed", currency: ["EUR", null][i], actual_cost: 1 })),
    ...episodes(20, (i) => ({ task_family: "repeats", task_id: `t${i % 2}` }), { actual: "success" }),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    const rows = await db.rows("from control_effects");
    const row = (family, control = "proceed") => rows.find((r) => r.task_family === family && r.control === control);

    await t.step("gives the accuracy and coverage of proceeding", () =>
      assertFields(row("qa"), {
        ...{ n_episodes: 9, coverage: 9 / 16, n: 8, success_rate: 0.75, answer_accuracy: 0.75 },
        ...{ is_withheld: false, n_right_withholding: null, mean_cost: null, total_cost: null },
      }));

    await t.step("judges withholding only by a path that proceeded", () =>
      assertFields(row("qa", "abstain"), {
        ...{ n_episodes: 7, coverage: 7 / 16, n: 2, success_rate: 1, n_answer_known: 4, answer_accuracy: 0.25 },
        ...{ n_right_withholding: 3, n_needless_withholding: 1, n_unknown_withholding: 3 },
      }));

    await t.step("takes each delta from the episodes that have both figures", () =>
      assertFields(row("priced"), {
        ...{ currency: "EUR", n_cost: 2, mean_cost: 2, total_cost: null, n_cost_vs_plain: 1, cost_vs_plain: 2 },
        ...{ cost_vs_expected: -1, mean_calls: 3, n_calls_vs_plain: 1, calls_vs_plain: 4 },
      }));

    await t.step("never adds currencies", async () => {
      const none = { n_currencies: 2, currency: null, mean_cost: null, total_cost: null, cost_vs_plain: null };
      assertFields(row("two"), none);
      assertFields(row("unnamed"), none);
      assert.deepEqual(
        await db.rows("select currency, total_cost from control_effects_by(['currency']) where task_family = 'two'"),
        [{ currency: "EUR", total_cost: 1 }, { currency: "USD", total_cost: 2 }],
      );
    });

    await t.step(
      "gives twenty repeats of two tasks the interval of two outcomes",
      () => assertFields(row("repeats"), { wilson_low: 2 / (2 + 1.959963984540054 ** 2) }),
    );
  });
});
