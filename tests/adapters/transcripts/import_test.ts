import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { cpSync } from "node:fs";
import { findLogs, nothingFound } from "../../../src/adapters/auto.ts";
import { filesUnder } from "../../../src/adapters/walk.ts";
import { fixture, metacog, query, scratch } from "../../support.ts";
import { claudeStep, exchange, jsonLines, PROMPT, read, rows, SESSION } from "./support.ts";

const MINI = fixture("transcripts/mini_swe_agent/toy__toy-1/toy__toy-1.traj.json");
const ATIF = fixture("transcripts/harbor/converted/agent/trajectory.json");
const RESULT = fixture("transcripts/harbor/converted/result.json");
const OTLP = fixture("transcripts/otel/traces.jsonl");

Deno.test("import auto finds each source, suggests a table's command, and changes nothing that it reads", async () => {
  using temp = scratch();
  const logs = temp.path("logs");
  cpSync(fixture("transcripts"), logs, { recursive: true });
  temp.write("logs/scores.csv", "id,confidence,correct\na,0.9,1\nb,0.2,0\n");
  const contents = () => filesUnder(logs).map((path) => [path, Deno.readTextFileSync(path)]);
  const before = contents();

  const { code, stderr } = await metacog(["import", "auto", logs, "--store", temp.store]);
  assert.equal(code, 0, stderr);
  for (
    const said of [/Found harbor: 6/, /Found otel: 3/, /Found swe-agent: 4/, /Skipped.*make\.py/, /Episodes: 12 added/]
  ) assert.match(stderr, said);
  assert.match(stderr, /metacog import table \S*scores.csv.*--confidence confidence/);

  assert.deepEqual(contents(), before);
});

Deno.test("a grown transcript replaces its episode, a shorter one does not, and it keeps the outcome given by its id", async () => {
  using temp = scratch();
  const run = async (...args) => {
    const { code, stderr } = await metacog(["import", ...args, "--store", temp.store]);
    assert.equal(code, 0, stderr);
    return stderr;
  };
  const whole = jsonLines([...claudeStep("a", "ls"), ...claudeStep("b", "ls")]);
  const path = temp.write("session.jsonl", whole.slice(0, whole.length / 2 + 30));
  assert.match(await run("claude-code", path), /session.jsonl:4: the JSON is cut off, so that line is left out/);
  await run(
    "outcomes",
    temp.write("ci.csv", `session,passed\n${SESSION},false\n`),
    "--id",
    "session",
    "--outcome",
    "passed",
  );
  temp.write("session.jsonl", whole);
  await run("claude-code", path);
  assert.match(
    await run("claude-code", temp.write("old.jsonl", jsonLines(claudeStep("a", "ls")))),
    /longer version, which stays/,
  );
  assert.deepEqual(await query(temp.store, "select steps::int as steps, outcome from episodes"), [{
    steps: 2,
    outcome: "failure",
  }]);
});

Deno.test("in every format, an early copy of a run in another folder is the same run", async () => {
  using temp = scratch();
  const chat = {
    messages: [PROMPT, ...["ls", "pwd", "id"].flatMap((command) => exchange(command, "bash", command, ""))],
  };
  const [mini, atif] = [MINI, ATIF].map((path) => JSON.parse(Deno.readTextFileSync(path)));
  for (const [whole, key] of [[chat, "messages"], [mini, "messages"], [atif, "steps"]]) {
    const early = await read(temp.write("a/run.json", JSON.stringify({ ...whole, [key]: whole[key].slice(0, 3) })));
    const late = await read(temp.write("b/run.json", JSON.stringify(whole, null, 2)));
    assert.deepEqual((await read(temp.dir)).runs, late.runs);
    assert.ok(early.runs[0].tool_calls < late.runs[0].tool_calls);
  }
});

Deno.test("a cut-off, newer or edited file is refused with its cause, and skipped in a folder", async () => {
  using temp = scratch();
  const text = (path) => Deno.readTextFileSync(path);
  for (
    const [content, cause] of [
      ...[MINI, ATIF, RESULT].map((path) => [text(path).slice(0, -200), /the JSON is cut off/]),
      [text(ATIF).replace(/ATIF-v[\d.]+/, "ATIF-v2.0"), /version "ATIF-v2.0", which is newer than ATIF-v1.8/],
      [text(MINI).replace("mini-swe-agent-1.1", "mini-swe-agent-2"), /which is newer/],
      [text(RESULT).replace('"schema_version": 1', '"schema_version": 2'), /version 2, which is newer/],
      [
        text(ATIF).replace('"prompt_tokens": 100', '"prompt_tokens": -1'),
        /steps\[2\].metrics.prompt_tokens must be at least 0/,
      ],
      [`[{"role": "user", "content": ${"[".repeat(5000)}${"]".repeat(5000)}}]`, /nested beyond the limit/],
    ]
  ) {
    await assert.rejects(read(temp.write("bad.json", content)), cause);
    cpSync(ATIF, temp.path("good.json"));
    const { runs, notes } = await read(temp.dir);
    assert.equal(runs.length, 1);
    assert.match(notes, cause);
  }
  await assert.rejects(read(temp.write("otlp.json", text(OTLP).slice(0, 900))), /the JSON is cut off/);
});

Deno.test("a foreign file is told where it belongs", async () => {
  using temp = scratch();
  const { code, stderr } = await metacog(["import", "codex", MINI, "--store", temp.store]);
  assert.equal(code, 2);
  assert.match(stderr, /holds no Codex rollout\n.*`import swe-agent`/);
  const said = (name, content) => {
    const { message, advice } = nothingFound([temp.write(name, content)], "trial");
    return `${message} ${advice}`;
  };
  assert.match(said("a.json", ""), /is empty/);
  assert.match(said("a.json", '{"info": {"submission": "di'), /cut off/);
  assert.match(said("a.jsonl", "```json\n{}"), /begins with "```json/);
  assert.match(said("a.zip", "PK"), /Unpack it/);
  assert.throws(() => findLogs([temp.path("none")]), /no such file or folder/);
});

Deno.test("a file that Windows saved gives the same run", async () => {
  using temp = scratch();
  for (const path of [MINI, ATIF, OTLP]) {
    const text = `\ufeff${Deno.readTextFileSync(path).replaceAll("\n", "\r\n")}`;
    const names = "episode_id steps tool_errors input_tokens ending";
    for (const content of [text, Buffer.from(text, "utf16le")]) {
      assert.deepEqual(
        rows((await read(temp.write("saved.txt", content))).runs, names),
        rows((await read(temp.write("plain.txt", Deno.readTextFileSync(path)))).runs, names),
      );
    }
  }
});

Deno.test("the other sources are known by their content too", () => {
  const sourcesIn = (path) => findLogs([fixture(path)]).found.map(({ source }) => source.name);
  assert.deepEqual(sourcesIn("herness"), ["herness"]);
  assert.deepEqual(sourcesIn("joni"), ["joni"]);
  assert.deepEqual(sourcesIn("eval_tools").sort(), ["inspect", "lm-eval", "promptfoo", "tau-bench"]);
  assert.deepEqual(sourcesIn("store_format_1"), ["events"]);
});
