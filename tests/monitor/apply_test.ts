import assert from "node:assert/strict";
import { applyMonitor, fitMonitor, monitorText, readMonitor } from "../../src/monitor/mod.ts";
import { scoreEpisode } from "../../src/monitor/score.ts";
import { withStore } from "../../src/store/mod.ts";
import { assertClose, fixture, metacog, query, ROOT, scratch } from "../support.ts";
import { add, runs } from "./support.ts";

const apply = (store, monitor, options = {}) =>
  withStore(store, async (db) => {
    const result = await applyMonitor(db, monitor, options);
    return { ...result, rows: await db.rows(result.reviewQuery) };
  });

// Its forecasts can be worked out by hand, and it pins the file's format.
const PINNED = fixture("monitors", "format_1.json");
const PINNED_CASES = [
  [{ "signal:stated": 0.5, steps: Math.E ** 2 - 1 }, { predicted_error: 0.5, steps: Math.E ** 2 - 1 }, 0.5 + 0 + 0],
  [{ "signal:stated": 1, steps: 0 }, { predicted_success: 1, steps: 0 }, 0.5 + 2 + 1],
  [{ "signal:stated": 0 }, { predicted_success: 0 }, 0.5 - 1 - 0.25],
  [{ steps: 1000 }, { steps: 1000 }, 0.5 + 0 - 1],
];

Deno.test("a monitor of format 1 scores as its tables say", async () => {
  const monitor = await readMonitor(PINNED);
  const score = (fields) =>
    scoreEpisode(monitor, { task_family: "qa", model: "m", prediction_source: "stated", ...fields });
  for (const [, fields, logOdds] of PINNED_CASES) assertClose(score(fields).p, 1 / (1 + Math.exp(-logOdds)));
  assert.deepEqual({ ...score({ steps: 1000 }), p: 0 }, {
    p: 0,
    advice: "review",
    outOfRange: ["steps"],
    missing: ["signal:stated"],
  });
  assert.equal(score({ predicted_success: 1 }).advice, "keep");
  assert.deepEqual([score({}), score({ steps: 1, model: "other" })], [null, null]);
});

const python = await new Deno.Command("python3", { args: ["-V"] }).output().catch(() => undefined);

Deno.test("the manual's Python gives the same forecasts", { ignore: !python?.success }, async () => {
  const [, recipe] = /```python\n([^]*?)```/.exec(Deno.readTextFileSync(`${ROOT}/design-notes/monitors.md`));
  const calls = `import json, sys
print([forecast(json.load(open(sys.argv[1]))["slices"][0], values) for values in json.loads(sys.argv[2])])`;
  const args = ["-c", recipe + calls, PINNED, JSON.stringify(PINNED_CASES.map(([values]) => values))];
  const found = JSON.parse(new TextDecoder().decode((await new Deno.Command("python3", { args }).output()).stdout));
  for (const [at, [, , logOdds]] of PINNED_CASES.entries()) assertClose(found[at], 1 / (1 + Math.exp(-logOdds)));
});

Deno.test("a damaged or newer monitor is refused by name", async () => {
  using tmp = scratch();
  const text = Deno.readTextFileSync(PINNED);
  for (
    const [from, to, message] of [
      ['"format": 1', '"format": 3', /has format 3/],
      ["[0, 4]", "[4, 0]", /terms\[1\]\.x must rise/],
      ['"input": "steps"', '"input": "y"', /terms\[1\]\.input must be a count or cost/],
    ]
  ) await assert.rejects(readMonitor(tmp.write("m.json", text.replace(from, to))), message);
});

