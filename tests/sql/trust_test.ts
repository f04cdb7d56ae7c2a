import assert from "node:assert/strict";
import { drawSample } from "../../src/monitor/mod.ts";
import { withStore } from "../../src/store/mod.ts";
import { importTable } from "../../src/tables/mod.ts";
import { add, answers, repeatedRuns } from "../report/support.ts";
import { fixture, metacog, outcome, query, scratch } from "../support.ts";
import { assertFields, episodes } from "./decision_support.ts";

const levels = (...given) => (fields) => answers(fields, ...given);
const each = (...parts) => (fields) => parts.flatMap(([own, ...given]) => answers({ ...fields, ...own }, ...given));

/** So many tasks, each with so many right and wrong repeats. */
const tasks = (fields, name, count, right, wrong) =>
  Array.from({ length: count }, (_, i) => answers({ ...fields, task_id: `${name}${i}` }, [null, right, wrong])).flat();

const withSignals = (count) => (fields) => {
  const scored = (value) => ({
    ...fields,
    signals: Array.from({ length: count }, (_, i) => ({ source: `s${i}`, name: "n", value, kind: "rank" })),
  });
  return [...answers(scored(1), [null, 146, 4]), ...answers(scored(0), [null, 50, 100])];
};

// The figures in the comments and the bounds come from integrating the likelihood ratio with SciPy.
// With no error the evidence is 19 / (19 + n) / 0.9^n, and 40 is needed: 37.2 for 46 answers, and 40.7 for 47.
const CASES = {
  just_enough: [levels([null, 47, 0]), { verdict: "trust", coverage: 1, n_needed: null, risk_bound: 0.0996007375 }],
  one_short: [levels([null, 46, 0]), { verdict: "insufficient_evidence", n_needed: 47 }],
  too_many: [levels([null, 78, 22]), { verdict: "do_not_trust", error_rate_low: 0.100679374, coverage: null }],
  one_too_few: [levels([null, 79, 21]), { verdict: "insufficient_evidence", error_rate_low: 0.0936200332 }],
  not_shown: [levels([null, 85, 15]), { verdict: "insufficient_evidence" }],
  on_the_line: [levels([null, 90, 10]), { verdict: "insufficient_evidence", n_needed: null }],
  clear_on_few_tasks: [
    (
      fields,
    ) => [
      ...tasks(fields, "a", 15, 0, 2),
      ...tasks(fields, "b", 1, 0, 1),
      ...tasks(fields, "c", 3, 1, 0),
      ...tasks(fields, "d", 1, 2, 0),
    ],
    { verdict: "do_not_trust", n: 36, n_errors: 31, n_tasks: 20 },
  ],
  one_task_is_no_evidence: [(fields) => tasks(fields, "a", 1, 0, 500), { verdict: "insufficient_evidence" }],
  // One task in 301 is wrong, but a quarter of the answers are.
  often_repeated_failure: [
    (fields) => [...tasks(fields, "a", 300, 1, 0), ...tasks(fields, "b", 1, 0, 100)],
    { verdict: "insufficient_evidence", error_rate: 0.25 },
  ],
  // A fiftieth of the answers are wrong, but half of the tasks are.
  often_repeated_success: [
    (fields) => [...tasks(fields, "a", 30, 49, 0), ...tasks(fields, "b", 30, 0, 1)],
    { verdict: "insufficient_evidence", error_rate: 0.02 },
  ],
  // Eight tasks that are half wrong count as four errors in 150.
  task_means: [
    (fields) => [...tasks(fields, "a", 142, 2, 0), ...tasks(fields, "b", 8, 1, 1)],
    { verdict: "trust", n_effective: 150, error_rate_high: 0.0873875965 },
  ],
  stopped_runs_are_not_kept: [
    each([{ ending: "done" }, [0.9, 30, 20]], [{ ending: "stopped" }, [0.99, 400, 0]]),
    { verdict: "do_not_trust", n_answers: 50, n_kept: null },
  ],
  unknown_endings_hide_no_claims: [
    each([{ ending: "done" }, [null, 30, 20]], [{}, [null, 950, 0]]),
    { verdict: "insufficient_evidence", failing_part: 'claims of "done"', failing_part_error_rate: 0.4 },
  ],
  // 4 errors in 150 give evidence of 168: enough for one signal's threshold, which needs 40, but not for one of ten.
  one_signal: [withSignals(1), { verdict: "trust_above_threshold", n_kept: 150 }],
  best_of_ten_signals: [withSignals(10), { verdict: "do_not_trust" }],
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
  no_other_signal_stands_in: [
    each([{ route: "a" }, [0.95, 990, 10]], [{ route: "b" }, [0.5, 60, 40]]),
    { verdict: "insufficient_evidence", failing_part: "route b", n_kept: null, signal_source: null },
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
    // At 15% the evidence is 36 for 580 answers and 45 for 600; the search moves in steps of a twentieth.
    assert.ok(row("not_shown").n_needed > 580 && row("not_shown").n_needed <= 625, `${row("not_shown").n_needed}`);
  });

  await t.step("another target gives another verdict", async () => {
    const [lenient] = await query(tmp.store, "from trust_at(target := 0.4) where task_family = 'too_many'");
    assert.equal(lenient.verdict, "trust");
  });
});

