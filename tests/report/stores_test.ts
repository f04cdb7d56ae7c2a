import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { checkGates } from "../../src/gate/mod.ts";
import { compose } from "../../src/report/compose.ts";
import { gateFindings } from "../../src/report/sections/gate.ts";
import { withStore } from "../../src/store/mod.ts";
import { convincing, policyFor, register } from "../gate/support.ts";
import { importQa } from "../sql/decision_support.ts";
import { hasRealData, scratch } from "../support.ts";
import { add, answers, evidenceOf, OPTIONS, plain, repeatedRuns, reportOf } from "./support.ts";

const headings = (markdown) => markdown.match(/(?<=^#{2,3} ).*/gm);
const opening = (markdown) => markdown.slice(0, markdown.indexOf("## Task families"));
const charts = (files) => Object.keys(files).filter((path) => path.startsWith("charts/"));

Deno.test("a store with outcomes only gets a report of its reliability", async () => {
  using tmp = scratch();
  await add(tmp.store, repeatedRuns({ model: "agent", actual_cost: 0.3, currency: "USD" }, 60, 30));
  const files = await reportOf(tmp);
  const markdown = files["report.md"];
  assert.deepEqual(headings(markdown), [
    ...["What to do next", "Findings, worst first", "Task families", "Task family: qa", "Models"],
    ...["Adoption gate", "Where the figures come from", "What this does not prove"],
  ]);
  assert.match(opening(markdown), /one run succeeds in 75\.0%, all of 2 runs in 50\.0%/);
  assert.match(opening(markdown), /no confidence was logged/);
  // 120 runs at 0.30 bought 90 successes.
  assert.match(markdown, /\| 0\.4 \(.*\) \| USD \|/);
  assert.match(markdown, /\| agent \| 1 \| 60 \| 75\.0% .*\n\| agent \| 2 \| 60 \| 75\.0% \| 50\.0%/);
  assert.deepEqual(charts(files).map((path) => path.split("-")[1]), ["repeats", "success"]);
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
  assert.match(plain(unproven.cases[0].text), /unproven meets every condition in 1 of 2 task families/);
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
  const evidence = await evidenceOf(tmp.store);
  const [brief, full] = [false, true].map((full) => Object.fromEntries(compose(evidence, { ...OPTIONS, full }).files));
  const sections = (files) => files["report.md"].split(/^###? /m).filter((text) => text.startsWith("Task family:"));
  const section = (files, family) => sections(files).find((text) => text.startsWith(`Task family: ${family}\n`));

  await t.step("keeps its problems on the page and every slice in the files", () => {
    assert.deepEqual([sections(brief).length, sections(full).length], [24, 31]);
    assert.ok(section(brief, "small-but-wrong") && !section(brief, "waiting"));
    assert.match(brief["report.md"], /Only 24 of 31 task families and 24 of 31 cases are shown/);
    assert.equal(parse(brief["tables/metrics_by_model.csv"], { columns: true }).length, 30);
  });

  await t.step("with 120 slices in a family, keeps the small problem among their rows", () => {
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
    const files = Object.fromEntries(compose({ ...evidence, results: crowded }, OPTIONS).files);
    assert.match(section(files, "ranked"), /\| culprit \(stated\) \| 35 \| \\\[miscalibrated.*?Only 25 of 120 rows/s);
  });

  await t.step("draws nothing for forecasts without an outcome", () => {
    assert.match(section(full, "waiting"), /50 episodes, none with an outcome/);
    assert.doesNotMatch(section(full, "waiting"), /charts\//);
    assert.doesNotMatch(Object.values(full).join(), /NaN|undefined|\[object/);
  });

  await t.step("draws what unknown outcomes allow around a success rate", () => {
    assert.match(section(full, "patchy"), /band: what unknown outcomes allow/);
  });

  await t.step("claims no calibration for a score that only ranks", () => {
    const chart = (family) =>
      full[charts(full).find((path) => path.startsWith(`charts/${family}`) && !path.includes("success"))];
    assert.match(section(full, "ranked"), /\| -0\.5 \| 71\.4% \(100 of 140\)/);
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

Deno.test("withheld and unresolved episodes are explained, and a threshold keeps one share", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...answers({ task_family: "deferred", control: "defer" }, [0.4, 10, 242]),
    ...answers({ task_family: "calls", model: "m" }, [0.96428571428, 400, 0], [0.7, 0, 0, 100]),
  ]);
  const files = await reportOf(tmp);
  assert.match(files["report.md"], /\| no model named \(stated\) \| 0 \(252 were withheld\) \|/);
  assert.match(files["report.md"], /\| 0\.964 \| 80\.0% \(400 of 500\) \|/);
  // The curve's plot runs from 40 to 264 pixels, so 80% is at 219.2; the resolved episodes alone would give 264.
  const curve = files[charts(files).find((path) => path.startsWith("charts/calls-stated"))];
  assert.match(curve, /<circle [^>]*cx="219\.20?"/);
  assert.match(curve, /<path [^>]*transform="translate\(219\.20?,/);
});

Deno.test("a few thin points do not stretch a curve's axis", async () => {
  using tmp = scratch();
  await add(tmp.store, answers({ model: "m" }, [0.99, 0, 1], [0.9, 490, 10], [0.8, 450, 50]));
  const files = await reportOf(tmp);
  const [, curve] = files[charts(files).find((path) => path.includes("stated"))].split("<desc>Risk-coverage");
  assert.deepEqual(curve.match(/(?<=>)\d+%(?=<)/g).slice(-5), ["0%", "5%", "10%", "15%", "20%"]);
});

Deno.test("--where narrows every figure, and is said", async () => {
  using tmp = scratch();
  await add(tmp.store, [
    ...answers({ model: "m", route: "old", tags: { level: "hard" } }, [0.9, 20, 20]),
    ...answers({ model: "m", route: "new", tags: { level: "easy" } }, [0.9, 99, 1]),
  ]);
  const [whole, easy] = [await reportOf(tmp), await reportOf(tmp, { where: "level = 'easy'" }, "easy")];
  assert.match(whole["report.md"], /Several routes are pooled[^]*\| m \| \*\*.* · 2 routes\)/);
  assert.match(whole["report.md"], /\| m \(stated\) \\\[2 routes\\\] \| 140 \|/);
  assert.match(
    easy["report.md"],
    /where level = 'easy' · undated · 100 episodes[^]*Trust as it is\*\* \(1\.0% wrong\)/,
  );
  assert.match(easy["report.md"], /metacog report --out report .* --where 'level = .*easy/);
  assert.doesNotMatch(easy["report.md"], /2 routes/);
  await assert.rejects(reportOf(tmp, { where: "level = 'none'" }, "none"), /no episode meets --where/);
});

Deno.test("on the qa data, the grid finds what the reference analysis found", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  await importQa(tmp.store);
  const markdown = (await reportOf(tmp))["report.md"];
  const grid = markdown.slice(0, markdown.indexOf("## What to do next")).match(/^\| .*\*\*.*/gm).map((row) =>
    row.split("|")
  );
  const among = (column, verdict) => grid.filter((row) => row[column].includes(verdict)).length;
  assert.equal(grid.length, 11);
  // Ten models need no abstention on SciQ, and no threshold rescues seven on LSAT.
  assert.deepEqual([among(6, "Trust as it is"), among(4, "Do not trust")], [10, 7]);
  assert.match(grid.find((row) => row[1].includes("claude-3-7"))[2], /Trust at ≥\s0\.98.*keeps 51%/);
  assert.match(
    markdown,
    /On sciq_test, Meta-Llama-3.1-70B-Instruct \(chosen_token_confidence over stated_confidence\): AUROC 0.88 against 0.63/,
  );
});
