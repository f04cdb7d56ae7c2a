import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { writeDemoLogs } from "../../fixtures/demo_logs.ts";
import { readSnapshot } from "../../src/store/mod.ts";
import { hasRealData, metacog, realData, scratch } from "../support.ts";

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
    assert.ok(first.stdout.includes(`"Done" was false in ${wrong} of ${claims.length} checked claims`), first.stdout);
    assert.match(first.stdout, /^Data: logs · 2026-03-02 to 2026-03-2\d · 240 episodes/);
    assert.match(first.stdout, /^ {2}Trust above a threshold: eager-toy.* on fitted keeps \d/m);
    assert.match(first.stdout, /^Next: .*\n {2}metacog fit --out monitor\.json\n/m);
    assert.ok(first.stdout.split("\n").length <= 13);
    assert.match(Deno.readTextFileSync(tmp.path("metacog-report/report.md")), /before and after fitting a monitor/);
  });

  await t.step("a second scan changes nothing", async () => {
    const { hash } = readSnapshot(tmp.path(".metacog"));
    const again = await scan(tmp, "--store", ".metacog");
    assert.equal(again.stdout, first.stdout.replace(/^ {2}metacog .*/gm, "$& --store .metacog"));
    assert.equal(readSnapshot(tmp.path(".metacog")).hash, hash);
  });
});

Deno.test("scan says how to supply missing outcomes, and refuses what it cannot read", async () => {
  using tmp = scratch();
  tmp.write("logs/notes.txt", "nothing to see");
  for (const [args, message] of [[["logs"], /logs/], [[], /holds no episodes[^]*metacog scan PATH/]]) {
    const { code, stdout, stderr } = await scan(tmp, ...args);
    assert.deepEqual([code, stdout, existsSync(tmp.path("metacog-report"))], [2, "", false]);
    assert.match(stderr, message);
  }
  const messages = [{ role: "user", content: "Hello" }, { role: "assistant", content: "Hi" }];
  tmp.write("logs/runs.jsonl", ["a", "b"].map((id) => `${JSON.stringify({ id, messages })}\n`).join(""));
  const { code, stdout } = await scan(tmp, "logs");
  assert.equal(code, 0);
  assert.match(stdout, /no episode has an outcome[^]*metacog sample --n 2 [^]*metacog import outcomes/);
});

Deno.test("scan finds the 13 false claims among Harbor's 60", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  const { stdout } = await scan(tmp, realData("harbor/tmax-27b"));
  assert.match(stdout, /100 episodes, 99 with an outcome[^]*"Done" was false in 13 of 60 checked claims: 21\.7%/);
  assert.match(stdout, /^ {2}Not yet known/m);
});
