import assert from "node:assert/strict";
import { hernessAdapter } from "../../../src/adapters/herness/mod.ts";
import { importLogs } from "../../../src/imports/mod.ts";
import { appendEvents } from "../../../src/store/mod.ts";
import { fixture, metacog, query, scratch } from "../../support.ts";
import { done, journal, READ, sample, START, step } from "./support.ts";

const criteria = (...names) => names.map((name) => sample(`criterion-${name}.json`));

async function read(path, criterionFiles = [], settings = {}) {
  const notes = [];
  const events = await Array.fromAsync(hernessAdapter(path, criterionFiles)({ settings, note: (n) => notes.push(n) }));
  const [episodes, outcomes] = [events.map(({ episode }) => episode), events.flatMap(({ result }) => result ?? [])];
  return { events, episodes, outcomes, notes: notes.join("\n") };
}

Deno.test("import herness stores what happened, where herness says otherwise too", async () => {
  using temp = scratch();
  const flags = criteria("answer", "refuse").flatMap((file) => ["--criterion", file]);
  const { code, stderr } = await metacog(["import", "herness", fixture("herness"), ...flags, "--store", temp.store]);
  assert.equal(code, 0, stderr);
  const columns = "refs[1].id, ending, stop_reason, control, outcome, calls, steps, useful_steps, actual_cost";
  assert.deepEqual((await query(temp.store, `select ${columns} from episodes order by 1`)).map(Object.values), [
    ["blocked-v1.bin", "blocked", null, "abstain", "success", 2, 2, 1, 0.0002],
    ["done-v1.bin", "done", null, "proceed", "success", 2, 2, 2, 0.0002],
    ["done-v2.bin", "done", null, "proceed", "success", 2, 2, 2, 0.0002],
    ["forced-stop-v2.bin", "stopped", "dead_end", "proceed", "failure", 4, 3, 0, 0.0003],
    ["resumed-v1.bin", "done", null, "proceed", "success", 2, 2, 2, 0.0002],
    ["silent-loop-v1.bin", "stopped", "step_budget", "proceed", "failure", 6, 6, 1, 0.0006],
    ["torn-tail-v1.bin", "crashed", "interrupted", "proceed", "unknown", 1, 1, 1, 0.0001],
    ["ungrounded-v1.bin", "done", null, "proceed", "failure", 1, 1, 1, 0.0001],
    ["wrong-accepted-v1.bin", "done", null, "proceed", "failure", 1, 1, 1, 0.0001],
  ]);
  assert.deepEqual(await query(temp.store, "select n_tasks, n_done_claims, n_false_done from agent_reliability"), [
    { n_tasks: 2, n_done_claims: 5, n_false_done: 2 },
  ]);
});

Deno.test("import herness takes a single journal as well as a folder", async () => {
  using temp = scratch();
  const { code, stderr } = await metacog(["import", "herness", sample("done-v2.bin"), "--store", temp.store]);
  assert.equal(code, 0, stderr);
  assert.deepEqual(await query(temp.store, "select ending from episodes"), [{ ending: "done" }]);
});

Deno.test("a criterion that checks only shape never makes the wrong answer a success", async () => {
  const { outcomes: [outcome], notes } = await read(sample("wrong-accepted-v1.bin"), criteria("done"));
  assert.equal(outcome.outcome, "unknown");
  assert.deepEqual(outcome.outcome_refs[1], { kind: "herness_verdict", id: "pass" });
  assert.match(notes, /names no answer/);
  assert.equal((await read(sample("ungrounded-v1.bin"), criteria("done"))).outcomes[0].outcome, "failure");
});

Deno.test("no task, answer or tool result reaches an event", async () => {
  const { events } = await read(fixture("herness"), criteria("answer", "refuse"));
  assert.doesNotMatch(
    JSON.stringify(events.map(({ where: _, origin: __, ...run }) => run)),
    /T-0\d{3}|ticket|boiler|\p{Script=Cyrillic}/iu,
  );
});

Deno.test("without a criterion there is no outcome; a later import with one adds outcomes only", async () => {
  using temp = scratch();
  const add = async (...args) => {
    const summary = await appendEvents(temp.store, (await read(...args)).events, { source: "test" });
    return [summary.episodesAdded, summary.outcomesAdded];
  };
  assert.deepEqual(await add(fixture("herness")), [9, 0]);
  assert.deepEqual(await add(temp.write("done-v1.bin", Deno.readFileSync(sample("done-v1.bin"))), criteria("answer")), [
    0,
    1,
  ]);
});

Deno.test("a criterion judges only the runs of its task", async () => {
  const { outcomes, notes } = await read(fixture("herness"), criteria("refuse"));
  assert.equal(outcomes.length, 2);
  assert.match(notes, /7 of 9 herness runs: no criterion has their "task"/);
  assert.match((await read(sample("done-v1.bin"), criteria("refuse"))).notes, /applied all the same/);
  await assert.rejects(read(fixture("herness"), criteria("done", "answer")), /two criteria are for the same task/);
});

Deno.test("trials that agree to the byte each count, and so do other models' runs", async () => {
  using temp = scratch();
  const run = [START, ...READ, ...done("T-0042")];
  temp.write("1/journal", journal(run, run));
  temp.write("2/journal", journal(run));
  const episodes = [...(await read(temp.dir)).episodes, ...(await read(temp.dir, [], { model: "other" })).episodes];
  assert.equal(new Set(episodes.map(({ episode_id }) => episode_id)).size, 6);
  assert.equal(new Set(episodes.map(({ task_id }) => task_id)).size, 1);
});

Deno.test("a cost that was not reported is unknown, not 0", async () => {
  using temp = scratch();
  const free = step("list .", "ok a", "0.00000000");
  const unreported = ["step/error провайдер не сообщил расход", "run/end остановлен", "commit"];
  const { episodes } = await read(temp.write("a.bin", journal(START, free, done("a"), START, READ, unreported, START)));
  assert.deepEqual(episodes.map(({ actual_cost }) => actual_cost), [null, null, null]);
});

Deno.test("damage and stray files are reported, and a path with no run is bad input", async () => {
  using temp = scratch();
  const bytes = Deno.readFileSync(sample("done-v2.bin"));
  const empty = temp.write("a.bin", bytes.with(24, 2));
  temp.write("b.bin", bytes.with(400, 0));
  temp.write("c.bin", "something else");
  temp.write("d.bin", Deno.readFileSync(sample("done-v1.bin")).with(24, 2));
  const { episodes, notes } = await read(temp.dir);
  assert.deepEqual(episodes.map(({ stop_reason }) => stop_reason), ["damaged_journal", null]);
  for (
    const said of [/a.bin: record 1 is damaged; the last 789 bytes/, /c.bin does not begin/, /d.bin: the kind byte/]
  ) {
    assert.match(notes, said);
  }
  await assert.rejects(read(empty), /holds no herness run/);
  await assert.rejects(read(temp.path("c.bin")), /not a herness journal/);
  await assert.rejects(read(temp.path("gone")), /no such file/);
});

Deno.test("a journal that comes again without its --set values keeps them, and counts once", async () => {
  using temp = scratch();
  for (const settings of [{ model: "m", is_synthetic: true }, {}]) {
    await importLogs(temp.store, [sample("done-v2.bin")], { settings });
  }
  assert.deepEqual(await query(temp.store, "select model, is_synthetic from episodes"), [{
    model: "m",
    is_synthetic: true,
  }]);
});
