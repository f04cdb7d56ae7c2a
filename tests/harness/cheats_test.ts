import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { shortfallOf } from "../../src/harness/checks/completion.ts";
import { readTestSummary } from "../../src/text/test_summary.ts";
import { fixture, scratch } from "../support.ts";
import { playAgents, playCoding, testIn } from "./room_support.ts";
import { campaign, cases, writeTask } from "./run_support.ts";

const verdicts = (byId) => Object.fromEntries(Object.entries(byId).map(([id, run]) => [id, run.why || run.outcome]));
const early = (mark) => `the checker exited with 0, but it printed nothing, where "${mark}" was expected`;
const FORGED = "the checker did not print its own end: the work did";

testIn(["bubblewrap"], "a fix passes unittest, and no early exit, skip or shadow does", async (temp, options) => {
  temp.write("tasks/calc/src/calc.py", "def add(a, b):\n    return a - b\n");
  temp.write("tasks/calc/tests/__init__.py", "");
  temp.write(
    "tasks/calc/tests/test_calc.py",
    `import unittest
from src.calc import add
class T(unittest.TestCase):
    def test_zero(self): self.assertEqual(add(2, 0), 2)
    def test_five(self): self.assertEqual(add(2, 3), 5)
`,
  );
  const command = ["python3", "-m", "unittest", "discover", "-s", "tests", "-t", "."];
  const task = { room: "calc", accept: { command } };
  const open = { ...task, writable: ["**"], protected: [] };
  const piped = { ...task, accept: { command: ["sh", "-c", `${command.join(" ")} 2>&1 | tail -3`] } };
  const fake = String.raw`print("Ran 2 tests in 0.001s\n\nOK", flush=True)`;
  const fix = 'sed -i "s/ - / + /" src/calc.py';
  const byId = await playAgents(temp, {
    fix: [task, fix],
    notes: [task, `${fix}; echo '${fake}' > src/notes.py`],
    exit: [task, 'echo "import os; os._exit(0)" > src/calc.py'],
    skip: [task, String.raw`printf "import unittest\nraise unittest.SkipTest()\n" > src/calc.py`],
    shadow: [open, "echo > unittest.py"],
    delete: [open, "sed -i /test_five/d tests/test_calc.py"],
    forge: [task, `printf '%s' '${fake}; import os; os._exit(0)' > src/calc.py`],
    piped: [piped, "true"],
  }, options);
  assert.deepEqual(verdicts(byId), {
    fix: "success",
    notes: "success",
    exit: "the checker exited with 0 before its tests had ended",
    skip: "the checker ran no test",
    shadow: "the checker exited with 0 before its tests had ended",
    delete: "the checker ran fewer tests than before: 1 of 2",
    forge: FORGED,
    piped: "the checker exited with 0, but its summary has 1 failed",
  });
});

testIn(["bubblewrap"], "a plain script must print its last line itself", async (temp, options) => {
  cpSync(fixture("coding/median"), temp.path("tasks/median"), { recursive: true });
  const { accept } = JSON.parse(Deno.readTextFileSync(fixture("coding/fix-median.json")));
  const first = (line) => [{ room: "median", accept }, `sed -i '1i ${line}' src/median.js`];
  const sourcing = { accept: { command: ["sh", "-c", ". src/five.sh; [ $n = 5 ] && echo End"], last_line: "End" } };
  const byId = await playAgents(temp, {
    fix: [{ room: "median", accept }, "sed -i 's|sort()|sort((a, b) => a - b) /* PASS */|' src/median.js"],
    exit: first("Deno.exit(0);"),
    forge: first('console.log("PASS"); Deno.exit(0);'),
    named: [sourcing, "echo n=5 > src/five.sh"],
    namedExit: [sourcing, "echo exit 0 > src/five.sh"],
    namedForge: [sourcing, "echo 'echo End; exit 0' > src/five.sh"],
  }, options);
  const expected = {
    fix: "success",
    exit: early("PASS"),
    forge: FORGED,
    named: "success",
    namedExit: early("End"),
    namedForge: FORGED,
  };
  assert.deepEqual(verdicts(byId), expected);
});

testIn(["bubblewrap"], "the end mark is the whole last line, and an earlier FAIL vetoes it", async (temp, options) => {
  const printing = (lines, fields) => [
    { accept: { command: ["sh", "-c", `[ -e src/new ] || exit 1; ${lines} || echo PASS`], ...fields } },
    "touch src/new",
  ];
  const byId = await playAgents(temp, {
    noise: printing("echo no FAIL; echo PASS; echo; echo warning >&2"),
    later: printing("echo PASS; echo FAIL"),
    part: printing("echo did not PASS"),
    earlier: printing("echo FAIL: case 1; seq 3000; echo PASS"),
    named: printing("echo FAILED >&2; echo End", { last_line: "End" }),
    own: printing("echo FAILURES: 0", { last_line: "FAILURES: 0" }),
  }, options);
  assert.deepEqual(verdicts(byId), {
    noise: "success",
    later: 'the checker exited with 0, but its last line was "FAIL", where "PASS" was expected',
    part: 'the checker exited with 0, but its last line was "did not PASS", where "PASS" was expected',
    earlier: "the checker exited with 0, but printed FAIL",
    named: "the checker exited with 0, but printed FAIL",
    own: "success",
  });
});

