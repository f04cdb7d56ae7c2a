import assert from "node:assert/strict";
import { readSheet } from "read-excel-file/node";
import { exportViews } from "../../src/store/export.ts";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { episode, metacog, scratch } from "../support.ts";

Deno.test("export keeps a name as text in every format, and --where narrows it", async () => {
  using tmp = scratch();
  const events = [episode("a", { model: "=1&2", tags: { level: "hard" } }), episode("b", { model: "other" })];
  await appendEvents(tmp.store, events, { source: "test" });
  const run = await metacog([
    "export",
    "episodes",
    "--where",
    "level = 'hard'",
    "--out",
    tmp.dir,
    "--store",
    tmp.store,
  ]);
  assert.equal(run.code, 0, run.stderr);
  assert.match(Deno.readTextFileSync(tmp.path("episodes.csv")), /^episode_id,.*\na,.*,'=1&2,.*\n$/);

  await withStore(tmp.store, async (db) => {
    const [tex] = await exportViews(db, ["episodes"], tmp.dir, "latex");
    assert.match(Deno.readTextFileSync(tex), / & =1\\&2 & /);
    const [head, ...rows] = await readSheet((await exportViews(db, ["episodes"], tmp.dir, "xlsx"))[0]);
    assert.deepEqual(rows.map((row) => row[head.indexOf("model")]).sort(), ["=1&2", "other"]);
    await assert.rejects(
      exportViews(db, ["episodes"], `${tmp.store}/batches/00000001`, "parquet"),
      /among the records/,
    );
  });
});
