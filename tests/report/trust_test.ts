import assert from "node:assert/strict";
import { assertFields, episodes, stated } from "../sql/decision_support.ts";
import { query, scratch } from "../support.ts";
import { add, answers } from "./support.ts";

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

Deno.test("the view confident_failures lists the surest failures and false claims by id", async () => {
  using tmp = scratch();
  const scored = (count, first, fields, actual) =>
    episodes(count, (i) => ({ ...stated(first + i / 100), task_id: `t${i}`, ...fields }), { actual });
  await add(tmp.store, [
    ...scored(15, 0.8, {}, "failure"),
    ...scored(3, 0.97, {}, "success"),
    ...scored(3, 0.97, { control: "abstain" }, "failure"),
    ...scored(3, 0.3, {}, "failure"),
    ...episodes(1, { ending: "done", refs: [{ kind: "trial", id: "trial-7" }] }, { actual: "failure" }),
  ]);
  const [claim, ...rows] = await query(tmp.store, "from confident_failures");
  assertFields(claim, { signal_source: null, ref: "trial-7", n_failures: 1 });
  assert.deepEqual(rows.map(({ task_id }) => task_id), [14, 13, 12, 11, 10, 9, 8, 7, 6, 5].map((i) => `t${i}`));
  assertFields(rows[0], { score: 0.94, n_failures: 15 });
});
