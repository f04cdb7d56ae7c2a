import assert from "node:assert/strict";
import { join } from "node:path";
import { readLines } from "../../support.ts";
import { CALLS, CHECKOUT, EXTENSIONS, PROTOCOL, read, readFiles, signal, SUPERVISOR } from "./support.ts";

const [S, F, U] = ["success", "failure", "unknown"];
const NO_JOURNAL = { "state/layer9.json": null };

Deno.test("a live call succeeds with a complete reply, and its baseline is per model and reason", async () => {
  const { column } = await read(CHECKOUT);
  assert.deepEqual(column("call", "cycle"), [1, 2, 3, 5, 6, 7, 8, 9]);
  assert.deepEqual(column("call", "outcome"), [S, S, F, S, F, S, S, U]);
  assert.deepEqual(column("call", "predicted_success"), [1 / 2, 2 / 3, 1 / 2, 1 / 3, 3 / 4, 2 / 4, 3 / 5, 4 / 6]);
  assert.deepEqual(column("call", "control").slice(1, 3), ["proceed", "escalate"]);
  assert.deepEqual([...new Set(column("call", "actual_cost"))], [undefined]);
});

Deno.test("a retry under the same call id is an episode, and a line written twice is not", async () => {
  const [call] = readLines(join(CHECKOUT, CALLS));
  const { family } = await readFiles({ [CALLS]: [call, call, { ...call, ts: "2031-03-01T09:00:00Z" }] });
  assert.equal(family("call").length, 2);
});

Deno.test("a call is the same in another time zone or letter case", async () => {
  const [call] = readLines(join(CHECKOUT, CALLS));
  const respelt = { ...call, ts: "2031-03-01T09:05:00+01:00", finish_reason: "STOP" };
  assert.deepEqual((await readFiles({ [CALLS]: [respelt] })).events, (await readFiles({ [CALLS]: [call] })).events);
});

Deno.test("a promotion that the verdict caused is no outcome, with or without the journal", async () => {
  for (const files of [{}, NO_JOURNAL]) {
    const { family, column, notes } = await readFiles(files, CHECKOUT);
    assert.deepEqual(column("coherence", "outcome"), [U, F, S, F, U]);
    assert.deepEqual(column("coherence", "outcome_cycle"), [undefined, 5, 7, 8, undefined]);
    assert.deepEqual(family("coherence").map((episode) => signal(episode, "coherent").value), [1, 1, 0, 1, 0]);
    assert.match(notes, /1 of 5 stay unknown, because the verdict itself caused/);
  }
});

Deno.test("a promotion after a coherent verdict counts only if the protocol gives another cause", async () => {
  assert.deepEqual((await readFiles({ [PROTOCOL]: null }, CHECKOUT)).column("coherence", "outcome"), [U, F, S, F, U]);
  const earned = Deno.readTextFileSync(join(CHECKOUT, PROTOCOL)).replace("coherence-matured", "earned support");
  assert.equal((await readFiles({ [PROTOCOL]: earned }, CHECKOUT)).column("coherence", "outcome")[0], S);
});

Deno.test("a transition before the verdict, or one that was rolled back, is not its outcome", async () => {
  const late = { [EXTENSIONS]: { doktores_hyp_log: [{ cycle: 6, hypothesis: "C-8", coherent: true }] } };
  for (const files of [late, { ...late, ...NO_JOURNAL }]) {
    assert.deepEqual((await readFiles(files, CHECKOUT)).column("coherence", "outcome"), [U]);
  }
  const undone = { ts: "2031-03-21T08:00:00Z", cycle: 21, kind: "regulate", summary: "shed C-11: hollow" };
  const files = { [PROTOCOL]: [...readLines(join(CHECKOUT, PROTOCOL)), undone] };
  assert.equal((await readFiles(files, CHECKOUT)).column("coherence", "outcome")[4], U);
  assert.equal((await readFiles({ ...files, ...NO_JOURNAL }, CHECKOUT)).column("coherence", "outcome")[4], F);
});

Deno.test("Joni's own supervisor keeps its predictions, and only the outcomes that meet our rules", async () => {
  const { column, notes } = await read(CHECKOUT);
  assert.deepEqual(column("method_gate", "outcome"), [S, U]);
  assert.deepEqual(column("conflict_gate", "outcome"), [S, F, U]);
  assert.deepEqual(column("conflict_gate", "predicted_success"), [0.775, 0.425, 0.425]);
  assert.deepEqual(column("doktores_coherence", "outcome"), [U, F]);
  assert.deepEqual(column("doktores_literature", "outcome"), [U]);
  assert.match(notes, /1 of its outcomes left out, because a conflict that merely aged/);
  assert.deepEqual((await readFiles(NO_JOURNAL, CHECKOUT)).column("conflict_gate", "outcome"), [S, U, U]);
});

Deno.test("the supervisor's last outcome wins even with a lower cycle, and an orphan is reported", async () => {
  const lines = readLines(join(CHECKOUT, SUPERVISOR));
  const [episode, success, orphan] = [lines[0], lines[8], lines[9]];
  const correction = { ...success, outcome: F, outcome_source: "human_decision", outcome_cycle: 5 };
  const { episodes: [stored], notes } = await readFiles({ [SUPERVISOR]: [episode, success, correction, orphan] });
  assert.deepEqual([stored.outcome, stored.outcome_source, stored.outcome_cycle], [F, "human_decision", 9]);
  assert.match(notes, /its episode is not in the log/);
});
