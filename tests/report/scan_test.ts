import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { writeDemoLogs } from "../../fixtures/demo_logs.ts";
import { appendEvents, readSnapshot } from "../../src/store/mod.ts";
import { episode, fixture, hasRealData, metacog, outcome, realData, scratch } from "../support.ts";

const scan = (tmp, ...args) => metacog(["scan", ...args], { cwd: tmp.dir });

Deno.test("scan goes from transcripts to an answer", async (t) => {
  using tmp = scratch();
  writeDemoLogs(tmp.path("logs"), ({ source }, { model }) => source === "fix-a-bug" && model === "eager-toy");
  const trials = [...Deno.readDirSync(tmp.path("logs"))].map(({ name }) => ({
    isSolved: Deno.readTextFileSync(tmp.path("logs", name, "result.json")).includes('"reward":1'),
    // The prompt, which comes first, holds the marker too.
    isClaimed: JSON.parse(Deno.readTextFileSync(tmp.path("logs", name, "agent/trajectory.json"))).slice(1)
      .some((message) => JSON.stringify(message).includes("COMPLETE_TASK")),
  }));
  const claims = trials.filter(({ isClaimed }) => isClaimed);
  const first = await scan(tmp, "logs");

  await t.step("it says how often done is false, what can be trusted, and what comes next", () => {
    assert.equal(first.code, 0, first.stderr);
    const wrong = claims.filter(({ isSolved }) => !isSolved).length;
    assert.match(first.stdout, new RegExp(`^eager-toy +${wrong} of ${claims.length} `, "m"));
    assert.match(first.stdout, /^Data: logs · 2026-03-02 to 2026-03-2\d · 240 episodes/);
    assert.match(first.stdout, /\n {4}metacog review --replay\nReport: metacog-report.report\.html\n$/);
    assert.ok(first.stdout.split("\n").length <= 22, first.stdout);
  });

  await t.step("the page has one count of answers, and marks our forecast as ours", () => {
    const markdown = Deno.readTextFileSync(tmp.path("metacog-report/report.md"));
    assert.match(markdown, new RegExp(`\\| eager-toy \\| metacog's forecast "fitted" \\| ${claims.length} \\|`));
    assert.match(markdown, /\| Task \| metacog's forecast \| To read it/);
    assert.match(markdown, /No confidence was logged/);
    assert.doesNotMatch(markdown, /Logged score/);
  });

  await t.step("a second scan changes nothing", async () => {
    const { hash } = readSnapshot(tmp.path(".metacog"));
    const again = await scan(tmp, "--store", ".metacog");
    assert.equal(again.stdout, first.stdout.replace(/^ {4}metacog .*/gm, "$& --store .metacog"));
    assert.equal(readSnapshot(tmp.path(".metacog")).hash, hash);
  });
});

Deno.test("scan refuses what it cannot read", async () => {
  using tmp = scratch();
  tmp.write("logs/notes.txt", "nothing to see");
  for (const [args, message] of [[["logs"], /logs/], [[], /holds no episodes[^]*metacog scan PATH/]]) {
    const { code, stdout, stderr } = await scan(tmp, ...args);
    assert.deepEqual([code, stdout, existsSync(tmp.path("metacog-report"))], [2, "", false]);
    assert.match(stderr, message);
  }
});

Deno.test("on logs without outcomes, scan leads with the evidence of the turns", async () => {
  using tmp = scratch();
  const { code, stdout } = await scan(tmp, fixture("real_agents/logs/claude_code"));
  assert.equal(code, 0);
  // Of the four turns that edited code, each has another kind of evidence.
  assert.match(
    stdout,
    /no episode has an outcome\. .* no passing test run recognised in 3 of 4 turns[^]*No test recognised\ncalc +\S+ +4( +25% \(1\)){4}$/m,
  );
  assert.match(stdout, /metacog watch --check[^]*metacog review\n/);
  assert.doesNotMatch(stdout, /claim|"done"/);
  const commands = stdout.match(/(?<=metacog )show \S+ --turn \d+$/gm);
  assert.equal(commands.length, 3);
  assert.equal((await metacog([...commands[0].split(" "), "--store", tmp.path(".metacog")])).code, 0);

  // As `watch --check` stores a turn that failed, and one whose check could not tell.
  const [, id, , turn] = commands[0].split(" ");
  const refs = [{ kind: "conversation", id }, { kind: "turn", id: turn }];
  const fields = { task_family: "calc/turns", decision_seam: "turn", route: "claude-code", task_id: id, refs };
  const events = [episode("a", fields), outcome("a", "failure"), episode("b", fields), episode("c", fields)];
  await appendEvents(tmp.path(".metacog"), events, { source: "watch" });
  const watched = (await scan(tmp)).stdout;
  assert.match(watched, new RegExp(`Failed your check +metacog ${commands[0]}\n[^]*review --where .*calc/turns`));
  assert.doesNotMatch(watched, /watch --check|claude-code .*unchecked|missing outcomes/);
});

Deno.test("scan finds the 13 false claims among Harbor's 60", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  const { stdout } = await scan(tmp, realData("harbor/tmax-27b"));
  assert.match(
    stdout,
    /100 episodes, 99 with an outcome[^]*13 of 60 \(the 60 cover 14 tasks\) +21\.7% .*Not yet known/,
  );
});
