import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { describeMacros } from "../../src/store/catalogue.ts";
import { exportViews } from "../../src/store/export.ts";
import { withStore } from "../../src/store/mod.ts";
import { exactPattern, parquetScan } from "../../src/store/quote.ts";
import { fixture, metacog, scratch } from "../support.ts";

const STORE = fixture("store_format_1");
const namesIn = (dir) => [...Deno.readDirSync(dir)].map(({ name }) => name).sort();

Deno.test("views describes each column, also one that is described for another view", async () => {
  const rows = JSON.parse((await metacog(["views", "metrics_by_model", "--format", "json"])).stdout);
  const brier = rows.find(({ column }) => column === "brier");
  assert.deepEqual([brier.view, brier.type], ["metrics_by_model", "double"]);
  assert.match(brier.comment, /Lower is better/);
});

Deno.test("the list of macros shows how each is called, and no helper", () => {
  const macros = describeMacros();
  assert.deepEqual(macros.filter(({ macro }) => macro.startsWith("_")), []);
  assert.match(macros.find(({ macro }) => macro.startsWith("metrics(")).macro, /closed := 'left'/);
  assert.deepEqual(macros.filter(({ comment }) => !comment), []);
});

Deno.test("schema prints a JSON Schema that allows no unknown field", async () => {
  const { oneOf } = JSON.parse((await metacog(["schema"])).stdout);
  assert.deepEqual(oneOf.map((kind) => [kind.properties.type.const, kind.additionalProperties]), [
    ["episode", false],
    ["outcome", false],
    ["signal", false],
  ]);
});

Deno.test("export writes CSV by default, one file for each view", async () => {
  using tmp = scratch();
  const { code } = await metacog(["export", "episodes", "ece_bins", "--out", tmp.path("out"), "--store", STORE]);
  assert.deepEqual([code, namesIn(tmp.path("out"))], [0, ["ece_bins.csv", "episodes.csv"]]);
  const rows = parse(Deno.readTextFileSync(tmp.path("out/episodes.csv")), { columns: true });
  assert.deepEqual([rows.length, rows.find((row) => row.episode_id === "e2").outcome], [7, "failure"]);
});

Deno.test("exported JSON and Parquet hold the view's rows, and a refused export writes nothing", async () => {
  using tmp = scratch();
  const out = tmp.path("it's [an] export*");
  await withStore(STORE, async (db) => {
    const byId = (rows) => rows.toSorted((a, b) => a.episode_id.localeCompare(b.episode_id));
    const expected = byId(await db.rows("from episodes"));
    const [json] = await exportViews(db, ["episodes"], out, "json");
    const [parquet] = await exportViews(db, ["episodes"], out, "parquet");
    assert.deepEqual(byId(JSON.parse(Deno.readTextFileSync(json))), expected);
    assert.deepEqual(byId(await db.rows(`from ${parquetScan([exactPattern(parquet)])}`)), expected);

    await assert.rejects(exportViews(db, ["signals", "../nope"], out, "csv"), /there is no view "..\/nope"/);
    await assert.rejects(exportViews(db, ["signals"], json, "csv"), /is a file, not a folder/);
    assert.deepEqual(namesIn(out), ["episodes.json", "episodes.parquet"]);
  });
});
