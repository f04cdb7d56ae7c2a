import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readTasks } from "../../src/harness/task.ts";
import { fixture, scratch } from "../support.ts";
import { campaign, writeTask } from "./run_support.ts";

Deno.test("a faulty task is refused with its file and field", async () => {
  using temp = scratch();
  const table = [
    [{ accept: undefined }, /accept is missing/],
    [{ accept: {} }, /accept holds no condition/],
    [{ accept: { files: {} } }, /accept holds no condition/],
    [{ accept: { answer: " " } }, /accept.answer/],
    [{ accept: { anwser: "x" } }, /unknown field "accept.anwser"/],
    [{ accept: { pattern: ".*" } }, /must not match empty text/],
    [{ accept: { pattern: "(" } }, /must be a regular expression/],
    [{ accept: { refusal: true, answer: "x" } }, /both a refusal and a result/],
    [{ accept: { no_work: true } }, /unknown field "accept.no_work"/],
    [{ accept: { answer: "x", tests: 3 } }, /need accept.command/],
    [{ accept: { command: ["true"], tests: 3, trust_exit_code: true } }, /would switch off/],
    [{ tools: ["write"], accept: { files: { "work/../a": {} } } }, /accept.files names/],
    [{ accept: { command: "make test" } }, /accept.command must be a list/],
    [{ accept: { command: ["no-such-program-here"] } }, /is not a program/],
    [{ accept: { command: ["sh", "./absent.sh"] } }, /does not exist/],
    [{ accept: { audit: true } }, /the room's .metacog-audit.json/],
    [{ tools: ["shell"] }, /tools\[0\] must be one of/],
    [{ room: "absent" }, /is not a folder/],
    [{ budget: { steps: 0 } }, /budget.steps must be at least 1/],
    [{ dead_end: { move_after: 6 } }, /move_after below stop_after/],
  ];
  for (const [fields, message] of table) {
    const file = writeTask(temp, fields);
    await assert.rejects(readTasks(file), (error) => {
      assert.match(error.message, message);
      return error.name === "InputError" && error.message.startsWith(file);
    });
  }
});

Deno.test("ids cannot leave the folder of runs or collide, and a folder must hold a task", async () => {
  using temp = scratch();
  await assert.rejects(readTasks(temp.dir), /holds no task/);
  const text = Deno.readTextFileSync(writeTask(temp));
  await assert.rejects(readTasks(temp.write("bad.json", text.replace("open", "../up"))), /id must be letters/);
  temp.write("tasks/twin.json", `\uFEFF${text.replace("open", "OPEN")}\r\n`);
  await assert.rejects(readTasks(temp.path("tasks")), /is already that of/);
});

// Failures recorded by herness: F-0036.
Deno.test("a room may hold no task file, checker, journal or store", async () => {
  using temp = scratch();
  temp.write("tasks/files/check.sh", "");
  Deno.symlinkSync(temp.path("tasks/files"), temp.path("alias"));
  const table = [
    [{ room: "." }, {}],
    [{ accept: { command: ["sh", "./files/check.sh"] } }, {}],
    [{}, { out: temp.path("alias/out") }],
    [{}, { outOfReach: [temp.path("tasks/files/store")] }],
  ];
  for (const [fields, options] of table) {
    writeTask(temp, fields);
    await assert.rejects(campaign(temp, [], options), /which the agent must not see/);
  }
  assert.ok(!existsSync(temp.path("out")) && !existsSync(temp.path("alias/out")));
  assert.equal((await campaign(temp, ["DONE T-0042"], { out: temp.path("tasks/files-out") })).run.outcome, "success");
});

// Failures recorded by herness: F-0038.
Deno.test("each answer in the suite is the only one that its files allow", async () => {
  const tasks = await readTasks(fixture("tasks"));
  const lines = (name) => Deno.readTextFileSync(fixture("tasks", name)).trim().split("\n");
  const only = (name, pattern) => {
    const found = lines(name).flatMap((line) => new RegExp(pattern).exec(line)?.[1] ?? []);
    assert.equal(found.length, 1, `${pattern} in ${name}`);
    return found[0];
  };
  const pager = (team) => only("helpdesk/teams.csv", `^${team},(\\d+)`);
  const open = (field) => only("helpdesk/tickets.md", `\\| open \\|.*${field}: (\\S+)`);
  const largest = Math.max(...lines("helpdesk/hosts.csv").slice(1).map((line) => Number(line.split(",")[3])));
  const rack = only("helpdesk/hosts.csv", `^${open("host")},([^,]+)`);
  const failures = lines("release/deploy.log").filter((line) => line.includes("failed"));
  const derived = {
    "open-ticket": only("helpdesk/tickets.md", "(T-\\d+) \\| open"),
    "storage-pager": pager("storage"),
    "pager-for-open-ticket": pager(open("team")),
    "largest-disk": only("helpdesk/hosts.csv", `^([^,]+),.*,${largest}$`),
    "circuit-for-open-ticket": only("helpdesk/racks.md", `^${rack} .*(PC-\\d+)`),
    "production-port": only("release/config/production.ini", "^port = (\\d+)"),
    "failed-builds": String(failures.length),
    "runbook-for-last-failure": only("release/error-codes.md", `^${failures.at(-1).split(" ").at(-1)}:.*(RB-\\d+)`),
    "bug-in-production": only("release/changelog.md", "Known problem: (B-\\d+)"),
  };
  for (const [id, answer] of Object.entries(derived)) {
    assert.equal(tasks.find((task) => task.id === id).criterion.answer[0], answer, id);
  }
  assert.throws(() => only("helpdesk/tickets.md", "(T-\\d+) \\| closed"));
});
