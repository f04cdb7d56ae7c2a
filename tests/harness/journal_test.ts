import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { encodeRecord, findJournals, parseJournal } from "../../src/harness/journal/read.ts";
import { ofKind, progressOf } from "../../src/harness/journal/records.ts";
import { summarizeRun } from "../../src/harness/journal/summary.ts";
import { Journal, openLocked } from "../../src/harness/journal/writer.ts";
import { advanceRun } from "../../src/harness/run.ts";
import { scratch } from "../support.ts";
import { campaign, ended, READ, writeTask } from "./run_support.ts";
import { failure } from "../model/scripted_server.ts";

const WRITING = { tools: ["write"], accept: { files: { "work/a": { text: "é" } } } };
const REPLIES = ["TOOL write work/a é", "DONE work/a"];
const pathOf = (run) => join(run.folder, "journal.jsonl");
const keep = (run, n) => {
  Deno.writeTextFileSync(pathOf(run), run.records.slice(0, n).map((record) => `${JSON.stringify(record)}\n`).join(""));
};

function replacingSync(syncData) {
  const file = Deno.FsFile.prototype;
  const { syncSync, syncDataSync } = file;
  Object.assign(file, { syncSync() {}, syncDataSync: syncData });
  return { [Symbol.dispose]: () => Object.assign(file, { syncSync, syncDataSync }) };
}

// Failures recorded by herness: F-0086.
Deno.test("a journal cut at any byte resumes to the same steps and verdict, and keeps its tail", async () => {
  using temp = scratch();
  writeTask(temp, { ...WRITING, room: undefined });
  const { run } = await campaign(temp, REPLIES);
  const bytes = Deno.readFileSync(pathOf(run));
  const story = (records) => progressOf(records).map(({ kind, text, cost, outcome }) => [kind, text, cost, outcome]);
  // Thousands of resumptions: the model and the room replay what the real ones did, and nothing waits for the disk.
  using _ = replacingSync(() => {});
  const reply = (messages) => {
    const text = REPLIES[messages.length / 2 - 1];
    return Promise.resolve({ text, finish: "complete", inputTokens: 100, outputTokens: 10, cost: 0.1 });
  };
  const { status, findings, note } = run.results[0];
  const room = { ask: () => ({ status, findings, note }), [Symbol.asyncDispose]() {} };
  const context = { sandbox: () => ({ ...run.records[0], open: () => room }), campaignLimitReached() {} };

  for (let length = 0; length <= bytes.length; length++) {
    const cut = bytes.subarray(0, length);
    const [whole, tail] = [cut.filter((byte) => byte === 10).length, cut.subarray(cut.lastIndexOf(10) + 1)];
    assert.deepEqual(parseJournal(cut, "cut"), { records: run.records.slice(0, whole), tail });
    assert.equal(summarizeRun(run.records.slice(0, whole))?.outcome === "success", length === bytes.length);

    Deno.writeFileSync(pathOf(run), cut);
    await advanceRun({ ...run, model: { ...run.model, reply } }, context);
    const resumed = parseJournal(Deno.readFileSync(pathOf(run)), "resumed");
    assert.deepEqual([story(resumed.records), resumed.tail.length], [story(run.records), 0], `cut at ${length}`);
    const setAside = ofKind(resumed.records, "tail_set_aside").map(({ file }) => join(run.folder, file));
    assert.deepEqual(setAside.map((path) => Deno.readFileSync(path)), tail.length ? [tail] : []);
    for (const path of setAside) Deno.removeSync(path);
  }
});

// Failures recorded by herness: F-0086.
Deno.test("a change to any byte, or a lost record, ends the reading just before it", async () => {
  using temp = scratch();
  writeTask(temp);
  const { run } = await campaign(temp, ["DONE T-0042"]);
  const bytes = Deno.readFileSync(pathOf(run));
  for (let offset = 0; offset < bytes.length; offset++) {
    const before = bytes.subarray(0, offset).filter((byte) => byte === 10).length;
    assert.equal(parseJournal(bytes.with(offset, bytes[offset] ^ 1), "changed").records.length, before);
  }
  const withoutSecond = new TextDecoder().decode(bytes).split("\n").toSpliced(1, 1).join("\n");
  assert.equal(parseJournal(new TextEncoder().encode(withoutSecond), "gap").records.length, 1);
});

Deno.test("a journal in a newer format is reported and left as it is", async () => {
  using temp = scratch();
  writeTask(temp);
  const newer = encodeRecord({ seq: 1, kind: "start", format: 2 }, undefined);
  const path = temp.write("out/runs/open/1/journal.jsonl", newer);
  await assert.rejects(campaign(temp, []), { name: "InputError", message: /journal.jsonl:1: format/ });
  assert.equal(Deno.readTextFileSync(path), newer);
});

