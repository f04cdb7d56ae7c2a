import assert from "node:assert/strict";
import { findingBlocks, findingsOf } from "../../src/report/findings/mod.ts";
import { WEAK_AUROC } from "../../src/report/findings/signal_rules.ts";
import { byFamily, MIN_OUTCOMES } from "../../src/report/rows.ts";
import { query, scratch } from "../support.ts";
import { add, answers, evidenceOf, plain, probability, repeatedRuns } from "./support.ts";

const levels = (...given) => (fields) => answers(fields, ...given);
const shadowed = (shadow_control, ...given) => (fields) =>
  answers({ ...fields, plain_control: "proceed", shadow_control }, ...given);
const both = (...makers) => (fields) => makers.flatMap((make) => make(fields));
const withToken = (p, ...given) => (fields) => answers({ ...fields, ...probability("token", p) }, ...given);
const within = (part, make) => (fields) => make({ ...fields, ...part });
const [WEEK_1, WEEK_4] = [{ observed_at: "2026-03-02T12:00:00Z" }, { observed_at: "2026-03-23T12:00:00Z" }];
const repeated = (spread) => (fields) =>
  answers({
    ...fields,
    signals: [{ source: "stated", name: "p", value: 0.5, kind: "probability", spread, repeats: 3 }],
  }, [
    0.5,
    2,
    2,
  ]);

const FAMILIES = {
  sound: levels([0.2, 200, 800], [0.95, 950, 50]),
  sound_few_unknown: levels([0.2, 100, 400, 5], [0.95, 475, 25]),
  // 8% unknown, but they could outnumber the failures.
  sound_until_known: levels([0.8, 200, 30], [0.95, 680, 10, 80]),
  inverted: levels([0.2, 90, 10], [0.9, 20, 80]),
  too_high: levels([0.8, 50, 50], [0.9, 50, 50]),
  too_high_unless_known: levels([0.9, 50, 50, 400]),
  too_low: levels([0.5, 190, 10]),
  too_extreme: levels([0.05, 80, 120], [0.95, 120, 80]),
  few_failures: levels([0.9, 100, 3], [0.99, 100, 3]),
  weak: levels([0.45, 900, 1100], [0.55, 1100, 900]),
  thin: levels([0.99, 4, 25]),
  mostly_dark: levels([0.9, 8, 8], [null, 130, 154]),
  just_enough: levels([0.99, 5, 25]),
  safe: levels([0.97, 291, 9]),
  safe_where_lit: levels([0.97, 291, 9], [null, 20, 80]),
  threshold_from_unknowns: levels([0.5, 0, 0, 40], [0.99, 200, 0]),
  borderline: levels([0.9, 90, 10]),
  two_signals: both(withToken(0.9, [0.5, 100, 10]), withToken(0.1, [0.5, 10, 100])),
  same_signals: both(withToken(0.9, [0.9, 100, 10]), withToken(0.1, [0.1, 10, 100])),
  token_for_some: both(withToken(0.9, [0.9, 5, 5]), levels([0.9, 5, 5])),
  cached: repeated(0),
  varied: repeated(0.1),
  helps: shadowed("abstain", [null, 5, 45]),
  harms: shadowed("abstain", [null, 45, 5]),
  unseen_benefit: shadowed("verify", [null, 25, 25]),
  idle_monitor: shadowed("proceed", [null, 25, 25]),
  flaky: (fields) => repeatedRuns(fields, 60, 30),
  steady: (fields) => repeatedRuns(fields, 60, 0),
  one_slip: (fields) => repeatedRuns(fields, 60, 1),
  few_tasks: (fields) => repeatedRuns(fields, 10, 10),
  reliable: levels([null, 490, 10, 2]),
  reliable_until_known: levels([null, 450, 10, 40]),
  unsettled: levels([null, 45, 5]),
  // The signal says only which run it is.
  runs_differ: both(within({ run_id: "a" }, levels([0.2, 40, 160])), within({ run_id: "b" }, levels([0.8, 160, 40]))),
  runs_alike: both(...["a", "b"].map((run_id) => within({ run_id }, levels([0.2, 200, 800], [0.95, 950, 50])))),
  run_each: (fields) =>
    levels([0.2, 40, 160], [0.8, 160, 40])(fields).map((event) =>
      event.type === "episode" ? { ...event, run_id: event.episode_id } : event
    ),
  // AUROC 0.93 in one week, and 0.59 in another.
  weeks_differ: both(
    within(WEEK_1, levels([0.2, 14, 186], [0.8, 186, 14])),
    within(WEEK_4, levels([0.2, 82, 118], [0.8, 118, 82])),
  ),
  errors_cancel: both(within({ route: "a" }, levels([0.7, 900, 100])), within({ route: "b" }, levels([0.7, 500, 500]))),
  one_bad_route: both(within({ route: "a" }, levels([0.97, 990, 10])), within({ route: "b" }, levels([0.97, 60, 40]))),
  bad_route_no_signal: both(
    within({ route: "a" }, levels([null, 990, 10])),
    within({ route: "b" }, levels([null, 60, 40])),
  ),
  harms_one_route: both(
    within({ route: "a" }, shadowed("abstain", [null, 20, 380])),
    within({ route: "b" }, shadowed("abstain", [null, 45, 5])),
  ),
  simulated: (fields) => answers({ ...fields, is_synthetic: true }, [0.8, 50, 50], [0.9, 50, 50]),
};

