import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { convincing, policyFor, register } from "../gate/support.ts";
import { importQa } from "../sql/decision_support.ts";
import { hasRealData, scratch } from "../support.ts";
import { add, answers, repeatedRuns, reportOf } from "./support.ts";

const headings = (markdown) => markdown.match(/(?<=^#{2,3} ).*/gm);
const opening = (markdown) => markdown.slice(0, markdown.indexOf("## Overview"));
const charts = (files) => Object.keys(files).filter((path) => path.startsWith("charts/"));

Deno.test("a store with outcomes only gets a report of its reliability", async () => {
  using tmp = scratch();
  await add(tmp.store, repeatedRuns({ model: "agent", actual_cost: 0.3, currency: "USD" }, 60, 30));
  const files = await reportOf(tmp);
  const markdown = files["report.md"];
  assert.deepEqual(headings(markdown), [
    ...["Findings, worst first", "Overview", "Task family: qa", "Monitor health", "Agent reliability"],
    ...["Adoption gate", "Where the figures come from", "What this does not prove"],
  ]);
  assert.match(opening(markdown), /one run succeeds in 75\.0%, all of 2 runs in 50\.0%/);
  assert.match(opening(markdown), /No confidence was logged/);
  // 120 runs at 0.30 bought 90 successes.
  assert.match(markdown, /\| 0\.4 \(.*\) \| USD \|/);
  assert.equal(charts(files).length, 1);
  assert.doesNotMatch(Object.values(files).join(), /NaN|undefined|\[object/);
});

Deno.test("forecasts without any outcome, and scores that only rank, claim no calibration", async () => {
  using tmp = scratch();
  const ranked = (value) => ({
    task_family: "ranked",
    signals: [{ source: "logprob", name: "s", value, kind: "rank" }],
  });
  await add(tmp.store, [
    ...answers({ task_family: "waiting" }, [0.9, 0, 0, 50]),
    ...answers(ranked(-0.5), [null, 100, 0]),
    ...answers(ranked(-7), [null, 0, 40]),
  ]);
  const files = await reportOf(tmp);
  assert.match(opening(files["report.md"]), /0 of 50 episodes have an outcome/);
  assert.match(opening(files["report.md"]), /answering from -0\.5 up keeps 71\.4%/);
  assert.doesNotMatch(opening(files["report.md"]), /calibrated|too high|too low/);
  assert.equal(charts(files).length, 1);
  assert.doesNotMatch(files[charts(files)[0]], /Reliability diagram/);
  assert.doesNotMatch(Object.values(files).join(), /NaN|undefined|\[object/);
});

Deno.test("the gate's result is a finding, and never more than a call for review", async () => {
  using tmp = scratch();
  await register(tmp.store, policyFor({ a: {}, b: {} }));
  await add(tmp.store, convincing("a"));
  assert.match(opening((await reportOf(tmp))["report.md"]), /Open.*insufficient to adopt.* in 1 of 2 task families/);
  await add(tmp.store, convincing("b"));
  assert.match(opening((await reportOf(tmp))["report.md"]), /Good.*eligible for human review; nothing was switched on/);
});

Deno.test("a large store keeps its problems on the page and every slice in the files", async () => {
  using tmp = scratch();
  const families = Array.from({ length: 30 }, (_, index) => `family-${index}`);
  await add(tmp.store, [
    ...families.flatMap((task_family) => answers({ task_family }, [0.5, 20, 20], [0.55, 1, 1])),
    ...answers({ task_family: "smallest-but-wrong" }, [0.99, 5, 30]),
  ]);
  const files = await reportOf(tmp, { target: 0.5 });
  const sections = (markdown) => headings(markdown).filter((text) => text.startsWith("Task family"));
  assert.equal(sections(files["report.md"]).length, 24);
  assert.ok(sections(files["report.md"]).includes("Task family: smallest-but-wrong"));
  assert.match(files["report.md"], /Only 24 of 31 task families have a section/);
  assert.equal(parse(files["tables/metrics_by_model.csv"], { columns: true }).length, 31);
  assert.equal(sections((await reportOf(tmp, { full: true }))["report.md"]).length, 31);
});

Deno.test("an empty store or impossible utilities are refused, and nothing is written", async () => {
  using tmp = scratch();
  await register(tmp.store, policyFor({ a: {}, b: {} }));
  await assert.rejects(reportOf(tmp), /holds no episodes/);
  await assert.rejects(reportOf(tmp, { withhold: 1, success: 0.9 }), /must rise in that order/);
  assert.ok(!existsSync(tmp.path("report")));
});

Deno.test("on the qa data, the opening finds what the analysis by hand found", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  await importQa(tmp.store);
  const unfolded = opening((await reportOf(tmp))["report.md"]).split(/^\d+ more findings/m)[0];
  // By hand, the interval holds 0.5 for 9 models; the report wants 30 errors before it says "near chance".
  assert.match(unfolded, /near chance.*stated_confidence on lsat_ar_test \(6 of 11 models\)/);
  assert.match(unfolded, /No threshold gets down.*stated_confidence on lsat_ar_test \(7 of 11 models\)/);
  assert.match(unfolded, /No abstention is needed.*stated_confidence on sciq_test \(10 of 11 models\)/);
  assert.match(
    unfolded,
    /chosen_token_confidence over stated_confidence for Meta-Llama-3.1-70B-Instruct on sciq_test: AUROC 0.88 against 0.63/,
  );
});
