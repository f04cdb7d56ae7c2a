// The expected values are what the scripted server sent, and what its script made each agent do.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { importLogs } from "../../../src/imports/mod.ts";
import { fixture, metacog, query, scratch } from "../../support.ts";
import { environmentAt } from "../../watch/support.ts";
import { jsonLines, read, rows } from "./support.ts";

const logs = (...parts) => fixture("real_agents/logs", ...parts);
const filesIn = (folder) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
const sum = (list, field) => list.reduce((total, one) => total + one[field], 0);

/** Each turn's edits, evidence, whether it was interrupted, and the results of its test runs. */
const TURNS = {
  fix: [1, "passed", false, "failed,passed"],
  resume: [1, "failed", false, "failed"],
  fork: [1, "stale", false, "failed"],
  interrupt: [0, "none", true, null],
  untested: [1, "none", false, null],
};
const CONVERSATIONS = [["fix", "resume"], ["fork"], ["interrupt", "untested"]];

function openCodeDatabase(path) {
  using db = new DatabaseSync(path);
  db.exec(`pragma journal_mode = wal; begin; ${Deno.readTextFileSync(logs("opencode/opencode.db.sql"))} commit`);
  return path;
}

for (const name of ["claude_code", "codex", "codex_code_mode", "gemini_cli", "opencode", "openhands", "pi"]) {
  Deno.test(`the real ${name}: each response counts once, and each turn has its evidence`, async () => {
    using temp = scratch();
    const notes = [];
    const input = name === "opencode" ? openCodeDatabase(temp.path("opencode.db")) : logs(name);
    await importLogs(temp.store, [input], { note: (text) => notes.push(text) });
    assert.doesNotMatch(notes.join("\n"), /Skipped|skipped|left out/);
    assert.deepEqual(readdirSync(temp.dir).filter((file) => /-(wal|shm)$/.test(file)), []);

    const sent = JSON.parse(Deno.readTextFileSync(logs("sent", `${name}.json`)));
    // OpenCode does not record the usage of a response whose call was interrupted.
    if (name === "opencode") Object.assign(sent.interrupt[0], { input: 0, cached: 0, output: 0 });
    const conversations = CONVERSATIONS.filter(([first]) => sent[first]).map((turns) =>
      turns.flatMap((one) => sent[one])
    );
    const episodes = await query(
      temp.store,
      `select steps, input_tokens, output_tokens, max(value) filter (name = 'cached_tokens'), max(value) filter (name = 'tool_calls')
      from episodes join signals using (episode_id) group by steps, input_tokens, output_tokens, observed_at order by observed_at`,
    );
    assert.deepEqual(
      episodes.map((row) => Object.values(row).map(Number)),
      conversations.map((
        all,
      ) => [
        all.length,
        sum(all, "input"),
        sum(all, "output"),
        sum(all, "cached"),
        all.filter(({ tool }) => tool).length,
      ]),
    );

    const turns = await query(
      temp.store,
      `select n_edits::integer, evidence, is_interrupted,
        (select string_agg(check_result, ',' order by call) from calls where episode_id = turns.episode_id and turn = turns.turn),
        project, is_finished
      from turns order by started_at`,
    );
    assert.deepEqual(turns.map(Object.values), Object.keys(sent).map((turn) => [...TURNS[turn], "calc", true]));
  });
}

Deno.test("a compressed log reads as the plain one, also in several frames, and one that is cut off is refused", async () => {
  using temp = scratch();
  const summary = async (path) => rows((await read(path)).runs, "episode_id steps input_tokens tool_errors").sort();
  const inTwo = (pack) => (bytes) => Buffer.concat([pack(bytes.subarray(0, 999)), pack(bytes.subarray(999))]);
  const packers = [["gz", gzipSync], ["gz", inTwo(gzipSync)], ["zst", inTwo(zstdCompressSync)], ["gz", (same) => same]];
  for (const name of ["claude_code", "codex", "gemini_cli", "pi"]) {
    for (const [index, [ending, pack]] of packers.entries()) {
      for (const file of filesIn(logs(name))) {
        temp.write(`${name}${index}/${file}.${ending}`, pack(Deno.readFileSync(logs(name, file))));
      }
      assert.deepEqual(await summary(temp.path(`${name}${index}`)), await summary(logs(name)), `${name} ${index}`);
    }
  }
  const whole = Deno.readFileSync(logs("codex", filesIn(logs("codex"))[0]));
  for (const [ending, pack] of packers.slice(0, 3)) {
    await assert.rejects(
      importLogs(temp.store, [temp.write(`cut.jsonl.${ending}`, pack(whole).subarray(0, -200))]),
      /cannot be unpacked/,
    );
  }
});

