import assert from "node:assert/strict";
import { appendEvents, undo } from "../../src/store/mod.ts";
import { episode, outcome, query, scratch } from "../support.ts";
import { add, answered, forecast } from "./support.ts";

const revise = (store, ...events) => appendEvents(store, events, { source: "test", revise: true });
const state = (store) => query(store, "select episode_id, steps, outcome, batch from episodes order by episode_id");

Deno.test("a revision supersedes its episode, which keeps its outcome and counts once", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a", "success", { steps: 1 }), ...answered("b", "failure", { steps: 1 }));
  await assert.rejects(add(tmp.store, forecast("a", 0.8, { steps: 2 })), { advice: /`metacog undo 1`/ });

  const summary = await revise(tmp.store, forecast("a", 0.8, { steps: 2 }), ...answered("b", "failure", { steps: 1 }));
  assert.deepEqual(
    [summary.episodesAdded, summary.episodesRevised, summary.episodesPresent, summary.outcomesKept],
    [0, 1, 1, 1],
  );
  await revise(tmp.store, forecast("a", 0.6, { steps: 3 }));
  assert.deepEqual(await state(tmp.store), [
    { episode_id: "a", steps: 3, outcome: "success", batch: 1 },
    { episode_id: "b", steps: 1, outcome: "failure", batch: 1 },
  ]);
  assert.deepEqual(await query(tmp.store, "select p from forecasts where episode_id = 'a'"), [{ p: 0.6 }]);
});

Deno.test("a revision's own outcome is a correction", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a", "success", { steps: 1 }));
  assert.equal((await revise(tmp.store, ...answered("a", "failure", { steps: 2 }))).outcomesCorrecting, 1);
  assert.deepEqual(await state(tmp.store), [{ episode_id: "a", steps: 2, outcome: "failure", batch: 1 }]);
  await undo(tmp.store);
  assert.deepEqual(await state(tmp.store), [{ episode_id: "a", steps: 1, outcome: "success", batch: 1 }]);
});

Deno.test("an older copy of a grown log changes nothing", async () => {
  using tmp = scratch();
  for (const steps of [1, 2]) await revise(tmp.store, episode("a", { steps }));
  await add(tmp.store, outcome("a", "failure"));
  const summary = await revise(tmp.store, episode("a", { steps: 1 }));
  assert.deepEqual([summary.batch, summary.episodesOutdated], [undefined, 1]);
  assert.equal((await revise(tmp.store, episode("a", { steps: 2 }))).batch, undefined);
  assert.deepEqual(await state(tmp.store), [{ episode_id: "a", steps: 2, outcome: "failure", batch: 1 }]);
});

Deno.test("a batch is undone only together with those that revised its episodes", async () => {
  using tmp = scratch();
  for (const steps of [1, 2, 3]) await revise(tmp.store, episode("a", { steps }));
  await assert.rejects(undo(tmp.store, [1]), { message: /batches 2, 3 revised/, advice: /metacog undo 1 2 3/ });
  await assert.rejects(undo(tmp.store, [2]), /batch 3 revised/);
  await undo(tmp.store, [1, 2, 3]);
  assert.deepEqual(await state(tmp.store), []);
});
