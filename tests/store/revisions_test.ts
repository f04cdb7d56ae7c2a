import assert from "node:assert/strict";
import { appendEvents, undo } from "../../src/store/mod.ts";
import { episode, outcome, query, scratch } from "../support.ts";
import { add, answered, forecast } from "./support.ts";

const run = (steps, result, p = 0.8) => ({
  type: "run",
  where: "log.json",
  episode: forecast("a", p, { steps }),
  result: result && { outcome: result, outcome_source: "gold_label" },
});
const state = async (store) =>
  (await query(store, "select steps, outcome, batch from episodes")).flatMap(Object.values);

Deno.test("a longer run supersedes its episode and keeps its outcome, and an older copy changes nothing", async () => {
  using tmp = scratch();
  await add(tmp.store, run(1, "success"));
  const { episodesAdded, episodesRevised } = await add(tmp.store, run(2));
  assert.deepEqual([episodesAdded, episodesRevised], [0, 1]);
  for (const steps of [1, 2]) assert.equal((await add(tmp.store, run(steps))).batch, undefined);
  assert.deepEqual(await state(tmp.store), [2, "success", 1]);
});

Deno.test("a forecast may change only until its outcome is known", async () => {
  using tmp = scratch();
  await add(tmp.store, run(1));
  await add(tmp.store, run(2, undefined, 0.6));
  await add(tmp.store, outcome("a", "failure"));
  await assert.rejects(add(tmp.store, run(3, undefined, 0.1)), {
    message: /log.json: .*0.1 here and 0.6/,
    advice: /never changed/,
  });
  assert.deepEqual(await query(tmp.store, "select p from forecasts"), [{ p: 0.6 }]);
});

Deno.test("a new grade is a correction, and each import can be undone alone", async () => {
  using tmp = scratch();
  await add(tmp.store, run(1, "success"));
  assert.equal((await add(tmp.store, run(2, "failure"))).outcomesCorrecting, 1);
  await add(tmp.store, run(3, "success"));
  const states = [await state(tmp.store)];
  for (const batch of [3, 1, 2]) {
    await undo(tmp.store, [batch]);
    states.push((await state(tmp.store)).slice(0, 2));
  }
  assert.deepEqual(states, [[3, "success", 1], [2, "failure"], [2, "failure"], []]);
});

Deno.test("a value from --set may come later and is never dropped, but no other field may change", async () => {
  using tmp = scratch();
  const addWith = (settings, ...events) => appendEvents(tmp.store, events, { source: "test", settings });
  await addWith({ is_synthetic: true }, ...answered("a"));
  assert.equal((await addWith({ model: "m" }, forecast("a", 0.8))).episodesRevised, 1);
  assert.equal((await add(tmp.store, episode("a"))).batch, undefined);
  await assert.rejects(addWith({ model: "n" }, episode("a")), {
    message: /model is "n" here and "m"/,
    advice: /undo 1 2/,
  });
  await assert.rejects(add(tmp.store, forecast("a", 0.8, { steps: 3 })), /steps is 3 here and absent/);
  await assert.rejects(add(tmp.store, ...answered("a", "failure")), /different episode/);
  assert.deepEqual(await query(tmp.store, "select model, is_synthetic, y from episodes"), [{
    model: "m",
    is_synthetic: true,
    y: 1,
  }]);
});

Deno.test("a decision that is recorded again keeps its first time, and is no revision", async () => {
  using tmp = scratch();
  const at = (hour) => episode("a", { recorded_at: `2026-01-01T0${hour}:00:00Z` });
  await add(tmp.store, at(1), at(2));
  assert.equal((await add(tmp.store, at(3))).batch, undefined);
  assert.deepEqual(await query(tmp.store, "select hour(observed_at) as hour from episodes"), [{ hour: 1 }]);
  await assert.rejects(add(tmp.store, episode("a", { observed_at: "2026-01-01T04:00:00Z" })), /observed_at is/);
});

Deno.test("a run that grew over enough batches to be merged has the steps of its newest version in force", async () => {
  using tmp = scratch();
  const stepsOf = (n) => {
    const numbers = Array.from({ length: n }, (_, index) => ({ turn: 1, step: index + 1 }));
    return {
      responses: numbers.map((one) => ({ ...one, response_id: `r${one.step}` })),
      calls: numbers.map((one) => ({ ...one, call: one.step, tool: "bash" })),
      turns: [],
    };
  };
  for (let n = 1; n <= 16; n++) await add(tmp.store, { ...run(n), steps: stepsOf(n) });
  const counts = () =>
    query(tmp.store, "select (select count(*) from calls) as calls, count(tool_calls) as versions from _run_files");
  assert.deepEqual(await counts(), [{ calls: 16, versions: 1 }]);
  await undo(tmp.store, [15, 16]);
  assert.deepEqual(await counts(), [{ calls: 14, versions: 2 }]);
});
