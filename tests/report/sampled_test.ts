import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { metacog, outcome, scratch } from "../support.ts";
import { add, answers, reportOf } from "./support.ts";

Deno.test("a model with a labelled random sample", async (t) => {
  using tmp = scratch();
  await add(tmp.store, answers({ model: "drawn", ending: "done" }, [null, 80, 20, 400]));
  const { stderr } = await metacog(["sample", "--n", "40", "--out", tmp.path("labels.csv"), "--store", tmp.store]);
  const rows = parse(Deno.readTextFileSync(tmp.path("labels.csv")), { columns: true, bom: true });
  await add(tmp.store, [
    ...rows.map(({ episode_id }, index) => outcome(episode_id, index < 20 ? "failure" : "success")),
    ...answers({ model: "checked", ending: "done" }, [null, 50, 50]),
    ...answers({ model: "patchy", ending: "done" }, [null, 25, 25, 950]),
    ...answers({ model: "scored" }, [0.9, 50, 50]),
  ]);
  const markdown = (await reportOf(tmp))["report.md"];

  await t.step("is told the next commands with its store", () => {
    assert.equal(stderr.match(/^ {2}metacog .* --store \S/gm).length, 2);
  });

  await t.step("has its estimate told apart from its checked answers", () => {
    // 20 known failures, and half of the 400 others: 220 in 500.
    assert.match(
      markdown,
      /an estimated 44\.0% .* of all 500 answers are wrong; 40 of the 140 checked ones are, and 40 of/,
    );
  });

  await t.step("does not look as if it passed, nor does any other", () => {
    assert.match(
      markdown,
      /claims are false\.\*\* In 2 of 4 cases\. It also holds for the resolved episodes of 1 more/,
    );
    assert.match(markdown, /drawn: 40 of 140 checked claims, and an estimated 44\.0% .* of all 500/);
    assert.match(markdown, /tasks fail\.\*\* In 2 of 3 cases without a confidence/);
  });
});
