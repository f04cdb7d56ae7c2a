import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { InputError } from "../../src/errors.ts";
import { eventJsonSchema } from "../../src/events/schema.ts";
import { validateEvent } from "../../src/events/validate.ts";
import { ingestFiles } from "../../src/store/mod.ts";
import { parseJson } from "../../src/text/files.ts";
import { episode, outcome, query, scratch } from "../support.ts";

const signal = (fields) => ({ source: "s", name: "n", value: 0.5, kind: "probability", ...fields });
const FORECAST = episode("e1", { predicted_success: 0.8, prediction_source: "verbal", signals: [signal()] });

Deno.test("an event that breaks a rule is refused by the name of its field", () => {
  validateEvent({ ...FORECAST, run_id: "😀" }, "log:7");
  const refusals = [
    [{ ...FORECAST, predicted_success: 87 }, /predicted_success must be .*found 87/],
    [{ ...FORECAST, predicted_error: 0.2 }, /both given/],
    [{ ...FORECAST, prediction_source: null }, /prediction_source is missing/],
    [{ ...FORECAST, control: "guess" }, /control/],
    [{ ...FORECAST, task_family: "two\nlines" }, /task_family/],
    [{ ...FORECAST, observed_at: "2026-03-01 12:00" }, /observed_at must be a time with its zone/],
    [{ ...FORECAST, run_id: "😀".slice(1) }, /run_id/],
    [{ ...FORECAST, calls: 1.5 }, /calls/],
    [{ ...FORECAST, signals: [signal({ value: 1.1 })] }, /signals\[0\]\.value/],
    [{ ...FORECAST, signals: [signal(), signal()] }, /signals\[1\]\.source .* second forecast/],
    [{ ...FORECAST, signals: [signal({ why: "" })] }, /why/],
    [{ ...FORECAST, signals: Array(65).fill(signal({ kind: "feature" })) }, /signals .*64/],
    [outcome("e1", "success", { outcome_source: undefined }), /outcome_source is missing/],
    [outcome("e1", "success", { outcome_source: "llm_judge" }), /outcome_source/],
    [{ episode_id: "e1" }, /type/],
  ];
  for (const [event, message] of refusals) {
    assert.throws(() => validateEvent(event, "log:7"), (error) => {
      assert.match(error.message, message);
      return error.message.startsWith("log:7: ");
    });
  }
});

/** The paths in a JSON Schema at which prose would fit. */
function roomForProse(schema, path = "") {
  const is = (type) => [schema.type].flat().includes(type);
  const isOpen = (is("string") && !schema.enum && !schema.const && !(schema.maxLength <= 256 && schema.pattern)) ||
    (is("array") && !(schema.maxItems <= 64)) ||
    (is("object") && schema.additionalProperties !== false && !(schema.maxProperties <= 64));
  const inner = Object.entries(schema).filter(([, value]) => value && typeof value === "object");
  return [...(isOpen ? [path] : []), ...inner.flatMap(([key, value]) => roomForProse(value, `${path}/${key}`))];
}

Deno.test("no field of the schema has room for prose", () => {
  assert.deepEqual(roomForProse(eventJsonSchema()), []);
  assert.deepEqual(roomForProse({ properties: { answer: { type: "string" } } }), ["/properties/answer"]);
});

Deno.test("a damaged line is refused with its place, or is read as exactly what it says", async () => {
  const line = JSON.stringify(FORECAST);
  const edit = fc.tuple(fc.nat(line.length), fc.nat(3), fc.string({ unit: fc.constantFrom(...'{}[]",:\\0e-. ') }));
  let refused = 0;
  const property = fc.property(edit, ([at, length, text]) => {
    const damaged = line.slice(0, at) + text + line.slice(at + length);
    try {
      assert.deepEqual(validateEvent(parseJson(damaged, "log:1"), "log:1"), JSON.parse(damaged));
    } catch (error) {
      assert.ok(error instanceof InputError && error.message.startsWith("log:1: "), error.stack);
      refused++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
  assert.ok(refused > 0 && refused < 2000);
});

Deno.test("ingest reads a log as Windows saves it, and keeps to its limits", async () => {
  using tmp = scratch();
  const text = `\ufeff${JSON.stringify(outcome("e1", "failure"))}\r\n\r\n ${JSON.stringify(FORECAST)}`;
  for (const encoding of ["utf8", "utf16le"]) {
    await ingestFiles(tmp.path(encoding), [tmp.write("log", Buffer.from(text, encoding))]);
    assert.deepEqual(await query(tmp.path(encoding), "select predicted_success as p, y from episodes"), [
      { p: 0.8, y: 0 },
    ]);
  }
  const ingest = (content) => ingestFiles(tmp.store, [tmp.write("log", content)]);
  await assert.rejects(ingest(`\n${"x".repeat(300_000)}`), /log:2: the line is over the limit/);
  await assert.rejects(ingest("[".repeat(100_000)), /log:1: JSON is nested beyond/);
  await assert.rejects(ingest(`${text}\n{"type":"epi`), /log:4: the JSON is cut off/);
  const twice = JSON.stringify(outcome("e1", "success")).replace("{", '{"outcome":"failure",');
  await assert.rejects(ingest(`${text}\n${twice}`), /log:4: the field "outcome" is given twice/);
  await assert.rejects(ingest(text.replace('"value"', '"value":9,"value"')), /log:3: the field "value" is given twice/);
});
