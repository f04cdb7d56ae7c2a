import assert from "node:assert/strict";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { scratch } from "../../support.ts";
import { assertFields, assertRefused, importInto, inspectLog, read, scored, values } from "./support.ts";

async function readLog(log, options) {
  using tmp = scratch();
  return await read(inspect, tmp.write("log.json", typeof log === "string" ? log : JSON.stringify(log)), options);
}
const graded = (...values) => inspectLog(values.map((match) => scored({ match })));

Deno.test("Inspect's grades become outcomes, and no answer is an abstention that did not succeed", async () => {
  const { column, notes } = await readLog(graded("C", "I", "P", "N", 1, 0, 0.4, true, "no", "1.0", null));
  assert.equal(
    column("outcome").join(" "),
    "success failure mixed failure success failure mixed success failure success unknown",
  );
  assert.deepEqual(column("control").slice(2, 4), ["proceed", "abstain"]);
  assert.match(notes, /2 of 11 samples: partial credit/);
});

Deno.test("a 1 on a rating scale is not taken for a success", async () => {
  const { column, notes } = await readLog(graded(1, 4, 5));
  assert.deepEqual(column("outcome"), ["unknown", "unknown", "unknown"]);
  assert.match(notes, /no scorer gives one pass-or-fail grade/);
  await assertRefused(readLog(graded(1, 4), { grade: ["match"] }), /not C, I, P, N or from 0 to 1/);
});

Deno.test("errored and invalidated samples stay as unknown, and a limit is a stop", async () => {
  const { episodes } = await readLog(inspectLog([
    scored({ match: "I" }, { error: { message: "lost" } }),
    scored({ match: "C" }, { invalidation: { author: "someone" } }),
    scored({ match: "I" }, { limit: { type: "token" } }),
  ]));
  assertFields(episodes[0], { outcome: "unknown", ending: "crashed" });
  assertFields(episodes[1], { outcome: "unknown", ending: undefined });
  assertFields(episodes[2], { outcome: "failure", ending: "stopped", stop_reason: "token_limit" });
});

Deno.test("Python's NaN is an unscored sample, and the same letters in a string are kept", async () => {
  const log = inspectLog([scored({ match: "@" }, { id: 'x\\":NaN' }), scored({ match: "C" }, { store: ["@@"] })]);
  const { column } = await readLog(JSON.stringify(log).replace('"@"', "NaN").replace('"@@"', "-Infinity"));
  assert.deepEqual(column("outcome"), ["unknown", "success"]);
  assert.equal(column("task_id")[0], 'x\\":NaN');
});

Deno.test("the first scorer gives the outcome unless --scorer names another, or a key of an object", async () => {
  const log = inspectLog([scored({ parts: { safe: 1, right: 0 }, exact: "I", fuzzy: "C" })]);
  const first = await readLog(log);
  assert.deepEqual(first.column("outcome"), ["failure"]);
  assert.match(first.notes, /outcomes come from the scorer exact/);
  assert.deepEqual((await readLog({ ...log, results: { headline: { scorer: "fuzzy" } } })).column("outcome"), [
    "success",
  ]);
  assert.deepEqual((await readLog(log, { grade: ["absent", "fuzzy"] })).column("outcome"), ["success"]);
  assert.deepEqual((await readLog(log, { grade: ["parts.safe"] })).column("outcome"), ["success"]);
  await assertRefused(
    readLog(log, { grade: ["absent"] }),
    /no scorer "absent"\nIt has: parts.safe, parts.right, exact/,
  );
});

