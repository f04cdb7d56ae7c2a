import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { findLogs } from "../../src/adapters/auto.ts";
import { readRun, Shelf } from "../../src/adapters/read_run.ts";
import { fixture, scratch } from "../support.ts";
import { eventsIn } from "./support.ts";
import { jsonLines } from "./transcripts/support.ts";

const runsIn = async (path) => (await eventsIn(findLogs([path]), [])).runs;
const shown = async (path) => await readRun((await runsIn(path))[0].origin);

Deno.test("every source gives its runs again, with the stored calls and their text", async () => {
  const seen = new Set();
  for (const folder of ["transcripts", "eval_tools", "real_tools/logs/inspect/agent", "real_agents/logs"]) {
    const runs = (await runsIn(fixture(folder))).filter(({ steps }) => steps?.calls.length);
    const hasResults = ({ steps }) => steps.calls.some(({ is_error }) => is_error !== null);
    for (const [source, own] of Map.groupBy(runs, ({ origin }) => origin.source)) {
      const { origin, steps } = own.find(hasResults) ?? own[0];
      const run = await readRun(origin);
      const calls = run.steps.flatMap(({ calls }) => calls);
      assert.deepEqual(
        calls.map(({ input: _i, args: _a, output: _o, files: _f, ...stored }) => stored),
        steps.calls,
        source,
      );
      // The traces were recorded without their text.
      if (source !== "otel") assert.ok(run.requests[0], source);
      if (source !== "otel" && own.some(hasResults)) assert.ok(calls.some(({ output }) => output), source);
      seen.add(source);
    }
  }
  for (const source of ["harbor", "swe-agent", "otel", "inspect", "tau-bench", "claude-code", "codex"]) {
    assert.ok(seen.has(source), source);
  }
});

Deno.test("a trace shows its task, answer and calls, and a run that has left its file is not found", async () => {
  using temp = scratch();
  const span = (span_id, attributes) => ({ context: { trace_id: "ab", span_id }, attributes, resource: {} });
  const said = (role, content) => JSON.stringify([{ role, parts: [{ type: "text", content }] }]);
  const path = temp.write(
    "spans.jsonl",
    jsonLines([
      span("1", {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": said("user", "Sort it."),
        "gen_ai.output.messages": said("assistant", "Sorted."),
      }),
      span("2", {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "bash",
        "gen_ai.tool.call.arguments": '{"command": "pytest"}',
        "gen_ai.tool.call.result": "1 failed in 0.10s",
      }),
    ]),
  );
  const [{ origin, steps }] = await runsIn(path);
  const { requests, answer, steps: [{ calls: [call] }] } = await readRun(origin);
  assert.deepEqual([requests, answer, call.input, call.output], [
    ["Sort it."],
    "Sorted.",
    "pytest",
    "1 failed in 0.10s",
  ]);
  assert.equal(steps.calls[0].check_result, "failed");
  assert.equal(await readRun({ ...origin, key: "another" }), undefined);
});

Deno.test("a Harbor trial shows the failed tests that its verifier kept", async () => {
  using temp = scratch();
  cpSync(fixture("transcripts/harbor/converted"), temp.dir, { recursive: true });
  assert.equal((await shown(temp.dir)).failedTests, undefined);
  temp.write("verifier/test-stdout.txt", "PASSED t.py::a\nFAILED t.py::b - assert 1 == 2\n");
  assert.deepEqual((await shown(temp.dir)).failedTests, ["t.py::b"]);
  const tests = [{ name: "a", status: "passed" }, { name: "c", status: "failed" }];
  temp.write("verifier/ctrf.json", JSON.stringify({ results: { tests } }));
  assert.deepEqual((await shown(temp.dir)).failedTests, ["c"]);
});

Deno.test("a SWE-bench run shows the failed tests of its report", async () => {
  using temp = scratch();
  cpSync(fixture("transcripts/mini_swe_agent/toy__toy-1"), temp.path("run/toy__toy-1"), { recursive: true });
  const tests_status = { FAIL_TO_PASS: { success: ["a"], failure: ["b"] }, PASS_TO_PASS: { failure: ["c"] } };
  const report = { "toy__toy-1": { patch_exists: true, resolved: false, tests_status } };
  temp.write("logs/run_evaluation/run/gpt-4.1/toy__toy-1/report.json", JSON.stringify(report));
  temp.write("gpt-4.1.run.json", JSON.stringify({ resolved_ids: [], unresolved_ids: ["toy__toy-1"] }));
  for (const path of [temp.dir, temp.path("run")]) assert.deepEqual((await shown(path)).failedTests, ["b", "c"]);
});

Deno.test("a shelf gives the same runs, and reads a file again only when it has changed", async () => {
  using temp = scratch();
  cpSync(fixture("real_tools/logs/inspect/agent"), temp.dir, { recursive: true });
  const [shelf, origins] = [new Shelf(), (await runsIn(temp.dir)).map(({ origin }) => origin).slice(0, 3)];
  for (const origin of origins) assert.deepEqual(await readRun(origin, shelf), await readRun(origin) ?? "missing");
  const kept = await shelf.runsIn(origins[0]);
  assert.equal(await shelf.runsIn(origins[0]), kept);
  Deno.utimeSync(origins[0].paths[0], 1, 1);
  assert.notEqual(await shelf.runsIn(origins[0]), kept);
});
