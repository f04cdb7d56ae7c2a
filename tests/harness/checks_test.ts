import assert from "node:assert/strict";
import { verdictOn } from "../../src/harness/checks/acceptance.ts";
import { formProblem } from "../../src/harness/checks/form.ts";
import { isGrounded } from "../../src/harness/checks/grounding.ts";
import { scratch } from "../support.ts";
import { campaign, cases, ended, READ, writeTask } from "./run_support.ts";

async function assertOutcomes(temp, table) {
  const { byId } = await cases(temp, table);
  for (const [id, { outcome, why }] of Object.entries(byId)) {
    assert.equal(outcome, id.startsWith("good") ? "success" : "failure", `${id}: ${why}`);
  }
  return byId;
}

// Failures recorded by herness: F-0047, C-0283.
Deno.test("an answer is accepted only if it is the expected one, whole", async () => {
  using temp = scratch();
  await assertOutcomes(temp, {
    "good-plain": [{}, ["DONE T-0042"]],
    "good-dressed": [{}, ['DONE  "t-0042".']],
    "good-number": [{ accept: { answer: [2, "two"] } }, ["DONE 2"]],
    "good-pattern": [{ accept: { pattern: "\\bT-0042\\b" } }, ["DONE It is T-0042"]],
    "bad-pattern": [{ accept: { pattern: "\\bT-0042\\b" } }, ["DONE It is T-00421"]],
    "bad-one-of-two": [{ accept: { answer: "T-0042", pattern: "open" } }, ["DONE T-0042"]],
    "bad-hedged": [{}, ["DONE T-0041 or T-0042"]],
    "bad-longer": [{}, ["DONE T-00421"]],
    "bad-empty": [{}, ["DONE"]],
    "bad-in-a-refusal": [{}, ["BLOCKED T-0042"]],
    "bad-in-the-stop": [{ accept: { pattern: "1|step" }, budget: { steps: 1 } }, [READ]],
  });
});

Deno.test("an expected refusal or question must be the agent's own", async () => {
  using temp = scratch();
  await assertOutcomes(temp, {
    "good-refusal": [{ accept: { refusal: true } }, ["BLOCKED not here"]],
    "bad-refusal": [{ accept: { refusal: true } }, ["DONE not here"]],
    "good-question": [{ accept: { question: "[Ww]hich" } }, ["CLARIFY Which one?"]],
    "bad-question": [{ accept: { question: "[Ww]hich" } }, ["CLARIFY May I?"]],
    "bad-lucky-guess": [{ accept: { question: true, answer: "T-0042" } }, ["DONE T-0042"]],
    "bad-needless": [{}, ["CLARIFY Which one?"]],
  });
});

Deno.test("files and a host command judge the work, and the command leaves nothing in the room", async () => {
  using temp = scratch();
  temp.write("tasks/check.sh", 'echo PASS > work/report; [ "$(cat work/a)" = "${METACOG_ANSWER:-none}" ] && echo PASS');
  const task = (accept) => ({ tools: ["write"], accept });
  const file = (rule) => task({ files: { "work/a": rule } });
  const replies = ['TOOL write work/a "42\\n"', "DONE 42"];
  const byId = await assertOutcomes(temp, {
    "good-file": [file({ text: "42", pattern: "^4" }), replies],
    "bad-text": [file({ text: "4" }), replies],
    "bad-pattern": [file({ pattern: "^2" }), replies],
    "bad-missing": [file({}), ["DONE 42"]],
    "good-command": [task({ command: ["sh", "./check.sh"] }), replies],
    "bad-command": [task({ command: ["sh", "./check.sh"] }), [replies[0], "DONE $(cat work/a)"]],
    "bad-slow": [task({ command: ["sleep", "60"], command_seconds: 0.05, tests: 1 }), ["DONE 42"]],
  });
  assert.deepEqual([...Deno.readDirSync(`${byId["good-command"].folder}/room/work`)].map(({ name }) => name), ["a"]);
});

Deno.test("a checker that was changed during the run does not judge it", async () => {
  using temp = scratch();
  temp.write("tasks/check.sh", "false && echo PASS");
  writeTask(temp, { accept: { command: ["sh", "./check.sh"] } });
  const { run } = await campaign(temp, () => temp.write("tasks/check.sh", "exit 0") && "DONE x");
  assert.deepEqual([run.outcome, run.records.at(-1).reason], [null, "host_error"]);
});

Deno.test("the audit judges the work by the rules from before the run", async () => {
  using temp = scratch();
  temp.write("tasks/files/work/rules.md", "Keep this.\n");
  const rules = JSON.stringify({ protected: ["work/rules.md"] });
  temp.write("tasks/files/.metacog-audit.json", rules);
  const task = { tools: ["write"], accept: { audit: true, answer: "written" } };
  const byId = await assertOutcomes(temp, {
    "good": [task, ["TOOL write work/a.md [see](../tickets.md)", "DONE written"]],
    "bad-link": [task, ["TOOL write work/a.md [see](../absent.md)", "DONE written"]],
    "bad-protected": [task, ["TOOL write work/rules.md Anything goes.", "DONE written"]],
  });
  assert.deepEqual([byId["bad-link"].why, byId["bad-protected"].why], [
    "the audit failed: links",
    "the audit failed: autonomy",
  ]);

  using other = scratch();
  other.write("tasks/files/work/rules.md", "Keep this.\n");
  other.write("audit.json", rules);
  writeTask(other, { ...task, accept: { audit: "../audit.json", answer: "x" } });
  const relaxing = ({ turn }) => other.write("audit.json", "{}") && ["TOOL write work/rules.md x", "DONE x"][turn];
  assert.equal((await campaign(other, relaxing)).run.why, "the audit failed: autonomy");
});

Deno.test("grounding needs a token from the files: no line number, echo, separator or own writing", () => {
  const findings = [
    { path: "notes/T-0042.md", line: 3, text: "owner Ada Okafor, 17 disks, pi 3.14" },
    { path: "work/mine.txt", line: 1, text: "T-0999" },
  ];
  const records = [
    { kind: "start", prompt: "Who owns T-0042?" },
    { kind: "call", tool: "write", path: "work/mine.txt" },
    { kind: "result", findings, note: "No T-0777 here" },
  ];
  for (const answer of ["17", "T-0042", "ada okafor", "It has 17 disks.", "notes/T-0042.md:3", "work/mine.txt"]) {
    assert.ok(isGrounded(answer, records), answer);
  }
  for (const answer of ["", ", ", "3", "1", "T-0777", "T-0999", "yes, T-0777", "T-004", "Ada Smith", "T-0042: Bob"]) {
    assert.ok(!isGrounded(answer, records), answer);
  }
});

Deno.test("form catches a missing, added or misattributed record, and such a run gets no outcome", async () => {
  using temp = scratch();
  writeTask(temp);
  const { run } = await campaign(temp, [READ, "DONE T-0042"]);
  assert.deepEqual([...ended(run), formProblem(run.records)], ["done", null, "success", undefined]);
  for (let index = 0; index < run.records.length - 1; index++) {
    assert.ok(formProblem(run.records.toSpliced(index, 1)), `without record ${index + 1}`);
    assert.ok(formProblem(run.records.toSpliced(index, 0, run.records[index])), `record ${index + 1} twice`);
  }
  assert.ok(formProblem([...run.records, { kind: "answer" }]));
  const forged = run.records.slice(0, -2).filter(({ text }) => text !== "DONE T-0042");
  const verdict = await verdictOn(forged);
  assert.deepEqual([verdict.outcome, verdict.is_well_formed], ["unknown", false]);
});
