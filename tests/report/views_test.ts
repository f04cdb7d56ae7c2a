import assert from "node:assert/strict";
import { assertFields, episodes, stated } from "../sql/decision_support.ts";
import { query, scratch } from "../support.ts";
import { add, answers, probability } from "./support.ts";

Deno.test("the view pooling compares a success only with the failures of its own part", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...answers({ run_id: "a" }, [0.2, 5, 15], [0.4, 15, 5]),
    ...answers({ run_id: "b" }, [0.6, 10, 10], [0.8, 10, 10]),
    ...answers({ task_family: "undivided", run_id: "a" }, [0.2, 5, 15], [0.4, 15, 5]),
  ]);
  const [row, ...others] = await query(tmp.store, "from pooling");
  // The runs are of one size, with AUROCs of 0.75 and 0.5. Under chance, each has a variance of 41 / (12 × 20 × 20),
  // less the share that two ties of 20 take. An imaginary row adds a quarter to the weighted sum.
  const variance = 41 / 4800 * (1 - 2 * (20 ** 3 - 20) / (40 ** 3 - 40));
  const auroc_within_low = 0.625 - 1.959964 * Math.sqrt(variance / 2 + (0.25 / (2 * 400 / 41)) ** 2);
  assertFields(row, { n_parts: 2, auroc_within: 0.625, auroc_within_low, ranking_holds: true }, 1e-6);
  assert.deepEqual(others, []);
});

Deno.test("the view confident_failures lists every wrong answer once, those that looked safest first", async () => {
  using tmp = scratch();
  const scored = (count, first, fields, actual) =>
    episodes(count, (i) => ({ ...stated(first + i / 100), task_id: `t${i}`, ending: "done", ...fields }), { actual });
  const unscored = (count, fields) => episodes(count, { ending: "done", ...fields }, { actual: "failure" });
  await add(tmp.store, [
    ...scored(15, 0.8, probability("token", 0.6), "failure"),
    ...scored(3, 0.97, {}, "success"),
    ...scored(3, 0.97, { control: "abstain" }, "failure"),
    ...scored(3, 0.97, { ending: "stopped" }, "failure"),
    ...unscored(1, { task_id: "once", refs: [{ kind: "trial", id: "trial-7" }] }),
    ...unscored(2, { task_id: "twice" }),
  ]);
  const rows = await query(tmp.store, "select *, (select n_errors from trust) as n_errors from confident_failures");
  const surest = Array.from({ length: 15 }, (_, index) => `t${14 - index}`);
  assert.deepEqual(rows.map(({ task_id }) => task_id), [...surest, "twice", "twice", "once"]);
  assertFields(rows[0], { signal_source: "stated", score: 0.94, is_fitted: false, n_failures: 18, n_errors: 18 });
  assertFields(rows.at(-1), { signal_source: null, ref: "trial-7" });
});
