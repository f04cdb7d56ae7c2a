import assert from "node:assert/strict";
import { answerOf } from "../../src/report/answer/mod.ts";
import { terminal } from "../../src/report/render/terminal.ts";
import { episodes } from "../sql/decision_support.ts";
import { scratch } from "../support.ts";
import { add, answers, evidenceOf, only, OPTIONS, repeatedRuns } from "./support.ts";

const levels = (...given) => (fields) => answers(fields, ...given);
const each = (...parts) => (fields) => parts.flatMap(([own, ...given]) => answers({ ...fields, ...own }, ...given));
const [WEEK_1, WEEK_4] = [{ observed_at: "2026-03-02T12:00:00Z" }, { observed_at: "2026-03-23T12:00:00Z" }];
const claims = (fields, count, actual) =>
  episodes(count, (i) => ({ ...fields, ending: "done", task_id: `t${i % 20}` }), { actual });

// The episodes of a task family, what scan must print, and what it must not.
const CASES = {
  sound: [
    levels([0.2, 200, 800], [0.95, 950, 50]),
    /\? Yes\.\n[^]*right from wrong: stated for m has AUROC 0\.88[^]*above a threshold \(stated ≥\s0\.95 keeps 50%[^]*gate example/,
    /metacog's|Log a confidence|review of this batch/,
  ],
  boastful: [
    levels([0.8, 20, 80], [0.9, 80, 20]),
    /\? In part\.[^]*too high: stated for m has ECE 0\.350[^]*metacog fit\n/,
  ],
  constant: [levels([0.9, 50, 50]), /\? No\.[^]*The score never varies/, /metacog fit/],
  coin_toss: [levels([0.8, 50, 50], [0.9, 50, 50]), /\? The data does not show it\./, /metacog fit/],
  half_known: [
    levels([0.2, 20, 80, 100], [0.8, 80, 20, 100]),
    /right from wrong \(among those with an outcome\)[^]*200 have no outcome.*\n +metacog review\n$/,
    /Yes\.|--replay/,
  ],
  got_worse: [
    each([WEEK_1, [0.2, 8, 392], [0.8, 392, 8]], [WEEK_4, [0.2, 40, 60], [0.8, 60, 40]]),
    /It ranks, but got worse: stated for m has AUROC 0\.90 .*, but 0\.60 in week 2026-03-23[^]*metacog drift/,
    /not show/i,
  ],
  unchecked: [
    each([{ ending: "done" }, [null, 0, 0, 7]], [{ ending: "stopped" }, [null, 0, 0, 2]]),
    /\? Not known: no episode has an outcome\. .*its 7 claims[^]*unchecked claims\. 7 have.*\n +metacog review\n$/,
    /Verdict/,
  ],
  // A review picks the doubtful claims, so their share of errors is not the agent's.
  reviewed: [
    each([{ ending: "done" }, [null, 53, 15, 132]]),
    /15 of 68 \(132 more unchecked\) +\d.* to \d+% /,
    /22\.1%/,
  ],
  flaky: [
    (fields) => repeatedRuns(fields, 100, 80),
    /\? No: its "done" needs a check[^]*80 of 200 \(the 200 cover 100 tasks\) +40\.0%[^]*metacog review --replay\n$/,
    /be trusted/,
  ],
  steady: [
    (fields) => repeatedRuns(fields, 60, 0),
    /\? Its "done" can be trusted[^]*Trust as it is[^]*predicted_success/,
  ],
  few_tasks: [(fields) => repeatedRuns(fields, 10, 0), /\? Too early[^]*more outcomes, on new tasks/, /be trusted/],
  unsafe: [
    (fields) => [
      ...claims({ ...fields, model: "reckless" }, 31, "failure"),
      ...claims({ ...fields, model: "reckless" }, 5, "success"),
      ...claims({ ...fields, model: "sound" }, 40, "success"),
    ],
    /^sound .*Not yet known.*\nreckless +31 of 36 .*Do not trust[^]*^Best model: Too close to call \(2 of 2 models could be\)[^]*false claims: t\d+ \(2 of 4\)/m,
  ],
  strangers: [
    each([{ model: "first" }, [null, 20, 30]], [{ model: "second" }, [null, 36, 14]]),
    /\? These logs cannot tell[^]*The models share no task[^]*Wrong answers[^]*task_id/,
    /Best model|False claims/,
  ],
  some_endings: [
    each([{ ending: "done" }, [null, 30, 10]], [{}, [null, 5, 55]], [{ ending: "stopped" }, [null, 0, 9]]),
    /\? No: its answers need a check[^]*^m +65 of 100 .*Do not trust +10 of 40 false \(60 have no ending\)/m,
    /its "done"/,
  ],
  stopped: [
    each([{ model: null, ending: "done" }, [0.9, 30, 20]], [{ model: null, ending: "stopped" }, [0.9, 90, 0]]),
    /: stated has ECE .*n\s=\s140, including runs that were stopped[^]*20 of 50/,
  ],
  few_failures: [
    levels([0.5, 5, 4], [0.9, 200, 1]),
    /Ranking not yet known: .* from 5 failures, where a verdict needs 30/,
    /including/,
  ],
  too_good: [
    levels([0.1, 0, 100], [0.99, 200, 0]),
    /nearly perfect, so check that no input[^]*threshold, only if no input saw the grade[^]*Check when each input/,
    /Yes\.|gate example/,
  ],
  // The best of the signals that can be judged; a higher one rests on two failures.
  passed_over: [
    each(
      [{ model: "sure" }, [0.2, 200, 800], [0.95, 950, 50]],
      [{ model: "poor" }, [0.3, 200, 200], [0.4, 200, 200]],
      [{ model: "thin" }, [0.2, 1, 2], [0.9, 60, 0]],
    ),
    /Of 3 logged signals, 1 is shown[^]*Most trustworthy confidence: sure \(stated has the highest AUROC, 0\.88, leaving out 1 with thin.*1 of 2 other signals/,
  ],
  nameless: [each([{ model: null }, [null, 20, 30]]), /^No model named +30 of 50/m, /^nameless/m],
  one_bad_route: [
    each([{ route: "a" }, [null, 990, 10]], [{ route: "b" }, [null, 60, 40]]),
    /Not yet known \(no trust, since 40\.0% of the kept answers are wrong in route b\)/,
  ],
};

Deno.test("the answer fits the data, and says what to do next", async (t) => {
  using tmp = scratch();
  await add(tmp.store, Object.entries(CASES).flatMap(([task_family, [make]]) => make({ task_family, model: "m" })));
  const { snapshot, results } = await evidenceOf(tmp.store, "answer");
  const printed = (own, options) => terminal(answerOf(snapshot, own, { ...OPTIONS, ...options }, "terminal"));

  for (const [family, [, wanted, unwanted = /NaN|undefined/]] of Object.entries(CASES)) {
    await t.step(family, () => {
      assert.match(printed(only(results, family)), wanted);
      assert.doesNotMatch(printed(only(results, family)), unwanted);
    });
  }

  await t.step("trust that rests on a task's record says so, and our forecast is marked as ours", () => {
    const own = only(results, "sound");
    const text = (fields) =>
      printed({ ...own, fitted_signals: own.trust, trust: [{ ...own.trust[0], needs_record: true, ...fields }] });
    assert.match(
      text({}),
      /threshold, only on tasks with a record \(metacog's forecast "stated" ≥[^]*a record if other runs[^]*keep checking new tasks/,
    );
    const many = Array.from({ length: 13 }, (_, at) => ({ ...own.trust[0], model: `m${at}`, needs_record: at > 1 }));
    assert.match(
      printed({ ...own, trust: many }),
      /^Trust above a threshold: 2 of 13\nTrust above a threshold, only on tasks with a record: 11 of 13$/m,
    );
    assert.match(text({ new_task_signal_source: "other", new_task_threshold: 0.97 }), /on a new task, other ≥\s0\.97/);
  });

  await t.step("a review's saving is said of the batch, apart from the verdict", () => {
    const review_savings = [{ task_family: "flaky", model: "m", n_claims: 200, n_reviewed: 150.3 }];
    assert.match(
      printed({ ...only(results, "flaky"), review_savings }),
      /^A review of this batch .*about 150 of 200 claims$/m,
    );
  });

  await t.step("among many models, both ends are shown and all are counted", () => {
    const own = only(results, "flaky");
    const trust = Array.from({ length: 134 }, (_, at) => ({ ...own.trust[0], model: `m${at}`, error_rate: at / 134 }));
    assert.match(printed({ ...own, trust }), /Do not trust: 134 of 134[^]*^m0 [^]*^m133 .*\nThese are 12 of 134/m);
  });

  await t.step("among several task families, the review is of the one with most unchecked answers", () => {
    assert.match(printed(results), /^ +metacog review --where "task_family = 'half_known'"$/m);
  });

  await t.step("it names the data set and its period, and no name steers the terminal", () => {
    assert.match(
      printed(results, { name: "March\x1b[2J" }),
      /^Data: March\?\[2J · 2026-03-02 to 2026-03-23 \(.* undated\) · [\d,]+ episodes/,
    );
  });
});
