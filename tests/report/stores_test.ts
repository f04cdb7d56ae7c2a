import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { checkGates } from "../../src/gate/mod.ts";
import { reportFiles } from "../../src/report/compose.ts";
import { readResults } from "../../src/report/queries.ts";
import { gateFindings } from "../../src/report/sections/gate.ts";
import { withStore } from "../../src/store/mod.ts";
import { convincing, policyFor, register } from "../gate/support.ts";
import { importQa } from "../sql/decision_support.ts";
import { hasRealData, scratch } from "../support.ts";
import { add, answers, OPTIONS, plain, repeatedRuns, reportOf } from "./support.ts";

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
  assert.doesNotMatch(files[charts(files)[0]], /band:/);
  assert.doesNotMatch(Object.values(files).join(), /NaN|undefined|\[object/);
});

Deno.test("the gate's result is a finding, and never more than a call for review", async () => {
  using tmp = scratch();
  await register(tmp.store, policyFor({ a: {}, b: {} }, { name: "proven" }));
  await register(tmp.store, policyFor({ a: {}, c: {} }, { name: "unproven" }));
  await add(tmp.store, [...convincing("a"), ...convincing("b")]);
  const [proven, unproven] = gateFindings(await withStore(tmp.store, checkGates));
  assert.deepEqual([proven.level, unproven.level], ["good", "open"]);
  assert.match(proven.headline, /eligible for human review; nothing was switched on/);
  assert.match(plain(unproven.evidence), /unproven meets every condition in 1 of 2 task families/);
});

Deno.test("a large and uneven store", async (t) => {
  using tmp = scratch();
  const families = Array.from({ length: 27 }, (_, index) => `family-${index}`);
  const ranked = (value) => ({
    task_family: "ranked",
    signals: [{ source: "logprob", name: "s", value, kind: "rank" }],
  });
  await add(tmp.store, [
    ...families.flatMap((task_family) => answers({ task_family }, [0.9, 36, 4], [0.95, 2, 0])),
    ...answers({ task_family: "small-but-wrong" }, [0.99, 5, 30]),
    ...answers({ task_family: "waiting" }, [0.9, 0, 0, 50]),
    ...answers({ task_family: "patchy" }, [null, 40, 2, 60]),
    ...answers(ranked(-0.5), [null, 100, 0]),
    ...answers(ranked(-7), [null, 0, 40]),
  ]);
  const evidence = await withStore(
    tmp.store,
    async (db) => ({ snapshot: db.snapshot, gates: [], ...await readResults(db, OPTIONS) }),
  );
  const [brief, full] = [false, true].map((full) => Object.fromEntries(reportFiles(evidence, { ...OPTIONS, full })));
  const sections = (files) => files["report.md"].split(/^## /m).filter((text) => text.startsWith("Task family"));
  const section = (files, family) => sections(files).find((text) => text.startsWith(`Task family: ${family}\n`));

  await t.step("keeps its problems on the page and every slice in the files", () => {
    assert.deepEqual([sections(brief).length, sections(full).length], [24, 31]);
    assert.ok(section(brief, "small-but-wrong") && !section(brief, "waiting"));
    assert.match(brief["report.md"], /Only 24 of 31 task families have a section/);
    assert.equal(parse(brief["tables/metrics_by_model.csv"], { columns: true }).length, 30);
  });

  await t.step("with 120 slices in a family, folds its tables and keeps the small problem among their rows", () => {
    const { results } = evidence;
    const renamed = (rows, from, model) =>
      rows.filter((row) => row.task_family === from).map((row) => ({ ...row, task_family: "ranked", model }));
    const crowded = Object.fromEntries(
      Object.entries(results).map(([table, rows]) => [
        table,
        table === "task_families" ? rows : [
          ...rows,
          ...Array.from({ length: 118 }, (_, index) => renamed(rows, "family-0", `fine-${index}`)).flat(),
          ...renamed(rows, "small-but-wrong", "culprit"),
        ],
      ]),
    );
    const files = Object.fromEntries(reportFiles({ ...evidence, results: crowded }, OPTIONS));
    assert.match(section(files, "ranked"), /\| culprit \(stated\) \| 35 \| \\\[miscalibrated.*?Only 60 of 120 rows/s);
    assert.deepEqual([files, brief].map((own) => own["report.html"].includes("Tables and charts")), [true, false]);
  });

  await t.step("draws nothing for forecasts without an outcome", () => {
    assert.match(section(full, "waiting"), /0 of 50 episodes have an outcome/);
    assert.doesNotMatch(section(full, "waiting"), /charts\//);
    assert.doesNotMatch(Object.values(full).join(), /NaN|undefined|\[object/);
  });

  await t.step("draws what unknown outcomes allow around a success rate", () => {
    assert.match(section(full, "patchy"), /band: what unknown outcomes allow/);
  });

  await t.step("claims no calibration for a score that only ranks", () => {
    const chart = (family) => full[charts(full).find((path) => path.startsWith(`charts/${family}`))];
    assert.match(section(full, "ranked"), /answering from -0\.5 up keeps 71\.4%/);
    assert.doesNotMatch(section(full, "ranked"), /\| ECE|Brier/);
    assert.match(section(full, "small-but-wrong"), /\| ECE/);
    assert.doesNotMatch(chart("ranked"), /Reliability diagram/);
    assert.match(chart("small"), /Reliability diagram/);
  });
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
