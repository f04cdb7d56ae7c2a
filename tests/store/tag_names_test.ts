import assert from "node:assert/strict";
import { tagNameProblem } from "../../src/events/tags.ts";
import { Reading } from "../../src/report/queries.ts";
import { withSnapshot } from "../../src/store/database.ts";
import { CREATE_VIEW, sqlDefinitions, wordsOf } from "../../src/store/definitions.ts";
import { readSnapshot } from "../../src/store/mod.ts";
import { scratch } from "../support.ts";
import { add, answered } from "./support.ts";

// In DuckDB a column wins over an alias of the same name. So SQL that carries `*` up from `forecasts` would read a
// user's tag in place of its own intermediate result.
Deno.test("no view reads a tag, even one that is named like a word of its SQL", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a", "success", { task_id: "t", tags: { level: "1" } }));
  const aliases = sqlDefinitions().filter(({ name }) => name).flatMap(({ sql }) =>
    wordsOf(sql).filter((_, index, words) => words[index - 1] === "as")
  );
  const snapshot = readSnapshot(tmp.store);
  snapshot.batches[0].tags = [...new Set(aliases)].filter((name) => !tagNameProblem(name));
  const views = sqlDefinitions().filter(({ name, sql }) => sql.startsWith(CREATE_VIEW) && !name.startsWith("_"))
    .map(({ name }) => name).filter((name) => !["episodes", "forecasts", "stored_forecasts"].includes(name));

  await withSnapshot(snapshot, {}, async (db) => {
    const tagsRead = (query) =>
      db.table(`explain (format json) ${query}`).then(
        ({ rows }) => [...new Set(rows.join().match(/(?<=tags, ')\w+|(?<=tags\[')\w+|"tags"/g))],
        (error) => [error.message.split("\n")[0]],
      );
    assert.notDeepEqual(await tagsRead("select 0 as brier, brier || 'x' from forecasts"), []);
    const found = [];
    for (const view of views) found.push(...(await tagsRead(`from ${view}`)).map((tag) => `${view}: ${tag}`));
    for (const { name, stage } of sqlDefinitions().filter(({ stage }) => stage)) {
      found.push(...(await tagsRead(stage.query)).map((tag) => `${name}: ${tag}`));
    }
    assert.deepEqual(found, []);
  });
});

Deno.test("the report's figures are the same with tags that are named like its columns", async () => {
  using tmp = scratch();
  const events = ["a", "b", "c", "d"].flatMap((id, index) =>
    answered(id, index ? "success" : "failure", { model: `m${index % 2}`, task_id: `t${index >> 1}`, tags: { x: "1" } })
  );
  await add(tmp.store, ...events);
  const snapshot = readSnapshot(tmp.store);
  const options = { target: 0.1, confidence: 0.95, success: 1, withhold: 0.5, failure: 0, full: false };
  const read = () =>
    withSnapshot(snapshot, {}, async (db) => {
      const reading = new Reading(db, options);
      await reading.rest();
      return reading;
    });
  const plain = await read();
  const columns = new Set(plain.sources.flatMap(({ table }) => table.columns));
  snapshot.batches[0].tags = [...columns].filter((name) => !tagNameProblem(name));
  assert.ok(snapshot.batches[0].tags.includes("n_synthetic"));
  assert.deepEqual((await read()).results, plain.results);
});
