import assert from "node:assert/strict";
import { seededRandom } from "../../bench/random.ts";
import { applyMonitor, describeFit, fitMonitor, monitorText, readMonitor } from "../../src/monitor/mod.ts";
import { scoreEpisode } from "../../src/monitor/score.ts";
import { withStore } from "../../src/store/mod.ts";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";
import { add, sigmoid } from "./support.ts";

const run = (id, y, fields) => [episode(id, fields), ...y === null ? [] : [outcome(id, y ? "success" : "failure")]];
const logit = (p) => Math.log(p / (1 - p));

Deno.test("a task's record", async (t) => {
  using tmp = scratch();
  const results = { strong: [1, 1, 1, 0], weak: [0, 0, 0, 1], new: [null, null, null, null] };
  const dated = (id, y, run_id, time, task_id = "t") =>
    run(id, y, { task_family: "dated", model: "m", task_id, run_id, observed_at: `2026-03-${time}:00:00Z` });
  await add(tmp.store, [
    ...Object.entries(results).flatMap(([model, ys]) =>
      ys.flatMap((y, task) => run(`${model}-${task}`, y, { model, task_id: `t${task}`, ending: "done" }))
    ),
    ...run("alias", 0, { task_family: "alias", model: "openai/x", task_id: "t" }),
    ...run("same", 0, { task_family: "alias", model: "x", task_id: "t" }),
    ...run("unnamed", 0, { task_family: "alias", task_id: "t" }),
    ...run("synthetic", 0, { task_family: "alias", model: "y", task_id: "t", is_synthetic: true }),
    // A job that lasts for days, one that overlaps it, one after both, and a slow one without a run_id of its own.
    ...dated("long-1", 1, "long", "01T00"),
    ...dated("long-2", 1, "long", "03T00"),
    ...dated("long-3", 1, "long", "03T00", "u"),
    ...dated("beside-1", 0, "beside", "02T00"),
    ...dated("beside-2", 0, "beside", "02T00", "u"),
    ...dated("after-1", null, "after", "03T01"),
    ...dated("after-2", null, "after", "03T01", "v"),
    ...dated("repeat-1", 1, "r1", "10T00", "w"),
    ...dated("between", 1, null, "10T10", "z"),
    ...dated("repeat-2", 1, "r2", "10T20", "w"),
    ...dated("next-day", 0, null, "11T09", "w"),
    ...[1, 2].flatMap((trial) =>
      run(`numbered-${trial}`, 1, {
        task_family: "dated",
        task_id: "x",
        trial,
        observed_at: `2026-0${trial}-01T00:00:00Z`,
      })
    ),
  ]);
  const records = new Map((await query(tmp.store, "from _task_records")).map((row) => [row.episode_id, row]));

  await t.step("weighs each other model by the square of its success rate", () => {
    // The strengths are 3.5 / 5 and 1.5 / 5.
    const usual = (0.49 * 0.7 + 0.09 * 0.3) / 0.58;
    assertClose(records.get("new-0").other_models, logit((2 * 0.49 / 0.58 + usual) / 3) - logit(usual), 1e-9);
    assertClose(records.get("new-3").other_models, logit((2 * 0.09 / 0.58 + usual) / 3) - logit(usual), 1e-9);
    assertClose(records.get("weak-3").other_models, logit(0.7 / 2) - logit(0.7), 1e-9);
  });
  await t.step("takes no model for another that may be itself, and nothing synthetic for real", () => {
    assert.deepEqual(["alias", "same", "unnamed", "synthetic"].filter((id) => records.has(id)), []);
  });
  await t.step("holds the same model's earlier runs, and never its fellow repeats", () => {
    const earlier = [...records.values()].filter((row) => row.earlier_runs !== null);
    assert.deepEqual(earlier.map((row) => [row.episode_id, row.n_earlier_runs, row.n_earlier_successes]).sort(), [
      ["after-1", 3, 2],
      ["next-day", 2, 2],
    ]);
  });
  await t.step("is summed up in the view tasks", async () => {
    assert.deepEqual(await query(tmp.store, "from tasks where task_id = 't3'"), [{
      ...{ task_family: "qa", task_id: "t3", n_models: 3, n_runs: 3, n: 2, n_success: 1, success_rate: 0.5 },
      ...{ n_done_claims: 3, n_false_done: 1, n_done_unresolved: 1 },
    }]);
  });
});

/** Four models on shared tasks. The model m runs each twice a week, and its long runs fail more often. */
function league(nTasks, { prefix = "t", weeks = ["01", "08"], isShuffled = false, fields = {} } = {}) {
  const random = seededRandom(prefix);
  return Array.from({ length: nTasks }, (_, task) => {
    const [ease, otherEase] = [8 * random() - 4, 8 * random() - 4];
    const shared = { task_id: `${prefix}${task}`, ...fields };
    return [
      ...["a", "b", "c"].flatMap((model) =>
        run(`${model}-${prefix}${task}`, random() < sigmoid(isShuffled ? otherEase : ease), { ...shared, model })
      ),
      ...weeks.flatMap((day) =>
        [0, 1].flatMap((trial) => {
          const steps = Math.floor(40 * random());
          const own = { ...shared, model: "m", steps, run_id: day, observed_at: `2026-03-${day}T00:00:00Z` };
          return run(`m-${prefix}${task}-${day}-${trial}`, random() < sigmoid(ease + 3 - steps / 7), own);
        })
      ),
    ];
  }).flat();
}

