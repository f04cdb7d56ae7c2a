import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { harborSource } from "../../../src/adapters/harbor/mod.ts";
import { fixture, scratch } from "../../support.ts";
import { claudeStep, exchange, jsonLines, PROMPT, read, rows } from "./support.ts";

const JOB = fixture("transcripts/harbor");
const RESULT = JSON.parse(Deno.readTextFileSync(`${JOB}/converted/result.json`));
const trial = (temp, name, changes = {}) =>
  temp.write(`job/${name}/result.json`, JSON.stringify({ ...RESULT, id: name, trial_name: name, ...changes }));

Deno.test("a job written by Harbor's own models gives each trial's ending, outcome and counts", async () => {
  const { runs, notes } = await read(JOB);
  assert.deepEqual(rows(runs, "task_id ending stop_reason outcome steps tool_calls tool_errors input_tokens"), [
    ["continued", "done", null, "success", 5, 5, null, 500],
    ["converted", "done", null, "failure", 4, 4, 2, 500],
    ["rate-limited", "crashed", "ApiRateLimitError", null, 1, 1, null, 100],
    ["timed-out", "stopped", "AgentTimeoutError", "success", 2, 2, 1, 200],
    ["ungraded", "stopped", "no_claim", null, 1, 1, null, 100],
    ["untraced", null, null, null, null, null, null, null],
  ]);
  assert.deepEqual(rows(runs, "task_family model run_id route seconds")[0], [
    "toy-bench",
    "gpt-4o",
    "nightly",
    "terminus-2",
    60,
  ]);
  assert.match(notes, /--reward takes one of "tests", "style"/);
});

Deno.test("--reward chooses among several, and partial credit is mixed", async () => {
  for (const [reward, outcome] of [["tests", "success"], ["style", "mixed"]]) {
    assert.equal((await read(`${JOB}/untraced`, harborSource({ reward }))).runs[0].outcome, outcome);
  }
});

Deno.test("nothing that happens in the grading changes the episode", async () => {
  using temp = scratch();
  const episodeWith = async (changes) => {
    trial(temp, "a", changes);
    temp.write("job/a/verifier/trajectory.json", JSON.stringify([PROMPT, ...exchange("1", "judge", "", "")]));
    return (await read(temp.path("job"))).events[0];
  };
  const failing = (exception_type) => ({ verifier_result: null, exception_info: { exception_type } });
  const plain = await episodeWith({});
  assert.equal(plain.steps, null);
  for (
    const changes of [
      { verifier_result: { rewards: { reward: 1 } }, finished_at: "2027-01-01T00:00:00Z" },
      ...["VerifierTimeoutError", "RewardFileNotFoundError", "DaytonaError"].map(failing),
    ]
  ) assert.deepEqual(await episodeWith(changes), plain);
  assert.equal((await episodeWith({ ...failing("DaytonaError"), verifier: null })).ending, "crashed");
});

Deno.test("a trial's transcript is found in any format, and a broken one loses only the counts", async () => {
  using temp = scratch();
  for (const name of ["a", "b", "c", "d"]) trial(temp, name);
  cpSync(`${JOB}/converted/agent`, temp.path("job/a/agent"), { recursive: true });
  cpSync(fixture("transcripts/mini_swe_agent/toy__toy-1/toy__toy-1.traj.json"), temp.path("job/a/agent/z.json"));
  temp.write("job/b/agent/sessions/projects/app/s.jsonl", jsonLines(claudeStep("m", "ls", true)));
  temp.write("job/c/artifacts/answer.json", JSON.stringify([PROMPT, ...exchange("1", "x", "", ""), PROMPT]));
  temp.write("job/c/artifacts/trajectory.json", JSON.stringify([PROMPT, ...exchange("1", "submit", "", "")]));
  temp.write("job/d/agent/trajectory.json", '{"schema_version": "ATIF-v1.8", "steps": [');
  temp.write("job/e/config.json", JSON.stringify(RESULT.config));
  cpSync(`${JOB}/converted/agent`, temp.path("job/e/agent"), { recursive: true });
  const { runs, notes } = await read(temp.path("job"));
  assert.deepEqual(rows(runs, "id steps ending outcome"), [
    ["a", 5, "done", "failure"],
    ["b", 1, null, "failure"],
    ["c", 1, "done", "failure"],
    ["d", null, null, "failure"],
  ]);
  assert.match(notes, /d.agent.trajectory.json:1: the JSON is cut off/);
  assert.match(notes, /1 run: left out, as the trial has no result yet/);
});

Deno.test("a regrade is the same run, and each step of a multi-step trial is its own", async () => {
  using temp = scratch();
  const graded = (reward) => ({ verifier_result: { rewards: { reward } } });
  trial(temp, "a-regrade", { ...graded(1), config: { source_trial: { action: "regrade", trial_id: "b" } } });
  trial(temp, "b");
  trial(temp, "c", { step_results: [{ step_name: "plan", ...graded(1) }, { step_name: "build", ...graded(0) }] });
  cpSync(`${JOB}/converted/agent`, temp.path("job/c/steps/build/agent"), { recursive: true });
  assert.deepEqual(rows((await read(temp.path("job"))).runs, "task_id outcome steps"), [
    ["converted", "success", null],
    ["converted/plan", "success", null],
    ["converted/build", "failure", 4],
  ]);
});

Deno.test("a run of Terminal-Bench 1 counts each trial once, with the responses that Terminus left", async () => {
  using temp = scratch();
  const results = [[true, "unset"], [false, "agent_timeout"], [null, "test_timeout"]].map((
    [is_resolved, failure_mode],
    n,
  ) => (
    {
      trial_name: `t${n}.1-of-1`,
      task_id: `t${n}`,
      instruction: "PROSE",
      is_resolved,
      failure_mode,
      total_input_tokens: 7,
    }
  ));
  temp.write("run/results.json", JSON.stringify({ results }));
  temp.write("run/run_metadata.json", JSON.stringify({ run_id: "r", agent_name: "terminus", model_name: "toy" }));
  temp.write("run/t0/t0.1-of-1/results.json", JSON.stringify(results[0]));
  for (const n of [2, 10]) {
    const response = { commands: [{ keystrokes: "PROSE" }], is_task_complete: n === 10 };
    temp.write(`run/t0/t0.1-of-1/agent-logs/episode-${n}/response.json`, JSON.stringify(response));
    temp.write(`run/t0/t0.1-of-1/agent-logs/episode-${n}/debug.json`, JSON.stringify({ messages: [PROMPT] }));
  }
  const { runs } = await read(temp.path("run"));
  assert.deepEqual(rows(runs, "task_id model outcome ending stop_reason steps repeated_calls input_tokens"), [
    ["t0", "toy", "success", "done", null, 2, 1, 7],
    ["t1", "toy", "failure", "stopped", "agent_timeout", null, null, 7],
    ["t2", "toy", null, null, null, null, null, 7],
  ]);
});
