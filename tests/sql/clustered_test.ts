import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { withDatabase } from "../../src/store/mod.ts";
import { hasRealData, query, realData, scratch } from "../support.ts";
import { asForecasts, assertFields, importQa } from "./decision_support.ts";

Deno.test("verdicts count tasks, and n_needed says what would settle them", (t) =>
  withDatabase(async (db) => {
    const slice = (name, nTasks, repeats, score, y) =>
      `select '${name}' as task_family, task::varchar as task_id, ${score}::double as score, (${y})::integer as y
       from range(${nTasks}) tasks(task), range(${repeats}) trials(trial)`;
    const weak = (name, n) => slice(name, n, 1, "if(task % 2 = 0, 0.6, 0.4)", "task % 10 in (0, 2, 4, 5, 7)");
    await db.run(`create temp table given as ${
      asForecasts([
        slice("ten tasks", 10, 100, "if(trial % 2 = 0, 0.99, 0.9)", "trial % 2 = 0"),
        slice("constant", 100, 1, "0.55", "task % 2 = 0"),
        ...[80, 90, 880].map((n) => weak(`weak ${n}`, n)),
      ].join(" union all "))
    }`);
    const of = Object.fromEntries((await db.rows("from metrics([], 'given')")).map((row) => [row.task_family, row]));

    await t.step("ten tasks run 100 times are too few, and thirty would do", () =>
      assertFields(of["ten tasks"], {
        ...{
          n: 1000,
          n_tasks: 10,
          auroc: 1,
          verdict: "insufficient_evidence",
          ranking_verdict: "insufficient_evidence",
        },
        ...{ n_needed: 3000, ranking_n_needed: 3000 },
      }));

    await t.step(
      "no number settles an ECE of 0.05 or an AUROC of 0.5",
      () => assertFields(of.constant, { ece: 0.05, auroc: 0.5, n_needed: null, ranking_n_needed: null }),
    );

    await t.step("with the same figures, the verdict comes at about n_needed", () => {
      const { ranking_n_needed } = of["weak 80"];
      assert.ok(ranking_n_needed > 90 && ranking_n_needed <= 105, `${ranking_n_needed}`);
      assertFields(of["weak 90"], { ranking_verdict: "insufficient_evidence" });
      assertFields(of["weak 880"], { ranking_verdict: "better_than_chance", ranking_n_needed: null });
      // By hand: 1.645 sqrt(0.24 / n) + 3 / n falls below 0.05 at n = 371.
      assertFields(of["weak 80"], { ece: 0, n_needed: 371 }, 1e-9);
      assertFields(of["weak 880"], { verdict: "calibrated_within_tolerance", n_needed: null });
    });
  }));

Deno.test("on real answers, intervals are as wide as a bootstrap over tasks", { ignore: !hasRealData }, async () => {
  using tmp = scratch();
  await importQa(tmp.store);
  const rows = await query(tmp.store, "from metrics_by_source");
  const text = Deno.readTextFileSync(realData("llm-confidence/qa/expected-task-bootstrap.csv"));
  const expected = parse(text, { columns: true });
  assert.equal(expected.length, 9);
  for (const slice of expected) {
    const row = rows.find((row) => row.task_family === slice.task_family && row.signal_source === slice.signal_source);
    assert.equal(row.n_tasks, Number(slice.n_tasks));
    for (const [ours, theirs] of [["wilson", "success"], ["brier", "brier"], ["auroc", "auroc"]]) {
      const ratio = (row[`${ours}_high`] - row[`${ours}_low`]) / (slice[`${theirs}_high`] - slice[`${theirs}_low`]);
      assert.ok(ratio >= 0.85 && ratio <= 1.25, `${theirs} of ${slice.task_family}: ${ratio}`);
    }
  }
});
