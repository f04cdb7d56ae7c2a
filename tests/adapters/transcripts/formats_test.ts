import assert from "node:assert/strict";
import { countTranscript, transcriptSource } from "../../../src/adapters/transcripts/mod.ts";
import { fixture, scratch } from "../../support.ts";
import { claudeLine, claudeStep, exchange, jsonLines, PROMPT, read, rows, SESSION } from "./support.ts";

const COUNTS = "steps tool_calls tool_errors repeated_calls";
const MARKER = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";

async function readOne(content, doneTools) {
  using temp = scratch();
  const path = temp.write("run.json", typeof content === "string" ? content : JSON.stringify(content, null, 1));
  return await read(path, transcriptSource("transcripts", { doneTools }));
}

Deno.test("one conversation counts the same in every dialect and layout", async () => {
  const results = ["(exit_code=1)", "(exit_code=0)"];
  const chat = [PROMPT, ...results.flatMap((result, n) => exchange(`c${n}`, "bash", "ls", result))];
  const legacy = results.flatMap((content) => [
    { role: "assistant", function_call: { name: "bash", arguments: "ls" } },
    { role: "function", content },
  ]);
  const anthropic = [true, false].flatMap((is_error, n) => [
    { role: "assistant", content: [{ type: "tool_use", id: `c${n}`, name: "bash", input: { command: "ls" } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `c${n}`, is_error }] },
  ]);
  const responses = results.flatMap((output, n) => [
    { type: "reasoning" },
    { type: "message", role: "assistant", content: [] },
    { type: "function_call", call_id: `c${n}`, name: "bash", arguments: "ls" },
    { type: "function_call_output", call_id: `c${n}`, output },
  ]);
  const dialects = [legacy, anthropic, responses].map((messages) => [PROMPT, ...messages]);
  for (const content of [chat, { messages: chat }, [{ messages: chat }], [chat], jsonLines(chat), ...dialects]) {
    assert.deepEqual(rows((await readOne(content)).runs, `id ${COUNTS} input_tokens`), [["run", 2, 2, 1, 1, null]]);
  }
});

Deno.test("a claim is an explicit last act, and never prose", async () => {
  const endingOf = async (messages, doneTools) => rows((await readOne(messages, doneTools)).runs, "ending")[0][0];
  const [asks, prose] = [{ role: "user", content: `End with ${MARKER}` }, {
    role: "assistant",
    content: `Done! ${MARKER}`,
  }];
  const calls = (name, input = "") => exchange("c", name, input, "");
  assert.equal(await endingOf([PROMPT, prose]), null);
  assert.equal(await endingOf([asks, prose]), "stopped");
  assert.equal(await endingOf([asks, ...calls("bash", MARKER)]), "done");
  assert.equal(await endingOf([asks, ...calls("bash", MARKER), ...calls("bash", "ls")]), "stopped");
  assert.equal(await endingOf([PROMPT, ...calls("submit")]), "done");
  assert.equal(await endingOf([PROMPT, ...calls("ship")]), null);
  assert.equal(await endingOf([PROMPT, ...calls("ship"), prose], ["ship"]), "done");
  assert.equal(await endingOf([PROMPT, ...calls("submit")], ["ship"]), "stopped");
  assert.match((await readOne([PROMPT, ...calls("ship")], ["shop"])).notes, /No run calls "shop"/);
});

Deno.test("errors are unknown where no result has an exit code", async () => {
  const { runs } = await readOne([PROMPT, ...exchange("c", "bash", "ls", "Error: failed\nExit code: 1")]);
  assert.deepEqual(rows(runs, COUNTS), [[1, 1, null, 0]]);
});

