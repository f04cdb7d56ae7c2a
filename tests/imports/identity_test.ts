import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { ingestFiles, undo } from "../../src/store/mod.ts";
import { faultFile } from "../adapters/eval_tools/support.ts";
import { episode, metacog, outcome, scratch } from "../support.ts";
import { checkAnyOrder, checkUndoOfOriginals } from "./any_order.ts";
import { FORK, identity, label, logs, PARENT, rowsOf, table, transcripts, values } from "./support.ts";

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

Deno.test("any order or split of the same files, with repeats and undos, gives the same episodes", async () => {
  await checkAnyOrder(0, 1);
  await checkUndoOfOriginals();
});

Deno.test('two models with the same question ids, and the sample ids 1 and "1", are told apart', async () => {
  using tmp = scratch();
  await logs(tmp.store, [identity("two_models"), identity("inspect_id_clash.json")]);
  assert.deepEqual(
    await values(tmp.store, "select model, count(distinct task_id), sum(y) from episodes group by all order by all"),
    [["alpha", 4, null], ["beta", 4, null], ["toy/m", 2, 1]],
  );
});

Deno.test("a rerun is another run and inherits no outcome, a copy is none, and a grown run keeps its label", async () => {
  using tmp = scratch();
  const monday = JSON.parse(Deno.readTextFileSync(identity("reruns/mon/task1.json")));
  await logs(tmp.store, tmp.write("task1.json", JSON.stringify({ ...monday, messages: monday.messages.slice(0, 5) })));
  await label(tmp, "task1", "success");
  await logs(tmp.store, identity("reruns/mon"));
  await logs(tmp.store, identity("reruns/tue"));
  await logs(tmp.store, tmp.write("task1 (1).json", JSON.stringify(monday)));
  assert.deepEqual(await values(tmp.store, "select steps, outcome from episodes order by all"), [[3, "success"], [
    5,
    "unknown",
  ]]);
});

Deno.test("--set values outlast an import without them, in logs and in events", async () => {
  using tmp = scratch();
  const paths = [
    identity("two_models/alpha"),
    faultFile("pf_same_vars.json"),
    tmp.write("e.jsonl", lines(episode("a"))),
  ];
  await logs(tmp.store, paths, { settings: { is_synthetic: true, run_id: "mine", tags: { team: "x" } } });
  assert.equal((await logs(tmp.store, paths)).batch, undefined);
  assert.deepEqual(await values(tmp.store, "select is_synthetic, run_id, team, count(*) from episodes group by all"), [[
    true,
    "mine",
    "x",
    8,
  ]]);
});

Deno.test("import auto refuses an edited forecast, as ingest does", async () => {
  using tmp = scratch();
  const log = (p) =>
    tmp.write(
      "log.jsonl",
      lines(outcome("a", "failure"), episode("a", { predicted_success: p, prediction_source: "s" })),
    );
  await logs(tmp.store, log(0.9));
  for (const command of [logs, ingestFiles]) {
    await assert.rejects(command(tmp.store, [log(0.1)]), /log.jsonl:2: .*predicted_success is 0.1 here and 0.9/);
  }
});

Deno.test("a replay stops counting when the live run comes, and counts again when that is undone", async () => {
  using tmp = scratch();
  const runs = () => values(tmp.store, "select run_id, count(*) from episodes group by all");
  await logs(tmp.store, faultFile("inspect_cache_replay/b.json"));
  assert.equal((await logs(tmp.store, faultFile("inspect_cache_replay/a.json"))).episodesWithdrawn, 6);
  assert.deepEqual(await runs(), [["a", 6]]);
  await undo(tmp.store);
  assert.deepEqual(await runs(), [["b", 6]]);
});

