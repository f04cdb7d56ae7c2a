import assert from "node:assert/strict";
import { appendEvents } from "../../src/store/mod.ts";
import { assertClose, episode, fixture, outcome, query, scratch } from "../support.ts";

const reference = JSON.parse(Deno.readTextFileSync(fixture("reference/calibration.json")));

Deno.test("metrics_by_source gives every figure of every reference case", async (t) => {
  using tmp = scratch();
  const events = reference.cases.flatMap(({ name, p, y }) => [
    ...p.flatMap((value, row) => [
      episode(`${name}-${row}`, { task_family: name, predicted_success: value, prediction_source: "stated" }),
      outcome(`${name}-${row}`, y[row] ? "success" : "failure"),
    ]),
    // An unresolved forecast must change none of the figures, and gives the empty case its row.
    episode(`${name}-open`, { task_family: name, predicted_success: 0.42, prediction_source: "stated" }),
  ]);
  await appendEvents(tmp.store, events, { source: "test" });
  const rows = await query(tmp.store, "from metrics_by_source");

  assert.equal(rows.length, 20);
  for (const { name, expected } of reference.cases) {
    await t.step(name, () => {
      const row = rows.find(({ task_family }) => task_family === name);
      for (const [field, value] of Object.entries(expected)) {
        if (typeof value === "number") assertClose(row[field], value, reference.tolerance.absolute, field);
        else assert.deepEqual(row[field], value, field);
      }
    });
  }
});