// A finding, the families that must get it, and the negative controls that must not.
const CASES = [
  [/^problem: Confidence points the wrong way/, ["inverted"], ["sound", "too_high"]],
  [/^problem: Confidence is too high\./, ["too_high", "just_enough"], ["sound", "too_low", "thin", "too_extreme"]],
  [/^problem: Confidence is too high \(resolved/, ["too_high_unless_known"], ["too_high"]],
  [/^problem: Confidence is too low/, ["too_low"], ["sound", "too_high"]],
  [/^problem: Confidence fits on average/, ["too_extreme"], ["sound", "too_high", "too_low"]],
  [/^problem: Confidence never varies/, ["too_low", "just_enough"], ["too_high", "thin"]],
  [/^open: Confidence ranks near chance/, ["too_high"], ["sound", "few_failures", "weak", "too_low"]],
  [/^open: Too few failures or successes/, ["few_failures"], ["too_high", "thin", "sound"]],
  [/^open: Too few outcomes to judge the signal/, ["thin"], ["just_enough"]],
  [/^neutral: Confidence beats chance only slightly/, ["weak"], ["sound", "too_high"]],
  [/^good: Confidence ranks/, ["sound", "sound_few_unknown"], ["weak", "inverted", "sound_until_known"]],
  [/^open: Confidence ranks successes.*resolved episodes only/, ["sound_until_known"], ["sound_few_unknown"]],
  [/^good: Confidence is calibrated/, ["sound"], ["too_high", "borderline"]],
  [/^problem: No threshold gets down/, ["too_high"], ["sound", "borderline", "thin"]],
  [/^open: A threshold .* neither proven/, ["borderline"], ["too_high", "safe"]],
  [/^good: Abstaining below/, ["sound"], ["safe", "threshold_from_unknowns"]],
  [/^neutral: A threshold .* may not be needed/, ["threshold_from_unknowns"], ["sound", "safe"]],
  [/^good: No abstention is needed/, ["safe"], ["safe_where_lit", "borderline", "sound"]],
  [/^open: Answers with the signal stay within/, ["safe_where_lit"], ["safe"]],
  [/^neutral: One signal ranks better/, ["two_signals"], ["same_signals"]],
  [/^good: The intervention does better/, ["helps"], ["harms", "unseen_benefit", "idle_monitor"]],
  [/^problem: The intervention does worse/, ["harms"], ["helps", "unseen_benefit"]],
  [/^open: It is not known whether the intervention/, ["unseen_benefit", "idle_monitor"], ["helps", "sound"]],
  [/^problem: More than 10% of "done" claims/, ["flaky"], ["steady", "one_slip", "few_tasks", "helps"]],
  [/^open: Some "done" claims/, ["one_slip", "few_tasks"], ["steady", "flaky"]],
  [/^problem: A task solved once/, ["flaky"], ["steady", "one_slip", "few_tasks"]],
  [/^problem: More than 10% of tasks fail\./, ["helps"], ["unsettled", "few_tasks", "too_high"]],
  [/^good: Fewer than 10% of tasks fail/, ["reliable", "steady"], ["reliable_until_known", "unsettled"]],
  [/^open: Fewer than 10% of tasks fail \(resolved/, ["reliable_until_known"], ["reliable"]],
  [/^open: It is not known whether failures/, ["unsettled"], ["reliable", "helps"]],
  [/^open: Too few tasks/, ["few_tasks"], ["steady"]],
  [/^open: Many episodes have no outcome/, ["too_high_unless_known"], ["reliable"]],
  [/^open: The monitor is dark/, ["steady", "safe_where_lit"], ["safe", "token_for_some"]],
  [/^open: Confidence ranks successes.*pooled/, ["runs_differ", "weeks_differ"], ["runs_alike", "run_each"]],
  [/^good: Confidence ranks successes/, ["runs_alike", "run_each"], ["runs_differ", "weeks_differ"]],
  [/^open: Confidence is calibrated.*pooled/, ["errors_cancel"], ["runs_alike"]],
  [/^open: No abstention is needed.*pooled/, ["one_bad_route"], ["safe"]],
  [/^open: Fewer than 10% of tasks fail.*pooled/, ["bad_route_no_signal"], ["reliable"]],
  [/^open: The intervention does better.*pooled/, ["harms_one_route"], ["helps"]],
  [/^good/, ["runs_alike"], [
    "weeks_differ",
    "errors_cancel",
    "one_bad_route",
    "bad_route_no_signal",
    "harms_one_route",
  ]],
  [/^problem: The figures changed over time/, ["weeks_differ"], ["runs_alike", "sound"]],
  [/^open: One signal is missing/, ["token_for_some"], ["two_signals", "safe_where_lit"]],
  [/^open: Repeated samples/, ["cached"], ["varied"]],
];

Deno.test("the rules of the findings", async (t) => {
  using tmp = scratch();
  await add(tmp.store, Object.entries(FAMILIES).flatMap(([task_family, make]) => make({ task_family, model: "m" })));
  const limits = await query(tmp.store, "select _min_outcomes() as n, _weak_auroc()::double as auroc");
  assert.deepEqual(limits, [{ n: MIN_OUTCOMES, auroc: WEAK_AUROC }]);
  const { results } = await evidenceOf(tmp.store);
  const found = Object.fromEntries(
    byFamily(results).map((own) => [own.task_families[0].task_family, findingsOf(own, 0.1)]),
  );
  const find = (findings, pattern) => findings.find(({ level, headline }) => pattern.test(`${level}: ${headline}`));
  const evidence = (family, pattern) => plain(find(found[family], pattern).cases[0].text);

  for (const [pattern, meets, controls] of CASES) {
    await t.step(pattern.source, () => {
      assert.deepEqual([...meets, ...controls].filter((family) => find(found[family], pattern)), meets);
    });
  }

  await t.step("a finding quotes its figures with n and an interval", () => {
    // Wilson's interval of 100 in 200 is 43.1% to 56.9%.
    assert.match(
      evidence("too_high", /too high/),
      /says 85\.0% on average and succeeds in 50\.0% \(43\.1% to 56\.9%\); ECE 0\.350 \(.*\), n = 200\.$/,
    );
    assert.match(evidence("too_high_unless_known", /too high/), /n = 100, 20\.0% of its episodes/);
    assert.match(evidence("sound", /Abstaining/), /from 0\.95 up keeps 50\.0%, with 5\.0% errors/);
    assert.match(evidence("flaky", /claims/), /30 of 120 checked claims, or 25\.0%/);
    assert.match(evidence("unseen_benefit", /intervention/), /between −0\.500 and 0\.500 .* 0% known exactly/);
    assert.match(evidence("idle_monitor", /intervention/), /always chose the same action, n = 50/);
  });

  await t.step("a pooled finding names the part in which it fails, and the routes that it pools", () => {
    assert.match(
      evidence("weeks_differ", /ranks.*pooled/),
      /AUROC 0\.76.*but the AUROC is 0\.59 in week of 2026-03-23/,
    );
    assert.match(evidence("runs_differ", /ranks.*pooled/), /AUROC 0\.80.*but the AUROC is 0\.50 in run a/);
    assert.match(evidence("one_bad_route", /No abstention/), /but 40\.0% are wrong in route b\. This pools 2 routes/);
    assert.doesNotMatch(evidence("safe", /No abstention/), /route/);
  });

  await t.step("the better signal is named first, whichever sorts first", () => {
    assert.match(evidence("two_signals", /ranks better/), /token over stated.* AUROC 0\.91 against 0\.50/);
  });

  const all = findingsOf(results, 0.1);

  await t.step("the worst come first, and synthetic data stands apart", () => {
    assert.deepEqual([...new Set(all.map(({ level }) => level))], ["problem", "open", "neutral", "good"]);
    const [real, synthetic] = all.filter(({ headline }) => headline === "Confidence is too high.");
    assert.deepEqual([real.isSynthetic, synthetic.isSynthetic], [false, true]);
    assert.doesNotMatch(plain([...real.extent, ...real.cases.flatMap(({ text }) => text)]), /simulated/);
    assert.match(plain(synthetic.cases[0].text), /On simulated/);
  });

  await t.step("one finding names every dark task family, and how much of each model is dark", () => {
    const [dark, ...others] = all.filter(({ topic }) => topic === "dark");
    assert.deepEqual(others, []);
    for (const family of ["helps", "harms", "flaky", "steady", "reliable", "unsettled", "safe_where_lit"]) {
      assert.match(plain(dark.extent), new RegExp(` ${family}\\b`));
    }
    assert.match(evidence("safe_where_lit", /dark/), /no confidence in 100 of 400 episodes/);
    assert.match(evidence("mostly_dark", /Too few outcomes/), /missing in 284 of 300 episodes, and 16 of the rest/);
  });

  await t.step("a lone ranking verdict among many slices is said to be possibly chance", () => {
    assert.match(plain(find(all, /wrong way/).extent), /can be chance/);
    assert.doesNotMatch(plain(find(all, /^good: Confidence ranks/).extent), /can be chance/);
  });

  await t.step("a finding about the resolved episodes only is folded away beside a sure one", () => {
    assert.deepEqual([all, found.too_high_unless_known].map((own) => find(own, /too high \(/).isMinor), [true, false]);
  });

  await t.step("a fold says how many problems it hides", () => {
    const problems = all.filter(({ level }) => level === "problem").length;
    const { summary } = findingBlocks(all, Infinity, 2)[1];
    assert.equal(plain(summary), `${all.length - 2} more findings, with ${problems - 2} problems`);
    assert.equal(findingBlocks(all, Infinity, all.length).length, 1);
  });
});
