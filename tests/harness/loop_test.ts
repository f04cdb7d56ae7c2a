import assert from "node:assert/strict";
import { eventsOf } from "../../src/harness/episodes.ts";
import { scratch } from "../support.ts";
import { campaign, cases, ended, PRICES, READ, writeTask } from "./run_support.ts";
import { completion, failure, silence } from "../model/scripted_server.ts";

// A tool that is not granted makes a step without starting a room.
const IDLE = "TOOL seal tickets.md";

// Failures recorded by herness: F-0026.
Deno.test("every prompt carries the task and the whole history, and never the criterion", async () => {
  using temp = scratch();
  writeTask(temp, { prompt: "Which ticket is open?", accept: { answer: "the-expected-answer" } });
  const { requests } = await campaign(temp, [READ, "TOOL list .", "hm", "DONE x"]);
  const last = requests.at(-1).messages.map(({ content }) => content);
  assert.deepEqual(last.slice(1, 4), [
    "Which ticket is open?",
    READ,
    "RESULT ok\n== tickets.md\n1: # Tickets\n2: T-0041 closed\n3: T-0042 open\nEnd of file.",
  ]);
  assert.equal(last.length, 8);
  assert.doesNotMatch(JSON.stringify(requests), /the-expected-answer/);
});

// Failures recorded by herness: F-0042, F-0045.
Deno.test("each stop has its own reason, and none is the agent's refusal", async () => {
  using temp = scratch();
  const accept = { refusal: true };
  const { byId } = await cases(temp, {
    steps: [{ accept, budget: { steps: 2 } }, [IDLE]],
    cost: [{ accept, budget: { cost: 1 }, dead_end: null }, [IDLE]],
    stuck: [{ accept }, [IDLE]],
    babble: [{ accept }, ["hm", "", IDLE, "hm", "hm", "hm"]],
    long: [{ accept }, [IDLE, failure(400, "too long", "context_length_exceeded")]],
    declines: [{ accept }, [IDLE, "BLOCKED nothing here"]],
  });
  const expected = {
    steps: ["step_budget", 2],
    cost: ["cost_budget", 10],
    stuck: ["dead_end", 6],
    babble: ["unreadable_replies", 6],
    long: ["context_limit", 1],
  };
  for (const [id, [reason, steps]] of Object.entries(expected)) {
    assert.deepEqual([...ended(byId[id]), byId[id].steps], ["stopped", reason, "failure", steps]);
    assert.equal(eventsOf(byId[id].records)[0].episode.control, "proceed");
  }
  assert.deepEqual(ended(byId.declines), ["blocked", null, "success"]);
  assert.equal(eventsOf(byId.declines.records)[0].episode.control, "abstain");
});

Deno.test("the time budget cuts a request short, and a model that never replied is not judged", async () => {
  for (const [replies, outcome] of [[1, "failure"], [0, "unknown"]]) {
    using temp = scratch();
    writeTask(temp, { budget: { seconds: replies ? 2 : 0.05 } });
    const { run } = await campaign(temp, (request) => request.turn < replies ? IDLE : silence(request));
    assert.deepEqual(ended(run), ["stopped", "time_budget", outcome]);
    assert.equal(eventsOf(run.records)[0].episode.actual_cost, replies ? 0.1 : null);
  }
});

Deno.test("a claim on the last step allowed is judged, and a cut-off one is not acted on", async () => {
  using temp = scratch();
  writeTask(temp, { budget: { steps: 2, cost: 0.15 } });
  const { run } = await campaign(temp, [completion("DONE T-00", { finish_reason: "length" }), "DONE T-0042"]);
  assert.deepEqual([...ended(run), run.steps, run.cost], ["done", null, "success", 2, 0.2]);
});

Deno.test("one reply without usage makes the cost unknown, and a cost budget then stops the run unjudged", async () => {
  using temp = scratch();
  const replies = () => [IDLE, completion(IDLE, { usage: null }), "DONE T-0042"];
  const { byId } = await cases(temp, { free: [{}, replies()], capped: [{ budget: { cost: 5 } }, replies()] });
  const { episode } = eventsOf(byId.free.records)[0];
  assert.deepEqual([byId.free.outcome, episode.actual_cost, episode.input_tokens], ["success", null, null]);
  assert.deepEqual(ended(byId.capped), ["stopped", "cost_unknown", "unknown"]);
  await assert.rejects(campaign(temp, [], { bridge: { prices: undefined } }), /a cost budget needs prices/);
});

