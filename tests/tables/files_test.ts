import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { withDatabase } from "../../src/store/database.ts";
import { literal } from "../../src/store/quote.ts";
import { importTable, suggestImport } from "../../src/tables/mod.ts";
import { fixture, metacog, query, scratch } from "../support.ts";
import { assertRefused, imported, MAPPING } from "./support.ts";

const sample = (name) => Deno.readFileSync(fixture("tables", name));
const confidence = (column, scale) => [{ column, kind: "confidence", scale }];
const FIVE = [["q1", 0.85, 1], ["q2", 0.4, 0], ["q3", 0.65, 1], ["q4", 0.1, 0], ["q5", 0.95, 0]];
const Y = { columns: "episode_id, predicted_success, y" };

Deno.test("spaces, R's row names, rows under a key and list paths give the right rows", async () => {
  const plain = { scores: confidence("confidence"), outcome: "correct" };
  assert.deepEqual(await imported(sample("spaces.txt"), plain, Y), FIVE);
  assert.deepEqual(await imported(sample("wrapped.json"), plain, Y), FIVE);
  assert.deepEqual(await imported(sample("r_row_names.tsv"), plain, Y), [["q1", 0.85, 1], ["q2", 0.0001, 0]]);
  const nested = { scores: confidence("m.confidence"), outcome: "s[0].ok" };
  assert.deepEqual(await imported(sample("list_path.jsonl"), nested, Y), FIVE);
});

Deno.test("the keys of rows serve as ids, and --records chooses the rows", async () => {
  const judged = {
    id: ["key"],
    scores: confidence("judge_response.confidence", 100),
    outcome: "judge_response.correct",
  };
  const rows = await imported(sample("keyed_by_id.json"), judged, Y);
  assert.deepEqual([rows.length, rows.filter(([, , y]) => y).length, rows[0]], [4, 2, ["q0", 0.9, 1]]);
  const splits = '{"dev": [{"id": 1, "conf": 0, "ok": 0}], "test": [{"id": 9007199254740993, "conf": 1, "ok": 1}]}';
  assert.deepEqual(await imported(splits, { records: "test" }, Y), [["9007199254740993", 1, 1]]);
  await assertRefused(splits, /has no rows at "train".*"dev", "test"/, { records: "train" });
});

Deno.test("a workbook gives its values, and a fault is found by the sheet's row", async () => {
  const workbook = sample("two_sheets.xlsx");
  const columns = "episode_id, predicted_success, y, strftime(observed_at, '%d %H:%M')";
  assert.deepEqual(await imported(workbook, { sheet: "results", columns: { observed_at: "at" } }, { columns }), [
    ["007", 0.85, 1, "01 12:30"],
    ["010", 0.5, 0, "02 00:00"],
    ["7", null, null, null],
  ]);
  await assertRefused(workbook, /has 2 sheets with rows.*"Notes", "Results"/);
  await assertRefused(workbook, /t\.xlsx:4: at must/, { sheet: "Results", outcome: "at" }, "t.xlsx");
});

Deno.test("a declared encoding and delimiter are used", async () => {
  const latin = Buffer.from("id:conf:ok\né:0,5:1\n", "latin1");
  assert.deepEqual(await imported(latin, { encoding: "windows-1252", delimiter: ":" }, Y), [["é", 0.5, 1]]);
  await assertRefused(latin, /"klingon" is no known encoding/, { encoding: "klingon" });
});

Deno.test("several files are one table, and a fault is found in its own file", async (t) => {
  using tmp = scratch();
  const first = tmp.write("a.csv", "id,conf,ok,x\n1,0.1,1,\n2,0.2,0,\n");
  const both = (content, mapping = MAPPING) => importTable(tmp.store, [tmp.write("b.txt", content), first], mapping);
  const refusals = {
    "id,conf,ok\n3,1,1\n4,2,1\n": /b\.txt:3: conf must be/,
    "id,conf,ok\n3,1,1\n4,1\n": /b\.txt:3: the row has fewer/,
    "id,conf\n3,1\n": /b\.txt has no column "ok"/,
    "id,conf,ok,x\n1,0.1,1,\n2,0.2,0,\n": /b\.txt is a copy of .*a\.csv/,
  };
  for (const [content, pattern] of Object.entries(refusals)) {
    await t.step(pattern.source, () => assert.rejects(both(content), pattern));
  }
  await both("OK;ID;conf\nyes;1;0,3\n", { ...MAPPING, id: ["filename", "id"], columns: { model: "filename" } });
  const rows = await query(tmp.store, "select model, predicted_success, y from episodes order by all");
  assert.deepEqual(rows.map(Object.values), [["a", 0.1, 1], ["a", 0.2, 0], ["b", 0.3, 1]]);
});

Deno.test("a partitioned Parquet folder gives its partitions as text columns", async () => {
  using tmp = scratch();
  const rows = "from (values ('a', {p: 0.5}, true, '007'), ('b', {p: 1}, false, 'x/y')) as t(id, m, ok, model)";
  await withDatabase((db) =>
    db.run(`copy (${rows}) to ${literal(tmp.path("t"))} (format parquet, partition_by model)`)
  );
  tmp.write("t/_temporary/part.parquet", "unfinished");
  await importTable(tmp.store, tmp.path("t"), { ...MAPPING, scores: confidence("m.p"), columns: { model: "model" } });
  const stored = await query(tmp.store, "select model, predicted_success, y from episodes order by all");
  assert.deepEqual(stored.map(Object.values), [["007", 0.5, 1], ["x/y", 1, 0]]);
});

Deno.test("with no column named, import table lists the columns and suggests a command", async () => {
  using tmp = scratch();
  const file = tmp.write("t.csv", "My results\nllm;Question ID;confidence;correct\na;1;80;yes\nb;1;35;no\n");
  const { code, stdout, stderr } = await metacog(["import", "table", "t.csv"], { cwd: tmp.dir });
  assert.equal(code, 2);
  assert.match(stdout, /│ Question ID │ 1 /);
  assert.equal(
    stderr.trimEnd().split("\n").at(-1),
    "  metacog import table t.csv --confidence confidence --scale confidence=100 --outcome correct --model llm " +
      "--task-id 'Question ID' --id llm --id 'Question ID'",
  );
  const options = async (content) => (await suggestImport(tmp.write("t.csv", content))).command?.split(`${file} `)[1];
  assert.equal(
    await options("a_conf,a_ok,b_conf,b_ok\n3,1,,0\n5,1,2,0\n"),
    "--rank '{model}_conf' --outcome '{model}_ok'",
  );
  assert.equal(await options("name,size\na,1\n"), undefined);
});

Deno.test("an import says so if it pools models or repeats", async () => {
  const notes = async (more) => {
    using tmp = scratch();
    const file = tmp.write("t.csv", "id,model,task_id,topic,conf,ok\n1,a,q,x,1,1\n2,b,q,x,1,1\n3,b,r,x,1,1\n");
    const said = [];
    await importTable(tmp.store, file, { ...MAPPING, ...more }, { note: (message) => said.push(message) });
    return said.join("\n");
  };
  assert.match(
    await notes(),
    /^.*"model" has 2 .* models are pooled.*\n.*"task_id" .* repeats count as independent.*$/,
  );
  assert.equal(await notes({ columns: { model: "model", task_id: "task_id" } }), "");
});
