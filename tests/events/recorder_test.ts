import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { Recorder } from "../../src/mod.ts";
import { ingestFiles } from "../../src/store/mod.ts";
import { query, readLines, ROOT, scratch } from "../support.ts";

const defaults = { run_id: "run-1", task_family: "qa", decision_seam: "answer", control: "proceed" };

function listening(path, options = {}) {
  const errors = [];
  return { errors, recorder: new Recorder(path, { defaults, onError: (message) => errors.push(message), ...options }) };
}

/** Runs an agent that may only write, and never flushes. */
async function runAgent(tmp, code) {
  const head = `import { Recorder } from ${JSON.stringify(import.meta.resolve("../../src/mod.ts"))};
    const defaults = ${JSON.stringify(defaults)};`;
  const args = ["run", "-q", "-RW", "--config", `${ROOT}/deno.json`, tmp.write("agent.ts", head + code)];
  const output = await new Deno.Command(Deno.execPath(), { args, cwd: tmp.dir }).output();
  return { code: output.code, stderr: new TextDecoder().decode(output.stderr) };
}

Deno.test("what the recorder writes can be ingested, and a replayed run counts once", async () => {
  using tmp = scratch();
  for (const run_id of ["run-1", "run-1", "run-2"]) {
    const { recorder } = listening(tmp.path("log.jsonl"));
    const id = recorder.episode("q1", { run_id, predicted_success: 0.8, prediction_source: "verbal" });
    recorder.outcome(id, { outcome: "success", outcome_source: "gold_label" });
    assert.deepEqual(await recorder.flush(), { written: 2, dropped: 0 });
  }
  await ingestFiles(tmp.store, [tmp.path("log.jsonl")]);
  assert.deepEqual(await query(tmp.store, "select run_id, y from episodes order by run_id"), [
    { run_id: "run-1", y: 1 },
    { run_id: "run-2", y: 1 },
  ]);
});

Deno.test("a decision keeps the time when it was first recorded, however often it comes again", async () => {
  using tmp = scratch();
  const record = async (file) => {
    const { recorder } = listening(tmp.path(file));
    recorder.episode("now", { task_id: "a" });
    recorder.episode("earlier", { task_id: "b", observed_at: "2020-01-01T00:00:00Z" });
    recorder.episode("unknown", { task_id: "c", observed_at: null });
    await recorder.flush();
    await setTimeout(5);
  };
  const before = Date.now();
  await record("first.jsonl");
  const after = Date.now();
  await record("first.jsonl");
  await ingestFiles(tmp.store, [tmp.path("first.jsonl")]);
  await record("restarted.jsonl");
  await ingestFiles(tmp.store, [tmp.path("restarted.jsonl")]);

  const rows = await query(tmp.store, "select epoch_ms(observed_at) as ms from _episode_history order by task_id");
  const [now, ...others] = rows.map(({ ms }) => ms);
  assert.ok(now >= before && now < after);
  assert.deepEqual(others, [Date.parse("2020-01-01T00:00:00Z"), null]);
});

Deno.test("the recorder drops a bad event, says why, and keeps the next", async () => {
  using tmp = scratch();
  const { recorder, errors } = listening(tmp.path("log.jsonl"));
  recorder.episode("a", { predicted_success: 80, prediction_source: "verbal" });
  recorder.episode("b", { prompt: "What is the capital of France?" });
  recorder.episode(1n, {});
  recorder.episode("c", new Proxy({}, { ownKeys: () => assert.fail("a broken object") }));
  recorder.outcome(undefined, null);
  recorder.episode("d", { episode_id: "kept" });

  assert.deepEqual(await recorder.flush(), { written: 1, dropped: 5 });
  assert.match(errors[0], /predicted_success must be at most 1, found 80/);
  assert.deepEqual(readLines(tmp.path("log.jsonl")).map((event) => event.episode_id), ["kept"]);
});

Deno.test("neither a bad path nor a failing handler throws into the host", async () => {
  using tmp = scratch();
  for (const onError of [() => assert.fail("at once"), () => Promise.reject(new Error("later"))]) {
    for (const path of [tmp.dir, tmp.path("no/such/folder.jsonl"), undefined]) {
      const recorder = new Recorder(path, { defaults, onError });
      recorder.episode("a", {});
      assert.deepEqual(await recorder.flush(), { written: 0, dropped: 1 });
    }
  }
});

Deno.test("the recorder's queue is bounded", async () => {
  using tmp = scratch();
  const { recorder } = listening(tmp.path("log.jsonl"), { maxWaiting: 10 });
  for (let key = 0; key < 100; key++) recorder.episode(key, {});
  // The first is on its way to the disk, and no longer waits.
  assert.deepEqual(await recorder.flush(), { written: 11, dropped: 89 });
});

Deno.test("recorders that share a file keep their lines whole, even after a torn one", async () => {
  using tmp = scratch();
  const path = tmp.write("log.jsonl", '{"type":"epi');
  const recorders = ["a", "b", "c"].map((run_id) => new Recorder(path, { defaults: { ...defaults, run_id } }));
  for (let key = 0; key < 1500; key++) for (const recorder of recorders) recorder.episode(key, {});
  await Promise.all(recorders.map((recorder) => recorder.flush()));

  const [torn, ...whole] = Deno.readTextFileSync(path).split("\n").filter(Boolean);
  assert.equal(torn, '{"type":"epi');
  assert.equal(new Set(whole.map((line) => JSON.parse(line).episode_id)).size, 4500);
});

Deno.test("an agent that changes its folder and ends without a flush loses nothing", async () => {
  using tmp = scratch();
  Deno.mkdirSync(tmp.path("elsewhere"));
  const ended = await runAgent(
    tmp,
    `const recorder = new Recorder("log.jsonl", { defaults });
     Deno.chdir("elsewhere");
     for (const key of [1, 2, 3]) recorder.episode(key, {});`,
  );
  assert.deepEqual(ended, { code: 0, stderr: "" });
  assert.equal(readLines(tmp.path("log.jsonl")).length, 3);
});

Deno.test(
  "a pipe that nobody reads does not keep the agent from ending",
  { ignore: Deno.build.os === "windows" },
  async () => {
    using tmp = scratch();
    await new Deno.Command("mkfifo", { args: [tmp.path("pipe")] }).output();
    const { code, stderr } = await runAgent(tmp, `new Recorder("pipe", { defaults }).episode(1, {});`);
    assert.equal(code, 0);
    assert.match(stderr, /metacog dropped an event/);
  },
);

Deno.test("a late signal joins its episode", async () => {
  using tmp = scratch();
  const { recorder } = listening(tmp.path("log.jsonl"));
  recorder.signal(recorder.episode("q1", {}), { source: "judge", name: "grade", kind: "probability", value: 0.3 });
  await recorder.flush();
  await ingestFiles(tmp.store, [tmp.path("log.jsonl")]);
  assert.deepEqual(await query(tmp.store, "select signal_source, p from forecasts"), [{
    signal_source: "judge",
    p: 0.3,
  }]);
});
