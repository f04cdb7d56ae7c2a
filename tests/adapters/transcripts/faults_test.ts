import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { otelSource } from "../../../src/adapters/otel/mod.ts";
import { fixture, scratch } from "../../support.ts";
import { exchange, PROMPT, read, rows } from "./support.ts";

const input = (name) => fixture("transcript_faults", name, "input");
const COUNTED = {
  episodes: () => true,
  successes: ({ outcome }) => outcome === "success",
  failures: ({ outcome }) => outcome === "failure",
  claims: ({ ending }) => ending === "done",
  stopped: ({ ending }) => ending === "stopped",
  without_model: ({ model }) => !model,
  cost: ({ actual_cost }) => actual_cost,
};

for (const { name } of Deno.readDirSync(fixture("transcript_faults"))) {
  Deno.test(`the logs of ${name} give the right totals`, async () => {
    const expected = JSON.parse(Deno.readTextFileSync(fixture("transcript_faults", name, "expected.json")));
    const { runs } = await read(input(name), expected.import && otelSource({ outcome: expected.import.at(-1) }));
    const total = (field) => runs.reduce((sum, run) => sum + (COUNTED[field] ?? (() => run[field]))(run), 0);
    assert.deepEqual(
      Object.fromEntries(Object.keys(expected.totals).map((field) => [field, total(field)])),
      expected.totals,
    );
  });
}

function edit(path, change) {
  Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));
}

Deno.test("a trial takes its job's model even if imported alone, but only if the job has just one", async () => {
  using temp = scratch();
  cpSync(`${input("harbor_model_lost")}/job1`, temp.dir, { recursive: true });
  const models = async (...trials) =>
    (await read(trials.map((name) => temp.path(name)))).runs.map(({ model }) => model);
  const rename = (from, to) => edit(temp.path("t0__37a3ef/agent/trajectory.json"), (text) => text.replace(from, to));
  assert.deepEqual(await models("t4__9db6d5"), ["hb-model-lost-a"]);
  rename("hb-model", "@hb-model");
  assert.deepEqual(await models("t0__37a3ef", "t4__9db6d5"), ["hb-model-lost-a", "hb-model-lost-a"]);
  rename("lost-a", "lost-b");
  assert.deepEqual(await models("t0__37a3ef", "t4__9db6d5"), ["@hb-model-lost-b", undefined]);
});

Deno.test("a run that used all its steps without a claim says so", async () => {
  using temp = scratch();
  const endingOf = async (path) => rows((await read(path)).runs, "ending stop_reason")[0];
  const trial = fixture("transcripts/harbor/ungraded");
  for (const [max_turns, reason] of [[1, "step_limit"], [2, "no_claim"]]) {
    cpSync(trial, temp.path("trial"), { recursive: true });
    edit(temp.path("trial/result.json"), (text) => {
      const result = JSON.parse(text);
      result.config.agent.kwargs = { max_turns };
      return JSON.stringify(result);
    });
    assert.deepEqual(await endingOf(temp.path("trial")), ["stopped", reason]);
  }
  const listed = (...last) => temp.write("run.json", JSON.stringify({ max_steps: 1, messages: [PROMPT, ...last] }));
  assert.deepEqual(await endingOf(listed(...exchange("1", "bash", "ls", ""))), ["stopped", "step_limit"]);
  assert.deepEqual(await endingOf(listed(...exchange("1", "submit", "", ""))), ["done", null]);
  assert.deepEqual(await endingOf(listed({ role: "assistant", content: "PROSE" })), [null, null]);
  assert.deepEqual(await endingOf(input("claude_stream_limit")), ["stopped", "step_limit"]);
});

Deno.test("an error of the SWE-bench harness's own is no failure", async () => {
  using temp = scratch();
  cpSync(input("swe_patch_does_not_apply"), temp.dir, { recursive: true });
  temp.write("runa/logs/run_evaluation/runa/swe-patch-apply-a/acme__alib-1/run_instance.log", "Docker is not running");
  assert.deepEqual(rows((await read(temp.dir)).runs, "outcome").flat(), [null, "failure", "success", "success"]);
});

Deno.test("calls in an unknown layout are unknown, and an answer without any has 0", async () => {
  using temp = scratch();
  const callsIn = async (fields) =>
    (await read(temp.write("run.json", JSON.stringify([PROMPT, { role: "assistant", ...fields }])))).runs[0].tool_calls;
  assert.equal(await callsIn({ content: [{ type: "tool-call", toolName: "ls" }] }), undefined);
  assert.equal(await callsIn({ parts: [{ functionCall: {} }] }), undefined);
  assert.equal(await callsIn({ content: [{ type: "text", text: "PROSE" }] }), 0);
});

Deno.test("lists of messages are told apart by their model, and not by the name of a copy", async () => {
  using temp = scratch();
  const idOf = async (name, model) => {
    const messages = [PROMPT, { role: "assistant", content: "4" }];
    return (await read(temp.write(name, JSON.stringify({ id: "q1", model, messages })))).runs[0].episode_id;
  };
  const id = await idOf("a.json", "alpha");
  for (const copy of ["a (1).json", "a copy 2.json", "a - Copy.json", "a/trajectory (1).json"]) {
    assert.equal(await idOf(copy, "alpha"), id, copy);
  }
  assert.notEqual(await idOf("a.json", "beta"), id);
  assert.notEqual(await idOf("b.json", "alpha"), id);
});

Deno.test("a SWE-bench run that crashed before it named its model takes its batch's", async () => {
  using temp = scratch();
  cpSync(input("swe_patch_does_not_apply"), temp.dir, { recursive: true });
  const crashed = { info: { exit_status: "RuntimeError" }, messages: [], trajectory_format: "mini-swe-agent-1" };
  const path = temp.write("runa/acme__alib-5/acme__alib-5.traj.json", JSON.stringify(crashed));
  assert.equal((await read(path)).runs[0].model, "swe-patch-apply-a");
  edit(temp.path("runa/acme__alib-1/acme__alib-1.traj.json"), (text) => text.replace("apply-a", "apply-b"));
  assert.equal((await read(path)).runs[0].model, undefined);
});
