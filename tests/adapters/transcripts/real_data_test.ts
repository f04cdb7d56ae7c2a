// The expected values are those in the README beside each sample.
import assert from "node:assert/strict";
import { assertClose, hasRealData, realData } from "../../support.ts";
import { read, rows } from "./support.ts";

const test = (name, fn) => Deno.test(name, { ignore: !hasRealData }, fn);
const sums = (runs, names) => names.split(" ").map((name) => runs.reduce((sum, run) => sum + (run[name] ?? 0), 0));

/** Runs, outcomes, successes, claims and false claims. */
function verdicts(runs) {
  const claims = runs.filter(({ ending }) => ending === "done");
  const among = (some, outcome) => some.filter((run) => run.outcome === outcome).length;
  return [
    runs.length,
    runs.length - among(runs, undefined),
    among(runs, "success"),
    claims.length,
    among(claims, "failure"),
  ];
}

function auroc(runs, score) {
  const [good, bad] = ["success", "failure"].map((outcome) => runs.filter((run) => run.outcome === outcome).map(score));
  return good.flatMap((a) => bad.map((b) => (Math.sign(a - b) + 1) / 2)).reduce((a, b) => a + b) / good.length /
    bad.length;
}

const COUNTS = "steps tool_calls tool_errors repeated_calls input_tokens output_tokens";

test("a Harbor job gives the published counts", async () => {
  const { runs, events } = await read(realData("harbor/tmax-27b"));
  assert.deepEqual(verdicts(runs), [100, 99, 48, 60, 13]);
  assert.deepEqual(sums(runs, COUNTS), [2450, 2435, 342, 38, 34_149_736, 2_146_259]);
  assert.equal(runs.filter(({ stop_reason }) => stop_reason === "no_claim").length, 30);
  assert.ok(runs.every(({ actual_cost }) => actual_cost === undefined));
  assertClose(auroc(runs, (run) => +(run.ending === "done")), 0.8621, 1e-4);
  assertClose(auroc(runs, (run) => -run.output_tokens), 0.7774, 1e-4);
  assertClose(auroc(runs, (run) => -run.steps), 0.6703, 1e-4);
  assertClose(auroc(runs.filter(({ ending }) => ending === "done"), (run) => -run.output_tokens), 0.4943, 1e-4);
  assert.doesNotMatch(JSON.stringify(events), /\/Users\/|\.invalid|file:/);

  const published = Deno.readTextFileSync(realData("harbor/signals-all.csv")).split(/\r?\n/);
  for (const run of runs) {
    const success = { success: 1, failure: 0 }[run.outcome];
    const row = [
      "tmax-27b",
      run.task_id,
      run.id.split("__").at(-1),
      success,
      +(run.ending === "done"),
      ...rows([run], COUNTS)[0],
    ];
    assert.ok(published.includes(row.join()), row.join());
  }
});

test("Harbor's ATIF samples are three runs, one of them in two files", async () => {
  const { runs } = await read(realData("harbor/atif"));
  assert.deepEqual(rows(runs, "steps tool_calls tool_errors input_tokens output_tokens ending"), [
    [2, 2, null, 220, 80, "done"],
    [2, null, null, 220, 80, "done"],
    [3 + 4, null, null, 7802, 1030, "done"],
  ]);
  [0.00135, 0.00135, 0.029805].forEach((cost, index) => assertClose(runs[index].actual_cost, cost));
});

test("mini-swe-agent and SWE-agent give the published counts", async () => {
  const one = (await read(realData("swe-agent/mini-v1/trajs"))).runs;
  assert.deepEqual(verdicts(one), [42, 42, 35, 42, 7]);
  assert.deepEqual(sums(one, COUNTS), [1501, 1442, 103, 176, 22_975_386, 418_010]);
  assertClose(sums(one, "actual_cost")[0], 17.242123, 1e-6);
  assertClose(auroc(one, (run) => -run.output_tokens), 0.5673, 1e-4);

  const two = (await read(realData("swe-agent/mini-v2"))).runs;
  assert.deepEqual(verdicts(two), [3, 3, 2, 3, 1]);
  assert.deepEqual(sums(two, COUNTS), [252, 252, 16, 25, 4_150_993, 39_065]);
  assertClose(sums(two, "actual_cost")[0], 0.165363, 1e-6);

  const classic = (await read(realData("swe-agent/classic"))).runs;
  assert.deepEqual(
    rows(classic, "ending outcome steps tool_calls tool_errors input_tokens output_tokens actual_cost"),
    [
      ["done", null, 13, 13, null, null, null, null],
      ["done", null, 12, 12, null, 122_612, 1369, 1.26719],
    ],
  );
});

test("Claude Code sessions give the published counts, and odd records stop nothing", async () => {
  const { runs } = await read(realData("claude-code/v1.0"));
  assert.deepEqual(rows(runs, "steps tool_calls tool_errors input_tokens cached_tokens output_tokens ending"), [
    [7, 12, 1, 93 + 12_698 + 103_219, 103_219, 953, null],
    [20, 21, 3, 129 + 47_747 + 324_259, 324_259, 3629, null],
    [170, 167, 23, 818 + 137_976 + 3_647_854, 3_647_854, 51_933, null],
  ]);
  assert.ok(runs.every(({ model }) => model === "claude-sonnet-4-20250514"));
  assert.equal((await read(realData("claude-code/v2-redacted"))).runs.length, 2);
});

test("Codex rollouts give the published counts, and odd records stop nothing", async () => {
  const { runs } = await read(realData("codex"));
  const names = "model requests steps tool_calls web_searches tool_errors input_tokens cached_tokens output_tokens";
  assert.deepEqual(rows(runs.slice(0, 3), names), [
    ["gpt-5.1-codex-max", 2, 7, 5, 0, 2, 26_740, 22_912, 408],
    ["gpt-5.5", 2, 66, 102, 3, 4, 6_055_836, 4_929_536, 9118],
    [null, 3, null, 38, 0, 1, null, null, null],
  ]);
  assert.equal(runs.length, 4);
});

test("each envelope of OpenTelemetry gives the published counts", async () => {
  for (
    const [file, spans, ...expected] of [
      ["tempo-genai-agent", 86, "dd547580319ab0312cee07f1def50dad", "gpt-4.1-mini", 2, 4648, 129, null],
      ["jaeger-genai-agent", 125, "c9a03cc4e80ea7a22332db0fe4dc3adf", "gpt-5-mini", 2, 4047, 803, null],
      [
        "python-sdk-genai-agent",
        6,
        100927429609276267646756448943279827607n.toString(16),
        "mistral/mistral-small-latest",
        3,
        1020,
        76,
        0.0001248,
      ],
      ["otlp-openinference-rag", 18, "b47d761fe79be88aee41342cdd527268", "gpt-3.5-turbo", 1, 629, 19, null],
    ]
  ) {
    const { runs, notes } = await read(realData("otel", `${file}.json`));
    assert.deepEqual(rows(runs, "episode_id model steps input_tokens output_tokens actual_cost"), [expected]);
    assert.match(notes, new RegExp(`Spans: ${spans}\\.`));
  }
});
