import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir } from "../../src/store/layout.ts";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { runStatements } from "../../src/store/statements.ts";
import { applyWhere } from "../../src/store/where.ts";
import { episode, metacog, outcome, query, scratch } from "../support.ts";
import { ask, checkKeptStages } from "./kept_stages.ts";

const fileOf = (store, stage) =>
  join(cacheDir(store), readdirSync(cacheDir(store)).find((name) => name.startsWith(`${stage}.`)));

Deno.test("after appends, late events, revisions and an undo, kept stages equal fresh ones", async () => {
  assert.equal((await checkKeptStages(0, 1)).size, 5);
});

Deno.test("kept stages are used only where they are right", async (t) => {
  using tmp = scratch();
  const answers = (result) =>
    Array.from({ length: 50 }, (_, index) => `e${index}`).flatMap((
      id,
    ) => [episode(id, { predicted_success: 0.75, prediction_source: "stated" }), outcome(id, result)]);
  const SUCCESSES = "select n_success from metrics_by_model";
  const successes = async (store) => (await query(store, SUCCESSES))[0].n_success;
  const log = tmp.write("log.jsonl", answers("success").map((event) => `${JSON.stringify(event)}\n`).join(""));
  await metacog(["ingest", log, "--store", tmp.store], {});

  await t.step("an import leaves them, and they answer without the episodes being counted", async () => {
    cpSync(tmp.store, tmp.path("blanked"), { recursive: true });
    const file = tmp.path("blanked/batches/00000001/episodes.parquet");
    // The footer stays, as it gives the views their types.
    const bytes = Deno.readFileSync(file);
    Deno.writeFileSync(file, bytes.fill(0, 4, -8 - new DataView(bytes.buffer).getUint32(bytes.length - 8, true)));
    assert.equal(await successes(tmp.path("blanked")), 50);
    await assert.rejects(ask(tmp.path("blanked"), [SUCCESSES], true));
  });

  await t.step("those of another history are not", async () => {
    await appendEvents(tmp.path("other"), answers("failure"), { source: "test" });
    cpSync(cacheDir(tmp.store), cacheDir(tmp.path("other")), { recursive: true });
    assert.equal(await successes(tmp.path("other")), 0);
  });

  await t.step("nor are changed or missing files", async () => {
    const file = (store) => fileOf(store, "_model_metrics");
    Deno.copyFileSync(file(tmp.path("other")), file(tmp.store));
    assert.equal(await successes(tmp.store), 50);
    rmSync(file(tmp.store));
    assert.equal(await successes(tmp.store), 50);
    assert.equal(readdirSync(cacheDir(tmp.store)).filter((name) => name.startsWith("_model_metrics.")).length, 1);
  });

  await t.step("none is kept that was computed under the analyst's own settings", async () => {
    rmSync(cacheDir(tmp.store), { recursive: true });
    await withStore(tmp.store, async (db) => {
      await Array.fromAsync(runStatements(db, "set integer_division = true"));
      await db.run(SUCCESSES);
    });
    assert.equal(existsSync(cacheDir(tmp.store)), false);
  });

  await t.step("nor are they under --where, or over a view that the analyst has replaced", async () => {
    const narrowings = [
      (db) => applyWhere(db, "episode_id = 'e0'"),
      (db) => db.run(`create table one as from forecasts limit 1; create or replace view main."Forecasts" as from one`),
    ];
    for (const narrow of narrowings) {
      await withStore(tmp.store, async (db) => {
        assert.equal(await db.value(SUCCESSES), 50);
        await narrow(db);
        assert.equal(await db.value(SUCCESSES), 1);
      });
    }
  });
});

Deno.test("a view over the analyst's own table follows that table", async () => {
  using tmp = scratch();
  const events = [episode("a", { predicted_success: 0.75, prediction_source: "stated" }), outcome("a", "success")];
  await appendEvents(tmp.store, events, { source: "test" });
  await withStore(tmp.store, async (db) => {
    await db.run("create table mine as from forecasts; create or replace view forecasts as from mine");
    assert.equal(await db.value("select n from metrics_by_model"), 1);
    await db.run("insert into mine from mine");
    assert.equal(await db.value("select n from metrics_by_model"), 2);
  });
});
