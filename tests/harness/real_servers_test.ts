import assert from "node:assert/strict";
import { eventsOf } from "../../src/harness/episodes.ts";
import { ofKind } from "../../src/harness/journal/records.ts";
import { completion, failure, toolCall } from "../model/scripted_server.ts";
import { assertClose, scratch } from "../support.ts";
import { campaign, cases, ended, READ, writeTask } from "./run_support.ts";

// A tool that is not granted makes a step without starting a room.
const idle = (step) => `TOOL seal step-${step}`;
const tooLong = () => failure(400, "the request exceeds the available context size");
const ACCEPTED = ["done", null, "success"];

Deno.test("with native tools, the granted ones are offered and each result answers its call", async () => {
  using temp = scratch();
  writeTask(temp, { tools: ["read"] });
  const replies = [
    toolCall("read", '{"path": "tick'),
    toolCall("read", { path: "tickets.md" }),
    toolCall("done", { answer: "T-0042", confidence: 0.7 }),
  ];
  const { run, requests } = await campaign(temp, replies, { bridge: { settings: { native_tools: true } } });
  assert.deepEqual([...ended(run), run.confidence], [...ACCEPTED, 0.7]);
  const { tools, messages } = requests.at(-1);
  assert.deepEqual(tools.map((tool) => tool.function.name), ["read", "done", "blocked", "clarify"]);
  assert.deepEqual(tools[0].function.parameters.required, ["path"]);
  assert.deepEqual(messages.map(({ role }) => role), ["system", "user", "assistant", "user", "assistant", "tool"]);
  assert.equal(messages[5].tool_call_id, messages[4].tool_calls[0].id);
  assert.match(messages[5].content, /T-0042 open/);
});

Deno.test("a native call that was not asked for is run, and shown back as a line", async () => {
  using temp = scratch();
  writeTask(temp);
  const { run, requests } = await campaign(temp, [toolCall("seal", { file: "a b" }), "DONE T-0042"]);
  assert.deepEqual([...ended(run), requests[1].tools], [...ACCEPTED, undefined]);
  assert.deepEqual(requests[1].messages[2], { role: "assistant", content: 'TOOL seal "a b"' });
});

Deno.test("settings are sent, make a route of their own, and may not change within a run", async () => {
  using temp = scratch();
  writeTask(temp);
  const tokens = [["DONE", 0.9], [" T-00", 0.5], ["42", 0.5]].map(([token, p]) => ({ token, logprob: Math.log(p) }));
  const at = (temperature, out) =>
    campaign(temp, () => completion("DONE T-0042", { logprobs: { content: tokens } }), {
      bridge: { settings: { request: { temperature, logprobs: true } } },
      out: temp.path(out),
    });
  const results = [await at(0, "cold"), await at(1, "warm")];
  assert.deepEqual(results.map(({ requests }) => requests[0].temperature), [0, 1]);
  const [cold, warm] = results.map(({ run }) => eventsOf(run.records)[0].episode);
  assert.notEqual(cold.route, warm.route);
  assertClose(cold.signals.find(({ source }) => source === "answer_probability").value, 0.25);
  await assert.rejects(at(1, "cold"), /began with other settings/);
});

Deno.test("a provider's fault is tried again, is no step, and is journalled with what it cost", async () => {
  using temp = scratch();
  writeTask(temp);
  let tries = 0;
  const { run } = await campaign(
    temp,
    () => tries++ ? "DONE T-0042" : completion("DONE T-00", { finish_reason: "error" }),
  );
  assert.deepEqual([...ended(run), run.steps, run.cost], [...ACCEPTED, 1, 0.2]);
  assert.match(ofKind(run.records, "failed_try")[0].detail, /finish_reason "error"/);
});

Deno.test("a run that the provider's filter stops is stored with an unknown outcome", async () => {
  using temp = scratch();
  const withheld = () => completion(null, { finish_reason: "content_filter" });
  const { runs } = await cases(temp, {
    prompt: [{}, [idle(0), failure(400, "The response was filtered", "content_filter")]],
    replies: [{}, [withheld(), withheld(), withheld()]],
  });
  for (const run of runs) {
    assert.deepEqual(ended(run), ["stopped", "content_filter", "unknown"]);
    assert.equal(eventsOf(run.records).length, 1);
  }
});

Deno.test("llama.cpp's full shared cache is tried again, and never cuts the prompt or ends the run", async () => {
  const full = () => failure(500, "Context size has been exceeded.");
  using temp = scratch();
  writeTask(temp);
  const { run: paused } = await campaign(temp, ({ turn }) => turn ? full() : idle(0), { bridge: { retries: 0 } });
  assert.deepEqual([paused.outcome, paused.records.at(-1).kind, eventsOf(paused.records)], [null, "pause", []]);
  let tries = 0;
  const { run } = await campaign(temp, () => tries++ ? "DONE T-0042" : full());
  assert.deepEqual([ended(run), ofKind(run.records, "trim")], [ACCEPTED, []]);
});