Deno.test("scan --mine finds each agent's usual folder, and says when there is none", async () => {
  using temp = scratch();
  const env = { ...environmentAt(temp.path("home")), CODEX_HOME: temp.path("elsewhere") };
  const scan = () => metacog(["scan", "--mine", "--store", temp.store, "--out", temp.path("report")], { env });
  assert.match((await scan()).stderr, /no coding agent's logs/);

  const places = {
    claude_code: "home/.claude/projects",
    codex: "elsewhere/archived_sessions",
    gemini_cli: "home/.gemini/tmp",
    openhands: "home/.openhands/conversations",
    pi: "home/.pi/agent/sessions",
  };
  for (const [name, place] of Object.entries(places)) cpSync(logs(name), temp.path(place), { recursive: true });
  openCodeDatabase(temp.write("home/.local/share/opencode/opencode.db", ""));
  assert.equal((await scan()).code, 0);
  const found = await query(
    temp.store,
    "select task_family, n_turns::integer, passed_share from turn_evidence order by 1",
  );
  assert.deepEqual(found.map(Object.values), [
    ["claude-code", 4, 0.25],
    ["codex", 4, 0.25],
    ["gemini-cli", 4, 0.25],
    ["opencode", 4, 0.25],
    ["openhands", 2, 0.5],
    ["pi", 4, 0.25],
  ]);
});

Deno.test("the subagents of Gemini CLI and OpenCode count toward their parent", async () => {
  using temp = scratch();
  const chat = (sessionId, kind, input) =>
    jsonLines([
      { sessionId, projectHash: "ab", startTime: "2026-01-01T00:00:00Z", kind },
      { id: "1", type: "user", timestamp: "2026-01-01T00:00:01Z", content: "PROSE" },
      {
        id: "2",
        type: "gemini",
        timestamp: "2026-01-01T00:00:02Z",
        content: "PROSE",
        model: kind,
        tokens: { input, output: 1, thoughts: 2 },
      },
    ]);
  temp.write("chats/session-1.jsonl", chat("parent", "main", 10));
  temp.write("chats/parent/child.jsonl", chat("child", "subagent", 5));
  assert.deepEqual(rows((await read(temp.path("chats"))).runs, "model input_tokens output_tokens requests"), [[
    "main",
    15,
    6,
    1,
  ]]);

  const path = openCodeDatabase(temp.path("opencode.db"));
  {
    using db = new DatabaseSync(path);
    db.exec("update session set parent_id = (select id from session order by time_created) where rowid = 3");
  }
  // The server sent 1 to 9 output tokens to the first session, 10 to 13 to the fork, and 15 to 17 to the third.
  assert.deepEqual(rows((await read(path)).runs, "output_tokens requests").sort(), [[46, 1], [45 + 48, 2]]);
});

Deno.test("an evaluation of OpenHands 0: one run a line, with its claim or its limit", async () => {
  using temp = scratch();
  const call = (id, action, function_name, args) => ({
    id,
    source: "agent",
    action,
    args,
    tool_call_metadata: {
      function_name,
      model_response: { id: `r${id}`, usage: { prompt_tokens: 10, completion_tokens: 1 } },
    },
  });
  const start = [
    { id: 0, source: "agent", action: "system", args: { content: "PROSE" } },
    { id: 1, source: "user", action: "message", args: { content: "PROSE" } },
    call(2, "read", "str_replace_editor", { path: "a.py" }),
    call(3, "run", "execute_bash", { command: "pytest" }),
    { id: 4, source: "agent", observation: "run", cause: 3, content: "PROSE", extras: { metadata: { exit_code: 1 } } },
    call(5, "edit", "str_replace_editor", { path: "a.py", command: "str_replace" }),
  ];
  const line = (instance_id, history, error) => ({
    instance_id,
    test_result: {},
    metadata: { llm_config: { model: "m" } },
    history,
    error,
  });
  const path = temp.write(
    "output.jsonl",
    jsonLines([
      line("a", [...start, call(6, "finish", "finish", {})]),
      line("b", start, "RuntimeError: Agent reached maximum iteration in headless mode."),
      line("c", null, "The runtime did not start."),
    ]),
  );
  assert.deepEqual(rows((await read(path)).runs, "task_id model steps input_tokens tool_errors ending stop_reason"), [
    ["a", "m", 4, 40, 1, "done", null],
    ["b", "m", 3, 30, 1, "stopped", "step_limit"],
    ["c", "m", 0, null, null, "crashed", "error"],
  ]);
  await importLogs(temp.store, [path]);
  const actions = await query(
    temp.store,
    "select action from calls join episodes using (episode_id) where task_id = 'a' order by call",
  );
  assert.deepEqual(actions.map(({ action }) => action), ["read", "check", "edit", "submit"]);
});
