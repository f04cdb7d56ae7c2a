import assert from "node:assert/strict";
import { lmEval } from "../../../src/adapters/lm_eval/mod.ts";
import { assertClose, scratch } from "../../support.ts";
import { assertFields, assertRefused, read, sampleFile } from "./support.ts";

const TIME = "2026-03-02T09-00-00.000001";
const choices = (...logLikelihoods) => ({ filtered_resps: logLikelihoods.map((value) => [`${value}`, "False"]) });
const lines = (rows) => rows.map((row, doc_id) => JSON.stringify({ doc_id, filtered_resps: ["x"], ...row })).join("\n");

async function readRun(rows, { results, ...options } = {}) {
  using tmp = scratch();
  tmp.write(`org__m/samples_my_task_${TIME}.jsonl`, lines(rows));
  if (results) tmp.write(`org__m/results_${TIME}.json`, JSON.stringify(results));
  return await read(lmEval, tmp.dir, options);
}

Deno.test("a multiple-choice confidence is the chosen option's share of the likelihood", async () => {
  const { episodes, column } = await read(lmEval, sampleFile("lm_eval"));
  [0.75, 0.8, 0.9, 0.5].forEach((p, index) => assertClose(episodes[index].predicted_success, p));
  assert.deepEqual(column("outcome"), ["success", "failure", "success", "failure"]);
  assertFields(episodes[3], { task_family: "toy_quiz", model: "example/toy-model", task_id: "3", route: "0-shot" });
  const viaResults = await read(lmEval, sampleFile("lm_eval/example__toy-model", `results_${TIME}.json`));
  assert.deepEqual(viaResults.episodes, episodes);
});

Deno.test("very small and infinite log-likelihoods give a confidence, and NaN gives none", async () => {
  const rows = [choices(-2000, -2000), choices(-1, "-inf"), choices(-1, "nan")].map((row) => ({ ...row, acc: 1 }));
  const { column, notes } = await readRun(rows);
  assert.deepEqual(column("predicted_success"), [0.5, 1, undefined]);
  assert.deepEqual([column("model")[0], column("task_family")[0]], ["org/m", "my_task"]);
  assert.match(notes, /no results file beside it/);
});

Deno.test("the probability of the gold answer is never a confidence", async () => {
  const results = { configs: { my_task: { output_type: "loglikelihood" } } };
  const runs = [
    await readRun([{ ...choices(-0.1), acc: 1 }]),
    await readRun([{ ...choices(-0.1, -3), acc: 1 }], { results }),
    await readRun([{ exact_match: 1 }]),
  ];
  for (const { episodes } of runs) assertFields(episodes[0], { predicted_success: undefined, outcome: "success" });
});

Deno.test("acc_norm is paired with a confidence that is normalised by length", async () => {
  const row = { ...choices(-2, -4), arguments: { a: { arg_1: " x" }, b: { arg_1: " wxyz" } }, acc: 0, acc_norm: 1 };
  assertFields((await readRun([row])).episodes[0], { outcome: "failure", predicted_success: 1 / (1 + Math.exp(-2)) });
  const { episodes: [normalised] } = await readRun([row], { grade: ["acc_norm"] });
  assertFields(normalised, { outcome: "success", predicted_success: 1 / (1 + Math.exp(-1)) });
  await assertRefused(readRun([row], { grade: ["f1"] }), /no metric "f1".*\nIt has: acc, acc_norm/);
});

Deno.test("the extra requests for mutual information are not taken for choices", async () => {
  const { column } = await readRun([{ ...choices(-1, -1, -0.1, -9), acc: 1, acc_mutual_info: 0 }]);
  assert.deepEqual(column("predicted_success"), [0.5]);
});

