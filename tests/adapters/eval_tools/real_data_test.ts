import assert from "node:assert/strict";
import { inspect } from "../../../src/adapters/inspect/mod.ts";
import { lmEval } from "../../../src/adapters/lm_eval/mod.ts";
import { promptfoo } from "../../../src/adapters/promptfoo/mod.ts";
import { tauBench } from "../../../src/adapters/tau_bench/mod.ts";
import { assertClose, hasRealData, query, realData, scratch } from "../../support.ts";
import { assertFields, importInto, read, values } from "./support.ts";

const realTest = (name, fn) => Deno.test({ name, ignore: !hasRealData, fn });

realTest("real Inspect logs give the counts, accuracy and tokens of their headers", async () => {
  using tmp = scratch();
  const llama = "azureai/Meta-Llama-3-1-405B-Instruct-jqf";
  const expected = {
    "mmlu-gpt-4.eval": ["openai/gpt-4", 285, 223, 0, 0.782456, 40623, 1601],
    "two-epochs.eval": [llama, 4, 3, 0, 0.75, 252, 6],
    "two-epochs-zstd-chunked.eval": [llama, 4, 3, 0, 0.75, 252, 6],
    "unscored.eval": ["openai/gpt-4o-mini", 10, 0, 10, null, 620, 20],
    "popularity.json": ["openai/gpt-4o-mini", 3, 2, 0, 0.666667, 192, 6],
    "arc-qwen.json": ["ollama/qwen2.5:0.5b", 3, 1, 0, 0.333333, 359, 526],
  };
  assert.equal((await importInto(tmp.store, inspect, realData("inspect"))).episodesAdded, 285 + 4 + 10 + 3 + 3);
  const rows = await query(tmp.store, "from agent_reliability_by(['run_id'])");
  for (const [file, [model, n_runs, n_accepted, n_unknown, pass_1, ...tokens]] of Object.entries(expected)) {
    const { column } = await read(inspect, realData("inspect", file));
    const row = rows.find(({ run_id }) => run_id === column("run_id")[0]);
    assertFields(row, { model, n_runs, n_accepted, n_unknown, n_mixed: 0, pass_1, false_done_rate: null });
    assert.deepEqual(["input_tokens", "output_tokens"].map((field) => column(field).reduce((a, b) => a + b)), tokens);
  }
  assert.deepEqual(await values(tmp.store, "select model, pass_hat_k from pass_k where k = 2 and n > 0"), [[
    llama,
    0.5,
  ]]);
  assert.deepEqual(await values(tmp.store, "select signal_source, count(*) from forecasts group by all"), [[
    "agreement",
    4,
  ]]);
  assert.deepEqual(
    await values(tmp.store, "select distinct model_family from episodes order by 1"),
    [["gpt"], ["llama"], ["qwen"]],
  );
  const { episodes } = await read(inspect, realData("inspect/mmlu-gpt-4.eval"), { taskFamily: "subject" });
  const subjects = Map.groupBy(episodes, ({ task_family }) => task_family);
  assert.deepEqual([...subjects.values()].map(({ length }) => length), Array(57).fill(5));
});

realTest("real lm-eval runs give the accuracy of their results files, and the reference calibration", async () => {
  using tmp = scratch();
  await importInto(tmp.store, lmEval, realData("lm-eval"));
  const [runs, metrics] = [
    await query(tmp.store, "from agent_reliability"),
    await query(tmp.store, "from metrics_by_source"),
  ];
  const expected = {
    stereotype_classification: [609, 0.551724, 0.258368, 0.063883, 0.463544],
    negotiationtom_belief: [20, 0.45, 0.522082, 0.533271, 0.909091],
    negotiationtom_desire: [20, 0.6, 0.346911, 0.336339, 0.661458],
    asdiv: [50, 0.92],
    math_perturbed_full: [10, 0],
  };
  for (const [task, [n_runs, pass_1, brier, ece, auroc]] of Object.entries(expected)) {
    assertFields(runs.find(({ task_family }) => task_family === task), { n_runs, pass_1 });
    const row = metrics.find(({ task_family }) => task_family === task);
    if (brier === undefined) {
      assert.equal(row, undefined);
      continue;
    }
    assertFields(row, { brier, ece });
    assertClose(row.auroc, auroc, n_runs === 20 ? 1e-6 : 1e-3, "auroc");
    if (n_runs === 20) {
      assertFields(row, { n_distinct: 7, verdict: "insufficient_evidence", ranking_verdict: "insufficient_evidence" });
    }
  }
  assert.deepEqual(await values(tmp.store, "select count(*) from forecasts where p = 0.5"), [[59]]);
  assert.deepEqual(
    await values(tmp.store, "select distinct model from episodes order by 1"),
    [["Qwen/Qwen3-8B"], ["generative"], ["meta-llama/Meta-Llama-3-8B"], ["meta-llama/Meta-Llama-3-8B-Instruct"]],
  );
});