Deno.test("applying a monitor", async (t) => {
  using tmp = scratch();
  const old = runs(1500, "old", (index) => ({ unresolved: index >= 1490 }));
  await add(tmp.store, old);
  const saved = (await fitMonitor(tmp.store, { target: 0.35 })).monitor;
  const monitor = await readMonitor(tmp.write("m.json", monitorText(saved)));
  const oddities = [{ output_tokens: 1e9 }, { output_tokens: null }, { model: "new" }, { task_id: "old-1" }];
  const fresh = runs(40, "new", (index) => ({ unresolved: index % 2, ...oddities[index] }));
  await add(tmp.store, fresh);
  const result = await apply(tmp.store, monitor);

  await t.step("uses parameters that never saw the tasks behind the threshold", () => {
    assert.deepEqual(monitor, saved);
    const [{ fitted_on, threshold }] = monitor.slices;
    assert.equal(threshold.verdict, "threshold_found");
    assert.ok(threshold.n_held_out === 500 && fitted_on.n_tasks <= 1000);
  });
  await t.step("scores every episode whose outcome the fit did not see, as the package does", async () => {
    assert.deepEqual([result.nScored, result.nInFit, result.nKnownTasks], [49, 1490, 1]);
    for (const { episode_id, p, advice } of result.rows) {
      const expected = scoreEpisode(monitor, [...old, ...fresh].find((event) => event.episode_id === episode_id));
      assert.deepEqual([p, advice], [expected?.p ?? null, expected?.advice ?? null]);
    }
    assert.deepEqual(await query(tmp.store, "select n_out_of_fold, n_from_monitor from fitted_signals"), [
      { n_out_of_fold: 1490, n_from_monitor: 49 },
    ]);
  });
  await t.step("lists the least likely unresolved episodes first, and says what the monitor never saw", () => {
    const first = result.rows.slice(0, 30);
    assert.ok(first.every(({ outcome, p }, at) => outcome === "unknown" && p >= (first[at - 1]?.p ?? 0)));
    const warningOf = (id) => result.rows.find(({ episode_id }) => episode_id === id).warning;
    assert.match(warningOf("new-0"), /output_tokens is outside the range/);
    assert.match(warningOf("new-1"), /output_tokens is unknown/);
    assert.match(warningOf("new-2"), /never saw this task family and model/);
  });
  await t.step("keeps no answer that lacks an input which the fit always had", () => {
    const sure = { task_family: "qa", model: "m", prediction_source: "stated", predicted_success: 0.9999 };
    const [known, unknown] = [1000, null].map((output_tokens) => scoreEpisode(monitor, { ...sure, output_tokens }));
    assert.ok(unknown.p > monitor.slices[0].threshold.value);
    assert.deepEqual([known.advice, unknown.advice], ["keep", "review"]);
  });
  await t.step("lends another model's parameters on request, but not its threshold", async () => {
    const { rows } = await apply(tmp.store, monitor, { asModel: "m", where: "model = 'new'", name: "lent" });
    assert.deepEqual(rows.map(({ p, advice }) => [p > 0, advice]), [[true, null]]);
  });
  await t.step("still knows its own episodes after another fit, and knows another store", async () => {
    await fitMonitor(tmp.store);
    assert.equal((await apply(tmp.store, monitor)).nScored, 49);
    await add(tmp.path("other"), fresh);
    assert.equal((await apply(tmp.path("other"), monitor)).isOwnStore, false);
  });
});

Deno.test("fit and apply work from the command line", async () => {
  using tmp = scratch();
  const run = (...args) => metacog([...args, "--store", tmp.store]);
  await add(tmp.store, runs(200, "old"));
  assert.match((await run("fit", "--out", `${tmp.store}/m.json`)).stderr, /inside the store/);
  const fitted = await run("fit", "--out", tmp.path("m.json"));
  assert.match(
    fitted.stdout,
    /brier_before[^]*auroc_before[^]*stated \+\d+%, output_tokens -\d+%[^]*threshold_verdict/,
  );
  await add(tmp.store, runs(30, "new"));
  const applied = await run("apply", tmp.path("m.json"), "--format", "json");
  assert.equal(JSON.parse(applied.stdout).length, 30);
  assert.match(applied.stderr, /Left out 200 episodes/);
});
