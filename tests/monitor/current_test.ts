import assert from "node:assert/strict";
import { storeSignal } from "../../src/monitor/late_signals.ts";
import { applyMonitor, fitMonitor, needsFit } from "../../src/monitor/mod.ts";
import { scoreEpisode } from "../../src/monitor/score.ts";
import { withDatabase, withStore } from "../../src/store/mod.ts";
import { undo } from "../../src/store/undo.ts";
import { importTable } from "../../src/tables/mod.ts";
import { episode, fixture, outcome, query, scratch } from "../support.ts";
import { overwrite } from "../store/support.ts";
import { add, feature, runs } from "./support.ts";

/** By task family: how many forecasts of the signal `fitted` the views show, and whether they are current. */
async function states(store) {
  const rows = await query(
    store,
    `select task_family, coalesce(n, 0) as n, is_current from fitted_signals
    left join (select task_family, count(*) as n from forecasts where signal_source = 'fitted' group by all) using (task_family)
    where signal_source = 'fitted'`,
  );
  return Object.fromEntries(rows.map(({ task_family, n, is_current }) => [task_family, [n, is_current]]));
}
const family = (name, count = 100, fields = () => ({})) =>
  runs(count, name, (index) => ({ task_family: name, ...fields(index) }));
const late = (episode_id, name, value) => ({ type: "signal", episode_id, ...feature(name, value) });
const applied = (store, monitor) =>
  withStore(store, async (db) => db.rows((await applyMonitor(db, monitor, { name: "saved" })).reviewQuery));

Deno.test("a fit counts only while what it learned from stands", async (t) => {
  using tmp = scratch();
  const names = ["untouched", "labelled", "grown", "undone", "revised", "corrected", "replaced"];
  const events = names.flatMap((name) => family(name, 100, (index) => ({ unresolved: index === 99 })));
  await add(tmp.store, events);
  const graded = events.filter((one) => one.type === "outcome" && one.episode_id.startsWith("undone"));
  const { batch } = await add(
    tmp.store,
    graded.map((one) => late(one.episode_id, "graded", +(one.outcome === "success"))),
  );
  const { monitor } = await fitMonitor(tmp.store, { target: 0.99 });
  assert.equal(await needsFit(tmp.store), false);

  await undo(tmp.store, [batch]);
  await overwrite(tmp.store, [
    ...[outcome("labelled-99", "success"), late("labelled-0", "further", 1)],
    ...runs(100, "later", () => ({ task_family: "grown" })),
    { ...events.find((one) => one.episode_id === "revised-0"), output_tokens: 1 },
    outcome("corrected-0", "unknown"),
    late("replaced-0", "noise", 7),
  ]);

  await t.step("later answers cost it its verdict, and a retraction its forecasts", async () => {
    assert.deepEqual(await states(tmp.store), {
      ...{ untouched: [100, true], labelled: [100, true], grown: [100, false] },
      ...{ undone: [0, false], revised: [0, false], corrected: [0, false], replaced: [0, false] },
    });
  });
  await t.step("a retraction also ends the threshold of a saved monitor", async () => {
    const slices = monitor.slices.map((one) => ({ ...one, threshold: { verdict: "none_needed", value: null } }));
    const rows = await applied(tmp.store, { ...monitor, slices });
    const advised = new Set(rows.filter(({ advice }) => advice).map(({ task_family }) => task_family));
    assert.deepEqual([...advised].sort(), ["grown", "labelled", "untouched"]);
    assert.match(rows.find(({ task_family }) => task_family === "undone").warning, /undone or revised/);
  });
  await t.step("fitting again mends all of them", async () => {
    assert.equal(await needsFit(tmp.store), true);
    await fitMonitor(tmp.store);
    assert.deepEqual(await states(tmp.store), {
      ...Object.fromEntries(names.map((name) => [name, [100, true]])),
      grown: [200, true],
    });
  });
  await t.step("a fit that learns nothing takes the earlier forecasts back", async () => {
    await fitMonitor(tmp.store, { features: ["further"] });
    assert.deepEqual(await states(tmp.store), {});
    assert.deepEqual(await query(tmp.store, "from forecasts where signal_source = 'fitted'"), []);
  });
});

