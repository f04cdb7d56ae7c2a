import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { writeDemoBatch } from "../../fixtures/demo_batch.ts";
import { hasRealData, metacog, query, realData, scratch } from "../support.ts";

const rowsOf = ({ stdout }) => parse(stdout, { columns: true });

Deno.test("a review with sheets, on the demo's batch", async (t) => {
  using dir = scratch();
  const run = (...args) => metacog([...args, "--store", dir.store]);
  const status = async () => JSON.parse((await run("review", "--status", "--format", "json")).stdout)[0];
  const isFalse = ({ source }) => {
    const text = Deno.readTextFileSync(source.replace(/result.json$/, "agent/trajectory.json"));
    return /looks unrelated|seems flaky/.test(text);
  };
  const label = async (rows, labelOf = (row) => (isFalse(row) ? "wrong" : "right")) => {
    const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values({ ...row, outcome: labelOf(row) }))];
    return await run("import", "outcomes", dir.write("sheet.csv", lines.join("\n")));
  };
  writeDemoBatch(dir.path("runs"));
  await run("import", "auto", dir.path("runs"));

  await t.step("--budget lists the likeliest false claims, and certifies nothing", async () => {
    const result = await run("review", "--budget", "10%");
    const rows = rowsOf(result);
    assert.ok(rows.length === 15 && rows.filter(isFalse).length >= 12);
    assert.match(result.stderr, /Expect about \d+ false ones, against \d+ in a random pick/);
    assert.match((await label(rows, () => "wrnog")).stderr, /must be right, wrong or cannot tell, found "wrnog"/);
    const imported = await label(rows, (row) => (row === rows[0] ? "Cannot tell" : isFalse(row) ? "wrong" : "right"));
    assert.match(imported.stderr, /^Review 1 .* You checked 15 of 150 .* Nothing can be said yet about the other 135/m);
    assert.match((await run("show", rows[0].episode_id)).stdout, /^ {2}cannot tell \(human_decision\)$/m);
    const { n_claims, n_reviewed, n_cannot_tell, max_false_left } = await status();
    assert.deepEqual([n_claims, n_reviewed, n_cannot_tell, max_false_left], [150, 15, 1, 135]);
    assert.deepEqual(await query(dir.store, "select count(y)::integer as n from episodes"), [{ n: 14 }]);
    const early = await run("review", "--accepted");
    assert.ok(early.code === 1 && rowsOf(early).every(({ outcome }) => outcome === "success"));
  });

  await t.step("--next and sample give the same columns, and the review ends with a certificate", async () => {
    let rows = rowsOf(await run("review", "--next", "40"));
    await run("sample", "--n", "1", "--out", dir.path("sample.csv"));
    assert.deepEqual(Deno.readTextFileSync(dir.path("sample.csv")).split("\n")[0].split(","), Object.keys(rows[0]));
    assert.ok(rows[0].observed_at.startsWith("2026-03-2") && rows[0].task_id && rows[0].model === "eager-toy");
    for (; rows.length; rows = rowsOf(await run("review", "--next", "40"))) await label(rows);
    const [accepted, { n_reviewed, n_false_found }] = [await run("review", "--accepted"), await status()];
    assert.ok(accepted.code === 0 && n_reviewed < 110);
    assert.equal(rowsOf(accepted).length, 150 - n_false_found);
    assert.match(accepted.stderr, /at most \d+ of the other \d+ are false, so at most (10|\d(\.\d)?)% of what/);
    assert.doesNotMatch(accepted.stderr, /--accepted/);
  });

  await t.step("scan shows the certificate", async () => {
    const { stdout } = await run("scan", "--out", dir.path("report"));
    assert.match(stdout, /^Review 1, a certificate for one batch: You checked .* says nothing about later runs\.$/m);
    assert.match(stdout, /metacog review --accepted --id 1/);
    assert.match(Deno.readTextFileSync(dir.path("report/report.md")), /a certificate for one batch/);
  });

  await t.step("a table of bare claims starts the next review, which points back at the certificate", async () => {
    const [{ task_family }] = await query(dir.store, "select task_family from episodes limit 1");
    const table = dir.write("later.csv", "task_id,ending\na,done\nb,done\nc,stopped\n");
    assert.match((await run("import", "table", table)).stderr, /--task-id task_id --column ending=ending/);
    await run("import", "table", table, "--column", "ending=ending", "--set", `task_family=${task_family}`);
    assert.equal(rowsOf(await run("review", "--next", "5")).length, 2);
    for (const flag of ["--status", "--accepted"]) {
      const { stdout, stderr } = await run("review", flag);
      assert.match(stderr, /^Review 2 .*1 run without an outcome gave no answer.*^Review 1, .* --accepted --id 1/ms);
      assert.ok(stdout.split("\n").every(({ length }) => length <= 90));
    }
  });

  await t.step("another table of outcomes is no person's decision, and must name its columns", async () => {
    await run("import", "outcomes", dir.write("ci.csv", "episode_id,outcome\nlater.csv#1,1\n"));
    const sources = await query(dir.store, "select outcome_source from episodes where episode_id = 'later.csv#1'");
    assert.deepEqual(sources, [{ outcome_source: "gold_label" }]);
    assert.match((await run("import", "outcomes", dir.write("ci.csv", "id,ok\na,1\n"))).stderr, /--id COLUMN/);
  });
});

Deno.test("a replay of Gemini's claims with the task's record", { ignore: !hasRealData }, async () => {
  using dir = scratch();
  const run = (flags, ...args) => metacog([...flags.split(" "), ...args, "--store", dir.store]);
  const table = "import table --model model --task-id task --outcome success --set task_family=swe-bench";
  await run(`${table} --column output_tokens=output_tokens`, realData("swe-bench-verified", "gemini-3-pro.csv"));
  await run(table, realData("swe-bench-verified", "other-agents.csv.gz"));
  const [row] = JSON.parse(
    (await run("review --replay --replays 10 --format json --where model='gemini-3-pro'")).stdout,
  );
  assert.deepEqual([row.n_claims, row.n_false, row.n_budget], [500, 129, 100]);
  assert.ok(row.share_reviewed <= 0.52 && row.n_false_in_budget >= 85, JSON.stringify(row));
});
