import assert from "node:assert/strict";
import { percent, roughBounds, roughCount, shortThreshold, threePlaces } from "../../src/report/numbers.ts";

Deno.test("rounding never turns nearly all into all, or nearly none into none", () => {
  assert.deepEqual([0, 0.0002, 0.5, 0.9998, 1].map(percent), ["0%", "<0.1%", "50.0%", ">99.9%", "100%"]);
});

Deno.test("bounds are rounded outwards", () => {
  assert.deepEqual([roughBounds(0.0459, 0.1003), roughBounds(0.127, 0.9912)], ["4.5% to 11%", "12% to 99.2%"]);
});

Deno.test("an undefined figure is a dash, and zero has no sign", () => {
  assert.deepEqual([null, -0.0001, -0.25].map(threePlaces), ["–", "0.000", "−0.250"]);
});

Deno.test("a shortened threshold keeps the same episodes", () => {
  const cases = [[0.95, 0.8], [0.9999993121, 0.9999991], [0.70001, 0.7], [-2.34567, -2.4], [12345.6, 12000], [1, 0.99]];
  assert.deepEqual(cases.map((pair) => shortThreshold(...pair)), [
    "0.95",
    "0.9999993",
    "0.70001",
    "-2.35",
    "12300",
    "1",
  ]);
});

Deno.test("an estimated count is rounded up to two digits", () => {
  assert.deepEqual([1, 49, 101, 1234].map(roughCount), ["1", "49", "110", "1,300"]);
});
