import assert from "node:assert/strict";
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runHostCommand } from "../../src/host_command.ts";
import { ProjectCheck } from "../../src/watch/check.ts";
import { hasBubblewrap, processesWith } from "../harness/room_support.ts";
import { scratch } from "../support.ts";

const TEST = '. ./five.sh; [ $five = $(cat node_modules/five) ] && echo "$(cat count) passed in 0.01s"';

async function sh(temp, command) {
  const { code, stderr } = await runHostCommand(command, { cwd: temp.path("app"), seconds: 60 });
  assert.equal(code, 0, stderr);
}

async function makeProject(temp, isGit = true) {
  const files = { "five.sh": "five=4", "test.sh": TEST, "count": "2", "node_modules/five": "5", "lib/a": "a" };
  for (const [path, text] of Object.entries(files)) temp.write(`app/${path}`, text);
  temp.write("app/.gitignore", "dist/\n*.log\n");
  if (isGit) await sh(temp, "git init -q && git add five.sh lib && git -c user.name=a -c user.email=a@b commit -qm a");
}

const open = (temp, options) =>
  ProjectCheck.open({ project: temp.path("app"), command: "sh test.sh", mayRunUnconfined: true, ...options });

/** Every path with the time of its last change. */
const stateOf = (folder) =>
  readdirSync(folder, { recursive: true }).sort().map((path) => [path, lstatSync(`${folder}/${path}`).ctimeMs]);

async function checkNow(check, previous?) {
  await using snapshot = await check.snapshot();
  return await check.run(snapshot, previous);
}

for (const isGit of [true, false]) {
  Deno.test(`each turn is judged against the one before, ${isGit ? "with" : "without"} git`, async () => {
    using temp = scratch();
    await makeProject(temp, isGit);
    await using check = await open(temp);
    const turns = [
      ["true", "failure"],
      ["echo five=5 > five.sh", "success"],
      ["echo exit 0 > five.sh", "failure"],
      ["echo exit 0 >> five.sh", "failure"],
      ["echo five=5 > five.sh; echo 1 > count", "unknown"],
      ["rm -r lib", "success"],
    ];
    let previous;
    for (const [work, outcome] of turns) {
      await sh(temp, work);
      const result = await checkNow(check, previous);
      assert.deepEqual([result.outcome, result.id === previous?.id], [outcome, false], `${work}: ${result.reason}`);
      previous = JSON.parse(JSON.stringify(result));
    }
    await sh(temp, "touch five.sh a.log node_modules/six");
    assert.equal((await check.snapshot()).id, previous.id);
  });
}

Deno.test("the check sees the snapshot, and nothing that it writes reaches the project", async () => {
  using temp = scratch();
  await makeProject(temp);
  await sh(temp, "echo five=5 > five.sh; mkdir dist sub; touch dist/a; cd node_modules; seq 2100 | xargs touch");
  await sh(temp, "cd sub; git init -q; touch inner; ln -s ../five.sh link");
  const writes = "rm -r dist lib && echo 6 > node_modules/five && mkdir node_modules/.cache";
  const escape = hasBubblewrap ? `touch ${temp.path("escaped")} ${temp.path("app/new")}; ! touch .git/x` : "true";
  await using check = await open(temp, {
    command: `sh test.sh && cat sub/inner sub/link && ${writes} && { ${escape}; }`,
  });
  const untouched = stateOf(temp.path("app"));
  await using snapshot = await check.snapshot();
  assert.deepEqual(stateOf(temp.path("app")), untouched);
  await sh(temp, "echo five=4 > five.sh");
  const before = stateOf(temp.path());
  assert.equal((await check.run(snapshot)).reason, "the check passed");
  assert.deepEqual([stateOf(temp.path()), check.isConfined], [before, hasBubblewrap]);
});

