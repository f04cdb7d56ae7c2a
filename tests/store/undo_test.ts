import assert from "node:assert/strict";
import { batchesReferringTo, describeBatches } from "../../src/store/history.ts";
import { undo, verifyStore, withStore } from "../../src/store/mod.ts";
import { importTable } from "../../src/tables/mod.ts";
import { metacog, outcome, query, scratch } from "../support.ts";
import { add, answered, fileHashes, signal } from "./support.ts";

Deno.test("after an undo the corrected file imports under the same ids, and nothing is deleted", async () => {
  using tmp = scratch();
  const path = tmp.write("runs.csv", "p,ok\n0.9,1\n0.2,0\n");
  const importAs = (model) =>
    importTable(tmp.store, path, { scores: [{ column: "p", kind: "confidence" }], outcome: "ok", settings: { model } });
  await importAs("gtp");
  await assert.rejects(importAs("gpt"), { advice: /`metacog undo 1`/ });

  const before = await fileHashes(tmp.store);
  const { code, stderr } = await metacog(["undo", "--store", tmp.store]);
  assert.equal(code, 0);
  assert.match(stderr, /Took back batch 1 \(import table runs.csv\): 2 episodes, 2 outcomes/);
  assert.deepEqual(await query(tmp.store, "from episodes"), []);

  await importAs("gpt");
  assert.deepEqual(await query(tmp.store, "select model, n from metrics_by_model"), [{ model: "gpt", n: 2 }]);
  const after = await fileHashes(tmp.store);
  assert.deepEqual(after, { ...after, ...before });
  assert.deepEqual((await verifyStore(tmp.store)).problems, []);
  const log = JSON.parse((await metacog(["log", "--format", "json", "--store", tmp.store])).stdout);
  assert.deepEqual(log.map(({ command, episodes, models, undone_by }) => [command, episodes, models, undone_by]), [
    ["import table runs.csv", 2, "gtp", 2],
    ["undo 1", 0, null, null],
    ["import table runs.csv", 2, "gpt", null],
  ]);
});

Deno.test("undoing late events brings back what they superseded", async () => {
  using tmp = scratch();
  const state = async () => (await query(tmp.store, "select p, outcome from forecasts"))[0];
  await add(tmp.store, ...answered("a"));
  await add(tmp.store, outcome("a", "failure"), signal("a", "verbal", 0.1));
  assert.deepEqual(await state(), { p: 0.1, outcome: "failure" });
  await withStore(tmp.store, async (db) => {
    assert.deepEqual(await batchesReferringTo(db, [1]), [2]);
    assert.deepEqual((await describeBatches(db)).map(({ outcomes, late_signals }) => [outcomes, late_signals]), [
      [1, 0],
      [1, 1],
    ]);
  });
  await undo(tmp.store);
  assert.deepEqual(await state(), { p: 0.8, outcome: "success" });
});

Deno.test("an undo that names no import in force writes nothing", async () => {
  using tmp = scratch();
  await assert.rejects(undo(tmp.store), /holds nothing to undo/);
  await add(tmp.store, ...answered("a"));
  await assert.rejects(undo(tmp.store, [1, 2]), /there is no batch 2/);
  assert.equal((await undo(tmp.store, [1])).batch, 2);
  assert.equal((await undo(tmp.store, [1])).batch, undefined);
  await assert.rejects(undo(tmp.store, [2]), /batch 2 is itself an undo/);
});
