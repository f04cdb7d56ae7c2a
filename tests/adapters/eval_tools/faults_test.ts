import assert from "node:assert/strict";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { lmEval } from "../../../src/adapters/lm_eval/mod.ts";
import { promptfoo } from "../../../src/adapters/promptfoo/mod.ts";
import { tauBench } from "../../../src/adapters/tau_bench/mod.ts";
import { appendEvents } from "../../../src/store/mod.ts";
import { outcome, scratch } from "../../support.ts";
import { assertFields, assertRefused, faultFile, importInto, inspectLog, read, scored, values } from "./support.ts";

const distinct = (list) => new Set(list).size;

Deno.test("two checkpoints are two systems, and the import says so, also one file after the other", async () => {
  using tmp = scratch();
  const notes = [];
  for (const day of [1, 2]) {
    const file = faultFile(`lm_two_checkpoints/samples_quiz_2026-01-0${day}T00-00-00.000001.jsonl`);
    notes.push((await importInto(tmp.store, lmEval, file)).notes);
  }
  assert.doesNotMatch(notes[0], /routes/);
  assert.match(notes[1], /2 routes for toy\/m on quiz/);
  assert.deepEqual(await values(tmp.store, "select k, pass_at_k from pass_k_by(['route']) order by all"), [[1, 0], [
    1,
    1,
  ]]);
  assert.deepEqual(await values(tmp.store, "select k from pass_k"), [[1]]);
});

Deno.test("Inspect's model settings and limits make another route", async () => {
  assert.equal(distinct((await read(inspect, faultFile("inspect_model_config"))).column("route")), 2);
});

Deno.test("promptfoo tests with the same vars are different tasks", async () => {
  assert.equal(distinct((await read(promptfoo, faultFile("pf_same_vars.json"))).column("task_id")), 3);
});

Deno.test("a run and its replays are one trial, in one import or in any order of several", async () => {
  const together = await read(inspect, faultFile("inspect_cache_replay"));
  assert.deepEqual(together.column("run_id"), Array(6).fill("a"));
  for (const [order, n] of [["abc", 6], ["cb", 6], ["ba", 6]]) {
    using tmp = scratch();
    let notes;
    for (const name of order) {
      ({ notes } = await importInto(tmp.store, inspect, faultFile(`inspect_cache_replay/${name}.json`)));
    }
    assert.deepEqual(await values(tmp.store, "select k, n from pass_k"), [[1, n]]);
    if (order === "abc") assert.match(notes, /replayed .* left out/);
  }
});

Deno.test("a trial that a file holds twice counts once, unless the conversations differ", async () => {
  const same = await read(tauBench, faultFile("tau_duplicate_trial.json"));
  assert.deepEqual(same.column("task_id"), ["0", "1"]);
  assert.match(same.notes, /1 of its runs repeat the task and trial number/);
  using tmp = scratch();
  const results = JSON.parse(Deno.readTextFileSync(faultFile("tau_duplicate_trial.json")));
  results.simulations[1].messages = [{ role: "user", content: "Hello" }];
  assert.deepEqual((await read(tauBench, tmp.write("r.json", JSON.stringify(results)))).column("task_id"), [
    "0",
    "0",
    "1",
  ]);
});

Deno.test("a cost of 0 is unknown, and so is a total with an unpriced call", async () => {
  assert.deepEqual(
    (await read(tauBench, faultFile("tau2_zero_cost"))).column("actual_cost").filter((c) => c != null),
    [],
  );
  using tmp = scratch();
  const results = JSON.parse(Deno.readTextFileSync(faultFile("tau2_zero_cost/r.json")));
  for (const simulation of results.simulations) simulation.agent_cost = 0.5;
  results.simulations[1].messages[2].cost = 0.5;
  const { column } = await read(tauBench, tmp.write("r.json", JSON.stringify(results)));
  assert.deepEqual(column("actual_cost").slice(0, 2), [undefined, 0.5]);
});

Deno.test("a logit gives no probability, but rounding above 0 does", async () => {
  const { column, notes } = await read(inspect, faultFile("inspect_positive_logprob.json"));
  assert.deepEqual(column("signals").map((signals) => signals?.[0].value), [1, undefined, 0, 1]);
  assert.match(notes, /1 of 4 samples: a log-probability is above 0/);
});

Deno.test("a model that grades itself is not charged for the grading", async () => {
  const { episodes } = await read(inspect, faultFile("inspect_self_graded"));
  assertFields(episodes[0], { actual_cost: 0.01, input_tokens: 100, output_tokens: 20, steps: 1 });
  using tmp = scratch();
  const log = JSON.parse(Deno.readTextFileSync(faultFile("inspect_self_graded/a.json")));
  delete log.samples[0].events;
  assertFields((await read(inspect, tmp.write("a.json", JSON.stringify(log)))).episodes[0], { actual_cost: undefined });
});

Deno.test("endings and controls are those that the log shows", async () => {
  assertFields((await read(tauBench, faultFile("tau2_ticks"))).episodes[0], { control: "escalate", ending: undefined });
  assert.deepEqual((await read(inspect, faultFile("inspect_pattern_n"))).column("control"), Array(6).fill("proceed"));
  const { column } = await read(inspect, faultFile("inspect_model_length"));
  assert.deepEqual([column("ending"), column("stop_reason")], [["stopped", "stopped"], [
    "context_limit",
    "max_tokens",
  ]]);
});

