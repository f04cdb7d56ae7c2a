import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { filesUnder } from "../../../src/adapters/walk.ts";
import { findLogs } from "../../../src/adapters/auto.ts";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { lmEval } from "../../../src/adapters/lm_eval/mod.ts";
import { promptfoo } from "../../../src/adapters/promptfoo/mod.ts";
import { tauBench } from "../../../src/adapters/tau_bench/mod.ts";
import { fixture, metacog, query, scratch } from "../../support.ts";
import {
  assertFields,
  assertRefused,
  importInto,
  inspectLog,
  read,
  sampleFile,
  sampleJson,
  scored,
} from "./support.ts";

const QUIZ = "lm_eval/example__toy-model/samples_toy_quiz_2026-03-02T09-00-00.000001.jsonl";
const FILES = [
  [inspect, "inspect", "inspect/support_tickets.json"],
  [lmEval, "lm-eval", QUIZ],
  [tauBench, "tau-bench", "tau_bench/toy-agent-retail.json"],
  [tauBench, "tau-bench", "tau_bench/tau2_telecom.json"],
  [promptfoo, "promptfoo", "promptfoo/repeat_2.json"],
];

Deno.test("a folder is only read, adds nothing the second time or from a copy, and leaves no prose", async () => {
  using tmp = scratch();
  cpSync(sampleFile(), tmp.path("copy"), { recursive: true });
  const contents = () => filesUnder(tmp.path("copy")).map((path) => [path, Deno.readTextFileSync(path)]);
  const before = contents();
  for (const [tool, count] of [[inspect, 120], [lmEval, 4], [tauBench, 11], [promptfoo, 6]]) {
    assert.equal((await importInto(tmp.store, tool, tmp.path("copy"))).episodesAdded, count);
    assertFields(await importInto(tmp.store, tool, sampleFile()), { episodesPresent: count, batch: undefined });
  }
  assert.deepEqual(contents(), before);
  assert.match(JSON.stringify(before), /PROSE/);
  assert.doesNotMatch(JSON.stringify(await query(tmp.store, "from episodes")), /PROSE/);
});

Deno.test("the first half of a log gives the episodes that the whole log gives for it", async () => {
  using tmp = scratch();
  for (const [tool, , file] of FILES.filter(([tool]) => tool !== lmEval)) {
    const log = sampleJson(file);
    const rows = log.samples ?? log.simulations ?? log.results?.results ?? log;
    rows.length = Math.floor(rows.length / 2);
    const half = await read(tool, tmp.write(file, JSON.stringify(log)));
    assert.deepEqual(half.episodes, (await read(tool, sampleFile(file))).episodes.slice(0, rows.length));
  }
});

Deno.test("a byte-order mark and CRLF change nothing, and a cut-off file is named as one", async () => {
  using tmp = scratch();
  cpSync(sampleFile(), tmp.dir, { recursive: true });
  for (const [tool, , file] of FILES) {
    const text = Deno.readTextFileSync(sampleFile(file));
    const resaved = await read(tool, tmp.write(file, `\uFEFF${text.replaceAll("\n", "\r\n")}`));
    assert.deepEqual(resaved.episodes, (await read(tool, sampleFile(file))).episodes);
    for (const missing of [3, 30, 200]) {
      tmp.write(file, text.slice(0, -missing));
      await assertRefused(read(tool, tmp.path(file.split("/")[0])), /is cut off/);
    }
    tmp.write(file, text);
  }
});

Deno.test("an upper-case extension and another spelling of a time change nothing", async () => {
  using tmp = scratch();
  cpSync(sampleFile(), tmp.dir, { recursive: true });
  for (const [tool, , file] of FILES) {
    const folder = file.split("/")[0];
    const text = Deno.readTextFileSync(sampleFile(file));
    Deno.removeSync(tmp.path(file));
    const respelled = text.replace(/(-\d\d)T(\d\d:)/g, "$1 $2").replaceAll("+00:00", "+0000");
    tmp.write(file.replace(/\.\w+$/, (extension) => extension.toUpperCase()), respelled);
    assert.deepEqual((await read(tool, tmp.path(folder))).episodes, (await read(tool, sampleFile(folder))).episodes);
  }
});

