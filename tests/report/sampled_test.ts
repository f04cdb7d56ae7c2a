import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { answerOf } from "../../src/report/answer/mod.ts";
import { terminal } from "../../src/report/render/terminal.ts";
import { metacog, outcome, scratch } from "../support.ts";
import { add, answers, evidenceOf, OPTIONS } from "./support.ts";

Deno.test("a model with a labelled random sample", async (t) => {
  using tmp = scratch();
  await add(tmp.store, answers({ model: "drawn", ending: "done" }, [null, 80, 20, 400]));
  const { stderr } = await metacog(["sample", "--n", "40", "--out", tmp.path("labels.csv"), "--store", tmp.store]);
  const rows = parse(Deno.readTextFileSync(tmp.path("labels.csv")), { columns: true, bom: true });
  await add(tmp.store, [
    ...rows.map(({ episode_id }, index) => outcome(episode_id, index < 20 ? "failure" : "success")),
  ]);
  const { snapshot, results } = await evidenceOf(tmp.store, "answer");

  await t.step("is told the next commands with its store", () => {
    assert.equal(stderr.match(/^ {2}metacog .* --store \S/gm).length, 2);
  });

  await t.step("has its estimate told apart from its checked answers", () => {
    // 20 known failures, and half of the 400 others: 220 in 500.
    assert.match(
      terminal(answerOf(snapshot, results, OPTIONS, "terminal")),
      /40 of 140 \(360 more unchecked\) +estimated 44\.0% \(.*Do not trust/,
    );
  });
});
