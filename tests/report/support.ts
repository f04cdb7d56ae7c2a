import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { Reading } from "../../src/report/queries.ts";
import { writeReport } from "../../src/report/mod.ts";
import { withStore } from "../../src/store/mod.ts";
import { add, policyFor, register } from "../gate/support.ts";
import { episodes, stated } from "../sql/decision_support.ts";

export { add };

export const OPTIONS = { target: 0.1, confidence: 0.95, success: 1, withhold: 0.5, failure: 0, full: false };

export const HOSTILE_NAMES = [
  "<script>alert(1)</script>",
  "a|b",
  "=1+1",
  '"><img src=x onerror=alert(2)>',
  "[x](http://example.invalid) *y* `z` &amp;",
  "../../up",
];

/** Answers as `[confidence, successes, failures, unknown]`; a null confidence logs none. */
export function answers(fields, ...levels) {
  return levels.flatMap(([p, successes, failures, unknown = 0]) => {
    const own = { ...(p === null ? {} : stated(p)), ...fields };
    return [
      ...episodes(successes, own, { actual: "success" }),
      ...episodes(failures, own, { actual: "failure" }),
      ...episodes(unknown, own),
    ];
  });
}

/** Each task run twice. The first `flaky` tasks fail the second time, though the agent says that it is done. */
export function repeatedRuns(fields, tasks, flaky) {
  const runs = (from, to, trial, actual) =>
    episodes(to - from, (i) => ({ ...fields, task_id: `t${from + i}`, trial, ending: "done" }), { actual });
  return [...runs(0, tasks, 1, "success"), ...runs(0, flaky, 2, "failure"), ...runs(flaky, tasks, 2, "success")];
}

export const probability = (source, value) => ({ signals: [{ source, name: "p", value, kind: "probability" }] });

/** Made-up episodes that reach every section of the report. */
export async function exampleStore(store) {
  const sums = { task_family: "sums", is_synthetic: true };
  const careful = { ...sums, model: "careful", plain_control: "proceed", ...probability("token", 0.9) };
  await register(store, policyFor({ sums: {}, tickets: {} }));
  await add(store, [
    ...answers({ ...careful, shadow_control: "abstain" }, [0.25, 10, 30]),
    ...answers(careful, [0.65, 13, 7], [0.95, 190, 6]),
    ...answers({ ...sums, model: "boastful", observed_at: "2026-03-02T12:00:00Z" }, [0.85, 20, 25]),
    ...answers({ ...sums, model: "boastful", observed_at: "2026-03-23T12:00:00Z" }, [0.95, 30, 35, 4]),
    ...answers({ ...sums, model: "newcomer" }, [0.55, 3, 2], [0.85, 6, 1]),
    ...answers({ ...sums, model: "newcomer", control: "abstain" }, [0.15, 0, 0, 3]),
    ...repeatedRuns(
      { task_family: "tickets", model: "helper", actual_cost: 0.25, currency: "EUR", seconds: 90, is_synthetic: true },
      50,
      25,
    ),
  ]);
}

/** Every file under a folder, by its path within it. */
export function filesIn(dir) {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(dir, path), Deno.readTextFileSync(path)]));
}

/** Writes the report of a scratch folder's store, and reads it back. */
export async function reportOf(tmp, options = {}, name = "report") {
  await writeReport(tmp.store, tmp.path(name), options);
  return filesIn(tmp.path(name));
}

/** What `compose` needs, from a store without a gate; or only what the answer needs. */
export function evidenceOf(store, extent = "all") {
  return withStore(store, async (db) => {
    const reading = new Reading(db, OPTIONS);
    await reading.forAnswer();
    if (extent === "all") await reading.rest();
    return { snapshot: db.snapshot, gates: [], results: reading.results, sources: reading.sources };
  });
}

/** The results as they would be if the store held one task family. */
export const only = (results, family) =>
  Object.fromEntries(
    Object.entries(results).map(([table, rows]) => [table, rows.filter((row) => row.task_family === family)]),
  );
