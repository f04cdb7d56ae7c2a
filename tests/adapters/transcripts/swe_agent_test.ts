import assert from "node:assert/strict";
import { sweAgentSource } from "../../../src/adapters/swe_bench/mod.ts";
import { assertClose, fixture, scratch } from "../../support.ts";
import { PROMPT, read, rows } from "./support.ts";

const RUNS = fixture("transcripts/mini_swe_agent");
const summary = (fields) => JSON.stringify({ resolved_ids: [], schema_version: 2, ...fields });
const outcomes = async (path, results) =>
  (await read(path, sweAgentSource({ results }))).runs.map((run) => run.outcome);

/** A run in the layout of version 1. */
function versionOne(id, instance_id = "a__a-1") {
  const says = (content) => ({ role: "assistant", content, extra: { response: { id } } });
  const block = (command) => `PROSE\n\`\`\`bash\n${command}\n\`\`\``;
  const messages = [
    PROMPT,
    says(block("sleep 99")),
    { role: "user", content: "The last command <command>sleep 99</command> timed out" },
    says(block("a") + block("b")),
    PROMPT,
    says(block("sleep 99")),
    { role: "user", content: "<returncode>0</returncode>\n<output><returncode>1</returncode></output>" },
  ];
  return JSON.stringify({
    info: { exit_status: "Submitted" },
    messages,
    trajectory_format: "mini-swe-agent-1",
    instance_id,
  });
}

Deno.test("the real mini-swe-agent gives the scripted counts with tool calls, code blocks and responses", async () => {
  const { runs } = await read(RUNS);
  const whole = ["done", null, 5, 4, 2, 1, 500, 200, 50];
  assert.deepEqual(
    rows(
      runs,
      "ending stop_reason steps tool_calls tool_errors repeated_calls input_tokens cached_tokens output_tokens",
    ),
    [whole, whole, whole, ["stopped", "step_limit", 2, 2, 1, 0, 200, 80, 20]],
  );
  // gpt-4o costs $2.50, $1.25 and $10 for a million tokens of input, cached input and output.
  assertClose(runs[0].actual_cost, 5 * (60 * 2.5 + 40 * 1.25 + 10 * 10) / 1e6);
  assert.ok(runs.every(({ seconds }) => seconds < 600));
});

Deno.test("version 1 runs only a response with one block, and a timeout is an error", async () => {
  using temp = scratch();
  const { runs } = await read(temp.write("a.traj.json", versionOne("x")));
  assert.deepEqual(rows(runs, "steps tool_calls tool_errors repeated_calls input_tokens"), [[3, 2, 1, 1, null]]);
});

Deno.test("a patch that SWE-agent's harness submits is no claim", async () => {
  using temp = scratch();
  const statuses = ["submitted", "submitted (exit_cost)", "exit_forfeit", "exit_api", undefined];
  for (const [n, exit_status] of statuses.entries()) {
    const info = { exit_status, model_stats: { tokens_sent: 0, instance_cost: 0 } };
    temp.write(
      `gpt4__data__default__t-0.00__p-0.95/a__a-${n}.traj`,
      JSON.stringify({ trajectory: [{ action: "ls PROSE" }], info }),
    );
  }
  const { runs } = await read(temp.dir);
  assert.deepEqual(rows(runs, "ending stop_reason"), [
    ["done", null],
    ["stopped", "exit_cost"],
    ["blocked", "exit_forfeit"],
    ["crashed", "exit_api"],
    [null, null],
  ]);
  assert.deepEqual(rows(runs, "task_id model tool_errors input_tokens actual_cost")[0], [
    "a__a-0",
    "gpt4",
    null,
    null,
    null,
  ]);
});

Deno.test("an instance that was never graded, or whose grading broke, is unknown", async () => {
  using temp = scratch();
  const ids = (...numbers) => numbers.map((n) => `toy__toy-${n}`);
  const first = temp.write(
    "a.json",
    summary({ resolved_ids: ids(1), unresolved_ids: ids(2), empty_patch_ids: ids(3), error_ids: ids(4) }),
  );
  assert.deepEqual(await outcomes(RUNS, [first]), ["success", "failure", "failure", undefined]);
  const second = temp.write("b.json", summary({ unresolved_ids: ids(1, 2, 4), infra_failure_ids: ids(2) }));
  assert.deepEqual(await outcomes(RUNS, [first, second]), [undefined, undefined, "failure", "failure"]);

  temp.write("logs/toy__toy-1/report.json", JSON.stringify({ patch_exists: true, resolved: false }));
  temp.write("logs/any/report.json", JSON.stringify({ "toy__toy-2": { patch_exists: true, resolved: true } }));
  assert.deepEqual(await outcomes(RUNS, [temp.path("logs")]), ["failure", "success", undefined, undefined]);
  await assert.rejects(outcomes(RUNS, [RUNS]), /holds no SWE-bench result/);
});

Deno.test("a result goes to its own batch of runs, and never to another's", async () => {
  using temp = scratch();
  for (const run of ["a", "b", "c"]) temp.write(`runs/${run}/a__a-1/a__a-1.traj.json`, versionOne(run));
  temp.write("runs/a/results.json", summary({ resolved_ids: ["a__a-1"] }));
  temp.write("toy.b.json", summary({ unresolved_ids: ["a__a-1"] }));
  const loose = temp.write("runs/whose.json", summary({ resolved_ids: ["a__a-1"] }));
  assert.deepEqual(await outcomes(temp.path("runs")), ["success", "failure", undefined]);
  assert.deepEqual(await outcomes(temp.path("runs/a/a__a-1/a__a-1.traj.json")), ["success"]);
  assert.deepEqual(await outcomes(temp.path("runs/c")), [undefined]);
  assert.deepEqual(await outcomes(temp.path("runs/c"), [loose]), ["success"]);
  assert.deepEqual(await outcomes(temp.path("runs"), [loose]), [undefined, undefined, undefined]);
});