Deno.test("a fit that lacks a later week earns no trust for the half that it has", async () => {
  using tmp = scratch();
  const mapping = { id: ["id"], scores: [{ column: "conf", kind: "confidence" }], outcome: "ok" };
  await importTable(tmp.store, fixture("verdicts", "week1.csv"), mapping);
  // A fit learns nothing from that week, so these forecasts stand in for one that did.
  const signal = { source: "fitted", name: "out_of_fold@1", kind: "probability" };
  await withStore(
    tmp.store,
    (db) => storeSignal(db, "fit", signal, "select episode_id, 0.4 + y / 2 as value from episodes"),
  );
  await importTable(tmp.store, fixture("verdicts", "week2.csv"), mapping);
  assert.deepEqual(await query(tmp.store, "select verdict from trust"), [{ verdict: "do_not_trust" }]);
});

const JONI = { decision_seam: "router.model_call" };

Deno.test("of the fits that 0.2 stored, only the sound ones count", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...family("sound"),
    ...family("nothing learned"),
    ...family("with stopped runs", 100, (index) => ({ ending: index % 2 ? "done" : "stopped" })),
    ...family("joni", 100, () => JONI),
  ]);
  const signal = { source: "fitted", name: "out_of_fold", kind: "probability" };
  const rows =
    `select episode_id, if(task_family = 'nothing learned', 0.5 - y / 100, predicted_success) as value from episodes`;
  await withStore(tmp.store, (db) => storeSignal(db, "fit", signal, rows));
  assert.deepEqual(await states(tmp.store), {
    "sound": [100, true],
    ...{ "nothing learned": [0, false], "with stopped runs": [0, false], "joni": [0, false] },
  });
  await fitMonitor(tmp.store);
  assert.deepEqual((await states(tmp.store))["with stopped runs"], [50, true]);
});

Deno.test("what an importer may have read the outcome from is no input", async () => {
  using tmp = scratch();
  const sources = {
    plain: (y) => ({ output_tokens: y }),
    joni: (y) => ({ ...JONI, output_tokens: y }),
    herness: (y) => ({ steps: y, signals: [{ ...feature("is_grounded", y), source: "herness" }] }),
    promptfoo: (y) => ({ seconds: y, refs: [{ kind: "test", id: "0" }, { kind: "prompt", id: "0" }] }),
  };
  await add(
    tmp.store,
    Object.entries(sources).flatMap(([task_family, fields]) =>
      Array.from({ length: 60 }, (_, i) => [
        episode(`${task_family}${i}`, { task_family, ...fields(i % 2) }),
        outcome(`${task_family}${i}`, i % 2 ? "success" : "failure"),
      ]).flat()
    ),
  );
  const { slices } = await fitMonitor(tmp.store);
  assert.deepEqual(slices.filter(({ verdict }) => verdict !== "no_inputs").map((one) => one.task_family), ["plain"]);
});

Deno.test("a saved monitor scores what sql/ calls an answer, and nothing else", () =>
  withDatabase(async (db) => {
    const cases = await db.rows(`
      select *, _is_answer(control, ending, stop_reason, makes_claims) as is_answer
      from unnest(['proceed', 'abstain', 'defer', 'escalate', 'ask_human']) a(control),
        unnest(['done', 'stopped', null]) b(ending), unnest(['why', null]) c(stop_reason), unnest([true, false]) d(makes_claims)`);
    const advice = (format, { makes_claims, ...fields }, terms = []) => {
      const threshold = { verdict: "none_needed", value: null };
      const slice = { task_family: "qa", model: null, inputs: ["steps"], intercept: 0, terms, threshold, makes_claims };
      return scoreEpisode({ format, slices: [slice] }, { task_family: "qa", steps: 1, ...fields })?.advice;
    };
    for (const one of cases) {
      assert.deepEqual([advice(2, one), advice(1, one)], one.is_answer ? ["keep", "keep"] : [undefined, "review"]);
    }
    const ending = { input: "ending:done", scale: "linear", x: [0, 1], y: [0, -1], missing: 0, range: [0, 1] };
    assert.equal(advice(1, { ending: "done" }, [ending]), null, "stopped runs diluted this threshold");
  }));
