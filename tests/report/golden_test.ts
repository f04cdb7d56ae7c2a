import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readSnapshot, withStore } from "../../src/store/mod.ts";
import { formatTable } from "../../src/text/formats.ts";
import { metacog, ROOT, scratch } from "../support.ts";
import { exampleStore, filesIn, reportOf } from "./support.ts";

const GOLDEN = join(ROOT, "tests/golden/report");

// The store's hash follows DuckDB's Parquet writer, and the last digits of a figure follow the platform's libm.
function portable(files, hash) {
  const rounded = (text) =>
    text.replace(/;base64,[^"]*/g, "").replace(
      /\d\.\d{10,}(e-\d+)?/g,
      (digits) => String(Number(Number(digits).toFixed(9))),
    );
  return Object.fromEntries(
    Object.entries(files).filter(([path]) => !path.startsWith("."))
      .map((
        [path, text],
      ) => [path, rounded(text.replaceAll(hash, "HASH").replace(/metacog \d+\.\d+\.\d+/, "metacog VERSION"))]),
  );
}

Deno.test("the report of the example store", async (t) => {
  using tmp = scratch();
  await exampleStore(tmp.store);
  const files = await reportOf(tmp);
  const { hash } = await readSnapshot(tmp.store);

  await t.step("matches the golden files", () => {
    const found = portable(files, hash);
    if (Deno.env.get("UPDATE_GOLDEN")) {
      rmSync(GOLDEN, { recursive: true, force: true });
      for (const [path, text] of Object.entries(found)) {
        mkdirSync(dirname(join(GOLDEN, path)), { recursive: true });
        Deno.writeTextFileSync(join(GOLDEN, path), text);
      }
    }
    const golden = filesIn(GOLDEN);
    assert.deepEqual(Object.keys(found), Object.keys(golden));
    for (const path of Object.keys(golden)) assert.deepEqual(found[path].split("\n"), golden[path].split("\n"));
  });

  await t.step("has the same bytes from another process, time zone and language", async () => {
    const env = { TZ: "Asia/Kolkata", LANG: "de_DE.UTF-8", LC_ALL: "de_DE.UTF-8", METACOG_THREADS: "4" };
    const { code, stdout } = await metacog(["report", "--store", tmp.store], { env, cwd: tmp.dir });
    assert.deepEqual([code, stdout], [0, `${join("metacog-report", "report.html")}\n`]);
    assert.deepEqual(filesIn(tmp.path("metacog-report")), files);
  });

  await t.step("gives the store's hash, and queries that print its tables", async () => {
    assert.ok(files["report.md"].includes(hash));
    const commands = [
      ...files["report.md"].matchAll(/\((tables\/\w+\.csv)\).*\n\n```sh\nmetacog sql "(.*)" --format/g),
    ];
    assert.equal(commands.length, 21);
    for (const [, , sql] of commands) assert.doesNotMatch(sql, /["$!`\\]/);
    // The report read these from stages.
    await withStore(tmp.store, async (db) => {
      for (const [, path, sql] of commands.filter(([, path]) => /drift|pooling/.test(path))) {
        assert.equal(formatTable(await db.table(sql), "csv"), files[path]);
      }
    });
    const [, path, sql] = commands.find(([, path]) => path === "tables/intervention_benefit.csv");
    assert.equal((await metacog(["sql", sql, "--format", "csv", "--store", tmp.store])).stdout, files[path]);
  });

  await t.step("links only to files that it wrote", () => {
    const targets = [...files["report.md"].matchAll(/[^\\]\]\((.*?)\)/g)].map(([, path]) => path);
    assert.deepEqual(new Set(targets), new Set(Object.keys(files).filter((path) => path.includes("/"))));
  });

  await t.step("still writes every table that the first release wrote", () => {
    const released = "agent_reliability calibration_bins control_effects gate intervention_benefit metrics_by_model " +
      "monitor_health pass_k risk_coverage signal_comparisons task_families thresholds verdict_counts";
    assert.deepEqual(released.split(" ").filter((name) => !files[`tables/${name}.csv`]), []);
  });

  await t.step("draws a thin model family without a solid mark", () => {
    const [, chart] = Object.entries(files).find(([path]) => path.includes("stated-reliability"));
    const panel = (family) => chart.split("<desc>").find((part) => part.startsWith(`Reliability diagram of ${family}`));
    assert.doesNotMatch(panel("newcomer"), /#2f7fd1/);
    assert.match(panel("careful"), /#2f7fd1/);
  });

  await t.step("says what the gate found, and what a review would have saved", () => {
    assert.match(files["report.md"], /## Adoption gate[^]*insufficient.evidence/);
    const saving = files["report.md"].match(/A review of this batch.*about (\d+) of 100 answers for helper/);
    // 25 of the 100 are false, and at most 8 of the other 83 may be left.
    assert.ok(saving[1] >= 17 && saving[1] <= 100, saving[0]);
  });
});
