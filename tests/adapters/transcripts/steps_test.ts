import assert from "node:assert/strict";
import { formatOf } from "../../../src/adapters/transcripts/formats/mod.ts";
import { storedSteps } from "../../../src/adapters/transcripts/stored_steps.ts";
import { Probe } from "../../../src/adapters/probe.ts";
import { scratch } from "../../support.ts";
import { claudeLine, claudeStep, exchange, jsonLines, PROMPT, rows } from "./support.ts";

async function stored(content) {
  using temp = scratch();
  const path = temp.write("log.jsonl", Array.isArray(content) ? jsonLines(content) : content);
  const notes = [];
  const context = { note: (text) => notes.push(text), skipRecord: () => {} };
  const [transcript] = await Array.fromAsync(formatOf(new Probe(path)).read([path], context));
  const steps = storedSteps(transcript);
  assert.doesNotMatch(JSON.stringify(steps), /PROSE|\/home/);
  return { ...steps, notes: notes.join("\n") };
}

const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
const says = (content, fields) => claudeLine("user", { content }, { cwd: "/home/ann/shop", ...fields });
const answers = (id, stop_reason, fields) =>
  claudeLine("assistant", { id, model: "toy", stop_reason, content: [{ type: "text", text: "PROSE" }] }, fields);

Deno.test("in Claude Code only a person's request opens a turn", async () => {
  const { turns, calls } = await stored([
    says("<command-name>/model</command-name>"),
    says("<local-command-stdout>PROSE</local-command-stdout>"),
    says("PROSE", { timestamp: at(1) }),
    ...claudeStep("a", "echo PROSE > /home/ann/shop/x.py"),
    says("PROSE", { isCompactSummary: true }),
    says("PROSE", { isMeta: true }),
    says("PROSE", { origin: { kind: "task-notification" } }),
    says("PROSE", { isSidechain: true }),
    ...claudeStep("b", "npm test"),
    answers("c", "end_turn", { timestamp: at(5) }),
    says("PROSE", { timestamp: at(7) }),
    ...claudeStep("d", "ls", true),
    says("[Request interrupted by user]", { timestamp: at(8) }),
    says("PROSE", { timestamp: at(9) }),
    ...claudeStep("e", "ls"),
  ]);
  assert.deepEqual(rows(turns, "turn project model started_at ended_at is_interrupted is_finished"), [
    [1, "shop", "toy", at(1), at(5), false, true],
    [2, "shop", "toy", at(7), at(8), true, true],
    [3, "shop", "toy", at(9), null, false, false],
  ]);
  assert.deepEqual(rows(calls, "turn step call action exit_code check_result is_repeat"), [
    [1, 1, 1, "edit", 0, null, false],
    [1, 2, 2, "check", 0, "passed", false],
    [2, 4, 3, "read", null, null, false],
    [3, 5, 4, "read", 0, null, true],
  ]);
});

Deno.test("an old log does not tell whether a last text was the hand-back", async () => {
  assert.equal((await stored([says("PROSE"), answers("a", null)])).turns[0].is_finished, null);
  const ended = [says("PROSE"), answers("a", null), { type: "system", subtype: "turn_duration" }];
  assert.equal((await stored(ended)).turns[0].is_finished, true);
});

Deno.test("a copied response keeps its id, and two that a gateway names alike do not share one", async () => {
  const idOf = async (id, second) =>
    (await stored([answers(id, null, { timestamp: at(second) })])).responses[0].response_id;
  assert.equal(await idOf("msg_1", 1), await idOf("msg_1", 1));
  assert.notEqual(await idOf("msg_1", 1), await idOf("msg_1", 2));
  assert.equal(await idOf("msg_01AbCdEfGhIjKlMnOpQrStUv", 1), "msg_01AbCdEfGhIjKlMnOpQrStUv");
});

Deno.test("in Codex a message during a turn steers it, and opens no other", async () => {
  const event = (type, fields) => ({ type: "event_msg", payload: { type, ...fields } });
  const call = { type: "response_item", payload: { type: "function_call", name: "shell", arguments: "ls" } };
  const request = event("user_message", { message: "PROSE" });
  const { turns, calls } = await stored([
    { type: "session_meta", payload: { id: "t", cwd: "/home/ann/shop" } },
    ...[event("task_started", { turn_id: "a" }), request, call, request, call, event("turn_aborted")],
    ...[event("task_started", { turn_id: "b" }), request, call],
  ]);
  assert.deepEqual(rows(turns, "turn_id project is_interrupted is_finished"), [
    ["a", "shop", true, true],
    ["b", "shop", false, false],
  ]);
  assert.deepEqual(calls.map(({ turn }) => turn), [1, 1, 2]);
});

Deno.test("in a list of messages a request follows an answer, and not a call", async () => {
  const answer = { role: "assistant", content: "PROSE" };
  const { calls } = await stored([PROMPT, ...exchange("1", "a", "", ""), PROMPT, ...exchange("2", "b", "", ""), answer]
    .concat(PROMPT, exchange("3", "c", "", "")));
  assert.deepEqual(rows(calls, "turn tool"), [[1, "a"], [1, "b"], [2, "c"]]);
});

Deno.test("a damaged line costs that line, however it is damaged and wherever it stands", async () => {
  const [a, b] = ["a", "b"].map((id) => jsonLines(claudeStep(id, "ls")));
  const wrongType = JSON.stringify(claudeLine("assistant", { usage: { input_tokens: "many" } }));
  for (const damaged of ['{"type": "us', "{}{}", "\0\0\0", wrongType]) {
    const { responses, notes } = await stored(`${a}${damaged}\n${b}`);
    assert.equal(responses.length, 2);
    assert.match(notes, /log.jsonl:4: .*, so that line is left out/);
  }
  assert.equal((await stored(`{"parentUuid": "ab\n${a}`)).responses.length, 1);
  await assert.rejects(stored(a + "{]\n".repeat(4)), /log.jsonl:4: not valid JSON/);
});
