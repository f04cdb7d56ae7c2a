import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { importLogs } from "../../src/imports/mod.ts";
import { appendEvents } from "../../src/store/mod.ts";
import { episode, fixture, metacog, outcome, query, scratch } from "../support.ts";
import { writeTrial } from "./logs.ts";

Deno.test("show, on Harbor's trials", async (t) => {
  using dir = scratch();
  const show = (...args) => metacog(["show", ...args, "--store", dir.store]);
  const log = writeTrial(dir, "sort__abc", {
    answer: "Fixed.\x1b]0;title\x07\x1b[2J\x9b1m\u202e\rOutcome\n  success",
    calls: [["pytest", "\x1b[31m1 failed\x1b[0m in 0.1s", 1], ["cat > a.py <<E\nx = 1\nE"]],
    reward: 0,
  });
  dir.write("runs/sort__abc/verifier/test-stdout.txt", "FAILED t.py::test_order\n");
  const script = ["cat > try.py <<E\nprint('fine')\nE\npython try.py", "fine"];
  writeTrial(dir, "sort__abd", { calls: [["python -V", "3"], script, ["mkdir b && cp a.py b && ls b", "a.py"]] });
  await importLogs(dir.store, [dir.path("runs")]);
  const { stdout } = await show("sort__abc");

  await t.step("it has every part, and the checker's word apart from the agent's", () => {
    assert.match(stdout, /^Task\n {2}│ Fix it\.\n\nFinal answer .*\n {2}│ Fixed\./m);
    assert.match(stdout, /call 2: a\.py \(whole file\)\n {2}│ \+x = 1\n/);
    assert.match(
      stdout,
      /^Last check .* 1 edit came after it\.\n✗ +1 check +\[tests failed\]\n.*pytest\n.*\n {2}│ 1 failed in/m,
    );
    assert.match(stdout, /^Timeline +3 calls, 1 failed$/m);
    assert.match(
      stdout,
      /^Outcome .*\n {2}failure \(deterministic_checker\)\n.*failed tests \(1\):\n {2}│ t\.py::test_order\n$/m,
    );
    assert.equal(stdout.match(/^Outcome/gm).length, 1);
  });

  await t.step("a call that writes a script and runs it may be the last check", async () => {
    const { stdout } = await show("sort__abd");
    assert.match(stdout, /^sort\nsort__abd · /);
    assert.match(stdout, /^Last check +No test run was recognised\..* 1 edit came after it\.\n +2 edit/m);
  });

  await t.step("no control character reaches the terminal", async () => {
    for (const text of [stdout, (await show("sort__abc", "--full")).stdout]) {
      assert.doesNotMatch(text, /[^\P{Cc}\n]|\u202e/u);
    }
  });

  await t.step("an id or its start finds the run, and an ambiguous start lists the runs", async () => {
    const id = /^Episode ([^,]+)/m.exec(stdout)[1];
    for (const given of [id, id.slice(0, -1)]) assert.equal((await show(given)).stdout, stdout);
    const [several, none] = [await show("sort__a"), await show("%")];
    assert.deepEqual([several.code, none.code], [2, 2]);
    assert.match(several.stderr, /fits 2 episodes(?=.*sort__abc)(?=.*sort__abd)/s);
    assert.match(none.stderr, /no episode/);
  });

  await t.step("a log that has changed or gone is said to have, and the stored calls are shown", async () => {
    Deno.writeTextFileSync(log, Deno.readTextFileSync(log).replace("Fixed.", "Something else."));
    const changed = (await show("sort__abc")).stdout;
    Deno.removeSync(dir.path("runs"), { recursive: true });
    for (const [text, state] of [[changed, /log has changed/], [(await show("sort__abc")).stdout, /log is gone/]]) {
      assert.match(text, state);
      assert.match(text, /✗ +1 check +\[tests failed\] bash\n +2 edit +bash\n +3 submit +bash\n/);
      assert.doesNotMatch(text, /Something else/);
    }
  });
});

Deno.test("show, on a turn of the real Claude Code", async (t) => {
  using dir = scratch();
  const show = (...args) => metacog(["show", ...args, "--store", dir.store]);
  cpSync(fixture("real_agents/logs/claude_code"), dir.path("logs"), { recursive: true });
  await importLogs(dir.store, [dir.path("logs")]);
  const [{ episode_id }] = await query(dir.store, "from turns where turn = 2 and evidence = 'failed'");
  const { stdout } = await show(episode_id, "--turn", "2");
  const body = (text) => text.slice(text.indexOf("\nTask"), text.indexOf("\nOutcome"));

  await t.step("--turn leaves out the other turns", async () => {
    assert.match(stdout, /^Task +turn 2 of 2$/m);
    assert.match(stdout, /│ -.*a \+ b.*\n.*│ \+/);
    assert.doesNotMatch(stdout, /tests passed/);
    assert.match((await show(episode_id)).stdout, /Last request.*tests passed/s);
    assert.match((await show(episode_id, "--turn", "3")).stderr, /there is no turn 3: the run has 2 turns/);
  });

  await t.step("an episode of watch --check opens its turn, also once the log has grown", async () => {
    const refs = [{ kind: "conversation", id: episode_id }, { kind: "turn", id: "2" }];
    await appendEvents(dir.store, [episode("watched", { refs }), outcome("watched", "failure")], { source: "watch" });
    Deno.writeTextFileSync(/^Episode .*, from (.*)/m.exec(stdout)[1], "\n", { append: true });
    const watched = (await show("watched")).stdout;
    assert.equal(body(watched), body(stdout));
    assert.match(watched, /log has changed.*^Outcome {2}.*failure/ms);
  });
});

Deno.test("show takes no patch in a script for a program, and prints a logged confidence", async () => {
  using dir = scratch();
  await importLogs(dir.store, [fixture("real_agents/logs")]);
  await appendEvents(dir.store, [episode("row", { predicted_success: 0.85, prediction_source: "conf" })], {
    source: "test",
  });
  const show = async (...args) => (await metacog(["show", ...args, "--store", dir.store])).stdout;
  assert.match(await show("01a2c4fd-8339", "--turn", "1"), /^Last check .* 1 edit came after it\.$/m);
  assert.match(await show("row"), /^Confidence\n {2}conf: 0\.85$/m);
});