realTest("real tau-bench runs give the published pass^k and cost", async () => {
  using tmp = scratch();
  await importInto(tmp.store, tauBench, realData("tau-bench"));
  const [claude, gpt] = await query(tmp.store, "from agent_reliability");
  const passes = await query(tmp.store, "from pass_k");
  assert.deepEqual(passes.map(({ k, n_tasks }) => [k, n_tasks]), [[1, 50], [1, 50], [2, 50], [3, 50], [4, 50]]);
  [[0.42, 0.42], [0.273333, 0.566667], [0.22, 0.66], [0.2, 0.72]].forEach(([pass_hat_k, pass_at_k], index) =>
    assertFields(passes[index + 1], { model: "gpt-4o", task_family: "airline", pass_hat_k, pass_at_k })
  );
  assertFields(gpt, { n_runs: 200, n_accepted: 84, n_no_claim: 5, false_done_rate: null, cost_per_accepted: null });
  assertFields(claude, { model: "claude-sonnet-4-5", n_accepted: 36, pass_1: 0.72, false_done_rate: null });
  assertFields(claude, { mean_cost: 0.28886496, total_cost: 14.443248, cost_per_accepted: 0.401201 });
  assert.deepEqual(
    await values(
      tmp.store,
      "select model, control, stop_reason, count(*), sum(y) from episodes group by all order by all",
    ),
    [
      ["claude-sonnet-4-5", "escalate", "user_stop", 18, 15],
      ["claude-sonnet-4-5", "proceed", "user_stop", 32, 21],
      ["gpt-4o", "escalate", "transfer", 48, 35],
      ["gpt-4o", "proceed", "max_steps", 5, 0],
      ["gpt-4o", "proceed", "user_stop", 147, 49],
    ],
  );
  const solved = "select sum(y) as s from episodes where model = 'gpt-4o' group by task_id";
  assert.deepEqual(
    (await values(tmp.store, `select count(*) from (${solved}) group by s order by s`)).flat(),
    [14, 12, 10, 4, 10],
  );
  const [simulator] = await query(
    tmp.store,
    "select count(*) n, sum(value) usd from signals where model = 'gpt-4o' and name = 'cost_usd'",
  );
  assertFields(simulator, { n: 195, usd: 0.50315 }, 1e-5);
  assert.deepEqual(
    await values(
      tmp.store,
      "select name, sum(value) from signals where model = 'gpt-4o' and source = 'trajectory' group by all order by all",
    ),
    [["repeated_calls", 27], ["tool_calls", 1164], ["tool_errors", 73]],
  );
  assert.deepEqual(await values(tmp.store, "select sum(steps) from episodes where model = 'gpt-4o'"), [[2454]]);
});

realTest("real promptfoo output gives its own counts, and pass^k with the error as unknown or failed", async () => {
  using tmp = scratch();
  await importInto(tmp.store, promptfoo, realData("promptfoo"), { confidence: ["metadata.confidence"] });
  const [stub, translate] = await query(tmp.store, "from agent_reliability");
  assertFields(
    translate,
    { n_runs: 2, n_accepted: 0, n_unknown: 0, total_cost: 0.0000189, cost_per_accepted: null },
    1e-12,
  );
  assertFields(stub, { n_runs: 9, n_accepted: 6, n_unknown: 1, total_cost: 0.008, pass_1: 7 / 9, pass_1_min: 2 / 3 });
  assert.deepEqual(
    await values(
      tmp.store,
      "select sum(y), count(y) from episodes where model = 'local-stub' group by task_id order by all",
    ),
    [[1, 3], [2, 2], [3, 3]],
  );
  const pairs = await query(tmp.store, "from pass_k where k = 2");
  assert.equal(pairs.length, 1);
  assertFields(pairs[0], { model: "local-stub", pass_hat_k: 2 / 3, pass_hat_k_min: 4 / 9 });
  assertFields((await query(tmp.store, "from metrics_by_source"))[0], { n: 8, brier: 0.19, ece: 0.05, auroc: 0.5 });
});
