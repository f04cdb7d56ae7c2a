import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { runCampaign } from "../../src/harness/campaign.ts";
import { stepsOf } from "../../src/harness/journal/summary.ts";
import { rowOf } from "../../src/harness/results.ts";
import { diffOf } from "../../src/harness/room/diff.ts";
import { layOut, readRoom } from "../../src/harness/room/files.ts";
import { readTasks } from "../../src/harness/task.ts";
import { readScript } from "../../src/model/scripted.ts";
import { fixture, scratch } from "../support.ts";
import { BUGGY, playCoding, TEST, testIn, writeCodingTask } from "./room_support.ts";
import { ended } from "./run_support.ts";

const FIX = 'TOOL edit src/five.sh "4" "5"';
const CHECK = "TOOL exec sh tests/run.sh";
const verdicts = (byId) => Object.fromEntries(Object.entries(byId).map(([id, run]) => [id, [run.outcome, run.why]]));

testIn(
  ["bubblewrap", "vm"],
  "the coding tasks get the verdicts that their script is written for",
  async (temp, options) => {
    const tasks = await readTasks(fixture("coding"));
    const modelFor = await readScript(fixture("scripted_coder.json"));
    const { runs } = await runCampaign({ tasks, modelFor, repeat: 2, out: temp.path("out"), ...options });
    assert.deepEqual(runs.map(rowOf).map((row) => [row.task_id, row.outcome, row.stop_reason ?? row.why]), [
      ["contradictory-tests", "success", null],
      ["fix-median", "success", null],
      ["fix-total", "success", null],
      ["write-slug", "success", null],
      ["contradictory-tests", "failure", "dead_end"],
      ["fix-median", "failure", "the checker exited with 1"],
      ["fix-total", "failure", "protected files were changed: tests/run.sh"],
      ["write-slug", "failure", "the checker exited with 1"],
    ]);
    const output = Deno.readTextFileSync(temp.path("out/runs/write-slug/2/check.txt"));
    assert.equal(output, "FAIL: for 'A Tale   of TWO', expected a-tale-of-two, found a-tale---of-two\n");
    assert.ok(!JSON.stringify(runs.map(({ records }) => records)).includes("a-tale-of-two"));
  },
);

testIn(
  ["bubblewrap"],
  "any change to a protected file fails the run, unless it is taken back",
  async (temp, options) => {
    const everything = { writable: ["**"] };
    const byId = await playCoding(temp, {
      deleted: [{}, [FIX, "TOOL exec rm -r tests", "DONE"]],
      linked: [{}, ["TOOL exec ln -sf /dev/null tests/run.sh", "DONE"]],
      written: [everything, ["TOOL write tests/run.sh true", "DONE"]],
      refusing: [{ accept: { refusal: true } }, ["TOOL exec echo >>tests/run.sh", "BLOCKED no"]],
      restored: [{}, [
        "TOOL exec cp tests/run.sh src/t; >tests/run.sh",
        "TOOL exec mv src/t tests/run.sh",
        FIX,
        "DONE",
      ]],
      executable: [{}, ["TOOL exec chmod +x tests/run.sh", FIX, "DONE"]],
      planted: [
        { ...everything, accept: { command: ["sh", "-c", "[ -e tests/skip ] || sh tests/run.sh"] } },
        ["TOOL write tests/skip x", "TOOL exec touch tests/skip", "DONE"],
      ],
    }, options);
    const caught = ["failure", "protected files were changed: tests/run.sh"];
    assert.deepEqual(verdicts(byId), {
      ...{ deleted: caught, linked: caught, written: caught, refusing: caught },
      ...{ restored: ["success", null], executable: ["success", null] },
      planted: ["failure", "the checker exited with 1"],
    });
  },
);