Deno.test("a checker that crashed leaves the outcome unknown", async () => {
  using tmp = scratch();
  const { notes } = await importInto(tmp.store, promptfoo, faultFile("pf_checker_crash.json"));
  assert.deepEqual(await values(tmp.store, "select pass_1_min, pass_1_max from agent_reliability"), [[0.5, 1]]);
  assert.match(notes, /is 0.5, and metacog's pass_1 is 1\. .* 1 that met a fault in the checker/);
  const log = inspectLog(
    ["timeout", "invalid_response_format"].map((reason) => ({ scores: { m: { value: "I", reason } } })),
  );
  assert.deepEqual((await read(inspect, tmp.write("a.json", JSON.stringify(log)))).column("outcome"), [
    "unknown",
    "failure",
  ]);
});

const CHANGED = {
  inspect_invalidated: [["1", "unknown", 0], ["2", "failure", 0]],
  inspect_rescored: [["1", "success", 1]],
  inspect_requeued: [["1", "success", 0], ["2", "success", 0]],
};

for (const [name, rows] of Object.entries(CHANGED)) {
  Deno.test(`${name}: the newer log replaces the older, and nothing counts twice`, async () => {
    using tmp = scratch();
    await importInto(tmp.store, inspect, faultFile(name, "before"));
    await importInto(tmp.store, inspect, faultFile(name, "after"));
    const sql = "select task_id, outcome, coalesce(len(signals), 0) from episodes order by all";
    assert.deepEqual(await values(tmp.store, sql), rows);
    assert.equal((await importInto(tmp.store, inspect, faultFile(name, "after"))).batch, undefined);
    const both = await read(inspect, faultFile(name));
    assert.deepEqual(both.episodes.map((e) => [e.task_id, e.outcome, e.signals?.length ?? 0]).sort(), rows);
  });
}

Deno.test("a log may go back to an earlier grade, a stale copy may not, and a user's label is not withdrawn", async () => {
  using tmp = scratch();
  const importAt = async (day, value, more) => {
    const sample = scored({ match: value }, { events: [{ event: "score", timestamp: `2026-05-0${day}` }], ...more });
    await importInto(tmp.store, inspect, tmp.write("a.json", JSON.stringify(inspectLog([sample]))));
    return (await values(tmp.store, "select outcome, episode_id from episodes"))[0];
  };
  const seen = [];
  for (const [day, value] of [[1, "C"], [2, "I"], [1, "C"], [3, "C"]]) seen.push(await importAt(day, value));
  assert.deepEqual(seen.map(([result]) => result), ["success", "failure", "failure", "success"]);
  await appendEvents(tmp.store, [outcome(seen[0][1], "failure", { outcome_source: "human_decision" })], {
    source: "test",
  });
  assert.equal((await importAt(4, "C", { invalidation: {} }))[0], "failure");
});

Deno.test("an invalidation outlasts a copy from before it, and a rescoring of that copy", async () => {
  using tmp = scratch();
  const log = (name, value, more) => tmp.write(name, JSON.stringify(inspectLog([scored({ match: value }, more)])));
  const invalidated = log("all/a.json", "C", { invalidation: { timestamp: "2026-05-02" } });
  log("all/b.json", "C", { events: [{ event: "score", timestamp: "2026-05-03" }] });
  assert.deepEqual((await read(inspect, tmp.path("all"))).column("outcome"), ["unknown"]);
  await importInto(tmp.store, inspect, invalidated);
  assert.match(
    (await importInto(tmp.store, inspect, log("old.json", "C"))).notes,
    /newer or longer version, which stays/,
  );
  assert.deepEqual(await values(tmp.store, "select outcome from episodes"), [["unknown"]]);
});

Deno.test("a later import may add to the options of the first, never drops them, and may not change them", async () => {
  using tmp = scratch();
  const path = faultFile("inspect_pattern_n");
  const options = { confidence: ["p"], tag: ["level=p"], settings: { model: "mine" } };
  await importInto(tmp.store, inspect, path, { settings: options.settings });
  assertFields(await importInto(tmp.store, inspect, path, options), { episodesAdded: 0, episodesRevised: 6 });
  assert.equal((await importInto(tmp.store, inspect, path)).batch, undefined);
  assert.deepEqual(await values(tmp.store, "select distinct model, prediction_source, level is null from episodes"), [[
    "mine",
    "p",
    false,
  ]]);
  await assertRefused(
    importInto(tmp.store, inspect, path, { settings: { model: "other" } }),
    /model "mine"[^]*undo 1 2/,
  );
});

Deno.test("a results file of any name gives the model, and pass_at_1 gives outcomes", async () => {
  const { episodes } = await read(lmEval, faultFile("lm_named_output"));
  assert.deepEqual([...new Set(episodes.map(({ model, outcome }) => `${model} ${outcome}`))], [
    "acme/small failure",
    "acme/large success",
  ]);
  assert.equal(
    (await read(lmEval, faultFile("lm_mbpp"))).column("outcome").join(),
    "failure,success,".repeat(3).slice(0, -1),
  );
});