// Failures recorded by herness: F-0027.
Deno.test("every record, the task first, is synced before the model is asked again", async () => {
  using temp = scratch();
  writeTask(temp);
  let synced = 0;
  const syncedAtRequest = [];
  using _ = replacingSync(() => synced++);
  const { run } = await campaign(temp, ({ turn }) => syncedAtRequest.push(synced) && [READ, "DONE T-0042"][turn]);
  assert.deepEqual([syncedAtRequest, synced], [[1, 4], 8]);
  assert.equal(run.records[0].prompt, "open");
  const { model, input_tokens, output_tokens, at } = run.records[1];
  assert.deepEqual([model, input_tokens, output_tokens, new Date(at).toISOString()], ["m", 100, 10, at]);
});

Deno.test("a journal and a campaign each have a single writer", async () => {
  using temp = scratch();
  {
    using _first = new Journal(temp.path("a/b/c"), String);
    assert.throws(() => new Journal(temp.path("a/b/c"), String), /in use/);
  }
  using _next = new Journal(temp.path("a/b/c"), String);
  writeTask(temp);
  const { run } = await campaign(temp, () => campaign(temp, []).catch(({ message }) => `BLOCKED ${message}`));
  assert.match(run.said, /out is in use/);
});

Deno.test("a lock is free once released, even while another thread is starting programs", async () => {
  using temp = scratch();
  const starter = 'for (let n = 0; n < 20; n++) new Deno.Command("true").outputSync(); postMessage("finished");';
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(starter)}`, { type: "module" });
  let isFinished = false;
  worker.onmessage = () => isFinished = true;
  while (!isFinished) {
    for (let n = 0; n < 50; n++) openLocked(temp.path("lock"))[Symbol.dispose]();
    await new Promise((resolve) => setTimeout(resolve));
  }
  worker.terminate();
  using _held = openLocked(temp.path("lock"));
  assert.throws(() => openLocked(temp.path("lock")), /in use/);
});

Deno.test("a resumed run keeps its steps, cost, time and dead-end counts", async () => {
  const stops = [[{ steps: 5 }, "step_budget", 5], [{ cost: 0.5 }, "cost_budget", 5], [{}, "dead_end", 6]];
  for (const [budget, reason, steps] of stops) {
    using temp = scratch();
    writeTask(temp, { budget, tools: [] });
    const before = await campaign(temp, ({ turn }) => turn < 4 ? READ : failure(401));
    const { run, requests } = await campaign(temp, [READ]);
    assert.deepEqual([run.stop_reason, run.steps, requests.length], [reason, steps, steps - 4]);
    assert.equal(ofKind(run.records, "resume")[0].seconds, before.run.records.at(-1).seconds);
    assert.ok(before.run.records.at(-1).seconds > 0);
  }
});

Deno.test("a completed write is not repeated, and one that the journal lost cannot earn a pass", async () => {
  using temp = scratch();
  writeTask(temp, WRITING);
  const { run } = await campaign(temp, REPLIES);
  const file = join(run.folder, "room/work/a");
  Deno.utimeSync(file, 0, 0);
  keep(run, 4);
  assert.equal(summarizeRun(run.records.slice(0, 4)).ending, "crashed");
  assert.deepEqual(ended((await campaign(temp, REPLIES)).run), ["done", null, "success"]);
  assert.equal(Deno.statSync(file).mtime.getTime(), 0);

  keep(run, 1);
  assert.equal((await campaign(temp, ["DONE work/a"])).run.why, "work/a is missing");
  assert.ok(!existsSync(file));
});

// Failures recorded by herness: C-0285.
Deno.test("a journal from another task, room, criterion, model or budget is neither resumed nor graded", async () => {
  using temp = scratch();
  writeTask(temp);
  const { run } = await campaign(temp, ["DONE T-0041"]);
  const changes = {
    accept: { accept: { answer: "T-0041" } },
    prompt: { prompt: "b" },
    limits: { budget: { steps: 9 } },
  };
  for (const [name, fields] of Object.entries(changes)) {
    writeTask(temp, fields);
    await assert.rejects(campaign(temp, []), { message: new RegExp(`began with other ${name}$`) });
  }
  writeTask(temp);
  await assert.rejects(campaign(temp, [], { bridge: { model: "n" } }), /other model$/);
  temp.write("tasks/files/tickets.md", "T-0041 open");
  await assert.rejects(campaign(temp, []), /other room$/);
  writeTask(temp);
  assert.equal((await campaign(temp, [])).run.outcome, "failure");
  temp.write("out/runs/open/2/journal.jsonl", Deno.readFileSync(pathOf(run)));
  await assert.rejects(campaign(temp, [], { repeat: 2 }), /other trial$/);
});

// Failures recorded by herness: F-0035, F-0073.
Deno.test("a room that changes in the middle of a campaign is not used", async () => {
  using temp = scratch();
  writeTask(temp);
  const changing = () => temp.write("tasks/files/new.md", "x") && "DONE x";
  await assert.rejects(campaign(temp, changing, { repeat: 2 }), /files changed during the campaign/);
});

Deno.test("a journal that an agent wrote in its room is not found", () => {
  using temp = scratch();
  const real = temp.write("runs/a/1/journal.jsonl", "");
  temp.write("runs/a/1/room/work/journal.jsonl", "");
  assert.deepEqual(findJournals(temp.dir), [real]);
});