Deno.test("files that changed after the hand-back leave the outcome unknown, unless they are ignored", async () => {
  using temp = scratch();
  await makeProject(temp);
  await using check = await open(temp, { leaveOut: [temp.path("app/store")] });
  await sh(temp, "mkdir store new ../other; touch a.log new/only lib/b ../old ../other/a; touch -d 2001-01-01 ../old");
  const moves = [
    "echo b > lib/a; touch -d 2001-01-01 lib/a",
    "chmod +x count",
    "mv ../old count",
    "touch lib/new",
    "rm lib/new",
    "rm lib/b; touch lib/b.log",
    "rm new/only",
    "mv count n",
    "mv lib ../lib; mv ../other lib",
    "rm -r lib",
  ];
  for (const work of [...moves, "true", "echo a >> a.log", "touch store/a", "touch node_modules/a"]) {
    // The agent's last edit, the hand-back and the change all fall in one second.
    while (Date.now() % 1000 > 700) await sleep(20);
    temp.write("app/five.sh", work);
    await sleep(30);
    const handBack = Date.now();
    await sh(temp, work);
    await using snapshot = await check.snapshot(handBack, handBack - 2000);
    assert.equal(snapshot.doubt, moves.includes(work) ? "the files moved on before the snapshot" : undefined, work);
    if (snapshot.doubt) assert.equal((await check.run(snapshot)).outcome, "unknown");
  }
});

Deno.test("a change within one tick of the file clock is noticed, and the agent's own last edit is not", async () => {
  using temp = scratch();
  await makeProject(temp);
  await using check = await open(temp);
  const moveOld = () => Deno.renameSync(temp.path("old"), temp.path("app/five.sh"));
  const write = () => Deno.writeTextFileSync(temp.path("app/five.sh"), "five=5");
  const cases = [[moveOld, 2000, true], [moveOld, 0, true], [write, 2000, true], [() => {}, 0, false]];
  for (const [change, msSinceCall, isDoubted] of [...cases, ...cases, ...cases]) {
    Deno.utimeSync(temp.write("old", "five=5"), 1, 1);
    write();
    if (msSinceCall) await sleep(30);
    const handBack = Date.now();
    change();
    await using snapshot = await check.snapshot(handBack, handBack - msSinceCall);
    assert.equal(snapshot.doubt !== undefined, isDoubted, `${change}`);
  }
});

Deno.test("a check that cannot start, lacks the network or times out is unknown", async () => {
  using temp = scratch();
  await makeProject(temp, false);
  const table = {
    "no-such-program": "unknown",
    "echo getaddrinfo EAI_AGAIN; exit 1": "unknown",
    "echo at Launcher.java:3; exit 1": "unknown",
    "echo five.sh:3: no such name; exit 1": "failure",
    "exec sleep 60": "unknown",
    "echo 1 failed in 0.01s | tail": "failure",
    "echo FAIL: case 1; echo PASS": "failure",
    "echo no FAIL": "success",
    "true": "success",
  };
  for (const [command, outcome] of Object.entries(table)) {
    await using check = await open(temp, { command, seconds: command.includes("sleep") ? 0.2 : 60 });
    assert.equal((await checkNow(check)).outcome, outcome, command);
  }
});

Deno.test("without bubblewrap the user must agree, and a kill leaves nothing behind either way", async () => {
  using temp = scratch();
  await makeProject(temp);
  Deno.chmodSync(temp.write("broken/bwrap", "#!/bin/sh\nexit 1\n"), 0o755);
  Deno.mkdirSync(temp.path("tmp"));
  const marker = `sleep 77.${Deno.pid}`;
  const start = (PATH, mayRunUnconfined) => {
    const options = { project: temp.path("app"), command: `touch started; ${marker}`, mayRunUnconfined };
    const script = `import { ProjectCheck } from "${import.meta.resolve("../../src/watch/check.ts")}";
      const check = await ProjectCheck.open(${JSON.stringify(options)});
      await check.run(await check.snapshot());`;
    const config = `${dirname(dirname(import.meta.dirname))}/deno.json`;
    const args = ["run", "-A", "--config", config, temp.write("watcher.ts", script)];
    return new Deno.Command(Deno.execPath(), { args, env: { PATH, TMPDIR: temp.path("tmp") }, stderr: "piped" })
      .spawn();
  };
  const until = async (isSo) => {
    for (let tries = 0; !isSo(); tries++) await sleep(tries < 1200 ? 50 : assert.fail(`never: ${isSo}`));
  };
  const broken = `${temp.path("broken")}:${Deno.env.get("PATH")}`;
  assert.match(await new Response(start(broken, false).stderr).text(), /cannot confine it here/);
  for (const PATH of [broken, Deno.env.get("PATH")]) {
    const child = start(PATH, true);
    await until(() => processesWith(marker.replace(" ", "\0")).length > 0);
    child.kill("SIGKILL");
    await Promise.all([child.status, child.stderr.cancel()]);
    await until(() => readdirSync(temp.path("tmp")).length === 0 && processesWith(marker.slice(6)).length === 0);
    assert.ok(!existsSync(temp.path("app/started")));
  }
});
