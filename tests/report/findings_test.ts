import assert from "node:assert/strict";
import { fitMonitor } from "../../src/monitor/mod.ts";
import { assertFields, episodes } from "../sql/decision_support.ts";
import { query, scratch } from "../support.ts";
import { add, answers } from "./support.ts";

const levels = (...given) => (fields) => answers(fields, ...given);
const each = (...parts) => (fields) => parts.flatMap(([own, ...given]) => answers({ ...fields, ...own }, ...given));
const [WEEK_1, WEEK_4] = [{ observed_at: "2026-03-02T12:00:00Z" }, { observed_at: "2026-03-23T12:00:00Z" }];
const SOUND = [[0.2, 200, 800], [0.95, 950, 50]];
/** One model that solves the first `solved` of 60 tasks. */
const solver = (fields, model, solved, prefix = "t") => [
  ...episodes(solved, (i) => ({ ...fields, model, task_id: prefix + i }), { actual: "success" }),
  ...episodes(60 - solved, (i) => ({ ...fields, model, task_id: prefix + (solved + i) }), { actual: "failure" }),
];

// The episodes of a task family, and all of its findings. A star marks one that unknown outcomes could overturn.
const CASES = {
  sound: [levels(...SOUND), "ranks calibrated"],
  // 8% are unknown, but they could outnumber the failures.
  sound_until_known: [levels([0.8, 200, 30], [0.95, 680, 10, 80]), "ranks* calibration_unknown"],
  inverted: [levels([0.2, 90, 10], [0.9, 20, 80]), "inverted miscalibrated"],
  too_high: [levels([0.8, 50, 50], [0.9, 50, 50]), "overconfident near_chance"],
  too_high_unless_known: [levels([0.9, 50, 50, 400]), "overconfident* constant outcomes_missing"],
  too_low: [levels([0.5, 190, 10]), "underconfident constant"],
  few_failures: [levels([0.96, 100, 3], [0.99, 100, 3]), "ranking_unknown calibrated"],
  // An AUROC of 0.58, whose interval reaches above 0.6.
  weak: [levels([0.1, 210, 290], [0.9, 290, 210]), "miscalibrated ranks_weakly"],
  thin: [levels([0.99, 4, 25]), "ranking_unknown calibration_unknown"],
  just_enough: [levels([0.99, 5, 25]), "overconfident constant"],
  mostly_unscored: [levels([0.9, 8, 8], [null, 130, 154]), "confidence_missing ranking_unknown calibration_unknown"],
  unchecked: [levels([0.9, 0, 0, 5]), "outcomes_missing"],
  // The signal says only which route it is.
  routes_differ: [
    each([{ route: "a" }, [0.01, 40, 160]], [{ route: "b" }, [0.1, 160, 40]]),
    "underconfident routes_pooled ranks_only_pooled",
  ],
  runs_alike: [each([{ run_id: "a" }, ...SOUND], [{ run_id: "b" }, ...SOUND]), "ranks calibrated"],
  // AUROC 0.93 in one week, and 0.59 in another.
  got_worse: [
    each([WEEK_1, [0.01, 14, 186], [0.99, 186, 14]], [WEEK_4, [0.01, 82, 118], [0.99, 118, 82]]),
    "ranks_but_worse miscalibrated",
  ],
  got_better: [
    each([WEEK_4, [0.01, 14, 186], [0.99, 186, 14]], [WEEK_1, [0.01, 82, 118], [0.99, 118, 82]]),
    "miscalibrated changed ranks_unevenly",
  ],
  errors_cancel: [
    each([{ route: "a" }, [0.7, 900, 100]], [{ route: "b" }, [0.7, 500, 500]]),
    "constant routes_pooled calibrated_only_pooled",
  ],
  fell: [each([WEEK_1, [null, 180, 20]], [WEEK_4, [null, 100, 100]]), "success_fell confidence_missing"],
  clear_winner: [
    (fields) => [...solver(fields, "m", 55), ...solver(fields, "weak", 10)],
    "confidence_missing confidence_missing best_model",
  ],
  close_race: [
    (fields) => [...solver(fields, "m", 31), ...solver(fields, "next", 30)],
    "confidence_missing confidence_missing best_model",
  ],
  strangers: [
    (fields) => [...solver(fields, "m", 55), ...solver(fields, "other", 10, "u")],
    "no_shared_task confidence_missing confidence_missing",
  ],
  // The model that answers best knows least about it. The third has too few failures to be ruled out.
  rivals: [
    each([{ model: "knowing" }, ...SOUND], [{ model: "able" }, [0.3, 400, 50], [0.4, 400, 50]], [
      { model: "untested" },
      [0.9, 10, 0],
    ]),
    "underconfident no_shared_task near_chance ranking_unknown calibration_unknown ranks calibrated " +
    "best_confidence worst_confidence",
  ],
};

