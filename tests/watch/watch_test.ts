import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { verifyStore } from "../../src/store/mod.ts";
import { watch } from "../../src/watch/mod.ts";
import { fixture, query, scratch, spawnMetacog } from "../support.ts";
import { Agent, environmentAt } from "./support.ts";

/** Passes if the file `state` says "good". It takes long if that says "slow" too. */
const CHECK = "if grep -q slow state; then sleep 4; fi; grep -q good state";

async function until(isTrue) {
  for (const start = Date.now(); !await isTrue(); await sleep(200)) {
    assert.ok(Date.now() - start < 90_000, `never: ${isTrue}`);
  }
}

function setUp() {
  const temp = scratch();
  temp.write("shop/state", "bad");
  const [project, logs] = [Deno.realPathSync(temp.path("shop")), temp.path("home/.claude/projects/shop")];
  return { ...temp, project, logs, agent: new Agent(logs, project) };
}

/** Watches in this process. */
async function started({ store, project, logs }, check = { command: CHECK, mayRunUnconfined: true }) {
  const [stop, ready, turns, notes] = [new AbortController(), Promise.withResolvers(), [], []];
  const listeners = { onReady: ready.resolve, onTurn: (turn) => turns.push(turn), note: (text) => notes.push(text) };
  const done = watch({ store, project, paths: [logs], check: check || undefined, signal: stop.signal, ...listeners });
  await Promise.race([ready.promise, done]);
  const reach = (n) => Promise.race([until(() => turns.length >= n), done]);
  return { turns, notes, reach, [Symbol.asyncDispose]: () => (stop.abort(), done) };
}

/** Watches the agents' folders of a scratch home, as a user would. */
async function spawned(temp, ...args) {
  const env = environmentAt(temp.path("home"));
  const child = spawnMetacog(["watch", "--store", temp.store, ...args], { cwd: temp.project, env });
  const text = { stdout: "", stderr: "" };
  const reading = Object.keys(text).map(async (name) => {
    for await (const piece of child[name].pipeThrough(new TextDecoderStream())) text[name] += piece;
  });
  await until(() => /Watching|error/.test(text.stderr));
  assert.match(text.stderr, /Watching/);
  const end = async (signal) => (child.kill(signal), await Promise.all(reading), (await child.status).code);
  return { text, end, lines: () => text.stdout.split("\n").filter(Boolean) };
}

const checked = async (store) =>
  (await query(
    store,
    `select outcome, (select value from signals where episode_id = episodes.episode_id and name = 'passed_before')
    from episodes where task_family = 'shop/turns' order by observed_at`,
  )).map(Object.values);

Deno.test("each hand-back that changed the project gets an outcome, and no other turn does", async () => {
  using temp = setUp();
  const { agent, store } = temp;
  agent.ask().write("state", "bad").handBack();
  await sleep(20);
  await using watcher = await started(temp);
  const turns = [
    () => agent.ask().write("state", "good").test(true).handBack(),
    () => agent.ask().run("make clean").handBack(),
    () => agent.ask().write("state", "bad").handBack(),
    () => agent.ask().write("state", "good, half done").interrupt(),
    () => agent.ask().write("state", "good").handBack(),
  ];
  for (const [index, work] of turns.entries()) await watcher.reach(work() && index + 1);

  // The user breaks it between turns, and the agent's next turn is noticed as it begins.
  temp.write("shop/state", "broken by the user");
  await sleep(20);
  agent.ask();
  await until(async () => (await query(store, "from turns where turn = 7")).length);
  agent.write("state", "good again").handBack();
  await watcher.reach(6);

  assert.deepEqual(watcher.turns.map(({ row }) => row.turn), [2, 3, 4, 5, 6, 7]);
  assert.deepEqual(await checked(store), [["success", 0], ["failure", 1], ["success", null], ["success", 0]]);
  const fields = "task_id, model, outcome_source, ending, steps, input_tokens, actual_cost";
  assert.deepEqual(
    (await query(store, `select distinct ${fields} from episodes where task_family = 'shop/turns'`)).map(Object.values),
    [[agent.id, "toy", "deterministic_checker", null, null, null, null]],
  );
  const evidence = await query(
    store,
    "select name, sum(value) as n from signals where name like 'evidence%' group by 1 order by 1",
  );
  assert.deepEqual(evidence.map(({ n }) => n), [0, 3, 1, 0]);
});

Deno.test("a turn that changed only documentation does not count a break again", async () => {
  using temp = setUp();
  const { agent } = temp;
  await using watcher = await started(temp);
  const turns = [
    () => agent.ask().write("state", "broken").handBack(),
    () => agent.ask().write("README.md", "a").handBack(),
    () => agent.ask().write("README.md", "b").test(false).handBack(),
    () => temp.write("shop/guide.md", "c") && agent.ask().run("make guide").handBack(),
    () => temp.write("shop/state", "good") && agent.ask().run("./mend && echo d > README.md").handBack(),
    () => temp.write("shop/state", "bad") && agent.ask().write("README.md", "d").run("./break").handBack(),
  ];
  for (const [index, work] of turns.entries()) await watcher.reach(work() && index + 1);
  assert.deepEqual((await checked(temp.store)).map(([outcome]) => outcome), ["failure", "success", "failure"]);
});

