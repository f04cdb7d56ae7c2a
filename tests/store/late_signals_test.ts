import assert from "node:assert/strict";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";
import { add, answered, signal } from "./support.ts";

const scores = async (store) =>
  (await query(store, "select episode_id || ' ' || signal_source || ' ' || score as line from forecasts order by line"))
    .map(({ line }) => line);

Deno.test("a late signal is judged like one that came with its episode", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a"), ...answered("b", "failure"));
  const summary = await add(tmp.store, signal("a", "judge", 0.9), signal("b", "judge", 0.3));
  assert.deepEqual([summary.batch, summary.signalsAdded, summary.signalsWaiting], [2, 2, 0]);
  const [judged] = await query(tmp.store, "select n, brier from metrics_by_source where signal_source = 'judge'");
  assert.equal(judged.n, 2);
  assertClose(judged.brier, (0.01 + 0.09) / 2);
  assert.deepEqual(await query(tmp.store, "select episode_id, task_family, value from signals order by all"), [
    { episode_id: "a", task_family: "qa", value: 0.9 },
    { episode_id: "b", task_family: "qa", value: 0.3 },
  ]);
});

Deno.test("the latest signal of a source supersedes the others, whatever its name", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a"), signal("a", "judge", 0.1), signal("a", "judge", 0.2));
  assert.deepEqual(await scores(tmp.store), ["a judge 0.2", "a verbal 0.8"]);
  assert.equal((await add(tmp.store, signal("a", "judge", 0.1), signal("a", "judge", 0.2))).batch, undefined);

  const summary = await add(tmp.store, signal("a", "judge", 0.6, { name: "other" }), signal("a", "verbal", 0.5));
  assert.equal(summary.signalsReplacing, 2);
  assert.deepEqual(await scores(tmp.store), ["a judge 0.6", "a verbal 0.5"]);
  await add(tmp.store, signal("a", "judge", 0.2));
  assert.deepEqual(await scores(tmp.store), ["a judge 0.2", "a verbal 0.5"]);
});

Deno.test("features of one source are told apart by name, and make no forecast", async () => {
  using tmp = scratch();
  const feature = (name, value) => ({ source: "trajectory", name, value, kind: "feature" });
  await add(tmp.store, episode("a", { signals: [feature("calls", 3), feature("errors", 1)] }), outcome("a", "success"));
  await add(
    tmp.store,
    signal("a", "trajectory", 2, feature("errors", 2)),
    signal("a", "trajectory", 7, feature("loops", 7)),
  );
  assert.deepEqual(await query(tmp.store, "select name, value from signals order by name"), [
    { name: "calls", value: 3 },
    { name: "errors", value: 2 },
    { name: "loops", value: 7 },
  ]);
  assert.deepEqual(await scores(tmp.store), []);
});

Deno.test("a signal that comes before its episode waits for it", async () => {
  using tmp = scratch();
  assert.equal((await add(tmp.store, signal("a", "judge", 0.9))).signalsWaiting, 1);
  assert.deepEqual(await scores(tmp.store), []);
  assert.equal((await add(tmp.store, episode("a"))).withoutConfidence, 0);
  assert.deepEqual(await scores(tmp.store), ["a judge 0.9"]);
});

Deno.test("a late probability outside 0 to 1 is refused", async () => {
  using tmp = scratch();
  await assert.rejects(add(tmp.store, signal("a", "judge", 87)), /value must be between 0 and 1 .* found 87/);
});
