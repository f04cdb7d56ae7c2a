import assert from "node:assert/strict";
import { parseSettings } from "../../src/events/settings.ts";
import { tagNameProblem } from "../../src/events/tags.ts";
import { appendEvents, ingestFiles, readSnapshot, withDatabase, withFiltered } from "../../src/store/mod.ts";
import { assertClose, episode, outcome, query, scratch } from "../support.ts";
import { add, answered, signal } from "./support.ts";

const tagged = (store) =>
  add(
    store,
    ...answered("a", "success", { tags: { difficulty: "easy" } }),
    ...answered("b", "failure", { tags: { difficulty: "hard", order: 'it\'s "7"' } }),
    ...answered("c", "success", { tags: { difficulty: "hard" } }),
    ...answered("d"),
    signal("a", "judge", 0.5),
    signal("b", "judge", 0.25),
  );

Deno.test("a tag slices like a field", async () => {
  using tmp = scratch();
  await tagged(tmp.store);
  const rows = await query(
    tmp.store,
    "select difficulty, n, brier from metrics(['difficulty']) where signal_source = 'verbal' order by difficulty",
  );
  assert.deepEqual(rows.map(({ difficulty, n }) => [difficulty, n]), [["easy", 1], ["hard", 2], [null, 1]]);
  assertClose(rows[1].brier, (0.64 + 0.04) / 2);
  assert.deepEqual(await query(tmp.store, `select "order" from episodes where episode_id = 'b'`), [{
    order: 'it\'s "7"',
  }]);
});

Deno.test("the order of tags, or an empty set of them, makes no other episode", async () => {
  using tmp = scratch();
  await add(tmp.store, episode("a", { tags: { x: "1", z: "2" } }), episode("b"));
  assert.equal(
    (await add(tmp.store, episode("a", { tags: { z: "2", x: "1" } }), episode("b", { tags: {} }))).batch,
    undefined,
  );
  await assert.rejects(
    add(tmp.store, episode("a", { tags: { x: "9", z: "2" } })),
    /the tag x is "9" here and "1" in the store/,
  );
});

Deno.test("--set adds a tag to an episode's own, and spellings of a name share a column", async () => {
  using tmp = scratch();
  const settings = parseSettings(["tag.Data split=test"]);
  await appendEvents(tmp.store, [episode("a", { tags: { Level: "1" } }), episode("b", { tags: { level: "2" } })], {
    source: "test",
    settings,
  });
  assert.deepEqual(await query(tmp.store, "select level as level, data_split from episodes order by episode_id"), [
    { level: "1", data_split: "test" },
    { level: "2", data_split: "test" },
  ]);
});

Deno.test("no tag can take the name of a column of the base views", async () => {
  const columns = await withDatabase((db) => db.rows("describe from episodes, forecasts"));
  assert.deepEqual(columns.map(({ column_name }) => column_name).filter((name) => !tagNameProblem(name)), []);
  assert.equal(tagNameProblem("difficulty"), undefined);
});

Deno.test("bad tags are refused with their line", async () => {
  using tmp = scratch();
  const many = JSON.stringify(Object.fromEntries(Array.from({ length: 33 }, (_, index) => [`t${index}`, "x"])));
  const cases = {
    '{"Model":"x"}': /:1: the tag name "Model" is taken/,
    '{"a b":"x"}': /:1: the tag name "a b" must start with a letter/,
    '{"__proto__":"x"}': /the tag name "__proto__" must start with a letter/,
    '{"level":3}': /:1: tags.level must be text, found 3/,
    '{"a":"x","A":"y"}': /:1: two tag names differ only in letter case/,
    '{"a":"x","a":"y"}': /:1: the field "a" is given twice/,
    [many]: /:1: tags may have at most 32 entries/,
  };
  for (const [tags, message] of Object.entries(cases)) {
    const path = tmp.write("events.jsonl", JSON.stringify(episode("a", { tags: 0 })).replace(":0", `:${tags}`));
    await assert.rejects(ingestFiles(tmp.store, [path]), message);
  }
  const unbounded = Array.from({ length: 257 }, (_, index) => episode(`e${index}`, { tags: { [`t${index}`]: "x" } }));
  await assert.rejects(add(tmp.store, ...unbounded), /more than 256 tag names/);
});

Deno.test("--where narrows every base view, and so the metrics", async () => {
  using tmp = scratch();
  await tagged(tmp.store);
  await add(tmp.store, outcome("c", "failure"));
  const counts = (where) =>
    withFiltered(
      readSnapshot(tmp.store),
      where,
      async (db) =>
        (await db.table(`select (select count(*) from episodes), (select count(*) from forecasts),
        (select count(*) from signals), (select count(*) from outcome_events),
        (select list(n order by signal_source) from metrics_by_source)`)).rows[0],
    );

  assert.deepEqual(await counts(undefined), [4, 6, 2, 5, [2, 4]]);
  assert.deepEqual(await counts("difficulty = 'hard' -- a comment"), [2, 3, 1, 3, [1, 2]]);
  assert.deepEqual(await counts("outcome = 'failure' and episode_id > 'b'"), [1, 1, 0, 2, [1]]);
  assert.deepEqual(await counts("predicted_success > 0.9"), [0, 0, 0, 0, null]);
  assert.deepEqual(await counts("signal_source = 'judge'"), [2, 2, 2, 2, [2]]);
  assert.deepEqual(await counts("difficulty in (select difficulty from episodes where y = 1)"), [1, 2, 1, 1, [1, 1]]);

  await assert.rejects(counts("dificulty = 'hard'"), {
    message: /^--where .*"dificulty" not found/,
    advice: /difficulty, order/,
  });
  await assert.rejects(counts("difficulty = 3"), /^InputError: --where .*Could not convert/);
  await assert.rejects(counts("true); select (1"), /--where/);
});
