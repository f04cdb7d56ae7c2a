import assert from "node:assert/strict";
import { fitMonitor } from "../../src/monitor/mod.ts";
import { literal } from "../../src/store/quote.ts";
import { hasRealData, query, realData, scratch } from "../support.ts";
import { addRows, IS_FULL, show, uniform } from "./support.ts";

const ignore = !hasRealData;
const mean = (rows, name) => rows.reduce((sum, row) => sum + row[name], 0) / rows.length;
const numbered = (path) =>
  `select row_number() over () as line, * from read_csv(${
    literal(realData(path))
  }, nullstr = ['', 'NA'], sample_size = -1)`;
const QA = numbered("llm-confidence/qa/llm-confidence-correct.csv");
const signal = (name, kind) =>
  `{source: '${name}', name: '${name}', value: ${name}::double, kind: '${kind}', spread: null, repeats: null}`;
const known = (signals) => `[signal for signal in [${signals}] if signal.value is not null]`;

Deno.test("recalibration mends the 63 slices of real answers", { ignore }, async () => {
  using tmp = scratch();
  const sources = ["stated_confidence", "chosen_token_confidence"];
  await addRows(tmp.store, QA, {
    ...{ episode_id: "line::varchar", task_family: "qset", model: "llm", task_id: "question_id::varchar" },
    signals: known(sources.map((name) => signal(name, "probability"))),
    outcome: "if(correct, 'success', 'failure')",
  });
  const slices = [];
  for (const source of sources) {
    const result = await fitMonitor(tmp.store, { signals: [source], name: `fitted ${source}` });
    slices.push(...result.slices.filter(({ verdict }) => verdict !== "no_inputs"));
  }
  const worst = Math.max(...slices.filter(({ n }) => n >= 900).map(({ ece }) => ece));
  show({ before: mean(slices, "brier_before"), brier: mean(slices, "brier"), worst });
  assert.deepEqual([slices.length, mean(slices, "brier_before").toFixed(3)], [63, "0.177"]);
  assert.ok(mean(slices, "brier") <= 0.114 && worst <= 0.04);
});

Deno.test("the task's record tells Harbor's false claims from true ones", { ignore }, async () => {
  using tmp = scratch();
  await addRows(tmp.store, numbered("harbor/signals-all.csv"), {
    ...{ episode_id: "line::varchar", task_family: "'harbor'", task_id: "task", model: "model" },
    ...{ steps: "steps", calls: "calls", input_tokens: "input_tokens", output_tokens: "output_tokens" },
    ending: "if(done = 1, 'done', 'stopped')",
    signals: known(["errors", "repeats"].map((name) => signal(name, "feature"))),
    outcome: "case success when 1 then 'success' when 0 then 'failure' end",
  });
  const larger = (await fitMonitor(tmp.store)).slices.filter(({ model }) => !/-2b/i.test(model));
  show(larger.map(({ model, auroc, auroc_without_record }) => [model, auroc, auroc_without_record]));
  assert.deepEqual(larger.map(({ n }) => n), [103, 134, 226, 235, 326, 215]);
  assert.ok(mean(larger, "auroc") >= 0.87);
});

Deno.test("133 other agents show which of Gemini's claims can be trusted", { ignore }, async () => {
  using tmp = scratch();
  const files = ["gemini-3-pro.csv", "other-agents.csv.gz"].map((name) => numbered(`swe-bench-verified/${name}`));
  await addRows(tmp.store, files.join(" union all by name "), {
    ...{ episode_id: "model || task", task_family: "'swe-bench'", task_id: "task", model: "model" },
    ...{ ending: "ending", steps: "steps", output_tokens: "output_tokens" },
    outcome: "if(success = 1, 'success', 'failure')",
  });
  const { slices: [slice] } = await fitMonitor(tmp.store, { where: "model = 'gemini-3-pro'" });
  const [trust] = await query(tmp.store, "from trust where model = 'gemini-3-pro'");
  show(slice.auroc, slice.auroc_without_record, trust.coverage);
  assert.ok(slice.auroc >= 0.92 && slice.auroc_without_record >= 0.68);
  assert.ok(trust.signal_source === "fitted" && trust.coverage >= 0.45);
});

Deno.test("o3's confidence makes 100 labels go further", { ignore }, async () => {
  using tmp = scratch();
  await addRows(
    tmp.store,
    `select *, row_number() over (partition by seed order by ${uniform("seed", "line")}) as place
    from (${QA}), range(${IS_FULL ? 200 : 20}) seeds(seed) where qset = 'halu_eval_qa' and llm like 'o3%'`,
    {
      ...{ episode_id: "seed || '-' || line", task_family: "seed::varchar" },
      ...{ prediction_source: "'stated'", predicted_success: "stated_confidence" },
      outcome: "if(place <= 100, if(correct, 'success', 'failure'), null)",
    },
  );
  const [found] = await query(
    tmp.store,
    `select avg((success_rate_high - success_rate_low) / (labels_only_high - labels_only_low)) as width,
      avg(((success_rate_high - success_rate_low) / (labels_only_high - labels_only_low) <= 0.7)::integer) as narrow,
      avg((994 / 1991 between success_rate_low and success_rate_high)::integer) as covered
    from success_estimates_by(assume_random := true)`,
  );
  show(found);
  assert.ok(found.width <= 0.7 && found.covered >= 0.9);
});
