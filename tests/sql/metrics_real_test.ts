import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { assertClose, hasRealData, metacog, query, realData, scratch } from "../support.ts";

const ignore = !hasRealData;
const csv = (...path) => parse(Deno.readTextFileSync(realData(...path)), { columns: true });

async function importTable(store, path, options) {
  const { code, stderr } = await metacog(["import", "table", realData(path), ...options.split(" "), "--store", store]);
  assert.equal(code, 0, stderr);
  return stderr;
}

/** `columns` gives, for each of our columns, the name that it has in the expected table. */
function assertFigures(row, expected, columns, what) {
  for (const [ours, theirs] of Object.entries(columns)) {
    assertClose(row[ours], expected[theirs] === "" ? null : Number(expected[theirs]), 1e-9, `${ours} of ${what}`);
  }
}

const FIGURES = {
  n: "n",
  n_success: "n_correct",
  success_rate: "accuracy",
  mean_confidence: "mean_confidence",
  brier: "brier",
  ece: "ece10",
  auroc: "auroc",
};

Deno.test("the 63 slices of 72,185 real answers match scikit-learn", { ignore }, async () => {
  using tmp = scratch();
  await importTable(
    tmp.store,
    "llm-confidence/qa/llm-confidence-correct.csv",
    "--confidence stated_confidence --confidence chosen_token_confidence --outcome correct " +
      "--task-family qset --model llm --task-id question_id",
  );
  const rows = JSON.parse(
    (await metacog(["sql", "from metrics_by_model", "--format", "json", "--store", tmp.store])).stdout,
  );
  const slices = csv("llm-confidence/qa/expected-all-rows.csv");
  const [deepseek] = await query(
    tmp.store,
    "from metrics_by_model_family where task_family = 'lsat_ar_test' and model_family = 'deepseek'",
  );
  // Its two models score 0.51 and 0.57.
  assert(deepseek.auroc > 0.79 && deepseek.auroc_within_models > 0.51 && deepseek.auroc_within_models < 0.57);
  assert.equal(deepseek.ranking_verdict, "insufficient_evidence");

  assert.deepEqual([rows.length, slices.length], [63, 63]);
  for (const slice of slices) {
    const what = [slice.signal, slice.qset, slice.llm].join();
    const row = rows.find((row) => [row.signal_source, row.task_family, row.model].join() === what);
    assertFigures(row, slice, { ...FIGURES, brier_skill: "brier_skill" }, what);
  }
  assert.deepEqual(
    new Set(rows.map((row) => row.model_family)),
    new Set(["claude", "deepseek", "gemini", "gpt", "llama"]),
  );
});

Deno.test("the wide board exam gives 14,400 episodes and each model's figures", { ignore }, async () => {
  using tmp = scratch();
  const said = await importTable(
    tmp.store,
    "llm-confidence/board-exam/merged_confidence_correctness_new.csv",
    "--confidence {model}_confidence --outcome {model}_correctness --scale 10 --missing cell_empty --missing no_confidence",
  );
  assert.match(said, /14400 added[^]*1926 without a confidence, 1 without an outcome/);
  const rows = await query(tmp.store, "from metrics_by_model");
  const models = csv("llm-confidence/board-exam/expected.csv");

  assert.equal(models.length, 48);
  assert.equal(rows.reduce((total, { n }) => total + n, 0), 12_474);
  for (const expected of models.filter(({ n }) => n > 0)) {
    const row = rows.find(({ model }) => model === expected.model);
    assertFigures(row, expected, { ...FIGURES, n_distinct: "distinct_values" }, expected.model);
  }
});

// Cacioli (2026), Metacognitive Profile Atlas 1.0.0, CC BY 4.0. Domains are in alphabetical order.
const PUBLISHED_AUROCS = {
  "GPT-5.4 mini": [0.7425, 0.7969, 0.5722, 0.7229, 0.7249, 0.6038],
  "Gemma 3 27B": [0.5972, 0.6743, 0.5689, 0.5896, 0.5980, 0.5276],
  "Haiku 4.5": [0.8400, 0.7202, 0.8046, 0.7933, 0.7058, 0.7275],
};

Deno.test("the 18 published MMLU AUROCs are reproduced to their last digit", { ignore }, async () => {
  using tmp = scratch();
  await importTable(
    tmp.store,
    "metad/llm_mmlu_confidence.csv",
    "--confidence confidence_percent --scale 100 --outcome correct --task-family domain --model model --task-id item_id",
  );
  const rows = await query(
    tmp.store,
    "select model, list(round(auroc, 4) order by task_family) as aurocs from metrics_by_model group by model",
  );
  assert.deepEqual(Object.fromEntries(rows.map(({ model, aurocs }) => [model, aurocs])), PUBLISHED_AUROCS);
});