Deno.test("a tool call that the server cannot parse is the model's: a correction and a step", async () => {
  using temp = scratch();
  const messages = [
    `error parsing tool call: raw='{"text":"flagged: context size, content filter"]', err=invalid character ']'`,
    "XML syntax error on line 3: element <parameter> closed by </function>",
    "Failed to parse input at pos 20: <tool_call>the input was flagged",
  ];
  const table = Object.fromEntries(messages.map((text, n) => [`once${n}`, [{}, [failure(500, text), "DONE T-0042"]]]));
  const { byId, requests } = await cases(temp, { ...table, always: [{}, messages.map((text) => failure(500, text))] });
  for (const id in table) assert.deepEqual([ended(byId[id]), byId[id].steps], [ACCEPTED, 2]);
  assert.deepEqual(ended(byId.always), ["stopped", "unreadable_replies", "failure"]);
  assert.match(requests.at(-1).messages.at(-1).content, /tool call was malformed/);
  assert.equal(requests.length, 9);
});

Deno.test("a campaign waits out an outage on nobody's working time, but not beyond its time budget", async () => {
  const patient = { bridge: { waitSeconds: undefined } };
  using temp = scratch();
  writeTask(temp);
  let tries = 0;
  const { run } = await campaign(temp, () => ++tries <= 6 ? failure(503, "down", null, 300) : "DONE T-0042", patient);
  assert.deepEqual([...ended(run), ofKind(run.records, "failed_try").length], [...ACCEPTED, 6]);
  assert.equal(ofKind(run.records, "failed_try").at(-1).seconds, 0);

  const options = { ...patient, out: temp.path("other"), budget: { seconds: 100 } };
  const { halt, requests } = await campaign(temp, () => failure(429, "come back", null, 200_000), options);
  assert.deepEqual([halt, requests.length], ["endpoint_error", 1]);
});

Deno.test("a full context loses the older half of the steps, keeps the task, and the journal says so", async () => {
  using temp = scratch();
  writeTask(temp, { prompt: "Which ticket is open?" });
  let step = 0;
  const { run, requests } = await campaign(
    temp,
    ({ turn }) => turn > 3 ? tooLong() : ++step > 6 ? "DONE T-0042" : idle(step),
  );
  assert.deepEqual([...ended(run), run.steps], [...ACCEPTED, 7]);
  assert.deepEqual(ofKind(run.records, "trim").map(({ steps_dropped }) => steps_dropped), [2, 4]);
  const [, task, first] = requests.at(-1).messages;
  assert.equal(task.content, "Which ticket is open?\n\n(Your first 4 steps are left out for space.)");
  assert.equal(first.content, idle(5));
});

Deno.test("a single long result is shortened, after a refusal or by --context-tokens beforehand", async () => {
  for (const [settings, refusals] of [[undefined, 2], [{ context_tokens: 1000 }, 0]]) {
    using temp = scratch();
    writeTask(temp);
    temp.write("tasks/files/tickets.md", `${"a long line that says nothing at all\n".repeat(150)}T-0042 open\n`);
    const { run, requests } = await campaign(
      temp,
      ({ turn, messages }) => JSON.stringify(messages).length > 3500 ? tooLong() : turn ? "DONE T-0042" : READ,
      { bridge: { settings } },
    );
    assert.deepEqual([...ended(run), ofKind(run.records, "failed_try").length], [...ACCEPTED, refusals]);
    assert.match(requests.at(-1).messages[3].content, /^RESULT ok.*middle is left out.*T-0042 open/s);
  }
});

Deno.test("a server that keeps only the system message and the latest one still has the task and the answer", async () => {
  using temp = scratch();
  writeTask(temp, { prompt: "Which ticket?" });
  const replies = ["CLARIFY Open or closed?", idle(1), "DONE T-0042"];
  await campaign(temp, replies);
  const { requests } = await campaign(temp, replies, { answer: "The open one." });
  assert.match(requests.at(-1).messages[0].content, /Which ticket\?.*The open one\./s);
});

Deno.test("--jobs runs so many side by side, and reports them one at a time", async () => {
  using temp = scratch();
  writeTask(temp);
  const threeWaiting = Promise.withResolvers();
  let [open, most, reporting] = [0, 0, 0];
  const respond = async () => {
    most = Math.max(most, ++open);
    if (open === 3) threeWaiting.resolve();
    await threeWaiting.promise;
    open--;
    return "DONE T-0042";
  };
  async function onRun() {
    assert.equal(++reporting, 1);
    await new Promise((resolve) => setTimeout(resolve, 20));
    reporting--;
  }
  const { runs } = await campaign(temp, respond, { repeat: 7, jobs: 3, onRun });
  assert.deepEqual([most, runs.map(ended)], [3, Array(7).fill(ACCEPTED)]);
});
