import assert from "node:assert/strict";
import { importOutcomes, importTable } from "../../src/tables/mod.ts";
import { appendEvents } from "../../src/store/mod.ts";
import { episode, metacog, query, scratch } from "../support.ts";
import { assertRefused, imported, MAPPING } from "./support.ts";

const WITHOUT_ID = { ...MAPPING, id: undefined };
const count = async (store) => (await query(store, "select count(*) as n from episodes"))[0].n;

Deno.test("import table reads scales, predicted errors and ranks, and says what it did", async () => {
  using tmp = scratch();
  const options = "--confidence pct --scale pct=100 --predicted-error err --rank logit --outcome ok --id id".split(" ");
  const run = () =>
    metacog(["import", "table", "-", ...options, "--store", tmp.store], {
      input: "id,pct,err,logit,ok\na,80,0.9,-3.5,1\nb,,,,0\nc,5,,,\n",
    });
  const first = await run();
  assert.match(first.stderr, /3 added, 0 already present.\n.* 1 without a confidence, 1 without an outcome/);
  const rows = await query(tmp.store, "select episode_id, signal_source, p, score, y from forecasts order by all");
  assert.deepEqual(rows.map(Object.values), [
    ["a", "err", 0.1, 0.1, 1],
    ["a", "logit", null, -3.5, 1],
    ["a", "pct", 0.8, 0.8, 1],
    ["c", "pct", 0.05, 0.05, null],
  ]);
  assert.match((await run()).stderr, /0 added, 3 already present[^]*Nothing new/);
});

Deno.test("a refused import exits with 2, without a stack trace", async () => {
  using tmp = scratch();
  const file = tmp.write("t.csv", "p\n87\n");
  const { code, stderr } = await metacog(["import", "table", file, "--confidence", "p", "--store", tmp.store]);
  assert.equal(code, 2);
  assert.match(stderr, /^error: .*t\.csv:2: p must be .*\n {2}Nothing was written\. .*\n$/);
});

Deno.test("the user's own words outrank the usual ones", async () => {
  const spellings = { true: ["Ja", "0"], false: ["1"], missing: ["-1", "no"] };
  assert.deepEqual(await imported("id,conf,ok\na,-1,JA\nb,1,0\nc,1,1.0\nd,1,no\ne,1,mixed\n", { spellings }), [
    ["a", null, "success"],
    ["b", 1, "success"],
    ["c", 1, "failure"],
    ["d", 1, "unknown"],
    ["e", 1, "mixed"],
  ]);
});

Deno.test("a wide table gives one episode per row and model, on a shared task", async () => {
  const mapping = { scores: [{ column: "{model}_conf", kind: "confidence" }], outcome: "{model}_ok" };
  const columns = "model, task_id, prediction_source, predicted_success, y";
  assert.deepEqual(await imported("id,a_conf,a_ok,b_ok,b_conf\nq,0.1,0,1,0.9\n", mapping, { columns }), [
    ["a", "q", "conf", 0.1, 0],
    ["b", "q", "conf", 0.9, 1],
  ]);
  await assertRefused("id,a_conf,a_ok,b_conf\nq,0.1,0,0.9\n", /no column "b_ok"/, mapping);
});

Deno.test("a dotted name reaches into a JSON object", async () => {
  const scores = [{ column: "meta.p", kind: "confidence" }];
  assert.deepEqual(await imported('{"id":"a","meta":{"p":0.3},"ok":true}', { scores }), [["a", 0.3, "success"]]);
});

Deno.test("two different rows never share an id", async () => {
  await assertRefused("id,conf,ok\na,0.5,1\nb,1,1\na,0.6,1\n", /t\.csv:4: two different episodes .*t\.csv:2/);
  const rows = await imported("x,y,conf,ok\na|b,c,1,1\na,b|c,1,1\n", { id: ["x", "y"] });
  assert.equal(rows.length, 2);
});

Deno.test("without ids, rows are neither merged nor counted twice", async (t) => {
  using tmp = scratch();
  const table = "conf,ok\n0.1,1\n0.1,1\n0.3,0\n";
  const add = (name, content, more) => importTable(tmp.store, tmp.write(name, content), { ...WITHOUT_ID, ...more });
  const steps = {
    "equal rows are two episodes": [3, () => add("a.csv", table)],
    "a renamed copy adds nothing": [3, () => add("copy.csv", table)],
    "a grown file adds its new rows": [4, () => add("a.csv", `${table}0.4,1\n`)],
    "a grown and renamed file is refused": [4, () => assert.rejects(add("b.csv", `${table}0.5,1\n`), /counted twice/)],
    "another table of that name is refused": [4, () => assert.rejects(add("x/a.csv", "conf,ok\n0.9,1\n"), /different/)],
    "a changed outcome is refused": [4, () => assert.rejects(add("a.csv", "conf,ok\n0.1,0\n"), /outcome/)],
    "a second table is added": [6, () => add("c.csv", "conf,ok\n0.7,1\n0.8,0\n")],
    "a like table is added once it is named": [9, () => add("d.csv", table, { dataset: "again" })],
  };
  for (const [name, [episodes, act]] of Object.entries(steps)) {
    await t.step(name, async () => {
      await act();
      assert.equal(await count(tmp.store), episodes);
    });
  }
});

