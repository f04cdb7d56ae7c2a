// These logs were written by the real tools. fixtures/real_tools/run makes them anew, and runs this file on them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findLogs } from "../../../src/adapters/auto.ts";
import { openArchive } from "../../../src/adapters/inspect/archive.ts";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { lmEval } from "../../../src/adapters/lm_eval/mod.ts";
import { promptfoo } from "../../../src/adapters/promptfoo/mod.ts";
import { filesUnder } from "../../../src/adapters/walk.ts";
import { importLogs } from "../../../src/imports/mod.ts";
import { assertClose, fixture, query, scratch } from "../../support.ts";
import { assertFields, importInto, read, values } from "./support.ts";

const logs = (...parts) => join(Deno.env.get("METACOG_TOOL_LOGS") ?? fixture("real_tools/logs"), ...parts);
const readJson = (path) => JSON.parse(Deno.readTextFileSync(path));
const distinct = (list) => new Set(list).size;
const signal = ({ signals }, name) => signals?.find((s) => s.source === name || s.name === name)?.value;
const successes = (episodes) => episodes.filter(({ outcome }) => outcome === "success").length;
const known = (episodes) => episodes.filter(({ outcome }) => outcome !== "unknown").length;

async function headerOf(path) {
  if (path.endsWith(".json")) return readJson(path);
  using archive = await openArchive(path);
  return await archive.json("header.json");
}

