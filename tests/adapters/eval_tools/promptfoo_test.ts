import assert from "node:assert/strict";
import { promptfoo } from "../../../src/adapters/promptfoo/mod.ts";
import { scratch } from "../../support.ts";
import { assertFields, read, sampleFile, sampleJson } from "./support.ts";

async function readRows(changes, options) {
  using tmp = scratch();
  const output = sampleJson("promptfoo/repeat_2.json");
  const [first] = output.results.results;
  output.results.results = changes.map((change, index) => ({ ...first, id: `${index}`, testIdx: index, ...change }));
  return await read(promptfoo, tmp.write("out.json", JSON.stringify(output)), options);
}

/** A row with one assertion for each type, and whether it passed. */
function asserting(passes, testCase = {}) {
  const componentResults = Object.entries(passes)
    .map(([type, pass]) => ({ pass, score: pass ? 0.9 : 0.2, assertion: { type } }));
  const success = Object.values(passes).every(Boolean);
  return {
    success,
    failureReason: success ? 0 : 1,
    gradingResult: { componentResults },
    testCase: { assert: componentResults.map(({ assertion }) => assertion), ...testCase },
  };
}

Deno.test("repeats share a task although each has its own testIdx, and an error is not a failure", async () => {
  const { episodes, column } = await read(promptfoo, sampleFile("promptfoo/repeat_2.json"));
  assert.equal(new Set(column("task_id")).size, 3);
  assert.deepEqual(column("trial"), [0, 1, 0, 1, 0, 1]);
  assert.equal(column("outcome").join(" "), "success success failure success success unknown");
  assertFields(episodes[0], { task_family: "toy sums", model: "toy:model", actual_cost: 0.01, seconds: 0.5 });
  assertFields(episodes[5], { ending: "crashed", actual_cost: undefined });
});

Deno.test("another prompt, or the same provider listed again, is another route and no repeat", async () => {
  const { column } = await readRows([{}, { promptIdx: 1, promptId: "fedcba9876" }, { promptIdx: 2 }]);
  assert.deepEqual(column("route"), ["prompt-01234567", "prompt-fedcba98", "prompt-01234567/2"]);
  assert.deepEqual(column("trial"), [0, 0, 0]);
  assert.equal(new Set(column("task_id")).size, 1);
});

Deno.test("a cached answer is marked as replayed, and has the time of the real call", async () => {
  const { episodes, notes } = await readRows([{ latencyMs: 2, response: { cached: true, latencyMs: 900 } }]);
  assertFields(episodes[0], { stop_reason: "replayed", seconds: 0.9 });
  assert.match(notes, /1 of 1 samples: replayed/);
});

Deno.test("only deterministic assertions and people decide an outcome", async () => {
  const cases = [
    [{ "not-icontains": true, "is-json": true }, "success"],
    [{ "llm-rubric": true }, "unknown"],
    [{ "llm-rubric": false, "equals": true }, "unknown"],
    [{ "llm-rubric": true, "equals": false }, "failure"],
    [{ "llm-rubric": true, "equals": false }, "unknown", { threshold: 0.5 }],
    [{ "a-grader-of-the-future": true }, "unknown"],
    [{}, "unknown"],
    [{ "llm-rubric": false, "human": true }, "success"],
  ];
  const { episodes, column, notes } = await readRows(cases.map(([passes, , testCase]) => asserting(passes, testCase)));
  assert.deepEqual(column("outcome"), cases.map(([, outcome]) => outcome));
  assert.equal(episodes.at(-1).outcome_source, "human_decision");
  assert.deepEqual(
    episodes[2].signals.map(({ source, value, kind }) => [source, value, kind]),
    [["llm-rubric", 0, "probability"], ["llm-rubric_score", 0.2, "rank"]],
  );
  assert.match(notes, /1 of 8 samples: had no assertion[^]*stored as signals, not as outcomes/);
});

Deno.test("--model-graded marks a script that asks a model", async () => {
  const rows = [asserting({ python: true })];
  assert.deepEqual((await readRows(rows)).column("outcome"), ["success"]);
  assert.deepEqual((await readRows(rows, { modelGraded: ["python"] })).column("outcome"), ["unknown"]);
});

Deno.test("the address of a provider stays out of the store", async () => {
  const id = "https://example.com/chat?key=secret";
  const { column } = await readRows([{ provider: { id } }, { promptIdx: 1, provider: { id, label: "staging" } }]);
  assert.match(column("model")[0], /^provider-[0-9a-f]{8}$/);
  assert.equal(column("model")[1], "staging");
});

Deno.test("tests that read the same are repeats only where promptfoo repeated them", async () => {
  const turns = await readRows(["Go on", "Hi. Go on", "Go on"].map((raw) => ({ prompt: { raw } })));
  assert.deepEqual(turns.column("trial"), [0, 0, 1]);
  const grouped = await readRows(["a", "a", "b", "b"].map((repeatGroupId) => ({ repeatGroupId })));
  assert.deepEqual([grouped.column("trial"), new Set(grouped.column("task_id")).size], [[0, 1, 0, 1], 2]);
});

Deno.test("a provider's settings and a prompt's text make another route, and a key does not", async () => {
  using tmp = scratch();
  const routeOf = async (config, raw = "Answer") => {
    const output = sampleJson("promptfoo/repeat_2.json");
    [output.config.providers, output.results.prompts] = [[{ id: "toy:model", config }], [{ raw }]];
    return (await read(promptfoo, tmp.write("out.json", JSON.stringify(output)))).episodes[0].route;
  };
  const cold = await routeOf({ temperature: 0 });
  assert.equal(new Set([cold, await routeOf({ temperature: 1 }), await routeOf({ temperature: 0 }, "Hurry")]).size, 3);
  assert.equal(await routeOf({ temperature: 0, apiKey: "x" }), cold);
});

Deno.test("a cost of 0 is unknown, and cached input counts once", async () => {
  const usage = (prompt) => ({ prompt, completion: 10, total: 110, completionDetails: { cacheReadInputTokens: 60 } });
  const { column } = await readRows(
    [40, 100].map((prompt) => ({ cost: 0, response: { cost: 0, tokenUsage: usage(prompt) } })),
  );
  assert.deepEqual([column("input_tokens"), column("actual_cost")], [[100, 100], [undefined, undefined]]);
});

Deno.test("of two exports of one run, the later one counts", async () => {
  using tmp = scratch();
  const output = sampleJson("promptfoo/repeat_2.json");
  tmp.write("b.json", JSON.stringify({ ...output, metadata: { exportedAt: "2026-03-02" } }));
  Object.assign(output.results.results[0], { gradingResult: asserting({ human: false }).gradingResult });
  tmp.write("a.json", JSON.stringify({ ...output, metadata: { exportedAt: "2026-03-03" } }));
  const { episodes } = await read(promptfoo, tmp.dir);
  assert.deepEqual([episodes.length, episodes[0].outcome, episodes[0].outcome_source], [
    6,
    "failure",
    "human_decision",
  ]);
});