Deno.test("the view findings", async (t) => {
  using tmp = scratch();
  await add(tmp.store, Object.entries(CASES).flatMap(([task_family, [make]]) => make({ task_family, model: "m" })));
  const rows = await query(tmp.store, "from findings");
  const one = (family, finding) => rows.find((row) => row.task_family === family && row.finding === finding);

  for (const [family, [, expected]] of Object.entries(CASES)) {
    await t.step(family, () => {
      const found = rows.filter((row) => row.task_family === family);
      assert.deepEqual(
        found.map((row) => row.finding + (row.is_resolved_only ? "*" : "")).sort(),
        expected.split(" ").sort(),
      );
    });
  }

  await t.step("problems come first, and what unknown outcomes could overturn is never good", () => {
    assert.deepEqual([...new Set(rows.map(({ level }) => level))], ["problem", "open", "good", "note"]);
    assert.deepEqual([one("sound", "ranks").level, one("sound_until_known", "ranks").level], ["good", "open"]);
  });

  await t.step("a finding carries its figure, and the part in which it shows", () => {
    assertFields(one("too_high", "overconfident"), { figure: "ece", value: 0.35, n: 200 });
    assertFields(one("mostly_unscored", "confidence_missing"), { value: 284 / 300, n: 300 });
    assertFields(one("got_worse", "ranks_but_worse"), { value: 0.76, part: "week 2026-03-23", part_value: 0.59 });
    assertFields(one("routes_differ", "ranks_only_pooled"), { value: 0.8, part_value: 0.5 });
    assertFields(one("fell", "success_fell"), { value: 0.5, n: 200, part: "week 2026-03-23" });
  });

  await t.step("a best or worst says whether it is certain", () => {
    assertFields(one("clear_winner", "best_model"), {
      model: "m",
      value: 55 / 60,
      n: 60,
      n_rivals: 0,
      is_too_close: false,
    });
    assertFields(one("close_race", "best_model"), { model: "m", n_rivals: 1, n_others: 1, is_too_close: true });
    assertFields(one("rivals", "best_confidence"), { model: "knowing", n_rivals: 1 });
    assertFields(one("rivals", "worst_confidence"), { model: "able", value: 0.5, n_rivals: 1 });
  });

  await t.step("the counts agree: a signal has one finding on its ranking", () => {
    const rankings = rows.filter((row) => row.figure === "auroc" && row.level !== "note");
    assert.equal(new Set(rankings.map((row) => row.task_family + row.model)).size, rankings.length);
    assert.equal(rankings.length, 19);
  });
});

Deno.test("a forecast that is nearly perfect is never good, and its cause is told", async () => {
  using tmp = scratch();
  const runs = (fields, extra) =>
    [["success", 1], ["failure", 0]].flatMap(([actual, y]) =>
      episodes(100, (i) => ({ ...fields, task_id: `${actual}${i}`, ...extra(y) }), { actual })
    );
  const graded = (value) => ({ signals: [{ source: "s", name: "graded", value, kind: "feature" }] });
  await add(tmp.store, [
    ...runs({ task_family: "leak", model: "a" }, graded),
    ...["a", "b"].flatMap((model) => runs({ task_family: "fixed", model }, () => ({}))),
  ]);
  await fitMonitor(tmp.store);
  const rows = await query(tmp.store, "from findings where is_fitted");
  assert.deepEqual(
    rows.filter((row) => row.figure === "auroc").map((row) => `${row.task_family} ${row.finding}`),
    ["leak nearly_perfect", "fixed fixed_by_task", "fixed fixed_by_task"],
  );
  assert.deepEqual(rows.filter((row) => row.level === "good"), []);
});
