import assert from "node:assert/strict";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { assertFields, episodes, stated } from "./decision_support.ts";

const result = (isRight) => ({ actual: isRight ? "success" : "failure" });
const tasks = (count, eventsOf) => Array.from({ length: count }, (_, task) => eventsOf(task)).flat();

Deno.test("ranks, comparisons and drift that can be checked by hand", async (t) => {
  using tmp = scratch();
  const solves = (model, count, upTo) =>
    tasks(count, (task) => episodes(1, { task_family: "ranked", model, task_id: `t${task}` }, result(task < upTo)));
  const run = (run_id, upTo) =>
    tasks(
      100,
      (task) =>
        episodes(
          1,
          { task_family: "runs", run_id, task_id: `t${task}`, tags: { prompt: run_id } },
          result(task < upTo),
        ),
    );
  // Half of the answers are right. The score is on the wrong side in `nMisled` of every 100.
  const week = (task_family, day, nMisled) =>
    tasks(200, (task) =>
      episodes(1, {
        ...{ task_family, observed_at: `2026-03-${day}T12:00:00Z` },
        ...stated((task % 2 === 0) === (task >> 1) >= nMisled ? 0.8 : 0.2),
      }, result(task % 2 === 0)));
  await appendEvents(tmp.store, [
    ...[solves("best", 110, 80), solves("close", 100, 78), solves("poor", 100, 40), solves("thin", 20, 20)].flat(),
    ...Object.entries({ mixed: 2, other: 1, perfect: 4 }).flatMap(([model, upTo]) =>
      tasks(
        4,
        (task) => episodes(1, { task_family: "tiny", model, task_id: `t${task}`, ...stated(0.5) }, result(task < upTo)),
      )
    ),
    ...[run("old", 80), run("new", 60)].flat(),
    ...[week("falls", "03", 7), week("falls", "10", 41), week("steady", "03", 7), week("steady", "10", 9)].flat(),
  ], { source: "test" });

  await withStore(tmp.store, async (db) => {
    await t.step("models are ranked on their common tasks, and a thin one is left out", async () => {
      const { rows } = await db.table(
        "select model, value, rank, rank_low, rank_high, n_tasks from ranks where task_family = 'ranked'",
      );
      assert.deepEqual(rows, [
        ["best", 0.8, 1, 1, 2, 100],
        ["close", 0.78, 2, 1, 2, 100],
        ["poor", 0.4, 3, 3, 3, 100],
        ["thin", null, null, null, null, 0],
      ]);
    });

    await t.step("a model with one kind of outcome has no AUROC, and no rank by it", async () => {
      const { rows } = await db.table("select model, value, rank from ranks where figure = 'auroc'");
      assert.deepEqual(rows, [["mixed", 0.5, 1], ["other", 0.5, 1], ["perfect", null, null]]);
    });

    await t.step("runs and tags are compared without confidences", async () => {
      // Agresti and Min's interval, with an imaginary pair of each discordant kind: 21 against 1 of 102.
      const margin = 1.959963984540054 * Math.sqrt((22 / 102 - (20 / 102) ** 2) / 102);
      for (const field of ["run_id", "prompt"]) {
        const [row, ...others] = await db.rows(`from compare_by('${field}', 'old', 'new')`);
        assert.deepEqual(others, []);
        assertFields(row, { signal_source: null, value_b: "new", n: 100, success_verdict: "a_better", auroc_a: null });
        assertFields(row, { success_difference: 0.2, success_difference_low: 20 / 102 - margin });
      }
    });

    await t.step("a fall in AUROC raises the alarm, and a steady signal does not", async () => {
      const [before, after, , steady] = await db.rows("from drift where signal_source is not null");
      assertFields(before, { period_kind: "week", period: "2026-03-02", auroc: 0.93, alarm: false, e_value: null });
      assertFields(after, { period: "2026-03-09", period_number: 2, auroc: 0.59, alarm: true });
      assertFields(steady, { task_family: "steady", auroc: 0.91, alarm: false, alarm_figure: null });
      assert.deepEqual(await db.rows("from drift_by('month')"), []);
      await assert.rejects(db.rows("from drift_by('year')"), /period must be/);
    });
  });
});
