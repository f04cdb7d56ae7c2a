import assert from "node:assert/strict";
import { cacheDir } from "../../src/store/layout.ts";
import { readSnapshot, withStore } from "../../src/store/mod.ts";
import { keepResult, keptResult } from "../../src/store/result_cache.ts";
import { metacog, outcome, scratch } from "../support.ts";
import { add, answered } from "./support.ts";

const QUERY = "select task_family, round(brier, 2) as brier from metrics_by_model where n > 0";
// No query gives this, so whoever returns it has read the cache.
const KEPT = { columns: ["kept"], rows: [[2n ** 60n]] };

Deno.test("the result cache", async (t) => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a"));
  const keep = (...queries) =>
    withStore(tmp.store, async (db) => {
      for (const sql of queries) await keepResult(db, sql, KEPT);
    });
  const kept = (sql) => keptResult(readSnapshot(tmp.store), sql);
  const run = async (...flags) =>
    (await metacog(["sql", QUERY, "--format", "csv", "--store", tmp.store, ...flags])).stdout;

  await t.step("answers the same query on the same store, unless told not to", async () => {
    await keep(QUERY);
    assert.equal(await run(), `kept\n${2n ** 60n}\n`);
    assert.equal(await run("--no-cache"), "task_family,brier\nqa,0.04\n");
    assert.equal(kept(`${QUERY} limit 0`), undefined);
  });

  await t.step("is not used after an import", async () => {
    await add(tmp.store, outcome("a", "failure"));
    assert.equal(await run(), "task_family,brier\nqa,0.64\n");
  });

  await t.step("keeps nothing that depends on the clock, chance, a file or a setting", async () => {
    const impure = [
      "from episodes where observed_at > now() - interval 1 day",
      "select current_date",
      "select random() from episodes",
      "from episodes using sample 1",
      "from episodes tablesample 10%",
      "from episodes join 'labels.csv' using (episode_id)",
      "from labels.csv",
      "from read_csv('labels')",
      "from metrics([], source := 'mine.parquet')",
      "select current_setting('threads')",
      "show tables",
      "select 1; select 2",
      "copy episodes to 'out'",
    ];
    await keep(...impure);
    assert.deepEqual(impure.filter(kept), []);
  });

  await t.step("ignores a damaged entry", async () => {
    await keep(QUERY);
    assert.deepEqual(kept(QUERY), KEPT);
    for (const { name } of Deno.readDirSync(cacheDir(tmp.store))) {
      const path = `${cacheDir(tmp.store)}/${name}`;
      Deno.writeTextFileSync(path, "x", { append: true });
    }
    assert.equal(kept(QUERY), undefined);
  });
});
