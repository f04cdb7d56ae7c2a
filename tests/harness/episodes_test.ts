import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { EpisodeSink } from "../../src/harness/episode_sink.ts";
import { query, scratch } from "../support.ts";
import { campaign, cases, READ, writeTask } from "./run_support.ts";

async function store(temp, { runs }) {
  const sink = await EpisodeSink.open(temp.store);
  for (const { records } of runs) await sink.add(records);
  await sink.flush();
  return [sink.added, sink.present, sink.superseded.length];
}

// Failures recorded by herness: F-0028, F-0030, F-0032.
Deno.test("an ungrounded answer and a wrong one from the files are both false claims; a right guess is not", async () => {
  using temp = scratch();
  const result = await cases(temp, {
    a: [{}, [READ, "DONE [confidence=0.6] T-0777"]],
    b: [{}, [READ, "DONE T-0041"]],
    c: [{}, ["DONE T-0042"]],
    d: [{}, [READ, READ, "hm", "DONE [confidence=0.9] T-0042"]],
  });
  await store(temp, result);
  const rows = await query(temp.store, "from episodes order by task_id");
  assert.deepEqual(rows.map((row) => [row.ending, row.signals[0].value, row.predicted_success, row.outcome]), [
    ["done", 0, 0.6, "failure"],
    ["done", 1, null, "failure"],
    ["done", 0, null, "success"],
    ["done", 1, 0.9, "success"],
  ]);
  const expected = {
    ...{ task_family: "lookup", trial: 1, model: "m", steps: 4, useful_steps: 2, calls: 2 },
    ...{ input_tokens: 400, output_tokens: 40, actual_cost: 0.4, currency: "EUR", is_synthetic: false },
  };
  assert.deepEqual(rows[3], { ...rows[3], ...expected });
  assert.ok(rows[3].seconds > 0);
  assert.doesNotMatch(JSON.stringify(rows), /T-0|tickets/);
  assert.deepEqual(await query(temp.store, "select n_done_claims, n_false_done from agent_reliability"), [
    { n_done_claims: 4, n_false_done: 2 },
  ]);
});

Deno.test("a run is stored once, though resumed, copied or replayed; a run in another folder is another run", async () => {
  using temp = scratch();
  writeTask(temp);
  const replies = ["DONE T-0042"];
  assert.deepEqual(await store(temp, await campaign(temp, replies)), [1, 0, 0]);
  assert.deepEqual(await store(temp, await campaign(temp, replies, { repeat: 2 })), [1, 1, 0]);
  cpSync(temp.path("out"), temp.path("copy"), { recursive: true });
  assert.deepEqual(await store(temp, await campaign(temp, replies, { out: temp.path("copy") })), [0, 1, 0]);
  const journal = temp.path("out/runs/open/1/journal.jsonl");
  Deno.writeTextFileSync(journal, Deno.readTextFileSync(journal).replace("DONE", "GONE"));
  assert.deepEqual(await store(temp, await campaign(temp, ["DONE T-0041"])), [0, 0, 1]);
  assert.deepEqual(await store(temp, await campaign(temp, replies, { out: temp.path("second") })), [1, 0, 0]);
});

Deno.test("an answered question resumes the run, and the helped work is counted in a family of its own", async () => {
  using temp = scratch();
  writeTask(temp);
  const replies = [READ, "CLARIFY Open or closed?", "CLARIFY Sure?", "DONE T-0042"];
  await assert.rejects(campaign(temp, replies, { answer: "open" }), /no run is waiting/);
  await store(temp, await campaign(temp, replies));
  assert.equal((await campaign(temp, replies)).requests.length, 0);
  const answered = await campaign(temp, replies, { answer: "open" });
  assert.equal(answered.requests[0].messages.at(-1).content, "The user answers: open");
  assert.equal((await campaign(temp, replies, { answer: "open" })).requests.length, 0);
  const finished = await campaign(temp, replies, { answer: "yes" });
  assert.deepEqual([finished.run.outcome, finished.run.is_grounded], ["success", true]);
  assert.deepEqual(await store(temp, finished), [2, 1, 0]);
  const rows = await query(
    temp.store,
    "select task_family, control, outcome, actual_cost from episodes order by cycle",
  );
  assert.deepEqual(rows.map(Object.values), [
    ["lookup", "ask_human", "failure", 0.2],
    ["lookup/after-answer", "ask_human", "failure", 0.1],
    ["lookup/after-answer-2", "proceed", "success", 0.1],
  ]);
});

Deno.test("an answer goes to one task only, and a claim with nothing declared to judge it has no outcome", async () => {
  using temp = scratch();
  const replies = ["CLARIFY Which?", "DONE T-0042"];
  const asking = [{ accept: { question: true } }, replies];
  const { runs } = await cases(temp, { a: asking, b: asking });
  await assert.rejects(campaign(temp, replies, { answer: "x" }), /2 tasks have asked/);
  const { run } = await campaign(temp, replies, { answer: "x", tasks: [runs[0].task] });
  assert.deepEqual([run.ending, run.outcome], ["done", "unknown"]);
});