Deno.test("a model's grade is a signal and no outcome, however the log shows that it is one", async () => {
  const [begin, call] = [{ event: "span_begin", type: "scorer", name: "judge", id: "s" }, { event: "model" }];
  const cases = [
    [scored({ model_graded_qa: "C" })],
    [{ scores: { judge: { value: "C", metadata: { grading: [] } } } }],
    [scored({ judge: "C" }, { events: [begin, call] })],
    [scored({ judge: "C" }, { events: [{ event: "step", action: "begin", type: "scorer", name: "judge" }, call] })],
    [scored({ judge: "C" }), { modelGraded: ["judge"] }],
  ];
  for (const [sample, options] of cases) {
    const { episodes: [episode], notes } = await readLog(inspectLog([sample]), options);
    assert.equal(episode.outcome, "unknown");
    assertFields(episode.signals[0], { value: 1, kind: "probability", name: "model_grade" });
    assert.match(notes, /stored as signals, not as outcomes[^]*import outcomes/);
  }
  const solverCall = scored({ judge: "C" }, { events: [call, begin, { event: "span_end", id: "s" }, call] });
  assert.deepEqual((await readLog(inspectLog([solverCall]))).column("outcome"), ["success"]);
  await assertRefused(readLog(inspectLog(cases[0]), { grade: ["model_graded_qa"] }), /never an outcome/);
});

Deno.test("a model's numeric grade only ranks, and a checker beside it still gives the outcome", async () => {
  const { episodes: [episode] } = await readLog(inspectLog([scored({ model_graded_fact: 7, match: "I" })]));
  assert.equal(episode.outcome, "failure");
  assertFields(episode.signals[0], { source: "model_graded_fact", value: 7, kind: "rank" });
});

Deno.test("tokens and cost are those of the model under test, not of its grader", async () => {
  const model_usage = {
    "toy/grader": { input_tokens: 900, output_tokens: 90, total_cost: 9 },
    "toy/m": { input_tokens: 10, output_tokens: 2, total_cost: 0.5 },
  };
  const { episodes } = await readLog(inspectLog([{ model_usage, total_time: 3 }, {}]));
  assertFields(episodes[0], { input_tokens: 10, output_tokens: 2, actual_cost: 0.5, currency: "USD", seconds: 3 });
  assertFields(episodes[1], { input_tokens: undefined, actual_cost: undefined });
});

Deno.test("log-probabilities give the probability of the answer and its mean per token", async () => {
  const content = [0.5, 0.8].map((p) => ({ token: "x", logprob: Math.log(p) }));
  const { episodes: [{ signals }] } = await readLog(inspectLog([{ output: { choices: [{ logprobs: { content } }] } }]));
  assertFields(signals[0], { source: "answer_probability", value: 0.4 });
  assertFields(signals[1], { source: "mean_logprob", value: Math.log(0.4) / 2, kind: "rank" });
});

Deno.test("runs differ in their ids, and share a route only when their settings are the same", async () => {
  const first = async (spec, config) => (await readLog(inspectLog([{}], spec, { plan: { config } }))).episodes[0];
  const runs = [
    await first({ eval_id: "a" }, { temperature: 0, max_connections: 5 }),
    await first({ eval_id: null, run_id: "b" }, { temperature: 0, max_connections: 50 }),
    await first({ eval_id: null, run_id: "b", task_id: "other" }, { temperature: 1 }),
  ];
  assert.equal(new Set(runs.map(({ episode_id }) => episode_id)).size, 3);
  assert.equal(runs[0].route, runs[1].route);
  assert.notEqual(runs[0].route, runs[2].route);
});

Deno.test("a sample that a retry copied from a failed log counts once", async () => {
  using tmp = scratch();
  const done = scored({ match: "C" }, { uuid: "u1" });
  tmp.write("1.json", JSON.stringify(inspectLog([done], {}, { status: "error", results: { total_samples: 2 } })));
  tmp.write("2.json", JSON.stringify(inspectLog([done, scored({ match: "I" }, { uuid: "u2" })], { eval_id: "e2" })));
  const { column, notes } = await read(inspect, tmp.dir);
  assert.deepEqual(column("task_id"), ["1", "2"]);
  assert.match(notes, /status error and holds 1 of 2 samples/);
});

