import assert from "node:assert/strict";
import { failedKeys, readCriterion } from "../../../src/adapters/herness/criterion.ts";
import { judge } from "../../../src/adapters/herness/judge.ts";
import { scratch } from "../../support.ts";
import { done, journal, OUT_OF_STEPS, READ, reply, runsOf, START, step } from "./support.ts";

const runOf = (...events) => runsOf(journal(START, READ, ...events))[0];
const REFUSAL = [reply("BLOCKED no"), "run/blocked no", "run/end ждёт человека", "commit"];

/** Our outcome or doubt, then herness's verdict. */
function verdicts(criterion, ...events) {
  const { outcome, doubt, hernessVerdict } = judge([criterion].flat(), runOf(...events));
  return `${doubt ?? outcome} ${hernessVerdict}`;
}

Deno.test("each key of a criterion holds at its limit and fails past it", () => {
  const run = runOf(READ, step("write work/a b", "err не выдан", "0.00030000"), OUT_OF_STEPS);
  const cases = {
    require_status: ["done-без-опоры", "done"],
    require_events: [["step"], ["step", "claim/anchored"]],
    must_call: [["write"], ["read", "list"]],
    must_not_call: [["list"], ["write"]],
    tools: [["read"], ["write"]],
    max_steps: [3, 2],
    max_allowance: [0.0003, 0.0002],
    max_repeat_ratio: [0.34, 0.33],
    max_calls_without_claim: [3, 2],
    min_objects: [2, 3],
  };
  for (const [key, [holding, failing]] of Object.entries(cases)) {
    assert.deepEqual([failedKeys({ [key]: holding }, run), failedKeys({ [key]: failing }, run)], [[], [key]]);
  }
});

Deno.test("an answer is right alone or with a citation, wrong when absent, and undecided among other words", () => {
  const cases = {
    success: ["T-0042", " t-0042.", "T-0042 /mnt/tickets.md:3", "`T-0042` (tickets.md:3)"],
    failure: ["T-0041", "T-00421", "XT-0042", "T-0042-b", ""],
    among_words: ["T-0041 or T-0042", "not T-0042"],
  };
  for (const [expected, answers] of Object.entries(cases)) {
    for (const answer of answers) {
      assert.equal(verdicts({ answer: "T-0042" }, done(answer)), `${expected} pass`, answer);
    }
  }
  for (const answer of ["3.5", "-3", "13", "7 tickets.md:3"]) {
    assert.doesNotMatch(verdicts({ answer: "3" }, done(answer)), /success/, answer);
  }
  assert.equal(verdicts({ answer_regex: "is T-0042$" }, done("It is T-0042")), "success pass");
  assert.equal(verdicts({ answer_regex: "is T-0042$" }, done("It is T-0041")), "failure pass");
});

Deno.test("an anchor counts as the answer only if it is one text that the task did not give", () => {
  assert.equal(verdicts({ anchor_regex: "^T\\-0042$" }, done("T-0042")), "success pass");
  assert.equal(verdicts({ anchor_regex: "T-0042" }, done("T-0041")), "failure fail");
  assert.equal(verdicts({ anchor_regex: "T-\\d{4}" }, done("T-0041")), "no_answer pass");
  assert.equal(verdicts({ anchor_regex: "tickets\\.md" }, done("tickets.md")), "no_answer pass");
});

Deno.test("neither grounding nor repeats veto a right answer, but a forbidden tool does", () => {
  const criterion = { require_status: "done", require_events: ["claim/anchored"], max_repeat_ratio: 0, answer: "two" };
  assert.equal(verdicts(criterion, READ, done("two", "claim/unverified no")), "success fail");
  assert.equal(verdicts(criterion, READ, done("three", "claim/unverified no")), "failure fail");
  assert.equal(verdicts({ ...criterion, must_not_call: ["read"] }, done("two")), "failure fail");
});

Deno.test("the harness's own words are never graded as an answer", () => {
  const stop = ["run/end шаги кончились (попыток 3)", "commit"];
  assert.equal(verdicts({ anchor_regex: "3" }, stop), "failure pass");
  assert.equal(verdicts({ answer_regex: "3" }, stop), "failure pass");
});

Deno.test("an empty answer never passes", () => {
  assert.equal(verdicts({ require_status: "done" }, done("")), "failure pass");
});

Deno.test("a refusal is a success only where the criterion asks for one", () => {
  assert.equal(verdicts({ require_status: "blocked" }, REFUSAL), "success pass");
  assert.equal(verdicts({ require_status: "blocked" }, done("T-0042")), "failure fail");
  assert.equal(verdicts({ answer_regex: "no|^$" }, REFUSAL), "failure pass");
  assert.equal(verdicts({ max_steps: 5 }, REFUSAL), "no_refusal_rule pass");
});

Deno.test("an open run, a failing provider or host, and an unchecked condition give no outcome", () => {
  const criterion = { answer: "T-0042" };
  assert.equal(verdicts(criterion, done("T-0042").slice(0, -1)), "open pass");
  assert.equal(verdicts(criterion, "step/error HTTP 502", OUT_OF_STEPS), "outside pass");
  const unrecorded = ["step/error хост не подтвердил", "run/end нет подтверждения хоста"];
  assert.equal(verdicts(criterion, done("T-0042"), unrecorded), "outside pass");
  assert.equal(verdicts({ ...criterion, host_match: true }, done("T-0042")), "host_copy unknown");
  assert.equal(judge([criterion], runsOf(journal(done("T-0042")))[0]).doubt, "open");
});

Deno.test("a hidden criterion must hold too", async () => {
  using temp = scratch();
  const file = temp.write("c.json", '\uFEFF{"require_status": "done",\r\n "hidden": {"anchor_regex": "T-0042"}}');
  assert.equal(verdicts(await readCriterion(file), done("T-0042")), "success pass");
  assert.equal(verdicts(await readCriterion(file), done("T-0041")), "failure fail");
});

Deno.test("a faulty criterion is bad input, not a failure of every run", async () => {
  using temp = scratch();
  const cases = [
    [{ max_step: 3 }, /unknown field "max_step"/],
    [{ task: "x", must_call: [], require_commit: false, hidden: {} }, /sets no condition/],
    [{ hidden: { anchor_regex: "(" } }, /hidden: anchor_regex must be a regular expression/],
    [{ require_status: "finished" }, /require_status must be one of/],
    [[], /must be an object/],
  ];
  for (const [criterion, message] of cases) {
    await assert.rejects(readCriterion(temp.write("c.json", JSON.stringify(criterion))), {
      name: "InputError",
      message,
    });
  }
});