function sampled(store, n) {
  return withStore(store, async (db) => {
    const { episodeIds, record } = await drawSample(db, n, 1);
    await record();
    return episodeIds;
  });
}

Deno.test("labels from a recorded draw speak for the unresolved answers, and others do not", async () => {
  using tmp = scratch();
  await add(tmp.store, episodes(2000, { model: "drawn" }));
  const ids = await sampled(tmp.store, 100);
  await add(tmp.store, [
    ...ids.map((id, index) => outcome(id, index < 40 ? "failure" : "success")),
    ...answers({ model: "picked" }, [null, 60, 40, 1900]),
  ]);
  const [drawn, picked] = await query(tmp.store, "from trust");
  assertFields(drawn, { verdict: "do_not_trust", is_sampled: true, error_rate: 0.4 });
  assertFields(picked, { verdict: "insufficient_evidence", is_sampled: false });
});

Deno.test("a sample earns trust by its tasks, and only for the answers that it was drawn from", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...episodes(600, (i) => ({ model: "a few tasks", task_id: `t${i % 30}` })),
    ...episodes(600, (i) => ({ model: "many tasks", task_id: `t${i}` })),
    ...episodes(600, { model: "with later answers" }),
  ]);
  await add(tmp.store, (await sampled(tmp.store, 900)).map((id) => outcome(id, "success")));
  await add(tmp.store, episodes(200, { model: "with later answers" }));
  const [few, many, later] = await query(tmp.store, "from trust");
  assertFields(few, { verdict: "insufficient_evidence", is_sampled: true, n_effective: 30 }, 1e-3);
  assertFields(many, { verdict: "trust", is_sampled: true, n_effective: many.n_labels }, 1e-3);
  assertFields(later, { verdict: "insufficient_evidence", is_sampled: true, error_rate: 0 });
  assert.ok(later.error_rate_high > 200 / 800);
});

Deno.test("scan does not trust an agent whose stopped runs outnumber its false claims", async () => {
  using tmp = scratch();
  await importTable(tmp.store, fixture("verdicts/stopped_runs.csv"), {
    id: ["id"],
    outcome: "ok",
    scores: [{ column: "conf", kind: "confidence" }],
    columns: { ending: "ending" },
  });
  const { stdout } = await metacog(["scan", "--store", tmp.store, "--out", tmp.path("report")]);
  assert.match(stdout, /Do not trust/);
  assert.doesNotMatch(stdout, /can be trusted|Trust as it is|Trust above/);
});