Deno.test("an undo keeps the rows and outcomes that a later import holds too, until that is undone", async () => {
  using tmp = scratch();
  const state = () => values(tmp.store, "select episode_id, y from episodes order by all");
  await table(tmp.store, tmp.write("mon.csv", rowsOf("a,1,0.5,x,1", "c,3,0.5,x,1")));
  await table(tmp.store, tmp.write("tue.csv", rowsOf("a,1,0.5,x,1", "b,2,0.5,x,1")));
  await label(tmp, "a", "failure");
  assert.equal((await undo(tmp.store, [1])).episodesKept, 1);
  assert.deepEqual(await state(), [["a", 0], ["b", 1]]);
  await undo(tmp.store);
  assert.deepEqual(await state(), [["a", 1], ["b", 1]]);
  await undo(tmp.store);
  assert.deepEqual(await state(), []);
});

Deno.test("fail, pass, fail ends in failure, whichever command says so", async () => {
  using tmp = scratch();
  await table(tmp.store, tmp.write("t.csv", rowsOf("a,1,0.5,x,", "b,2,0.5,x,", "c,3,0.5,x,")));
  for (const result of ["failure", "success", "failure"]) {
    await label(tmp, "a", result);
    await ingestFiles(tmp.store, [tmp.write("late.jsonl", lines(outcome("b", result)))]);
    await table(tmp.store, tmp.write("t.csv", rowsOf(`c,3,0.5,x,${result}`)));
  }
  assert.deepEqual(await values(tmp.store, "select y from episodes"), [[0], [0], [0]]);
  assert.equal((await label(tmp, "a", "failure")).batch, undefined);
  // A file that is merely found again in a folder undoes no correction.
  await label(tmp, "b", "success");
  assert.equal((await logs(tmp.store, tmp.dir)).batch, undefined);
});

Deno.test("agreement counts the repeats of all imports in force", async () => {
  using tmp = scratch();
  const agreement = async () =>
    (await values(tmp.store, "select value from signals where source = 'agreement'")).flat();
  await table(tmp.store, tmp.write("1.csv", rowsOf("1,t,0.5,x,1", "2,t,0.5,x,1")));
  await table(tmp.store, tmp.write("2.csv", rowsOf("3,t,0.5,y,0", "4,t,0.5,y,0")));
  assert.deepEqual(await agreement(), Array(4).fill(1 / 3));
  await undo(tmp.store, [1]);
  assert.deepEqual(await agreement(), [1, 1]);
});

Deno.test("a response counts once across a fork and a resume, in the run that made it", async () => {
  using tmp = scratch();
  for (const path of [FORK, PARENT]) await logs(tmp.store, path);
  assert.deepEqual(
    await values(
      tmp.store,
      `select episode_id[:4], steps, (select count(*) from calls where episode_id = run.episode_id),
      (select list(turn) from _stored_turns where episode_id = run.episode_id), second(observed_at) from episodes as run order by all`,
    ),
    [["9ee1", 1, 0, [2], 20], ["d816", 2, 2, [1], 0]],
  );
  for (const name of ["second", "first"]) await logs(tmp.store, transcripts("claude_stream_resumed", `${name}.jsonl`));
  assert.deepEqual(
    await values(tmp.store, "select sum(steps), sum(input_tokens), sum(output_tokens), sum(actual_cost) from episodes"),
    [[3 + 6, 2300 + 6000, 230 + 300, 1.5]],
  );
});

Deno.test("scan . works with its store and report inside, and one undo takes all of it back", async () => {
  using tmp = scratch();
  const runs = Array.from({ length: 120 }, (_, index) => [
    episode(`e${index}`, { signals: [{ source: "log", name: "x", value: index, kind: "feature" }] }),
    outcome(`e${index}`, index + 30 * (index % 3) > 90 ? "success" : "failure"),
  ]);
  tmp.write("events.jsonl", lines(...runs.flat()));
  cpSync(identity("reruns"), tmp.path("reruns"), { recursive: true });
  const scan = () => metacog(["scan", tmp.dir, "--store", tmp.store, "--out", tmp.path("out"), "--done-tool", "bash"]);
  assert.match((await scan()).stderr, /Fitted a monitor/);
  const { code, stderr } = await scan();
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Nothing new/);
  assert.doesNotMatch(stderr, /Skipped|No run calls/);
  assert.deepEqual((await undo(tmp.store)).undone.map(({ source }) => source), ["scan", "fit"]);
  assert.deepEqual(await values(tmp.store, "from episodes"), []);
});