Deno.test("import outcomes fills in and corrects, and counts those that match nothing", async () => {
  using tmp = scratch();
  await importTable(tmp.store, tmp.write("t.csv", "id,conf,ok\na,1,\nb,1,1\nc,1,1\n"), MAPPING);
  const late = (content, more) => importOutcomes(tmp.store, tmp.write("late.csv", content), { ...MAPPING, ...more });
  const results = async () => (await query(tmp.store, "select y from episodes order by episode_id")).map(({ y }) => y);

  const summary = await late("id,ok\na,1\nb,0\nc,\nz,1\n");
  assert.deepEqual([summary.outcomesAdded, summary.outcomesCorrecting, summary.outcomesWaiting], [3, 1, 1]);
  assert.deepEqual(await results(), [1, 0, 1]);

  const torn = "id,ok,round\nc,0,2\nc,1,1\n";
  await assert.rejects(late(torn), /late\.csv:3: the id "c" has different outcomes/);
  await late(torn, { outcomeCycle: "round" });
  assert.deepEqual(await results(), [1, 0, 0]);
});

Deno.test("a feature is a number or a truth value, and an empty one is unknown", async () => {
  using tmp = scratch();
  const scores = [{ column: "calls", kind: "feature" }, { column: "done", kind: "feature" }];
  const file = tmp.write("t.csv", "id,ok,calls,done\na,1,12,TRUE\nb,0,,no\n");
  await importTable(tmp.store, file, { ...MAPPING, scores });
  assert.deepEqual(
    (await query(tmp.store, "select episode_id, name, value from signals order by all")).map(Object.values),
    [
      ["a", "calls", 12],
      ["a", "done", 1],
      ["b", "done", 0],
    ],
  );
  assert.deepEqual(await query(tmp.store, "from forecasts"), []);
  await assertRefused("id,ok,calls,done\na,1,many,1\n", /t\.csv:2: calls must be a finite number/, { scores });
});

Deno.test("a second import adds a score and a tag to the stored rows, with or without ids", async () => {
  for (const mapping of [MAPPING, WITHOUT_ID]) {
    using tmp = scratch();
    const file = tmp.write("t.csv", "id,conf,ok,judge,Level\na,0.5,1,0.9,hard\nb,0.6,0,,\n");
    await importTable(tmp.store, file, mapping);
    const scores = [...MAPPING.scores, { column: "judge", kind: "confidence" }];
    await importTable(tmp.store, file, {
      ...mapping,
      scores,
      tags: { Level: "Level" },
      settings: { tags: { split: "x" } },
    });
    const rows = await query(tmp.store, "select signal_source, p, level, split from forecasts order by p");
    assert.deepEqual(rows.map(Object.values), [["conf", 0.5, "hard", "x"], ["conf", 0.6, null, "x"], [
      "judge",
      0.9,
      "hard",
      "x",
    ]]);
  }
  await assertRefused("id,conf,ok,model\na,1,1,m\n", /"model" is taken.*--tag NAME=COLUMN/, {
    tags: { model: "model" },
  });
});

Deno.test("agreement is the share of a model's other repeats with the same answer, of which only a hash within its task is stored", async () => {
  using tmp = scratch();
  const mapping = { id: ["id"], answer: "answer", columns: { task_id: "task", model: "model" } };
  const table =
    "id,model,task,answer\n1,a,q,New York\n2,a,q, new  YORK\n3,a,q,Boston\n4,a,q,\n5,b,q,Boston\n6,a,r,Boston\n";
  const agreement = async (content) => {
    await importTable(tmp.store, tmp.write("t.csv", content), mapping);
    const sql =
      "select episode_id, score from forecasts where signal_source = 'agreement' and kind = 'rank' order by all";
    return (await query(tmp.store, sql)).map(Object.values);
  };
  assert.deepEqual(await agreement(table), [["1", 0.5], ["2", 0.5], ["3", 0]]);
  assert.deepEqual(await agreement(`${table}7,a,q,boston\n`), ["1", "2", "3", "7"].map((id) => [id, 1 / 3]));

  const hashes = await query(tmp.store, "select episode_id, answer_hash::varchar as hash from _stored_answer_hashes");
  const hashOf = (id) => hashes.find(({ episode_id }) => episode_id === id).hash;
  assert.notEqual(hashOf("3"), hashOf("6"));
  await assert.rejects(agreement(`${table}1,a,q,Paris\n`), /t\.csv:8: the id "1" has different answers/);
  await assertRefused(table, /--answer needs --task-id/, { scores: [], outcome: undefined, answer: "answer" });
});

Deno.test("import outcomes finds an episode by its trace or task id", async () => {
  using tmp = scratch();
  await appendEvents(tmp.store, [
    episode("e1", { task_id: "t", model: "a", refs: [{ kind: "trace", id: "0af7" }] }),
    episode("e2", { task_id: "t", model: "b" }),
  ], { source: "test" });
  const late = (content, more) => importOutcomes(tmp.store, tmp.write("late.csv", content), { ...MAPPING, ...more });
  await late("id,ok\n0af7,pass\n");
  await assert.rejects(late("id,ok\nt,fail\n"), /late\.csv:2: 2 episodes have "t" as their task id/);
  await late("id,ok\nt,fail\n", { where: "model = 'b'" });
  assert.deepEqual(await query(tmp.store, "select y from episodes order by episode_id"), [{ y: 1 }, { y: 0 }]);
});

Deno.test("an ending may be true or false, and the suggested command keeps it", async () => {
  const table = "id,conf,ok,done\na,0.5,1,1\nb,0.5,1,FALSE\nc,0.5,0,\nd,0.5,0,0.0\n";
  const read = (text) => imported(text, { columns: { ending: "done" } }, { columns: "ending" });
  assert.deepEqual((await read(`${table}e,0.5,0,Blocked\n`)).flat(), ["done", "stopped", null, "stopped", "blocked"]);
  await assertRefused(`${table}e,0.5,0,2\n`, /:6: done must be one of done, .*or true or false/, {
    columns: { ending: "done" },
  });
  using tmp = scratch();
  const { stdout, stderr } = await metacog(["import", "table", tmp.write("t.csv", table), "--store", tmp.store]);
  assert.match(stdout + stderr, /--column ending=done/);
});
