import assert from "node:assert/strict";
import { CHECKOUT, entry, fixtureJournal, journalFile, read, readFiles, signal } from "./support.ts";

const [S, F, U] = ["success", "failure", "unknown"];
const hypothesis = entry("claim_create", { support: 0.4 });
const revise = (id, to_status) => entry("claim_revise", { to_status }, [id]);

Deno.test("a hypothesis has Joni's support, and a baseline from the outcomes before it", async () => {
  const { family, column } = await read(CHECKOUT);
  assert.deepEqual(column("hypothesis", "outcome"), [S, F, S, F, U, F, U]);
  assert.deepEqual(column("hypothesis", "cycle"), [2, 2, 2, 2, 4, 5, 7]);
  assert.deepEqual(column("hypothesis", "outcome_cycle"), [4, 5, 7, 8, undefined, 9, undefined]);
  const rates = family("hypothesis").map(({ signals }) =>
    signals.find(({ source }) => source === "running_rate").value
  );
  assert.deepEqual(rates, [1 / 2, 1 / 2, 1 / 2, 1 / 2, 2 / 3, 2 / 4, 3 / 5]);
  const [first] = family("hypothesis");
  assert.deepEqual([first.predicted_success, first.prediction_source, first.control], [0.4, "support", "defer"]);
  assert.equal(signal(first, "n_parents").value, 2);
});

Deno.test("where Joni predicts nothing, there is no forecast, and an unguarded path is dark", async () => {
  const { family, column } = await read(CHECKOUT);
  for (const episode of ["admission", "method", "conflict", "coherence"].flatMap(family)) {
    assert.equal(episode.predicted_success, undefined);
    assert.ok(episode.signals.every(({ kind }) => kind === "feature"));
  }
  const boundaries = ["admission", "method", "conflict"].map((
    name,
  ) => [...new Set(column(name, "knowledge_boundary"))]);
  assert.deepEqual(boundaries, [["monitor_dark"], ["monitor_dark"], ["conflicting"]]);
});

Deno.test("automatic activation and review are no outcomes, and rulings are a person's", async () => {
  const { column } = await read(CHECKOUT);
  assert.deepEqual(column("admission", "outcome"), [U, F, U, U, U, U]);
  assert.deepEqual(column("conflict", "outcome"), [S, F, U]);
  assert.deepEqual(column("conflict", "outcome_source"), ["human_decision", "human_decision", undefined]);
  assert.deepEqual(column("method", "outcome"), [S, F, U]);
});

Deno.test("a trial is synthetic, and sees only the earlier trials of its own method", async () => {
  const { episodes, family, column } = await read(CHECKOUT);
  assert.deepEqual(column("trial", "outcome"), [S, F, S, F, F, S]);
  assert.deepEqual(column("trial", "predicted_success"), [1 / 2, 1 / 2, 2 / 3, 3 / 4, 1 / 3, 3 / 5]);
  assert.deepEqual(column("trial", "knowledge_boundary").slice(1, 3), ["insufficient_evidence", "inside"]);
  assert.equal(new Set(column("trial", "task_id")).size, 2);
  assert.deepEqual(episodes.filter(({ is_synthetic }) => is_synthetic), family("trial"));
  await assert.rejects(read(CHECKOUT, { settings: { is_synthetic: false } }), /simulated trials/);
});

Deno.test("both journal layouts give the same events, whatever the order of keys", async () => {
  const reordered = fixtureJournal().map((request) => ({
    ...request,
    payload: Object.fromEntries(Object.entries(request.payload).reverse()),
  }));
  assert.deepEqual((await readFiles(journalFile(reordered), CHECKOUT)).events, (await read(CHECKOUT)).events);
});

Deno.test("a request that the gate refuses sets no outcome", async () => {
  const { column } = await readFiles(journalFile([
    ...Array(4).fill(hypothesis),
    entry("claim_reject", {}, ["C-1"], "external_model"),
    revise("C-2", "superseded"),
    entry("method_reject", {}, ["C-3"]),
    entry("claim_reject", {}, ["C-5"]),
    entry("method_trial_record", { success: true }, ["M-1"]),
    entry("a_future_operator", {}, ["C-1"]),
    entry("claim_reject", {}, ["C-4"]),
    hypothesis,
  ]));
  assert.deepEqual(column("hypothesis", "outcome"), [U, U, U, F, U]);
  assert.deepEqual(column("trial", "outcome"), []);
});

Deno.test("the first qualifying transition stands", async () => {
  const journal = [hypothesis, revise("C-1", "active"), entry("claim_reject", {}, ["C-1"])];
  assert.deepEqual((await readFiles(journalFile(journal))).column("hypothesis", "outcome"), [S]);
});

Deno.test("a confirmation needs reviewed support, a known origin, no taint and no open hard conflict", async () => {
  const outcomeOf = async ({ origin = "source", parent = "source", review_status = "reviewed", between = [] }) => {
    const { column } = await readFiles(journalFile([
      entry("claim_create", {}, [], parent),
      entry("claim_create", {}, ["C-1"], origin),
      revise("C-2", "active"),
      entry("evidence_attach", { relation: "supports", review_status }, ["C-2"]),
      ...between,
      entry("claim_confirm", {}, ["C-2"]),
    ]));
    return column("admission", "outcome")[1];
  };
  const conflict = (severity) => entry("conflict_open", { claim_ids: ["C-1", "C-2"], severity });
  assert.equal(await outcomeOf({}), S);
  assert.equal(await outcomeOf({ between: [conflict("soft")] }), S);
  assert.equal(
    await outcomeOf({ between: [conflict("hard"), entry("conflict_resolve", { to: "resolved" }, ["X-1"])] }),
    S,
  );
  assert.equal(await outcomeOf({ between: [conflict("hard")] }), U);
  assert.equal(await outcomeOf({ review_status: "unreviewed" }), U);
  assert.equal(await outcomeOf({ origin: "unknown" }), U);
  assert.equal(await outcomeOf({ parent: "local_model" }), U);
});

Deno.test("a conflict contests its claims, which changes what the gate allows next", async () => {
  const start = [entry("claim_create"), revise("C-1", "active"), revise("C-1", "confirmed"), hypothesis];
  const provisional = [...start, revise("C-2", "provisional")];
  const outcomeAfter = async (journal) =>
    (await readFiles(journalFile([...journal, revise("C-2", "confirmed")]))).column("hypothesis", "outcome");
  assert.deepEqual(await outcomeAfter(provisional), [U]);
  assert.deepEqual(await outcomeAfter([...provisional, entry("conflict_open", { claim_ids: ["C-1", "C-2"] })]), [S]);
});