Deno.test("one grade off the scale rules out its checker, and the note shows it", async () => {
  using tmp = scratch();
  const log = inspectLog([scored({ first: "C", second: "I" }), scored({ first: "n/a", second: "I" })]);
  const rows = [1, "n/a"].map((acc, doc_id) => JSON.stringify({ doc_id, filtered_resps: [], acc, em: 0 }));
  for (
    const [tool, name, text] of [[inspect, "a.json", JSON.stringify(log)], [lmEval, "samples_a.jsonl", rows.join("\n")]]
  ) {
    const { column, notes } = await read(tool, tmp.write(name, text));
    assert.deepEqual(column("outcome"), ["failure", "failure"]);
    assert.match(notes, /(first|acc) gives no outcome, because it has the grade "n\/a"/);
  }
});

Deno.test("a role that tau-bench does not have is refused, not left out of the steps", async () => {
  using tmp = scratch();
  for (const [, , file] of FILES.filter(([tool]) => tool === tauBench)) {
    const text = Deno.readTextFileSync(sampleFile(file)).replace('"assistant"', '"Assistant"');
    await assertRefused(read(tauBench, tmp.write(file, text)), /role must be one of .*found "Assistant"/);
  }
});

Deno.test("another tool's file is refused by name, with the command that reads it", async () => {
  for (const [tool] of FILES) {
    for (const [, command, file] of FILES.filter(([writer]) => writer !== tool)) {
      await assertRefused(read(tool, sampleFile(file)), new RegExp(`holds no [^]*import ${command}`));
    }
    await assertRefused(read(tool, sampleFile("README.md")), /holds no /);
    await assertRefused(read(tool, sampleFile("absent.json")), /no such file/);
  }
});

Deno.test("in a folder, a foreign file is skipped, but some file must be readable", async () => {
  assert.equal((await read(inspect, sampleFile())).episodes.length, 120);
  await assertRefused(read(inspect, sampleFile("promptfoo")), /holds no Inspect log/);
});

Deno.test("a newer format version is refused", async () => {
  using tmp = scratch();
  const [log, output] = [inspectLog([{}], {}, { version: 3 }), { evalId: "e", results: { version: 4 } }];
  await assertRefused(read(inspect, tmp.write("a.json", JSON.stringify(log))), /version 3, which is newer/);
  await assertRefused(read(promptfoo, tmp.write("b.json", JSON.stringify(output))), /version 4, which is newer/);
});

Deno.test("--confidence reads the named places on the stated scale, and guesses nothing", async () => {
  using tmp = scratch();
  const path = tmp.write(
    "log.json",
    JSON.stringify(inspectLog([
      { metadata: { p: 80, word: "high" }, scores: { match: { value: "C", metadata: { votes: [5, "60"] } } } },
      { metadata: { p: 0, small: 0.9 } },
      {},
    ])),
  );
  const stated = await read(inspect, path, {
    confidence: ["metadata.p", "scores.match.metadata.votes[1]"],
    scale: 100,
  });
  assert.deepEqual(stated.column("predicted_success"), [0.8, 0, undefined]);
  assert.equal(stated.episodes[0].prediction_source, "p");
  assertFields(stated.episodes[0].signals[0], { value: 0.6, kind: "probability" });
  assert.match(stated.notes, /1 of 3 samples: no confidence at metadata.p/);
  assert.match((await read(inspect, path, { confidence: ["small"], scale: 100 })).notes, /Check that --scale 100/);
  assert.deepEqual((await read(inspect, path)).column("predicted_success").filter(Boolean), []);
  await assertRefused(read(inspect, path, { confidence: ["p"] }), /samples\[0\]: p must be between 0 and 1[^]*--scale/);
  await assertRefused(read(inspect, path, { confidence: ["word"] }), /must be a number, found "high"/);
  await assertRefused(read(inspect, path, { confidence: ["q"] }), /no sample has a value[^]*"p", "word"/);
  await assertRefused(read(inspect, path, { scale: 100 }), /--scale needs --confidence/);
});