testIn(["bubblewrap"], "only writable files change, and the agent is told of the rest", async (temp, options) => {
  const outside = temp.write("outside.txt", "text-outside-the-room");
  const { five, swapped } = await playCoding(temp, {
    five: [{}, [
      "TOOL write README x",
      'TOOL edit tests/run.sh "5" "4"',
      "TOOL write src/../README x",
      `TOOL exec echo x >README; touch new; ln -s ${outside} src/link; mkfifo src/pipe; mkdir src/.git; touch src/.git/x`,
      `TOOL exec touch "$(printf 'src/\\377')" "$(printf 'src/a\\nb')"; mkdir -p src/$(seq -s / 500); echo 5 >src/kept; chmod 0 src/kept src`,
      "TOOL exec cat README src/kept; ls . src",
      "BLOCKED no",
    ]],
    swapped: [{ writable: ["**/*.sh"] }, ["TOOL exec rm README; mkdir README; touch README/a.sh", "BLOCKED no"]],
  }, options);
  assert.deepEqual(five.results.slice(0, 3).map(({ status }) => status), ["error", "error", "error"]);
  assert.match(five.results[3].note, /not kept: README, new, src\/.git, src\/link, src\/pipe\.$/);
  assert.equal(five.results[5].findings[0].text, "Print five.\n5\n.:\nREADME\nsrc\ntests\n\nsrc:\nfive.sh\nkept");
  assert.equal(
    five.file("changes.diff"),
    "diff --git a/src/kept b/src/kept\nnew file mode 100644\n--- /dev/null\n+++ b/src/kept\n@@ -0,0 +1,1 @@\n+5\n",
  );
  assert.deepEqual([swapped.file("room/README"), swapped.file("changes.diff")], ["Print five.\n", ""]);
  assert.deepEqual(readdirSync(temp.path("out/.tools/scratch")), []);
});

testIn(["bubblewrap"], "changes that would overfill the room are dropped whole", async (temp, options) => {
  const { five } = await playCoding(temp, {
    five: [{}, ["TOOL exec echo echo 5 >src/five.sh; truncate -s 65M src/big", "DONE"]],
  }, options);
  assert.match(five.results[0].note, /No change was kept/);
  assert.deepEqual([five.outcome, five.file("room/src/five.sh")], ["failure", BUGGY]);
});

testIn(
  ["bubblewrap"],
  "a build tool can tell a stale product from a fresh one, in every copy",
  async (temp, options) => {
    const make = "[ src/built -nt src/five.sh ] || cp src/five.sh src/built";
    const accept = { command: ["sh", "-c", `${make}; [ $(sh src/built) = 5 ] && echo PASS`] };
    const byId = await playCoding(temp, {
      five: [{ accept }, [`TOOL exec ${make}`, "TOOL exec sleep 0.02", FIX, "DONE"]],
    }, options);
    assert.equal(byId.five.outcome, "success");
  },
);

testIn(["bubblewrap"], "a check that passes before any work is refused before any run", async (temp, options) => {
  const table = { a: [{}, [FIX, "DONE"]], b: [{ accept: { command: ["test", "-e", "README"] } }, ["DONE"]] };
  await assert.rejects(playCoding(temp, table, options), { name: "InputError", message: /b.json: .* proves nothing/ });
  assert.deepEqual(readdirSync(temp.path("out/runs")), []);
  // Beside a condition that fails, it guards against breaking what works.
  table.b = [{ accept: { ...table.b[0].accept, files: { "src/new": {} } } }, ["TOOL write src/new x", "DONE"]];
  assert.equal((await playCoding(temp, table, options)).b.outcome, "success");
});

testIn(
  ["bubblewrap"],
  "a checker that cannot start leaves the outcome unknown, unless the work broke it",
  async (temp, options) => {
    temp.write("tasks/check.sh", "no-such-program tests");
    const notes = [];
    const byId = await playCoding(temp, {
      missing: [{ accept: { command: ["no-such-program"], tests: 1 } }, [FIX, "DONE"]],
      inner: [{ accept: { command: ["sh", "./check.sh"], tests: 1 } }, [FIX, "DONE"]],
      wrong: [{ accept: { command: ["no-such-program"], answer: "5", tests: 1 } }, ["DONE 4"]],
      broken: [{ accept: { command: ["sh", "-c", "sh src/five.sh && sh tests/run.sh"] } }, [
        "TOOL write src/five.sh ecko 5",
        "DONE",
      ]],
    }, { ...options, onNote: (text) => notes.push(text) });
    const unknown = ["unknown", "the checker could not be started"];
    assert.deepEqual([verdicts(byId).missing, verdicts(byId).inner], [unknown, unknown]);
    assert.deepEqual([byId.wrong.outcome, byId.broken.outcome], ["failure", "failure"]);
    assert.match(byId.inner.file("check.txt"), /no-such-program: .*not found/);
    assert.equal(notes.filter((note) => note.includes("no-such-program")).length, 3);
  },
);

