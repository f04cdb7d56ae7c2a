import assert from "node:assert/strict";
import { tagNameProblem } from "../../src/events/tags.ts";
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
    assert.deepEqual(found, []);
  });
});