Deno.test("a graded share has no confidence, and a metric that is not pass-or-fail gives no outcome", async () => {
  const shares = await readRun([{ ...choices(-1, -2), acc: 0.3 }, { ...choices(-1, -2), acc: 1 }]);
  assert.deepEqual(shares.column("predicted_success"), [undefined, undefined]);
  const { column, notes } = await readRun([{ word_perplexity: [-9, 4], judge: true }], { modelGraded: ["judge"] });
  assert.deepEqual(column("outcome"), ["unknown"]);
  assert.match(notes, /unknown until --metric[^]*Model-graded scores \(judge\)/);
});

Deno.test("filters of one answer are neither pooled nor counted as repeats", async () => {
  const rows = [{ doc_id: 0, filter: "strict", exact_match: 0 }, { doc_id: 0, filter: "flexible", exact_match: 1 }];
  const { column } = await readRun(rows);
  assert.deepEqual(column("task_family"), ["my_task/strict", "my_task/flexible"]);
  assert.deepEqual(column("route"), ["strict", "flexible"]);
  const unnamed = await readRun(rows.map(({ filter: _, ...row }) => row));
  assert.equal(new Set(unnamed.column("episode_id")).size, 2);
});

Deno.test("runs differ by time, by their answers at one time, or by content once renamed", async () => {
  using tmp = scratch();
  for (const name of [`a__m/samples_t_${TIME}`, `b__m/samples_t_${TIME}`, "a__m/samples_t_2026-04-01T00-00-00"]) {
    tmp.write(`${name}.jsonl`, lines([{ resps: [name[0]], acc: 1 }]));
  }
  for (const answer of ["x", "y"]) {
    tmp.write(`${answer}/samples_t.jsonl`, lines([{ filtered_resps: [answer], acc: 1 }]));
  }
  assert.equal(new Set((await read(lmEval, tmp.dir)).column("episode_id")).size, 5);
});

Deno.test("a file that ends early at a line break is noticed from its results file", async () => {
  const { notes } = await readRun([{ acc: 1 }], { results: { "n-samples": { my_task: { effective: 3 } } } });
  assert.match(notes, /looks cut off: it has 1 of the 3 documents/);
});

Deno.test("logits, and the zeros of a server without log-probabilities, give no confidence", async () => {
  const { column, notes } = await readRun(
    [choices(1.7, -1), choices(0, 0), choices(0, -9999)].map((row) => ({ ...row, acc: 1 })),
  );
  assert.deepEqual(column("predicted_success"), [undefined, undefined, 1]);
  assert.match(notes, /2 of 3 samples: a log-probability/);
});

Deno.test("all that shapes a run makes another route, and nothing else does", async () => {
  const routeOf = async (results, row) => (await readRun([{ acc: 1, ...row }], { results })).episodes[0].route;
  const config = (model_args, more) => ({ config: { model_args, ...more } });
  const plain = await routeOf(config("pretrained=m"));
  const others = [
    await routeOf(config("pretrained=m,dtype=int8")),
    await routeOf(config("pretrained=m", { gen_kwargs: "temperature=1" })),
    await routeOf({ ...config("pretrained=m"), chat_template: "{{ messages }}" }),
    await routeOf({ ...config("pretrained=m"), configs: { my_task: { doc_to_text: "Q: {{q}}" } } }),
    await routeOf(config("pretrained=m"), { prompt_hash: "ab" }),
  ];
  assert.equal(new Set([plain, ...others]).size, 6);
  assert.equal(
    await routeOf(config({ pretrained: "m", device: "cpu" }, { batch_size: 8, limit: 5, random_seed: 1 })),
    plain,
  );
});

Deno.test("a figure that the samples do not add up to is reported", async () => {
  const withFigure = async (value) =>
    (await readRun([{ acc: 1 }], { results: { results: { my_task: { "acc,none": value } } } })).notes;
  assert.match(await withFigure(0.5), /lm-eval's acc .* is 0.5, and metacog's pass_1 is 1\. The samples do not add up/);
  assert.doesNotMatch(await withFigure(1), /lm-eval's acc/);
});