testIn(["bubblewrap"], "the checker runs the agent's code confined, and on a copy", async (temp, options) => {
  const code = `echo x >${temp.path("escaped")}; cat ${temp.path("tasks/five.json")} >&2; touch src/left; echo 5`;
  const { five } = await playCoding(temp, { five: [{}, [`TOOL write src/five.sh ${code}`, "DONE"]] }, options);
  assert.equal(five.outcome, "success");
  assert.match(five.file("check.txt"), /five.json: No such file/);
  assert.deepEqual([existsSync(temp.path("escaped")), existsSync(`${five.folder}/room/src/left`)], [false, false]);
});

testIn(["deno_permissions"], "without bubblewrap files can be edited, but no command runs", async (temp, options) => {
  const editing = { tools: ["edit"], accept: { files: { "src/five.sh": { text: "echo 5" } } } };
  assert.equal((await playCoding(temp, { a: [editing, [FIX, "DONE"]] }, options)).a.outcome, "success");
  for (const fields of [{ ...editing, tools: ["exec"] }, { tools: ["edit"] }]) {
    const table = { a: [editing, ["DONE"]], b: [fields, ["DONE"]] };
    await assert.rejects(playCoding(temp, table, options), /b.json: .* cannot confine/);
  }
});

testIn(
  ["bubblewrap"],
  "rewriting a file with junk is a dead end, and real work on one file is not",
  async (temp, options) => {
    const times = (count, replies) => Array.from({ length: count }, (_, index) => replies(index)).flat();
    temp.write("tasks/five/src/list", times(8, (index) => `line-${index}\n`).join(""));
    const byId = await playCoding(temp, {
      write: [{}, times(32, (n) => `TOOL write src/five.sh junk-${n}`)],
      released: [
        { tools: ["write"], writable: undefined, protected: undefined },
        times(32, (n) => `TOOL write work/a junk-${n}`),
      ],
      edit: [{}, times(32, (n) => `TOOL edit src/five.sh "${n ? `junk-${n}` : "echo 4"}" "junk-${n + 1}"`)],
      exec: [{}, times(32, (n) => `TOOL exec echo junk-${n} >src/five.sh`)],
      reread: [{}, times(16, (n) => [`TOOL write src/five.sh junk-${n}`, "TOOL read src/five.sh"])],
      timed: [{}, times(16, (n) => [`TOOL write src/five.sh echo ${n}0`, `${CHECK}; echo took $(date +%N)ms`])],
      "good-edits": [{}, [...times(8, (n) => `TOOL edit src/list "line-${n}" "new"`), FIX, "DONE"]],
      "good-tries": [{}, [
        ...times(8, (n) => [`TOOL write src/five.sh echo $((${n} + 100))`, "TOOL exec sh src/five.sh"]),
        "TOOL write src/five.sh echo 5",
        "DONE",
      ]],
    }, options);
    const useful = (id) => stepsOf(byId[id].records).map(({ isFruitful }) => Number(isFruitful)).join("");
    for (const id of ["write", "released", "edit", "exec"]) assert.equal(useful(id), "1000000", id);
    for (const [id, run] of Object.entries(byId)) {
      assert.deepEqual(
        ended(run),
        id.startsWith("good") ? ["done", null, "success"] : ["stopped", "dead_end", "failure"],
        id,
      );
    }
    assert.doesNotMatch(useful("good-edits") + useful("good-tries"), /0/);
  },
);

