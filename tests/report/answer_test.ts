import assert from "node:assert/strict";
import { answerOf } from "../../src/report/answer/mod.ts";
import { findingsOf } from "../../src/report/findings/mod.ts";
import { byFamily } from "../../src/report/rows.ts";
import { scratch } from "../support.ts";
import { add, answers, evidenceOf, OPTIONS, plain, repeatedRuns } from "./support.ts";

const levels = (...given) => (fields) => answers(fields, ...given);
const each = (...parts) => (fields) => parts.flatMap(([own, ...given]) => answers({ ...fields, ...own }, ...given));

// What the opening must say, and the first thing to do.
const CASES = {
  sound: [
    levels([0.2, 200, 800], [0.95, 950, 50]),
    /^Yes\. The signal stated tells right from wrong \(AUROC 0\.88/,
    /^Check the answers below/,
  ],
  boastful: [levels([0.8, 20, 80], [0.9, 80, 20]), /^In part\..* It is too high\./, /^Fit a monitor.*metacog fit$/],
  // An ECE of 0.07 is not shown to be above 0.05, so there is nothing for a fit to mend.
  slight: [
    levels([0.45, 380, 620], [0.55, 620, 380]),
    /^Barely\..*AUROC 0\.62[^]*toss\)\.\s*$/,
    /^Read the failures of/,
  ],
  constant: [levels([0.9, 50, 50]), /^No\. .*too high and constant/, /^Keep watching/],
  coin_toss: [levels([0.8, 50, 50], [0.9, 50, 50]), /^The data does not show it\./, /^Keep watching/],
  half_known: [
    levels([0.2, 20, 80, 100], [0.8, 80, 20, 100]),
    /^In part\. The signal stated tells right from wrong \(AUROC 0\.80.*\), but only among the resolved episodes\./,
    /^Supply the missing/,
  ],
  one_answer: [levels([null, 0, 0, 1]), /^Not known/, /^Supply outcomes/],
  unchecked: [
    each([{ ending: "done" }, [null, 0, 0, 7]], [{ ending: "stopped" }, [null, 0, 0, 2]]),
    /^Not known: no episode has an outcome\. The agent said "done" in 7 of 9 runs/,
    /^Supply outcomes.*metacog sample --n 9 .*metacog import outcomes/,
  ],
  flaky: [
    (fields) => repeatedRuns(fields, 60, 30),
    /^Not reliably.*"Done" was false in 30 of 120 checked claims: 25\.0%/,
    /^(Run more tasks|Read the runs)/,
  ],
  few_tasks: [
    (fields) => repeatedRuns(fields, 10, 5),
    /^Not always\./,
    /^Run more tasks\. About 4[0-2] more.*needs 30, and there are 10/,
  ],
  steady: [
    (fields) => repeatedRuns(fields, 60, 0),
    /^Its "done" can be trusted/,
    /^Log a confidence.*predicted_success/,
  ],
  two_models: [
    each([{ model: "first" }, [null, 20, 30]], [{ model: "second" }, [null, 36, 14]]),
    /^These logs cannot tell\..*One run solves 40% of 50 tasks for first and 72% of 50 tasks for second/,
    /^Log the task.*task_id/,
  ],
  two_routes: [
    each([{ route: "a" }, [0.2, 40, 160]], [{ route: "b" }, [0.8, 160, 40]]),
    /^The data does not show it\..*does not hold within each run.*Several routes are pooled/,
    /--by model route$/,
  ],
};

Deno.test("the report answers its title, and says what to do next", async (t) => {
  using tmp = scratch();
  await add(tmp.store, Object.entries(CASES).flatMap(([task_family, [make]]) => make({ task_family, model: "m" })));
  const { snapshot, results } = await evidenceOf(tmp.store);
  const answer = (own, options) => answerOf(snapshot, own, findingsOf(own, 0.1), { ...OPTIONS, ...options });

  for (const own of byFamily(results)) {
    const family = own.task_families[0].task_family;
    await t.step(family, () => {
      const { sentences, steps: [next] } = answer(own);
      assert.match(sentences.map(plain).join(" "), CASES[family][1]);
      assert.match([plain(next.text), ...next.commands].join(" "), CASES[family][2]);
    });
  }

  const family = (name) => byFamily(results).find((one) => one.task_families[0].task_family === name);

  await t.step("models without a common task are not offered for ranking", () => {
    assert.doesNotMatch(answer(family("two_models")).steps.flatMap(({ commands }) => commands).join(), /rank|compare/);
  });

  const asFitted = (own) => ({ ...own, fitted_signals: own.metrics_by_model });

  await t.step("a fitted monitor that ranks the resolved episodes is said to", () => {
    const opening = (name) => answer(asFitted(family(name))).sentences.map(plain).join(" ");
    assert.match(
      opening("half_known"),
      /logs tells right answers from wrong ones.*but only among the resolved episodes/,
    );
    assert.doesNotMatch(opening("sound"), /resolved|not shown/);
    assert.match(opening("coin_toss"), /logs is not shown to tell/);
  });

  await t.step("the surest failures are offered only for a signal that ranks", () => {
    const steps = (own) => answer(own).steps.map(({ text }) => plain(text)).join(" ");
    assert.match(steps(family("boastful")), /of which it was surest/);
    assert.match(steps(asFitted(family("boastful"))), /that the fitted monitor missed/);
    assert.doesNotMatch(steps(family("coin_toss")) + steps(asFitted(family("coin_toss"))), /Read the/);
  });

  await t.step("one answer is spoken of in the singular", () => {
    assert.match(answer(family("one_answer")).verdicts[1], /the only answer has no outcome/);
  });

  await t.step("it names the data set and its period", () => {
    const [first, ...rest] = results.task_families;
    const dated = {
      ...results,
      task_families: [{ ...first, first_day: "2026-03-02", last_day: "2026-04-01" }, ...rest],
    };
    assert.match(
      plain(answer(dated, { name: "March" }).dataSet),
      /^Data: March · 2026-03-02 to 2026-04-01 \(.* undated\) · 5,670 episodes/,
    );
  });
});
