import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import { eventSchema } from "../../src/events/schema.ts";
import { viewsScript } from "../../src/store/catalogue.ts";
import { ingestFiles, withStore } from "../../src/store/mod.ts";
import { readable } from "../../src/text/formats.ts";
import { add, answered } from "../store/support.ts";
import { fixture, outcome, ROOT, scratch } from "../support.ts";

const page = (name) => Deno.readTextFileSync(`${ROOT}/design-notes/${name}.md`);
const blocks = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g"))].map(([, code]) => code);

// Per query, some columns of its result on the fixture, worked out from the fixture's inputs.
const ANSWERS = [
  { signal_source: "margin verbal votes confidence", auroc: "null 0.67 null 1" },
  { signal_source: "confidence verbal votes", overconfidence: "0.125 0.05 -0.4" },
  { n: "2", success_rate: "1" },
  { episode_id: "e2" },
  { threshold: "-2.5 0.9 0.6 0.75", risk: "0 0 0 0" },
  { signal_source: "margin votes", dark_share: "0.8 0.8" },
  { outcome_coverage: "0.8", brier_min: "0.182", brier_max: "0.262" },
  { episode_id: "e2", history: '["success","failure"]', stands: "failure" },
  { control: "verify abstain proceed verify verify proceed", brier: "null null 0.27 0.01 0.16 0.1563" },
  { week: "2026-02-23 2026-02-23 2026-03-02 2026-02-23", brier: "null 0.01 0.4 0.16" },
];

Deno.test("the ten queries of the manual give the right answers", async () => {
  const queries = blocks(page("queries"), "sql");
  assert.equal(queries.length, ANSWERS.length);
  await withStore(fixture("store_format_1"), async (db) => {
    for (const [index, sql] of queries.entries()) {
      const rows = await db.rows(sql);
      for (const [column, values] of Object.entries(ANSWERS[index])) {
        assert.equal(rows.map((row) => readable(row[column])).join(" "), values, `${column} of query ${index + 1}`);
      }
    }
  });
});

Deno.test("the script of views works in a plain DuckDB, and sees later imports", async () => {
  using tmp = scratch();
  const store = tmp.path("it's [a] store*");
  await add(store, ...answered("a"));
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  const connection = await instance.connect();
  try {
    await connection.run(await withStore(store, viewsScript));
    const counts = async () => (await connection.runAndReadAll("select n, n_success from metrics_by_model")).getRows();
    assert.deepEqual(await counts(), [[1n, 1n]]);
    await add(store, ...answered("b"), outcome("a", "failure"));
    assert.deepEqual(await counts(), [[2n, 1n]]);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
});

Deno.test("the page on events names every field, and its example can be ingested", async () => {
  using tmp = scratch();
  const fields = eventSchema.options.flatMap(({ shape }) => Object.keys(shape)).filter((field) => field !== "type");
  assert.deepEqual(fields.filter((field) => !page("events").includes(`\`${field}\``)), []);
  const added = await ingestFiles(tmp.store, [tmp.write("events.jsonl", blocks(page("events"), "json")[0])]);
  assert.deepEqual([added.episodesAdded, added.outcomesAdded], [1, 1]);
});