Deno.test("trials that open alike stay apart, and a copy of a run counts once", async () => {
  using temp = scratch();
  const run = (
    id,
    ...commands
  ) => [PROMPT, ...commands.flatMap((command, n) => exchange(`${id}${n}`, "bash", command, ""))];
  temp.write(
    "lines/runs.jsonl",
    jsonLines([0, 1].map(() => ({ task_id: 7, model: "/models/toy", messages: run("c", "ls") }))),
  );
  assert.deepEqual(rows((await read(temp.path("lines"))).runs, "id task_id model").sort(), [["runs:1", "7", "toy"], [
    "runs:2",
    "7",
    "toy",
  ]]);

  for (const name of ["a", "b"]) temp.write(`alike/${name}/trajectory.json`, JSON.stringify(run("c", "ls")));
  assert.deepEqual(rows((await read(temp.path("alike"))).runs, "id"), [["a"], ["b"]]);

  const id = "call_0123456789abcdef";
  temp.write("copies/a.json", JSON.stringify(run(id, "ls", "pwd", "id")));
  temp.write("copies/b.json", JSON.stringify(run(id, "ls", "pwd")));
  temp.write("copies/c.json", JSON.stringify(run(id, "ls", "whoami", "id", "id")));
  assert.deepEqual(rows((await read(temp.path("copies"))).runs, "id steps"), [["a", 3], ["c", 4]]);
});

Deno.test("ATIF is read as producers bend it", async () => {
  const call = (id) => [{ tool_call_id: id, function_name: "bash", arguments: '{"command": "ls"}' }];
  const steps = [
    { source: "agent", tool_calls: call("a"), metrics: { prompt_tokens: 10, cached_tokens: 90 } },
    { source: "agent", message: "PROSE", extra: { tool_call_id: "a", exit_code: 2 } },
    { source: "agent", tool_calls: call("b"), observation: { results: [{ extra: { tool_result_is_error: true } }] } },
    { source: "referee" },
  ];
  const { runs, notes } = await readOne({ schema_version: "ATIF-v1.9", agent: { name: "toy" }, steps });
  assert.deepEqual(rows(runs, `${COUNTS} input_tokens ending`), [[2, 2, 2, 1, 100, null]]);
  assert.match(notes, /"ATIF-v1.9", which is newer/);
  assert.match(notes, /unknown types were skipped: "referee" \(1\)/);
});

Deno.test("an ATIF subagent's file is part of its parent's run, whichever is read first", async () => {
  using temp = scratch();
  const atif = (name, step) =>
    JSON.stringify({ schema_version: "ATIF-v1.8", agent: { name }, steps: [{ source: "agent", ...step }] });
  temp.write("a.json", atif("helper", { tool_calls: [{ function_name: "finish", arguments: {} }] }));
  temp.write(
    "b.json",
    atif("main", { observation: { results: [{ subagent_trajectory_ref: [{ trajectory_path: "../../a.json" }] }] } }),
  );
  assert.deepEqual(rows((await read(temp.dir)).runs, "task_family steps tool_calls ending"), [["main", 2, 1, null]]);
  assert.equal((await countTranscript(temp.path("b.json"))).steps, 2);
  assert.equal(await countTranscript(fixture("transcripts/make.py")), undefined);
});

Deno.test("Claude Code counts a response once, with subagents wherever a version puts them", async () => {
  using temp = scratch();
  const side = { isSidechain: true };
  const path = temp.write(
    `${SESSION}.jsonl`,
    jsonLines([
      claudeLine("user", PROMPT, { timestamp: "2026-01-01T00:00:00Z" }),
      ...claudeStep("a", "ls", true),
      ...claudeStep("b", "ls", undefined, side),
      { type: "hologram" },
      claudeLine("assistant", { model: "<synthetic>", content: [] }),
      claudeLine("user", { content: "[Request interrupted by user]" }, { timestamp: "2026-01-01T00:01:00Z" }),
      { type: "cost-state", totalCostUSD: 0.5 },
    ]),
  );
  temp.write(`${SESSION}/subagents/agent-a1.jsonl`, jsonLines(claudeStep("c", "pwd", true, side)));
  const old = temp.write("agent-0a1b2c3d.jsonl", jsonLines(claudeStep("d", "id", false, side)));
  const { runs, notes } = await read(temp.dir);
  assert.deepEqual(rows(runs, `episode_id ${COUNTS} input_tokens output_tokens actual_cost requests seconds ending`), [
    [SESSION, 4, 4, 2, 1, 400, 40, 0.5, 1, 60, null],
  ]);
  assert.match(notes, /"hologram" \(1\)/);
  assert.equal((await read(path)).runs[0].steps, 3);
  await assert.rejects(read(old), /no run could be read/);
});