Deno.test("an endpoint that is down pauses the campaign, blames nobody, and the run goes on later", async () => {
  using temp = scratch();
  for (const id of ["a", "b"]) writeTask(temp, { id });
  const down = await campaign(temp, ({ turn }) => turn ? failure(503) : IDLE);
  assert.deepEqual(down.runs.map(ended), [["stopped", "endpoint_error", null], [null, null, null]]);
  assert.deepEqual(eventsOf(down.run.records), []);
  assert.equal(down.run.records.at(-1).seconds, down.run.records.at(-2).seconds);
  const up = await campaign(temp, [IDLE, "DONE T-0042"]);
  assert.deepEqual(up.runs.map(({ outcome, steps }) => [outcome, steps]), [["success", 2], ["success", 2]]);
  assert.equal(up.requests.length, 3);
});

Deno.test("a request that is rejected pauses its own run only", async () => {
  using temp = scratch();
  const { runs } = await cases(temp, { a: [{}, [failure(400)]], b: [{}, ["DONE T-0042"]] });
  assert.deepEqual(runs.map(ended), [["stopped", "request_rejected", null], ["done", null, "success"]]);
});

Deno.test("a campaign's budget counts earlier invocations, and raising it resumes the paused run", async () => {
  for (const [budget, reason] of [[{ steps: 3 }, "campaign_step_budget"], [{ cost: 0.3 }, "campaign_cost_budget"]]) {
    using temp = scratch();
    writeTask(temp);
    const replies = [IDLE, "DONE T-0042"];
    const first = await campaign(temp, replies, { repeat: 3, budget });
    assert.deepEqual(first.runs.map(ended), [["done", null, "success"], ["stopped", reason, null], [null, null, null]]);
    assert.equal((await campaign(temp, replies, { repeat: 3, budget })).requests.length, 0);
    const raised = await campaign(temp, replies, { repeat: 3, budget: { steps: 6 } });
    assert.deepEqual([raised.requests.length, raised.halt], [3, undefined]);
    assert.ok(raised.runs.every(({ outcome }) => outcome === "success"));
  }
});

Deno.test("a campaign halts when its time is used up, or when its cost cannot be known", async () => {
  for (const [budget, halt] of [[{ seconds: 0.005 }, "campaign_time_budget"], [{ cost: 9 }, "campaign_cost_unknown"]]) {
    using temp = scratch();
    writeTask(temp);
    const slowly = () => new Promise((resolve) => setTimeout(resolve, 10, completion(IDLE, { usage: null })));
    const result = await campaign(temp, slowly, { repeat: 2, budget });
    assert.deepEqual([result.halt, result.requests.length], [halt, 1]);
  }
});

Deno.test("a tool runs only if it is granted and no hook vetoes it", async () => {
  using temp = scratch();
  temp.write("tasks/veto.sh", '[ "$METACOG_PATH" != work/no ] || { echo "not $METACOG_TOOL $METACOG_TEXT"; exit 1; }');
  const replies = ["TOOL write work/no $(x)", "TOOL write work/yes 1", "TOOL constructor .", "DONE T-0042"];
  const { byId: { hooked, ungranted } } = await cases(temp, {
    hooked: [{ tools: ["write"], hooks: [["sh", "./veto.sh"]] }, replies],
    ungranted: [{}, replies],
  });
  const written = ({ folder }) => [...Deno.readDirSync(`${folder}/room/work`)].map(({ name }) => name);
  assert.deepEqual(hooked.results.map(({ status }) => status), ["vetoed", "ok", "not_granted"]);
  assert.equal(hooked.results[0].note, "The host does not allow this. not write $(x)");
  assert.deepEqual([written(hooked), written(ungranted)], [["yes"], []]);
});

Deno.test("a hook that dies pauses the run before the call", async () => {
  using temp = scratch();
  writeTask(temp, { hooks: [["sh", "-c", "kill -9 $$"]] });
  const { run } = await campaign(temp, [READ]);
  assert.deepEqual([...ended(run), run.results], ["stopped", "host_error", null, []]);
});

Deno.test("a campaign's cost is unknown once its folder holds runs in another currency", async () => {
  for (const [currency, halt] of [["EUR", undefined], ["USD", "campaign_cost_unknown"]]) {
    using temp = scratch();
    const first = writeTask(temp, { id: "a" });
    await campaign(temp, ["DONE x"]);
    Deno.removeSync(first);
    writeTask(temp, { id: "b" });
    const options = { budget: { cost: 9 }, bridge: { prices: { ...PRICES, currency } } };
    assert.equal((await campaign(temp, ["DONE x"], options)).halt, halt);
  }
});