Deno.test("an episode's own outcome never reaches its forecast", async () => {
  using tmp = scratch();
  // Each family but the first has one outcome flipped.
  const flipped = ["m-t0-01-0", "m-t1-08-1", "a-t2"];
  const flip = { success: "failure", failure: "success" };
  await add(
    tmp.store,
    ["none", ...flipped].flatMap((family) =>
      league(150, { fields: { task_family: family } }).map((event) => ({
        ...event,
        episode_id: `${family} ${event.episode_id}`,
        ...event.type === "outcome" && event.episode_id === family && { outcome: flip[event.outcome] },
      }))
    ),
  );
  const { slices } = await fitMonitor(tmp.store);
  assert.deepEqual(slices.find(({ model }) => model === "m").inputs.map(({ input }) => input).sort(), [
    "record:earlier_runs",
    "record:other_models",
    "steps",
  ]);
  const rows = await query(tmp.store, "select episode_id, source, value from signals order by source");
  const of = (family, id) => rows.filter((row) => row.episode_id === `${family} ${id}`).map(({ value }) => value);
  for (const id of [...flipped, "m-t0-01-1"]) {
    assert.ok(of("none", id).length > 0);
    assert.deepEqual(of(id.replace("01-1", "01-0"), id), of("none", id), id);
  }
  assert.notDeepEqual(of("m-t0-01-0", "m-t0-08-0"), of("none", "m-t0-08-0"), "a later run does read it");
  assert.notDeepEqual(of("a-t2", "m-t2-01-0"), of("none", "m-t2-01-0"), "and so does another model");
});

Deno.test("a shuffled record earns nothing", async () => {
  using tmp = scratch();
  await add(tmp.store, league(200, { weeks: ["01"], isShuffled: true }));
  const { slices: [slice], nWithoutRecord } = await fitMonitor(tmp.store, { where: "model = 'm'" });
  assert.deepEqual([slice.uses_record, slice.inputs.map(({ input }) => input), nWithoutRecord], [false, ["steps"], 0]);
});

Deno.test("a fit with the record speaks only for tasks that have one", async (t) => {
  using tmp = scratch();
  const alone = (prefix, count) => league(count, { prefix, weeks: ["01"] }).filter((one) => one.episode_id[0] === "m");
  await add(tmp.store, [...league(600, { weeks: ["01"] }), ...alone("own", 20)]);
  const result = await fitMonitor(tmp.store, { target: 0.25, where: "model = 'm'" });
  const made = () =>
    query(tmp.store, "select * exclude (task_family, model) from fitted_signals").then((rows) =>
      rows.map(Object.values)
    );

  await t.step("and a second signal speaks for all", async () => {
    assert.deepEqual(await made(), [["fitted", 1200, 0, true, true], ["fitted_without_record", 1240, 0, true, false]]);
    assert.ok(result.slices[0].auroc > result.slices[0].auroc_without_record + 0.05);
    assert.match(describeFit(result).join(), /rests on the task's record.*nothing about a new task/);
  });
  await t.step("also when it is saved and applied", async () => {
    const monitor = await readMonitor(tmp.write("m.json", monitorText(result.monitor)));
    const fresh = [...league(5, { prefix: "known", weeks: ["01"] }), ...alone("new", 5)];
    await add(tmp.store, fresh);
    const rows = await withStore(tmp.store, async (db) => {
      const { reviewQuery } = await applyMonitor(db, monitor, { where: "model = 'm'" });
      return await db.rows(reviewQuery);
    });
    const { value: threshold } = monitor.slices[0].with_record.threshold;
    assert.ok(threshold > 0 && rows.length === 20);
    for (const { episode_id, p, advice, uses_record } of rows) {
      const asNew = scoreEpisode(monitor, fresh.find((one) => one.episode_id === episode_id));
      assert.equal(uses_record, episode_id.includes("known"));
      if (uses_record) assert.ok(p !== asNew.p && advice === (p >= threshold ? "keep" : "review"));
      else assert.deepEqual([p, advice], [asNew.p, asNew.advice]);
    }
    assert.deepEqual(await made(), [["fitted", 1200, 10, true, true], [
      "fitted_without_record",
      1240,
      20,
      true,
      false,
    ]]);
  });
  await t.step("until another model's outcome is corrected", async () => {
    await add(tmp.store, [outcome("a-t0", "mixed")]);
    assert.deepEqual(await made(), [["fitted", 0, 0, false, true], ["fitted_without_record", 1240, 20, true, false]]);
  });
});