Deno.test("all that shapes a run makes another route, and nothing else does", async () => {
  const routeOf = async (spec, sample = {}) => (await readLog(inspectLog([sample], spec))).episodes[0].route;
  const reply = { role: "assistant", content: "2" };
  const asking = (content) => ({ input: "1 + 1", messages: [{ role: "user", content }, reply] });
  const plain = await routeOf({});
  const others = [
    await routeOf({ model_args: { revision: "step100" } }),
    await routeOf({ model_base_url: "http://127.0.0.1:8001" }),
    await routeOf({ model_generate_config: { a_setting_of_the_future: 1 } }),
    await routeOf({ config: { token_limit: 5 } }),
    await routeOf({ model_roles: { critic: { model: "toy/c" } } }),
    await routeOf({ task_args: { seed: 1 } }),
    await routeOf({}, asking("Think hard. 1 + 1")),
  ];
  assert.equal(new Set([plain, ...others]).size, 8);
  const same = {
    model_args: { api_key: "x", device: "cpu" },
    model_generate_config: { seed: 7, cache: true, top_p: null },
    config: { epochs: 3, limit: 5, max_samples: 2, log_images: true, fail_on_error: false },
    model_roles: { grader: { model: "toy/g" } },
  };
  assert.equal(await routeOf(same, asking("1 + 1")), plain);
});

Deno.test("one id never stands for two questions, and a moved question keeps its task", async () => {
  using tmp = scratch();
  for (const [eval_id, inputs] of Object.entries({ a: "xy", b: "yxz", c: "w", d: "xx" })) {
    const log = inspectLog([...inputs].map((input) => ({ input, output: { completion: input } })), { eval_id });
    await importInto(tmp.store, inspect, tmp.write(`${eval_id}.json`, JSON.stringify(log)));
  }
  const tasks = await values(
    tmp.store,
    "select task_id, string_agg(run_id, '' order by run_id) from episodes group by 1 order by 1",
  );
  assert.match(tasks.join(" "), /^1,abdd 1#\w{8},c 2,ab 3,b$/);
  assert.equal((await importInto(tmp.store, inspect, tmp.dir)).batch, undefined);
});

Deno.test("a retry counts its copies once when the logs are imported one by one", async () => {
  using tmp = scratch();
  const done = scored({ match: "C" }, { uuid: "u1" });
  const logs = [inspectLog([done], {}, { status: "error" }), inspectLog([done, { uuid: "u2" }], { eval_id: "e2" })];
  for (const log of logs) await importInto(tmp.store, inspect, tmp.write("log.json", JSON.stringify(log)));
  assert.deepEqual(await values(tmp.store, "select run_id, task_id from episodes order by all"), [["e1", "1"], [
    "e2",
    "2",
  ]]);
});

Deno.test("agreement is the share of the other epochs with the same answer, whatever its case and spacing", async () => {
  const epochs = ["New York", " new  york", "Boston", ""].map((answer, index) => ({
    id: 1,
    epoch: index + 1,
    scores: { match: { value: "C", answer } },
  }));
  const { column } = await readLog(inspectLog([...epochs, { id: 2, output: { completion: "alone" } }]));
  assert.deepEqual(column("signals").map((signals) => signals?.[0].value), [0.5, 0.5, 0, undefined, undefined]);
  assertFields(column("signals")[0][0], { source: "agreement", kind: "rank" });
});

Deno.test("--tag keeps named metadata, under a name of the user's if need be", async () => {
  const log = inspectLog([{ metadata: { Level: 3, model: "x" } }, {}]);
  const { column, notes } = await readLog(log, { tag: ["metadata.Level", "author=model"] });
  assert.deepEqual(column("tags"), [{ level: "3", author: "x" }, undefined]);
  assert.match(notes, /1 of 2 samples: no value at metadata.Level/);
  await assertRefused(readLog(log, { tag: ["model"] }), /is taken[^]*--tag NAME=PATH/);
  await assertRefused(readLog(log, { tag: ["topic"] }), /no sample has a value at --tag "topic"[^]*"Level"/);
});
