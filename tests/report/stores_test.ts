import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { compose } from "../../src/report/compose.ts";
import { writeReport } from "../../src/report/mod.ts";
import { distinctLabels } from "../../src/report/render/svg.ts";
import { policyFor, register } from "../gate/support.ts";
import { episodes } from "../sql/decision_support.ts";
import { scratch } from "../support.ts";
import { add, answers, evidenceOf, only, OPTIONS, repeatedRuns, reportOf } from "./support.ts";

const chartsIn = (files, word) =>
  Object.entries(files).filter(([path]) => path.startsWith("charts/") && path.includes(word)).map(([, svg]) => svg);

/** Two runs of each of 100 tasks. In the first `lucky` tasks one run stops without a claim, and the other succeeds. */
const retried = (fields, lucky) =>
  [1, 2].flatMap((trial) => {
    const run = (from, ending) => (i) => ({ ...fields, task_id: `t${from + i}`, trial, ending, output_tokens: 1000 });
    return [
      ...episodes(lucky, run(0, trial === 1 ? "stopped" : "done"), { actual: trial === 1 ? "failure" : "success" }),
      ...episodes(100 - lucky, run(lucky, "done"), { actual: "failure" }),
    ];
  });

Deno.test("the page of a large and uneven store", async (t) => {
  using tmp = scratch();
  const ranked = (value) => ({
    task_family: "ranked",
    signals: [{ source: "logprob", name: "s", value, kind: "rank" }],
  });
  const week = (task_family, day) => ({ task_family, observed_at: `2026-03-${day}T12:00:00Z` });
  await add(tmp.store, [
    ...Array.from({ length: 8 }, (_, at) => answers({ task_family: `family-${at}` }, [0.9, 36, 4], [0.95, 2, 0]))
      .flat(),
    ...answers({ task_family: "small-but-wrong" }, [0.99, 5, 30]),
    ...answers({ task_family: "waiting" }, [0.9, 0, 0, 50]),
    ...answers(ranked(-0.5), [null, 100, 0]),
    ...answers(ranked(-7), [null, 0, 40]),
    ...answers({ task_family: "calls", model: "m" }, [0.96428571428, 400, 0], [0.7, 0, 0, 100]),
    // Pooled, the AUROC is 0.8. Neither model beats chance.
    ...answers({ task_family: "kin", model: "llama-small" }, [0.2, 20, 80]),
    ...answers({ task_family: "kin", model: "llama-large" }, [0.8, 80, 20]),
    ...answers(week("one-point", "02"), [0.9, 40, 4]),
    ...answers(week("one-point", "23"), [0.9, 0, 0, 9]),
    ...answers(week("untested", "02"), [0.9, 8, 7]),
    ...answers(week("untested", "23"), [0.9, 12, 1]),
    ...repeatedRuns({ task_family: "priced", model: "agent", actual_cost: 0.3, currency: "USD" }, 60, 30),
    ...retried({ task_family: "retries", model: "lucky" }, 60),
    ...retried({ task_family: "retries", model: "unlucky" }, 1),
  ]);
  const evidence = await evidenceOf(tmp.store);
  const filesOf = (results, full = false) =>
    Object.fromEntries(compose({ ...evidence, results }, { ...OPTIONS, full }));
  const of = (family) => filesOf(only(evidence.results, family));
  const warnings = [];
  const { warn } = console;
  console.warn = (message) => warnings.push(message);
  const [brief, full] = [filesOf(evidence.results), filesOf(evidence.results, true)];
  console.warn = warn;

  await t.step("keeps its problems on the page, every signal in the files, and says what it left out", () => {
    assert.equal(chartsIn(brief, "small-but-wrong").length, 1);
    assert.match(brief["report.md"], /Charts are drawn for 12 of the 16 task families/);
    assert.doesNotMatch(full["report.md"], /Charts are drawn for/);
    assert.equal(parse(brief["tables/metrics_by_model.csv"], { columns: true }).length, 16);
  });

  await t.step("has no warning of a library, and no gap in its words", () => {
    assert.deepEqual(warnings, []);
    assert.doesNotMatch(Object.values(full).join().replace(/base64,[^"]*/g, ""), /⚠|NaN|undefined|\[object/);
  });

  await t.step("lists ten of the wrong answers, and all of them in the file", () => {
    const wrong = parse(brief["tables/confident_failures.csv"], { columns: true });
    // 8 × 4 + 30 + 40 + 100 + 4 + 8 + 30 + 80 + 198.
    assert.equal(new Set(wrong.map(({ episode_id }) => episode_id)).size, 522);
    assert.match(brief["report.md"], /These are 10 of 522\./);
    assert.doesNotMatch(brief["report.md"], /metacog show/, "these episodes have no log to read");
  });

  await t.step("draws reliability by model family, with the AUROC within its models", () => {
    const [chart, ...others] = chartsIn(of("kin"), "reliability");
    assert.match(chart, />llama<[^]*n = 200[^]*AUROC 0\.50 within 2 models/);
    assert.deepEqual(others, []);
  });

  await t.step("claims no calibration for a score that only ranks, and draws nothing without an outcome", () => {
    assert.deepEqual([chartsIn(of("ranked"), "reliability").length, chartsIn(of("ranked"), "risk").length], [0, 1]);
    assert.deepEqual(chartsIn(of("waiting"), ""), []);
  });

  await t.step("puts a threshold at the share of the episodes that it keeps", () => {
    const files = of("calls");
    assert.match(files["report.md"], /≥\s0\.964 keeps 80%\)/);
    // The plot runs from 34 to 156 pixels, so 80% is at 131.6; the resolved episodes alone would give 156.
    assert.match(chartsIn(files, "risk")[0], /<circle [^>]*cx="131\.60?"[^]*<path [^>]*translate\(131\.60?,/);
  });

  await t.step("says nothing of change over one point, nor that nothing changed where no test was possible", () => {
    assert.deepEqual(chartsIn(of("one-point"), "drift"), []);
    assert.match(chartsIn(of("untested"), "drift")[0], /<title>untested, week by week ·/);
  });

  await t.step("gives the cost of a success", () => {
    // 120 runs at 0.30 bought 90 successes.
    assert.match(of("priced")["report.md"], /\| agent \| 120 \| 60 \| 75\.0% .*\| 0\.4 \(.*\) \| USD \|/);
  });

  await t.step("tells a policy's gain that is shown from one that is not", () => {
    const files = of("retries");
    assert.match(files["report.md"], /\. lucky until it answers.*efficient.*\| 60\.0% .*\[shown\\\] \+30\.0/);
    assert.match(files["report.md"], /\. unlucky until it answers[^|]* times \| .*\[not shown\\\] \+0\.5/);
    assert.match(files["report.md"], /not corrected for the \d+ comparisons/);
    assert.match(chartsIn(files, "policies")[0], /Output tokens per task/);
  });
});

Deno.test("labels that are cut short stay distinct", () => {
  const names = ["Meta-Llama-3.1-70B-Instruct-Turbo", "Meta-Llama-3.1-8B-Instruct-Turbo", "gpt-4o"];
  const [large, small, short] = distinctLabels(names, 20);
  assert.deepEqual([large.includes("70B"), small.includes("8B"), short], [true, true, "gpt-4o"]);
  assert.ok(large.length <= 20);
});

Deno.test("an empty store or impossible utilities are refused, and nothing is written", async () => {
  using tmp = scratch();
  await register(tmp.store, policyFor({ a: {}, b: {} }));
  await assert.rejects(reportOf(tmp), /holds no episodes/);
  await assert.rejects(reportOf(tmp, { withhold: 1, success: 0.9 }), /must rise in that order/);
  assert.ok(!existsSync(tmp.path("report")));
});

Deno.test("--where and --target reach every figure, and the answer comes before the rest", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...answers({ model: "m", route: "old", tags: { level: "hard" } }, [null, 20, 20]),
    ...answers({ model: "m", route: "new", tags: { level: "easy" } }, [null, 90, 10]),
  ]);
  const steps = [];
  await writeReport(tmp.store, tmp.path("easy"), { where: "level = 'easy'", target: 0.3 }, {
    onAnswer: () => steps.push("answer"),
    withProgress: (text, work) => (steps.push(text), work()),
  });
  assert.deepEqual(steps.slice(1), ["answer", "Writing the report"]);
  const markdown = Deno.readTextFileSync(tmp.path("easy/report.md"));
  assert.match(
    markdown,
    /where level = 'easy' · undated · 100 episodes[^]*\| 10 of 100 \|.*Trust as it is[^]*at most 30%/,
  );
  assert.match(markdown, /metacog report --out report .* --where "level = .easy/);
  assert.doesNotMatch(markdown, /routes are pooled/);
  await assert.rejects(reportOf(tmp, { where: "level = 'none'" }, "none"), /no episode meets --where/);
});
