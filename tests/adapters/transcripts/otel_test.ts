import assert from "node:assert/strict";
import { otelSource } from "../../../src/adapters/otel/mod.ts";
import { fixture, scratch } from "../../support.ts";
import { jsonLines, read, rows } from "./support.ts";

const [TRACES, LOGS, CONSOLE] = ["traces.jsonl", "logs.jsonl", "console.txt"].map((name) =>
  fixture("transcripts/otel", name)
);
const CHOICES = { outcome: "tests", confidence: "self_check", taskId: "task" };

const pairs = (attributes) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: { stringValue: `${value}` } }));
const span = (spanId, parentSpanId, attributes, fields) => ({
  traceId: "AB",
  spanId,
  parentSpanId,
  attributes: pairs(attributes),
  ...fields,
});
const chat = (tokens) => ({ "gen_ai.operation.name": "chat", ...(tokens && { "gen_ai.usage.input_tokens": tokens }) });

async function readSpans(spans, options) {
  using temp = scratch();
  const path = temp.write(
    "spans.json",
    jsonLines(spans.map((one) => ({ resourceSpans: [{ scopeSpans: [{ spans: [one] }] }] }))),
  );
  return (await read(path, otelSource(options))).runs;
}

Deno.test("the real SDK's traces give the scripted counts, without the judge's call", async () => {
  for (const spans of [TRACES, CONSOLE]) {
    const { runs } = await read([spans, LOGS], otelSource(CHOICES));
    const names =
      "task_id task_family confidence outcome steps tool_calls tool_errors repeated_calls input_tokens output_tokens";
    assert.deepEqual(rows(runs, names).sort(), [
      ["a", "toy-agent", 0.9, "success", 2, 2, 1, 1, 200, 20],
      ["b", "toy-agent", 0.25, "failure", 2, 2, 1, 1, 200, 20],
    ]);
    assert.deepEqual(rows(runs, "task_id model route").sort()[0], ["a", "gpt-4o", "gpt-4o-2024-08-06"]);
  }
});

Deno.test("no evaluation is stored unless it is named, and one may follow its trace", async () => {
  const { runs, events, notes } = await read([TRACES, LOGS]);
  assert.equal(events.length, 2);
  assert.doesNotMatch(JSON.stringify(events), /tests|self_check/);
  assert.match(notes, /the evaluations "self_check", "tests"/);
  const later = await read(LOGS, otelSource({ outcome: "tests" }));
  assert.deepEqual(rows(later.events, "type episode_id").sort(), runs.map(({ id }) => ["outcome", id]));
  await assert.rejects(read(TRACES, otelSource({ outcome: "test" })), /--outcome "test" names no evaluation/);
});

Deno.test("nested spans count a call once, and neither an embedding nor an evaluator counts", async () => {
  const runs = await readSpans([
    span("2", "9", chat(100)),
    span("9", "1", {}),
    span("1", "", chat(100)),
    span("3", "", chat(20)),
    span("4", "3", chat()),
    span("5", "", { ...chat(5000), "gen_ai.operation.name": "embeddings" }),
    span("6", "", { "openinference.span.kind": "EVALUATOR" }),
    span("7", "6", chat(7000)),
    span("a", "b", chat(3)),
    span("b", "a", {}),
  ]);
  assert.deepEqual(rows(runs, "episode_id steps input_tokens tool_calls"), [["ab".padStart(32, "0"), 3, 123, null]]);
});

Deno.test("an evaluation finds its trace by the response's id, and its scale is checked", async () => {
  const graded = (score) => [
    span("1", "", { ...chat(1), "gen_ai.response.id": "r", p: 80 }),
    span("2", "", { "gen_ai.evaluation.name": "ci", "gen_ai.response.id": "r", ...score }, { traceId: "CD" }),
  ];
  const failed = graded({ "gen_ai.evaluation.score.label": "Fail", "gen_ai.evaluation.score.value": 1 });
  assert.deepEqual(
    rows(await readSpans(failed, { outcome: "ci", confidence: "p", scale: 100 }), "outcome confidence"),
    [["failure", 0.8]],
  );
  await assert.rejects(readSpans(failed, { confidence: "p" }), /spans.json:1: "p" must be a number between 0 and 1/);
  await assert.rejects(readSpans(graded({ "gen_ai.evaluation.score.value": 4 }), { outcome: "ci" }), /must be 0 or 1/);
});

Deno.test("Jaeger's and the Python SDK's envelopes keep ids exact", async () => {
  using temp = scratch();
  const tags = Object.entries(chat(5)).map(([key, value]) => ({ key, value }));
  const jaeger = { traceID: "1f", spanID: "2", processID: "p", startTime: 1e15, duration: 2e6, tags };
  temp.write("jaeger.json", JSON.stringify({ data: [{ spans: [jaeger], processes: { p: { serviceName: "shop" } } }] }));
  temp.write(
    "sdk.json",
    `{"spans": [{"context": {"trace_id": ${2n ** 127n + 1n}, "span_id": 1}, "attributes": ${
      JSON.stringify(chat(6))
    }, "resource": {}}]}`,
  );
  assert.deepEqual(rows((await read(temp.dir)).runs, "episode_id task_family input_tokens seconds"), [
    ["0000000000000000000000000000001f", "shop", 5, 2],
    ["80000000000000000000000000000001", "otel", 6, null],
  ]);
});