Deno.test("tasks of different benchmarks stay apart in one family, and a sentence is never an id", async () => {
  using tmp = scratch();
  const samples = [{ metadata: { topic: "law" } }, { id: "Is it wise to use a whole question as an id?" }];
  for (const task of ["a", "b"]) {
    tmp.write(`${task}.json`, JSON.stringify(inspectLog(samples, { task, eval_id: task })));
  }
  const { column } = await read(inspect, tmp.dir, { taskFamily: "topic" });
  assert.deepEqual(column("task_family"), ["law", "a", "law", "b"]);
  assert.match(column("task_id").join(" "), /^a\/1 #\w{16} b\/1 #\w{16}$/);
  const pooled = await read(inspect, tmp.dir, { settings: { task_family: "all" } });
  assert.equal(new Set(pooled.column("task_id")).size, 4);
  await assertRefused(read(inspect, tmp.dir, { taskFamily: "subject" }), /no sample has a value at --task-family/);
});

Deno.test("more epochs of the same tasks buy no verdict, but more tasks do", async () => {
  using tmp = scratch();
  // Wildly overconfident, and ranked well enough to be plain in 400 independent samples.
  const sample = (task) => scored({ match: task % 5 < 2 ? "C" : "I" }, { metadata: { p: task % 5 < 3 ? 0.99 : 0.9 } });
  const indexes = [...Array(400).keys()];
  const logs = {
    repeated: indexes.map((index) => ({ ...sample(index), id: index % 10, epoch: Math.floor(index / 10) + 1 })),
    distinct: indexes.map(sample),
  };
  for (const [task, samples] of Object.entries(logs)) {
    tmp.write(`logs/${task}.json`, JSON.stringify(inspectLog(samples, { task, eval_id: task })));
  }
  await importInto(tmp.store, inspect, tmp.path("logs"), { confidence: ["p"] });
  const [distinct, repeated] = await query(
    tmp.store,
    "select n, n_effective, verdict, ranking_verdict from metrics_by_model order by task_family",
  );
  assertFields(distinct, { n: 400, verdict: "miscalibrated", ranking_verdict: "better_than_chance" });
  assertFields(repeated, { n: 400, n_effective: 10, verdict: "insufficient_evidence" });
  assert.equal(repeated.ranking_verdict, "insufficient_evidence");
});

Deno.test("human labels score a model's grades, and survive importing the log again", async () => {
  using tmp = scratch();
  const log = inspectLog(["C", "C", "I", "I"].map((model_graded_qa) => scored({ model_graded_qa })));
  const path = tmp.write("log.json", JSON.stringify(log));
  const first = await metacog(["import", "inspect", path, "--set", "model=mine", "--store", tmp.store]);
  assert.equal(first.code, 0, first.stderr);
  const rows = await query(tmp.store, `${/metacog sql "(.*)"/.exec(first.stderr)[1]} order by task_id`);
  const labels = rows.map(({ episode_id }, index) => `${episode_id},${index === 0 ? "success" : "failure"}`);
  tmp.write("labels.csv", ["episode_id,label", ...labels].join("\n"));
  const advised = /metacog (import outcomes .*)/.exec(first.stderr)[1].split(" ");
  const labelled = await metacog([...advised, "--store", tmp.store], { cwd: tmp.dir });
  assert.equal(labelled.code, 0, labelled.stderr);
  await importInto(tmp.store, inspect, path, { settings: { model: "mine" } });
  const [row] = await query(tmp.store, "select signal_source, model, n, brier from metrics_by_model");
  assert.deepEqual(row, { signal_source: "model_graded_qa", model: "mine", n: 4, brier: 0.25 });
});

Deno.test("import auto knows each tool's files and a checkout of Joni, and no other files as theirs", () => {
  const { found } = findLogs([sampleFile(), fixture("joni"), fixture("answers"), fixture("policies")]);
  assert.deepEqual(found.map(({ source, paths }) => [source.name, paths.length]), [
    ["inspect", 1],
    ["lm-eval", 2],
    ["tau-bench", 2],
    ["promptfoo", 1],
    ["joni", 1],
  ]);
});