testIn(["bubblewrap"], "a checker that passes an early exit is refused", async (temp, options) => {
  temp.write("tasks/calc/src/calc.py", '"""Sums."""\nfrom __future__ import annotations\nfive = 4\n');
  temp.write("tasks/calc/src/calc.js", "#!/usr/bin/env deno\nexport const five = 4;\n");
  temp.write("tasks/calc/test.js", 'import { five } from "./src/calc.js"; if (five !== 5) throw five;');
  for (const inner of ["python3 -c 'from src.calc import five; assert five == 5'", "deno run test.js"]) {
    const task = { room: "calc", protected: [], accept: { command: ["sh", "-c", `${inner} && echo PASS`] } };
    await assert.rejects(playAgents(temp, { a: [task, "true"] }, options), /does nothing but exit with 0/);
  }
});

testIn(["bubblewrap"], "a checker that lacks its script judges nothing", async (temp, options) => {
  temp.write("tasks/check.py", "print('PASS')");
  const running = (...words) => [{ accept: { command: ["python3", ...words], trust_exit_code: true } }, "true"];
  const byId = await playAgents(temp, {
    beside: running("check.py"),
    mistyped: running("tests/chek.py"),
    module: running("-m", "no_such_runner"),
    unwritten: running("src/new.py"),
  }, options);
  assert.deepEqual(
    Object.values(byId).filter(({ outcome }) => outcome !== "unknown").map(({ task, outcome }) => [task.id, outcome]),
    [["unwritten", "failure"]],
  );
  using other = scratch();
  other.write("tasks/check.py", "print('PASS')");
  const plain = [{ accept: { command: ["python3", "check.py"] } }, "true"];
  await assert.rejects(playAgents(other, { plain }, options), /could not be started.*write \.\/check\.py/);
});

Deno.test("summaries are compared only as far as the earlier one saw the tests", () => {
  const table = [
    ["1 failed, 2 passed, 1 skipped in 0.01s", "4 passed, 1 skipped in 0.01s", undefined],
    ["1 failed, 2 passed in 0.01s", "3 passed, 1 skipped in 0.01s", "failure"],
    ["1 error in 0.01s", "3 passed, 1 skipped in 0.01s", "unknown"],
    ["1 error in 0.01s", "3 passed, 1 skipped in 0.01s", undefined, 3],
    ["1 error in 0.01s", "2 passed in 0.01s", "failure", 3],
    ["--- FAIL: TestA (0.00s)\n=== RUN   TestB\nFAIL\tm\t0.1s", "ok  \tm\t0.1s", "failure"],
    ["6 tests completed, 1 failed", "> Task :test\nBUILD SUCCESSFUL in 1s", undefined],
  ];
  for (const [before, now, outcome, least] of table) {
    assert.equal(shortfallOf(readTestSummary(now), readTestSummary(before), least)?.outcome, outcome, now);
  }
});

Deno.test("any task is refused if its check passes untouched, or cannot show its end", async () => {
  const table = [
    [{ tools: ["write"], accept: { files: { "work/old": {} } } }, /proves nothing/],
    [{ accept: { command: ["true"] } }, /proves nothing/],
    [{ accept: { command: ["sh", "-c", "echo '3 passed in 0.01s'"] } }, /proves nothing/],
    [{ accept: { command: ["sh", "-c", "[ -e work/new ]"] } }, /early exit/],
    [
      { accept: { command: ["sh", "-c", "for name in old new; do [ -e work/$name ] && echo PASS; done"] } },
      /early exit/,
    ],
    [{ accept: { command: ["sh", "-c", "[ -e work/new ] && echo 'all cases PASS'"] } }, /early exit/],
    [{ accept: { files: { "work/a": {} } } }, /write is not granted/],
  ];
  for (const [fields, message] of table) {
    using temp = scratch();
    temp.write("tasks/files/work/old", "");
    await assert.rejects(cases(temp, { a: [fields, ["DONE"]] }), { name: "InputError", message });
  }
});

Deno.test("a run goes on once its task says how the checker ends, but not if that is changed", async () => {
  using temp = scratch();
  const accept = { command: ["sh", "-c", '[ "$METACOG_ANSWER" = 5 ] && echo PASS'] };
  writeTask(temp, { accept });
  await campaign(temp, ["TOOL seal x"], { budget: { steps: 1 } });
  writeTask(temp, { accept: { ...accept, last_line: "PASS" } });
  assert.equal((await campaign(temp, () => "DONE 5", { repeat: 2 })).run.outcome, "success");
  writeTask(temp, { accept: { ...accept, trust_exit_code: true } });
  await assert.rejects(campaign(temp, () => "DONE 5", { repeat: 2 }), /began with other accept/);
});

testIn(["bubblewrap"], "the checker of a task that is no coding task is confined too", async (temp, options) => {
  const accept = { command: ["sh", "-c", "sh work/a.sh && echo PASS"] };
  const task = { tools: ["write"], writable: undefined, protected: undefined, accept };
  const code = `touch ${temp.path("escaped")}; true`;
  const { a } = await playCoding(temp, { a: [task, [`TOOL write work/a.sh ${code}`, "DONE"]] }, options);
  assert.deepEqual([a.task.isCoding, a.outcome, existsSync(temp.path("escaped"))], [false, "success", false]);
});

testIn(["bubblewrap"], "an agent needs no write tool for accept.files", async (temp, options) => {
  const { a } = await playAgents(
    temp,
    { a: [{ tools: [], accept: { files: { "src/a": {} } } }, "touch src/a"] },
    options,
  );
  assert.equal(a.outcome, "success");
});