Deno.test("a forked Claude Code session leaves out the history that it copied", async () => {
  using temp = scratch();
  for (const mark of [{ sessionId: "earlier" }, { requestSessionId: "earlier" }, { forkedFrom: {} }]) {
    const lines = [...claudeStep("a", "ls", true, mark), ...claudeStep("b", "ls"), {
      type: "cost-state",
      totalCostUSD: 9,
    }];
    const { runs } = await read(temp.write("fork.jsonl", jsonLines(lines)));
    assert.deepEqual(rows(runs, `id ${COUNTS} actual_cost`), [[SESSION, 1, 1, 0, 0, null]]);
  }
});

Deno.test("the stream that Claude Code prints takes its tokens and cost from the result", async () => {
  using temp = scratch();
  const lines = claudeStep("a", "ls", true).map(({ type, message }) => ({
    type,
    message,
    parent_tool_use_id: null,
    session_id: SESSION,
  }));
  const result = {
    type: "result",
    subtype: "success",
    total_cost_usd: 2,
    modelUsage: { toy: { inputTokens: 300, cacheReadInputTokens: 20, outputTokens: 77 } },
  };
  const { runs } = await read(temp.write("out.txt", jsonLines([{ type: "system" }, ...lines, result])));
  assert.deepEqual(rows(runs, "id steps tool_errors input_tokens output_tokens actual_cost ending"), [[
    SESSION,
    1,
    1,
    320,
    77,
    2,
    null,
  ]]);
});

const line = (type, payload) => ({ timestamp: "2026-01-01T00:00:00Z", type, payload });
const usage = (n) => ({ input_tokens: 100 * n, output_tokens: 10 * n });

/** The `n`th response of a thread, with its token count written twice. */
function codexStep(n, name, input, output) {
  const count = line("event_msg", {
    type: "token_count",
    info: { total_token_usage: usage(n), last_token_usage: usage(1) },
  });
  return [
    line("response_item", { type: "function_call", call_id: `c${n}`, name, arguments: input }),
    count,
    line("response_item", { type: "function_call_output", call_id: `c${n}`, output }),
    count,
  ];
}

Deno.test("Codex counts no total twice, no poll as a repeat, and no history that a subagent copied", async () => {
  const parent = [
    line("session_meta", { id: "01900000-1000" }),
    line("turn_context", { turn_id: "01900000-1001", model: "toy" }),
    line("event_msg", { type: "item_completed", item: { type: "UserMessage" } }),
    ...codexStep(1, "exec_command", "PROSE", "Wall time: 1\nProcess running with session ID 1\nOutput:\nExit code: 1"),
    ...codexStep(2, "write_stdin", '{"chars":""}', "Wall time: 1\nProcess running with session ID 1"),
    ...codexStep(3, "write_stdin", '{"chars":""}', "Chunk ID: a\nWall time: 1\nProcess exited with code 2\nOutput:\n"),
  ];
  const meta = { id: "01900000-2000", source: { subagent: { thread_spawn: { parent_thread_id: "01900000-1000" } } } };
  const own = [
    line("turn_context", { turn_id: "01900000-2001", model: "small" }),
    ...codexStep(4, "exec_command", "PROSE", ""),
  ];
  const numbered = [
    line("session_meta", { ...meta, subagent_history_start_ordinal: parent.length + 1 }),
    ...parent,
    ...own.slice(1),
  ];
  for (
    const child of [
      [line("session_meta", meta), ...own],
      [line("session_meta", meta), ...parent, ...own],
      numbered.map((record, ordinal) => ({ ...record, ordinal })),
    ]
  ) {
    using temp = scratch();
    temp.write("b.jsonl", jsonLines(parent));
    const path = temp.write("a.jsonl", jsonLines(child));
    assert.deepEqual(rows((await read(temp.dir)).runs, `model ${COUNTS} input_tokens requests`), [[
      "toy",
      4,
      4,
      1,
      1,
      400,
      1,
    ]]);
    await assert.rejects(read(path), /no run could be read/);
  }
});