Deno.test("every Inspect log gives Inspect's own n and accuracy, or the import says why not", async () => {
  const explained = { reducer: /reduced each sample's epochs by max/, invalidated: /1 that were invalidated/ };
  let nCompared = 0;
  for (const path of filesUnder(logs("inspect"))) {
    const { results } = await headerOf(path);
    if (!results?.scores?.length) continue;
    const { episodes, notes } = await read(inspect, path);
    const [theirs, reason] = [
      results.scores[0].metrics.accuracy ?? results.scores[0].metrics.mean,
      explained[path.split("/").at(-2)],
    ];
    assert.equal(episodes.length, results.total_samples, path);
    if (reason) assert.match(notes, RegExp(`is ${theirs.value}, and metacog's pass_1 is .*${reason.source}`));
    else {
      assert.equal(known(episodes), results.completed_samples, path);
      assertClose(successes(episodes) / known(episodes), theirs.value, 1e-9, path);
      assert.doesNotMatch(notes, /metacog's pass_1/);
    }
    nCompared++;
  }
  assert.ok(nCompared >= 15);
});

Deno.test("Inspect's epochs give repeats, agreement and the answer's probability", async () => {
  const { episodes } = await read(inspect, logs("inspect/epochs"), { tag: ["size"] });
  const flaky = episodes.filter(({ task_id }) => task_id === "4").sort((a, b) => a.trial - b.trial);
  assert.deepEqual(
    flaky.map((e) => [e.outcome, signal(e, "agreement"), signal(e, "answer_probability").toFixed(6), e.tags.size]),
    [
      ["success", 0.5, "0.900000", "large"],
      ["failure", 0, "0.600000", "large"],
      ["success", 0.5, "0.900000", "large"],
    ],
  );
});

Deno.test("an Inspect agent's steps, claim and limits are read, and its usage has the cache but not the grader", async () => {
  const { episodes: [agent], column } = await read(inspect, logs("inspect/agent"));
  assertFields(agent, { steps: 4, input_tokens: 400, output_tokens: 40, actual_cost: 0.44 });
  assert.deepEqual(["tool_calls", "tool_errors", "repeated_calls"].map((name) => signal(agent, name)), [4, 1, 1]);
  assert.deepEqual(column("ending"), Array(4).fill("done"));
  const limits = await read(inspect, logs("inspect/limits"));
  assert.deepEqual(
    new Set(limits.episodes.map((e) => `${e.ending} ${e.stop_reason}`)),
    new Set(["stopped max_tokens", "stopped message_limit"]),
  );
  const { episodes: [graded] } = await read(inspect, logs("inspect/graded"));
  assertFields(graded, { input_tokens: 100, output_tokens: 10, actual_cost: 0.11 });
  assert.deepEqual([signal(graded, "model_graded_qa"), signal(graded, "tool_calls")], [1, undefined]);
});

Deno.test("Inspect's replays, retries, reordered data and edited logs count once, imported one by one", async () => {
  using tmp = scratch();
  for (const folder of ["cache", "retry", "reordered", "plain", "rescored", "invalidated"]) {
    for (const path of filesUnder(logs("inspect", folder))) await importInto(tmp.store, inspect, path);
  }
  const sql = `select split_part(model, '/', 3), count(*) filter (ending is null), count(y), count(distinct task_id),
    count(distinct route) from episodes group by 1 order by 1`;
  assert.deepEqual(await values(tmp.store, sql), [
    ["broken", 3, 3, 4, 1],
    ["cache", 4, 4, 4, 1],
    ["plain", 4, 3, 4, 1],
    ["reordered", 8, 8, 4, 1],
  ]);
  // 3 + 3 is always wrong, and is the third sample of one log and the second of the other.
  assert.deepEqual(await values(tmp.store, "select y from episodes where model like '%reordered' and task_id = '3'"), [[
    0,
  ], [0]]);
});

Deno.test("every run of lm-eval gives the harness's own n and accuracy, for each task, filter and group", async () => {
  const files = filesUnder(logs("lm_eval")).filter((path) => path.endsWith(".json"));
  assert.equal(files.length, 8);
  for (const path of files) {
    const [{ episodes, column }, theirs] = [await read(lmEval, path), readJson(path)];
    assert.deepEqual([...new Set(column("model"))], [theirs.model_name]);
    for (const [family, ours] of Map.groupBy(episodes, ({ task_family }) => task_family)) {
      const [task, filter = "none"] = family.split("/");
      const figures = theirs.results[task];
      assert.equal(ours.length, theirs["n-samples"][task].effective);
      assertClose(successes(ours) / known(ours), figures[`acc,${filter}`] ?? figures[`exact_match,${filter}`]);
    }
    if (theirs.groups) assertClose(successes(episodes) / episodes.length, theirs.groups.sums["acc,none"]);
  }
});

Deno.test("lm-eval's choices give a probability, its settings a route, and its cache no repeats", async () => {
  const { column } = await read(lmEval, logs("lm_eval/group"));
  [0.9, 0.9, 0.6, 0.9].forEach((p, index) => assertClose(column("predicted_success")[index], p));
  const { episodes } = await read(lmEval, logs("lm_eval/settings"));
  const routes = episodes.filter((e) => e.task_id === "0" && e.task_family.endsWith("any")).map(({ route }) => route);
  assert.deepEqual(routes.map((route) => routes.indexOf(route)), [0, 0, 2]);
  assert.equal((await read(lmEval, logs("lm_eval/cache"))).episodes.length, 2 * 4);
});

Deno.test("promptfoo's JSON and JSON Lines give its own counts, and count once together", async () => {
  const { stats } = readJson(logs("promptfoo/repeats/out.json")).results;
  for (const name of ["out.json", "out.jsonl", ""]) {
    const { episodes, column, notes } = await read(promptfoo, logs("promptfoo/repeats", name));
    const counts = [successes(episodes), known(episodes) - successes(episodes), episodes.length - known(episodes)];
    assert.deepEqual(counts, [stats.successes, stats.failures, stats.errors]);
    assert.deepEqual([distinct(column("task_id")), Math.max(...column("trial"))], [3, 1]);
    assertFields(episodes[0], { input_tokens: 100, actual_cost: undefined });
    assert.match(notes, /column 2 .* is 0.5, and metacog's pass_1 is 0.75\. .* 2 that ended in an error/);
  }
});

Deno.test("promptfoo's crashed checkers and graders give no outcome, and its cache and edits no repeats", async () => {
  const { column, notes } = await read(promptfoo, logs("promptfoo/checkers.json"));
  assert.equal(
    column("outcome").join(" "),
    "success failure unknown unknown unknown unknown failure unknown success success",
  );
  assert.equal(distinct(column("task_id")), 10);
  assert.match(notes, /is 0.4, and metacog's pass_1 is 0.6\./);
  const runs = await read(promptfoo, [logs("promptfoo/cache"), logs("promptfoo/edited_prompt.json")]);
  assert.deepEqual([runs.episodes.length, distinct(runs.column("task_id")), distinct(runs.column("route"))], [6, 3, 2]);
});

Deno.test("import auto reads all of these logs as the tools' own commands do, and then finds nothing new", async () => {
  using tmp = scratch();
  const found = findLogs([logs()]);
  assert.deepEqual([found.tables, found.skipped], [[], [logs("versions.txt")]]);
  const { episodesAdded } = (await importLogs(tmp.store, [logs()])).summary;
  let nPresent = 0;
  for (const [tool, folder] of [[inspect, "inspect"], [lmEval, "lm_eval"], [promptfoo, "promptfoo"]]) {
    const { batch, episodesPresent, notes } = await importInto(tmp.store, tool, logs(folder));
    assert.equal(batch, undefined, notes);
    nPresent += episodesPresent;
  }
  assert.equal(nPresent, episodesAdded);
  assert.doesNotMatch(JSON.stringify(await query(tmp.store, "from episodes")), /What is|127\.0|Hurry/);
});