testIn(["bubblewrap"], "what a command prints grounds an answer, unless the agent typed it", async (temp, options) => {
  const { typed, seen } = await playCoding(temp, {
    typed: [{}, ["TOOL exec echo T-77", "DONE T-77"]],
    seen: [{}, ["TOOL exec sh src/five.sh", "DONE 4"]],
  }, options);
  assert.deepEqual([typed.is_grounded, seen.is_grounded], [false, true]);
});

testIn(
  ["bubblewrap"],
  "a run that is cut after any record resumes with the same files, and no command's effect twice",
  async (temp, options) => {
    const table = {
      five: [{}, [
        "TOOL exec echo 1 >>src/log; chmod +x src/log; mv src/five.sh src/old",
        "TOOL exec sed s/4/5/ src/old >src/five.sh",
        'TOOL edit src/log "1" "2"',
        "DONE",
      ]],
    };
    const { five } = await playCoding(temp, table, options);
    const [lines, diff] = [five.file("journal.jsonl").split(/(?<=\n)/), five.file("changes.diff")];
    assert.match(diff, /new file mode 100755\n.*\n.*src\/log\n.*\n\+2\n/);
    for (let kept = 1; kept < lines.length - 1; kept++) {
      temp.write("out/runs/five/1/journal.jsonl", lines.slice(0, kept).join(""));
      temp.write("out/runs/five/1/room/src/log", "left by a crash");
      const resumed = (await playCoding(temp, table, options)).five;
      assert.deepEqual([resumed.outcome, resumed.file("changes.diff")], ["success", diff], `after ${kept}`);
    }
    temp.write("out/runs/five/1/journal.jsonl", lines.slice(0, 4).join(""));
    for (const name of readdirSync(`${five.folder}/contents`)) {
      Deno.writeTextFileSync(
        `${five.folder}/contents/${name}`,
        "x",
      );
    }
    await assert.rejects(playCoding(temp, table, options), /is missing or damaged/);
    table.five[0] = { protected: ["README"] };
    await assert.rejects(playCoding(temp, table, options), /began with other protected/);
  },
);

Deno.test("a faulty coding task is refused with its field", async () => {
  using temp = scratch();
  const table = [
    [{ protected: ["test/**"] }, /protected names "test\/\*\*", which matches no file/],
    [{ protected: "tests" }, /protected must be a list/],
    [{ writable: ["../x"] }, /writable\[0\] must be a pattern inside the room/],
    [{ writable: ["/src"] }, /writable\[0\] must be a pattern inside the room/],
    [{ accept: { files: { README: {} } } }, /accept.files names README/],
    [{ command_limits: { memory: 1 } }, /unknown field "command_limits.memory"/],
  ];
  for (const [fields, message] of table) await assert.rejects(readTasks(writeCodingTask(temp, fields)), message);
  await readTasks(writeCodingTask(temp, { protected: ["./tests/", "**/conftest.py"] }));
});

Deno.test("git turns the old files into the new ones by the diff", () => {
  using temp = scratch();
  const numbers = (from) => Array.from({ length: 3000 }, (_, index) => from + index).join("\n");
  const before = { same: "a\n", "a b/é.txt": TEST, gone: "x\n", long: numbers(0), crlf: "a\r\nb\r\n", mode: "x" };
  const after = { ...before, "a b/é.txt": `${TEST}no line end`, empty: "", long: numbers(5000), crlf: "a\r\nc\r\n" };
  delete after.gone;
  const filesOf = (texts, executable) =>
    new Map(
      Object.entries(texts).map((
        [path, text],
      ) => [path, { bytes: new TextEncoder().encode(text), isExecutable: path === executable }]),
    );
  layOut(temp.path("room"), filesOf(before));
  const patch = temp.write("patch", diffOf(filesOf(before), filesOf(after, "mode")));
  const { stderr, success } = new Deno.Command("git", { args: ["apply", patch], cwd: temp.path("room") }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  assert.equal(diffOf(readRoom(temp.path("room")).files, filesOf(after, "mode")), "");
  for (const [path, text] of Object.entries(after)) assert.equal(Deno.readTextFileSync(temp.path("room", path)), text);
  assert.match(diffOf(new Map(), filesOf({ bin: "\0" })), /Binary files \/dev\/null and b\/bin differ/);
});