Deno.test("the outcome is unknown where the files cannot be shown to be the turn's own", async () => {
  using temp = setUp();
  const { agent } = temp;
  await using watcher = await started(temp);
  agent.ask().write("state", "bad still").handBack();
  for (const start = Date.now(); Date.now() - start < 30;);
  temp.write("shop/state", "good, by the user");
  await watcher.reach(1);

  agent.ask();
  await sleep(20);
  const other = new Agent(temp.logs, temp.project).ask().write("other", "PROSE");
  await until(async () => (await query(temp.store, "from turns where episode_id = $1", [other.id])).length);
  agent.write("state", "good").handBack();
  await watcher.reach(2);

  new Agent(temp.logs, temp.path("another/shop")).ask().edit().handBack();
  await watcher.reach(3);
  assert.deepEqual(watcher.turns.map(({ result }) => result?.reason), [
    "the files moved on before the snapshot",
    "another turn edited the files before the snapshot",
    undefined,
  ]);
  assert.deepEqual(await checked(temp.store), [["unknown", null], ["unknown", null]]);
});

Deno.test("a kill, a restart and a deleted log lose no turn and count none twice", async () => {
  using temp = setUp();
  const { agent, store } = temp;
  const start = () => spawned(temp, "--check", CHECK, "--unconfined");
  const stranger = new Agent(temp.logs, temp.path("elsewhere"));
  let watcher = await start();
  stranger.ask().edit().handBack();
  agent.ask().write("state", "good").handBack();
  await until(() => watcher.lines().length);
  assert.match(
    watcher.lines().join("|"),
    /^[\d:]{8} .*shop .*toy .* turn 1: 1 edit, no test run was recognised\. SUCCESS: the check passed\. It failed before\.$/,
  );

  // Killed in the middle of a check, after which the log is deleted.
  agent.ask().write("state", "slow and bad").handBack();
  const progress = () =>
    [...Deno.readDirSync(store)].map(({ name }) => name).find((name) => /watch-.*\.json$/.test(name));
  await until(() => JSON.parse(Deno.readTextFileSync(`${store}/${progress()}`)).waiting.length);
  await watcher.end("SIGKILL");
  Deno.removeSync(agent.path);
  watcher = await start();
  await until(() => watcher.lines().length);
  assert.equal(await watcher.end("SIGINT"), 0);
  assert.match(watcher.lines().join("|"), /^[^|]*turn 2: .* FAILURE: .* It passed before\.$/);

  // Two turns end while nothing watches. Only the last one's files are still there.
  const next = new Agent(temp.logs, temp.project).ask().write("state", "bad").handBack();
  await sleep(20);
  next.ask().write("state", "good").handBack();
  watcher = await start();
  await until(() => watcher.lines().length === 2);
  await watcher.end("SIGTERM");
  watcher = await start();
  await watcher.end("SIGTERM");
  assert.deepEqual(watcher.lines(), []);

  assert.deepEqual(await checked(store), [["success", 0], ["failure", 1], ["unknown", null], ["success", null]]);
  const totals =
    "select count(*)::integer as n, sum(input_tokens)::integer as tokens from episodes where task_family = 'claude-code'";
  assert.deepEqual(await query(store, totals), [{ n: 2, tokens: 800 }]);
  assert.deepEqual((await verifyStore(store)).problems, []);
  assert.deepEqual([...Deno.readDirSync(temp.project)].map(({ name }) => name), ["state"]);
});

Deno.test("a faulty, moved or deleted log stops nothing, and a second watch is refused", async () => {
  using temp = setUp();
  const { agent, logs } = temp;
  await using watcher = await started(temp, false);
  await assert.rejects(started(temp, false), new RegExp(`already being watched.*process ${Deno.pid}$`));
  temp.write("home/.claude/projects/shop/torn.jsonl", `{"parentUuid": null, "sessionId": "x", "type": "us\nno\nno\n`);
  agent.ask().edit().handBack();
  await watcher.reach(1);
  cpSync(agent.path, temp.path("moved.jsonl"));
  Deno.removeSync(logs, { recursive: true });
  await sleep(600);
  cpSync(temp.path("moved.jsonl"), agent.path = `${logs}/archive/moved.jsonl`);
  agent.ask().handBack();
  await watcher.reach(2);
  assert.deepEqual(watcher.turns.map(({ row }) => row.turn), [1, 2]);
  assert.match(watcher.notes.join(), /Skipped: .*torn\.jsonl/);
});

Deno.test("of OpenCode's one database, only this project's sessions are followed", async () => {
  using temp = setUp();
  const path = temp.write("home/.local/share/opencode/opencode.db", "");
  using db = new DatabaseSync(path);
  db.exec(
    `pragma journal_mode = wal; begin; ${
      Deno.readTextFileSync(fixture("real_agents/logs/opencode/opencode.db.sql"))
    } commit`,
  );
  db.prepare("update session set directory = ? where rowid = 1").run(temp.project);
  const last = "rowid = (select max(rowid) from message where session_id = (select id from session where rowid = 1))";
  db.exec(`update message set data = replace(data, '"finish"', '"unfinished"') where ${last}`);
  const watcher = await spawned(temp);
  assert.ok(existsSync(`${path}-wal`));
  db.exec(
    `update message set data = replace(data, '"unfinished"', '"finish"'), time_updated = time_updated + 9000 where ${last}`,
  );
  await until(() => watcher.lines().length);
  await watcher.end("SIGTERM");
  assert.match(watcher.lines().join("|"), /^[^|]*turn 2: 1 edit, its last tests failed\.$/);
  assert.deepEqual(await query(temp.store, "select steps::integer as steps from episodes"), [{ steps: 9 }]);
});
