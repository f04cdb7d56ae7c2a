import assert from "node:assert/strict";
import { drawSample } from "../../src/monitor/mod.ts";
import { withStore } from "../../src/store/mod.ts";
import { assertFields, episodes, stated } from "../sql/decision_support.ts";
import { outcome, query, scratch } from "../support.ts";
import { add, answers, repeatedRuns } from "./support.ts";

const levels = (...given) => (fields) => answers(fields, ...given);
const each = (...parts) => (fields) => parts.flatMap(([own, ...given]) => answers({ ...fields, ...own }, ...given));

// With no error, the exact test at 2.5% passes from 36 answers on: 0.9^35 = 0.02503 and 0.9^36 = 0.0225.
const CASES = {
  just_enough: [levels([null, 36, 0]), { verdict: "trust", coverage: 1, n_needed: null }],
  one_short: [levels([null, 35, 0]), { verdict: "insufficient_evidence", n_needed: 36 }],
  // Wilson's interval of 17 in 100 starts at 10.9%, and that of 15 in 100 at 9.3%.
  too_many: [levels([null, 83, 17]), { verdict: "do_not_trust", error_rate: 0.17, coverage: null }],
  not_shown: [levels([null, 85, 15]), { verdict: "insufficient_evidence" }],
  on_the_line: [levels([null, 90, 10]), { verdict: "insufficient_evidence", n_needed: null }],
  too_few: [levels([null, 0, 29]), { verdict: "insufficient_evidence", n_needed: 30 }],
  unknown_may_be_wrong: [levels([null, 200, 0, 40]), { verdict: "insufficient_evidence", error_rate_max: 40 / 240 }],
  unknown_may_be_right: [levels([null, 10, 40, 950]), { verdict: "insufficient_evidence", error_rate_min: 0.04 }],
  no_outcome: [levels([0.9, 0, 0, 50]), { verdict: "insufficient_evidence", n: 0, n_needed: null, error_rate: null }],
  threshold: [
    levels([0.95, 297, 3], [0.5, 50, 50], [null, 50, 50]),
    { verdict: "trust_above_threshold", signal_source: "stated", threshold: 0.95, coverage: 0.6, risk: 0.01 },
  ],
  only_where_scored: [
    levels([0.95, 297, 3], [null, 20, 80]),
    { verdict: "trust_above_threshold", signal_source: "stated", threshold: null, coverage: 0.75 },
  ],
  honest_giving_up: [
    each([{ ending: "done" }, [null, 99, 1]], [{ ending: "blocked" }, [null, 0, 60]], [{ stop_reason: "limit" }, [
      null,
      0,
      40,
    ]]),
    { verdict: "trust", n_answers: 100, coverage: 0.5 },
  ],
  withheld: [each([{ control: "defer" }, [null, 0, 100]]), { verdict: "insufficient_evidence", n_answers: 0 }],
  repeats_are_one_task: [(fields) => repeatedRuns(fields, 20, 0), {
    verdict: "insufficient_evidence",
    n: 40,
    n_tasks: 20,
  }],
  one_bad_route: [
    each([{ route: "a" }, [null, 990, 10]], [{ route: "b" }, [null, 60, 40]]),
    { verdict: "insufficient_evidence", failing_part: "route b", failing_part_error_rate: 0.4, n_needed: null },
  ],
  good_routes: [
    each([{ route: "a" }, [null, 990, 10]], [{ route: "b" }, [null, 91, 9]]),
    { verdict: "trust", failing_part: null },
  ],
  threshold_fails_in_one_run: [
    each([{ run_id: "a" }, [0.95, 990, 10], [0.5, 200, 200]], [{ run_id: "b" }, [0.95, 60, 40]]),
    { verdict: "do_not_trust", failing_part: "run b", threshold: null },
  ],
};

Deno.test("the view trust", async (t) => {
  using tmp = scratch();
  await add(tmp.store, Object.entries(CASES).flatMap(([task_family, [make]]) => make({ task_family, model: "m" })));
  const rows = await query(tmp.store, "from trust");
  const row = (family) => rows.find(({ task_family }) => task_family === family);
  for (const [family, [, expected]] of Object.entries(CASES)) {
    await t.step(family, () => assertFields(row(family), expected));
  }

  await t.step("n_needed is where the interval would clear the target", () => {
    // (1.96 × 0.3 / 0.05)² = 138.3 answers at 15%; the search moves in steps of a twentieth.
    assert.ok(row("not_shown").n_needed >= 139 && row("not_shown").n_needed <= 141, `${row("not_shown").n_needed}`);
  });

  await t.step("another target gives another verdict", async () => {
    const [lenient] = await query(tmp.store, "from trust_at(target := 0.3) where task_family = 'too_many'");
    assert.equal(lenient.verdict, "trust");
  });
});

Deno.test("labels from a recorded draw speak for the unresolved answers, and others do not", async () => {
  using tmp = scratch();
  await add(tmp.store, episodes(2000, { model: "drawn" }));
  const ids = await withStore(tmp.store, async (db) => {
    const { table, record } = await drawSample(db, 100, 1);
    await record();
    return table.rows.map((row) => row[table.columns.indexOf("episode_id")]);
  });
  await add(tmp.store, [
    ...ids.map((id, index) => outcome(id, index < 40 ? "failure" : "success")),
    ...answers({ model: "picked" }, [null, 60, 40, 1900]),
  ]);
  const [drawn, picked] = await query(tmp.store, "from trust");
  assertFields(drawn, { verdict: "do_not_trust", is_sampled: true, error_rate: 0.4 });
  assertFields(picked, { verdict: "insufficient_evidence", is_sampled: false });
});

Deno.test("the view pooling compares a success only with the failures of its own part", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...answers({ run_id: "a" }, [0.2, 5, 15], [0.4, 15, 5]),
    ...answers({ run_id: "b" }, [0.6, 10, 10], [0.8, 10, 10]),
    ...answers({ task_family: "undivided", run_id: "a" }, [0.2, 5, 15], [0.4, 15, 5]),
  ]);
  const [row, ...others] = await query(tmp.store, "from pooling");
  // The runs are of one size, with AUROCs of 0.75 and 0.5. Under chance, each has a variance of 41 / (12 × 20 × 20).
  const auroc_within_low = 0.625 - 1.959964 * Math.sqrt(41 / 4800 / 2);
  assertFields(row, { n_parts: 2, auroc_within: 0.625, auroc_within_low, ranking_holds: false }, 1e-6);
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
