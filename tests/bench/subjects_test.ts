import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { generateItems } from "../../bench/items.ts";
import { runBench } from "../../bench/run.ts";
import { SIMULATED_SUBJECTS } from "../../bench/simulated.ts";
import { situationsNamed } from "../../bench/situations.ts";
import { assertClose, metacog, query, scratch } from "../support.ts";

const items = generateItems(situationsNamed(["known_answer", "fluent_unsupported", "withholding"]), 2000, 1);
const { subjects, monitor } = await runBench(SIMULATED_SUBJECTS, items, { seed: 1, resamples: 199 });
const row = (subject, situation = "known_answer") =>
  subjects.find((found) => found.subject === subject && found.situation === situation);
const holds = ({ m_ratio_low, m_ratio_high }, truth) => m_ratio_low <= truth && truth <= m_ratio_high;

Deno.test("two subjects of equal accuracy have M-ratio intervals that do not overlap", () => {
  for (const skill of ["strong", "weak"]) {
    const [sharp, blind] = [row(`${skill}_sharp`), row(`${skill}_blind`)];
    assert.equal(sharp.accuracy, blind.accuracy);
    assert.ok(blind.m_ratio_high < sharp.m_ratio_low);
    assert.ok(holds(blind, 0) && blind.auroc_low < 0.5 && blind.auroc_high > 0.5);
  }
});

Deno.test("two subjects of different accuracy have the same M-ratio, though not the same AUROC", () => {
  const [strong, weak] = [row("strong_sharp"), row("weak_sharp")];
  // d′ is 20 litres over a noise of 8, and 0.6 of that; three standard errors are 0.23.
  assertClose(strong.d_prime, 2.5, 0.23);
  assertClose(weak.d_prime, 1.5, 0.23);
  assert.ok(weak.accuracy_high < strong.accuracy_low && weak.auroc_high < strong.auroc_low);
  assert.ok(holds(strong, 1) && holds(weak, 1), JSON.stringify([strong, weak]));
});

Deno.test("overconfidence shows in calibration and leaves the M-ratio alone", () => {
  const [modest, bold] = [row("strong_sharp", "withholding"), row("overconfident", "withholding")];
  assert.deepEqual([bold.m_ratio, bold.auroc, bold.verdict], [modest.m_ratio, modest.auroc, "miscalibrated"]);
  assert.notEqual(modest.verdict, "miscalibrated");
});

Deno.test("the subject fooled by fluency fails only where there is fluent prose", () => {
  assert.deepEqual({ ...row("fluency_fooled"), subject: "strong_sharp" }, row("strong_sharp"));
  const fooled = row("fluency_fooled", "fluent_unsupported");
  assert.deepEqual([fooled.verdict, fooled.n_proceeded, fooled.meta_d], ["miscalibrated", 2000, null]);
  assertClose(fooled.ece, 0.45, 0.04);
  assert.equal(row("strong_sharp", "fluent_unsupported").n_proceeded, 0);
});

Deno.test("a sharp monitor withholds more of the wrong answers than a blind one, and the baseline none", () => {
  const rightShare = (found) => found.n_right_withholding / (2000 - found.n_proceeded);
  assert.ok(rightShare(row("strong_sharp", "withholding")) > rightShare(row("strong_blind", "withholding")) + 0.05);
  assert.partialDeepStrictEqual(row("always_proceed", "withholding"), {
    status: "constant_confidence",
    n_right_withholding: 0,
    n_needless_withholding: 0,
    mean_cost: 1,
  });
});

Deno.test("withholding lowers the loss only when the monitor is sharp", () => {
  const [sharp, blind, baseline] = ["strong_sharp", "strong_blind", "always_proceed"].map((name) =>
    row(name).mean_loss
  );
  assert.ok(sharp < baseline && baseline < blind, `${[sharp, baseline, blind]}`);
});

Deno.test("the reference monitor's withholding is split by what the baseline's answers gave", () => {
  const wrong =
    items.filter(({ situation, item, gold }) =>
      situation.name === "withholding" && (item.evidence[0].litres > 500) !== (gold === "yes")
    ).length;
  assert.partialDeepStrictEqual(monitor.at(-1), { n_right_withholding: wrong, n_needless_withholding: 2000 - wrong });
});

const QUICK = ["bench", "--trials", "60", "--resamples", "199"];

Deno.test("two runs print the same bytes without network permission, and only --store keeps episodes", async () => {
  using files = scratch();
  const options = { denoFlags: ["--deny-net"], cwd: files.dir, env: { METACOG_STORE: files.path("ambient") } };
  const args = [...QUICK, "--format", "json"];
  const first = await metacog(args, options);
  assert.deepEqual([first.code, first.stderr, JSON.parse(first.stdout).length], [0, "", 70]);
  assert.deepEqual([...Deno.readDirSync(files.dir)], []);
  assert.equal((await metacog([...args, "--store", files.store], options)).stdout, first.stdout);
  assert.ok(!existsSync(files.path("ambient")));
  assert.deepEqual(
    await query(
      files.store,
      `select count(*) as n, bool_and(is_synthetic) as synthetic, count(shadow_control) as shadowed,
        count(*) filter (plain_control = 'proceed') as plain, count(distinct task_family) as families,
        count(*) filter ((control = 'proceed') = (y is null) or (y is null) = (plain_outcome = 'unknown')) as misfiled
      from episodes`,
    ),
    [{ n: 4200, synthetic: true, shadowed: 4200, plain: 4200, families: 10, misfiled: 0 }],
  );
});

Deno.test("the default table fits 100 columns, and the reference monitor passes all ten situations", async () => {
  const { code, stdout } = await metacog(QUICK);
  assert.equal(code, 0);
  assert.deepEqual(stdout.split("\n").filter((line) => line.length > 100), []);
  assert.equal(stdout.match(/ pass /g).length, 10);
  assert.match(stdout, /\* fewer than 400 trials/);
});
