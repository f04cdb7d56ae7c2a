import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DATA_FILES, TABLES } from "../../src/store/columns.ts";
import { asOnlyWriter, commitBatch } from "../../src/store/commit.ts";
import { batchDir, cacheDir } from "../../src/store/layout.ts";
import { readSnapshot, undo, verifyStore, withStore } from "../../src/store/mod.ts";
import { listedRows } from "../../src/store/stored_views.ts";
import { fixture, outcome, query, scratch } from "../support.ts";
import { add, answered } from "./support.ts";

/** Stores the outcomes of batch `from` again and again, which is quicker than as many imports. */
async function growTo(store, count, from) {
  while (readSnapshot(store).batches.length < count) {
    await asOnlyWriter(store, () => {}, (snapshot, workDir) => {
      const [name, path] = ["outcomes.parquet", join(workDir, "copy")];
      cpSync(join(batchDir(store, from), name), path);
      return commitBatch(snapshot, workDir, { source: "test" }, [{ name, path, rows: 1 }]);
    });
  }
}

/** The rows of each table as the views give them, and as the batches' own files do. */
const assertSameRows = (store) =>
  withStore(store, async (db) => {
    const undone = await db.value("select list(batch) from _undone_batches") ?? [];
    for (const file of DATA_FILES) {
      const own = listedRows({ ...db.snapshot, merges: [] }, db.snapshot.batches, file);
      const rows = await db.rows(`from (${own}) order by all`);
      assert.deepEqual(await db.rows(`from ${TABLES[file].all} order by all`), rows);
      const inForce = rows.filter(({ batch }) => !undone.includes(batch));
      assert.deepEqual(await db.rows(`from ${TABLES[file].inForce} order by all`), inForce);
    }
  });

Deno.test("many small batches are read from merged copies", async (t) => {
  using tmp = scratch();
  // Its batches lack the columns that came later.
  cpSync(fixture("store_format_1"), tmp.store, { recursive: true });
  await add(tmp.store, ...answered("new", "success", { tags: { level: "1" } }));
  await add(tmp.store, outcome("new", "failure"));
  const late = readSnapshot(tmp.store).batches.length;
  await growTo(tmp.store, 40, late);
  const spans = (store) => readSnapshot(store).merges.map(({ batches }) => batches.length);
  const copy = (name) => (cpSync(tmp.store, tmp.path(name), { recursive: true }), tmp.path(name));
  const COUNT = "select count(*) as n from stored_outcomes";
  const count = await query(tmp.store, COUNT);

  await t.step("which hold the same rows, also after an undo", async () => {
    const store = copy("undone");
    await undo(store, [20]);
    assert.deepEqual(spans(store), [16, 16]);
    await assertSameRows(store);
    assert.deepEqual(await query(store, COUNT), [{ n: count[0].n - 1 }]);
  });

  await t.step("in place of the batches' files, which verify still checks", async () => {
    const store = copy("blanked");
    Deno.writeTextFileSync(join(batchDir(store, 20), "outcomes.parquet"), "");
    assert.deepEqual(await query(store, COUNT), count);
    assert.match((await verifyStore(store)).problems[0].problem, /batch 20 has a changed/);
    rmSync(batchDir(store, 20), { recursive: true });
    assert.throws(() => readSnapshot(store), /batch 20 is missing/);
  });

  await t.step("unless they are damaged or missing, and then they are made again", async () => {
    const store = copy("damaged");
    const merged = (range) => join(cacheDir(store), `batches-${range}`, "outcomes.parquet");
    cpSync(merged("17-32"), merged("1-16"));
    await assertSameRows(store);
    rmSync(cacheDir(store), { recursive: true });
    assert.deepEqual(await query(store, COUNT), count);
    assert.deepEqual(spans(store), [16, 16]);
  });

  await t.step("or from another history", async () => {
    const other = tmp.path("other");
    await add(other, outcome("elsewhere", "failure"));
    await growTo(other, 16, 1);
    cpSync(cacheDir(tmp.store), cacheDir(other), { recursive: true });
    assert.deepEqual(await query(other, COUNT), [{ n: 16 }]);
  });

  await t.step("and merges are merged in turn", async () => {
    await growTo(tmp.store, 275, late);
    assert.deepEqual(spans(tmp.store), [256, 16]);
    assert.deepEqual(await query(tmp.store, COUNT), [{ n: count[0].n + 235 }]);
  });
});
