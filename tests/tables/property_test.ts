import assert from "node:assert/strict";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { InputError } from "../../src/errors.ts";
import { imported } from "./support.ts";

const SETTINGS = { seed: 20260301, numRuns: 25 };

const text = fc.string({ unit: fc.constantFrom(..."ab0 ,;|\"'é%"), maxLength: 6 });
const rows = fc.array(fc.tuple(text, fc.integer({ min: 0, max: 100 }), fc.boolean()), { minLength: 1, maxLength: 6 });
const dialect = fc.record({
  delimiter: fc.constantFrom(",", ";", "\t", "|"),
  record_delimiter: fc.constantFrom("\n", "\r\n", "\r"),
  quoted: fc.boolean(),
  bom: fc.boolean(),
  eof: fc.boolean(),
});

Deno.test("what a CSV writer wrote is read back, in any dialect", async () => {
  const property = fc.asyncProperty(rows, dialect, fc.boolean(), async (rows, dialect, hasCommas) => {
    const number = (percent) => String(percent / 100).replace(".", hasCommas ? "," : ".");
    const cells = rows.map(([text, percent, isRight], row) => [`${row}${text}x`, number(percent), String(isRight)]);
    assert.deepEqual(
      await imported(stringify([["id", "conf", "ok"], ...cells], dialect)),
      rows.map(([, percent, isRight], row) => [cells[row][0], percent / 100, isRight ? "success" : "failure"]),
    );
  });
  await fc.assert(property, SETTINGS);
});

const SAMPLES = {
  "t.csv": "id,conf,ok\na,0.25,true\nb,0.5,false\nc,0.75,true\n",
  "t.jsonl": ["a", "b", "c"].map((id) => `{"id":"${id}","conf":0.5,"ok":true}\n`).join(""),
};

for (const [name, sample] of Object.entries(SAMPLES)) {
  Deno.test(`a damaged ${name} is refused, or loses no row`, async () => {
    const byte = fc.constantFrom(0, 10, 13, 32, 34, 44, 57, 91, 92, 123, 255);
    const property = fc.asyncProperty(fc.nat(sample.length - 1), byte, async (at, byte) => {
      const bytes = new TextEncoder().encode(sample).with(at, byte);
      await imported(bytes, {}, { name }).then(
        (rows) => assert.equal(rows.length, 3),
        (error) => assert.ok(error instanceof InputError, error.stack),
      );
    });
    await fc.assert(property, SETTINGS);
  });
}
