import assert from "node:assert/strict";
import { estimateTables } from "../../bench/metad/estimate_tables.ts";
import { fitMetaD } from "../../bench/metad/fit.ts";
import { readCounts } from "../../bench/metad/read_counts.ts";
import { readTrials } from "../../bench/metad/read_trials.ts";
import { assertClose, fixture, hasRealData, metacog, realData, scratch } from "../support.ts";

const { cases } = JSON.parse(Deno.readTextFileSync(fixture("reference/metad.json")));
const COLUMNS = { stimulus: "stimulus", response: "response", rating: "rating", by: [], levels: 2 };

Deno.test("metad --counts prints the name and the reference's fields, and warns on stderr", async () => {
  const chosen = cases.filter(({ name }) => /unpadded|no_errors/.test(name));
  const { code, stdout, stderr } = await metacog(["metad", "--counts", "-", "--format", "json"], {
    input: JSON.stringify(chosen),
  });
  assert.equal(code, 0);
  const [unpadded, noErrors] = JSON.parse(stdout);
  assert.deepEqual(Object.keys(unpadded).slice(0, 9), ["name", ...Object.keys(chosen[0].expected)]);
  assertClose(unpadded.meta_d, 2.336992, 1e-4);
  assert.ok(unpadded.m_ratio_low < 0.9 && unpadded.m_ratio_high > 1);
  assert.deepEqual([noErrors.name, noErrors.status, noErrors.meta_d], ["no_errors", "no_errors", null]);
  assert.match(stderr, /warning: few_trials, in 2 of 2: fewer than 400 trials/);
});

Deno.test("metad FILE fits each group, and gives what the same counts give", async () => {
  using files = scratch();
  const { nR_S1, nR_S2, expected } = cases.find(({ name }) => name === "two_ratings");
  const cells = ["left,2", "left,1", "right,1", "right,2"];
  const lines = [["left", nR_S1], ["right", nR_S2]].flatMap(([truth, row]) =>
    row.flatMap((count, cell) => Array(count).fill(`p10,${truth},${cells[cell]}`))
  );
  const path = files.write("trials.csv", ["who,truth,response,sure", ...lines, "p9,left,left,1"].join("\n"));
  const args = ["metad", path, "--stimulus", "truth", "--rating", "sure", "--by", "who", "--format", "json"];
  const [few, all] = JSON.parse((await metacog([...args, "--levels", "2"])).stdout);
  assert.deepEqual([few.who, few.status, all.who, all.n], ["p9", "one_stimulus_only", "p10", 400]);
  assertClose(all.meta_d, expected.meta_d, 1e-4);
  const undeclared = await metacog(args);
  assert.equal(undeclared.code, 2);
  assert.match(undeclared.stderr, /--levels is missing/);
});

Deno.test("metad is not offered on a store", async () => {
  const { code, stdout, stderr } = await metacog(["metad", "--store", "anywhere"]);
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /never reads the store's episodes/);
});

Deno.test("trials are read as people save them, on the declared scale", async () => {
  using files = scratch();
  const saved = "\ufeffStimulus;Response;Rating\r\n0;0,0;2\r\n\r\n 1 ;0;1,0\r\n1;1;2\r\n";
  assert.deepEqual(await readTrials(files.write("a.csv", saved), { ...COLUMNS, levels: 3 }), [
    { labels: [], nR_S1: [0, 1, 0, 0, 0, 0], nR_S2: [0, 0, 1, 0, 1, 0] },
  ]);
  const words = files.write("b.csv", "stimulus,response,rating\nYes,YES,2\nno,yes,1\n");
  assert.deepEqual(await readTrials(words, COLUMNS), [{ labels: [], nR_S1: [0, 0, 1, 0], nR_S2: [0, 0, 0, 1] }]);
});

Deno.test("a bad trial is refused with its line and field", async () => {
  using files = scratch();
  const refusals = {
    "1,1,0.8": /:3: rating must be a whole number from 1 to 2, found "0.8"/,
    "1,1,3": /:3: rating must be a whole number from 1 to 2, found "3"/,
    "1,1,0": /:3: rating must be/,
    "1,,1": /:3: response is blank/,
    "1,2,1": /:3: response is "2", a third class beside "0" and "1"/,
  };
  for (const [line, message] of Object.entries(refusals)) {
    await assert.rejects(
      readTrials(files.write("t.csv", `stimulus,response,rating\n0,0,1\n${line}\n`), COLUMNS),
      message,
    );
  }
});

Deno.test("bad counts are refused with their table and field", async () => {
  using files = scratch();
  const good = { name: "a", nR_S1: [4, 3, 2, 1], nR_S2: [1, 2, 3, 4] };
  const refusals = [
    [{ nR_S1: [4, 3, -2, 1] }, /table 2: nR_S1\[2\] must be at least 0/],
    [{ nR_S1: [4.25, 3, 2, 1] }, /nR_S1\[0\] must be a whole number/],
    [{ nR_S1: [4, 3, 2, 1, 0] }, /an even number/],
    [{ nR_S2: [1, 2, 3, 4, 5, 6] }, /nR_S1 has 4 counts but nR_S2 has 6/],
    [{ padding: -1 }, /padding must be 0, or from/],
    [{ name: undefined }, /name is missing/],
  ];
  for (const [change, message] of refusals) {
    await assert.rejects(readCounts(files.write("c.json", JSON.stringify([good, { ...good, ...change }]))), message);
  }
  await assert.rejects(readCounts(files.write("c.json", JSON.stringify(good))), /must be a list/);
  assert.throws(() => estimateTables([{ ...good, labels: ["x"] }], ["n"], { resamples: 0 }), /two columns named "n"/);
});

// Hellmann, Zehetleitner and Rausch (2023), as statConfR's README prints them, and an independent SciPy fit.
const PARTICIPANTS = [
  { d_prime: 1.441199, c: -0.259731, meta_d: 1.423652, m_ratio: 0.987825, likelihood: -2283.8589, published: 1.423263 },
  { d_prime: 1.253587, c: -0.117526, meta_d: 2.074237, m_ratio: 1.654642, likelihood: -1873.4488, published: 2.074045 },
  { d_prime: 2.253395, c: -1.001348, meta_d: 1.508899, m_ratio: 0.669611, likelihood: -1696.8533, published: 1.508996 },
  { d_prime: 1.515356, c: 0.123148, meta_d: 3.192675, m_ratio: 2.106882, likelihood: -1339.1468, published: 3.192407 },
  { d_prime: 1.314925, c: -0.104729, meta_d: 2.740065, m_ratio: 2.083818, likelihood: -1695.4814, published: 2.740354 },
  { d_prime: 1.260150, c: -0.140009, meta_d: 1.872221, m_ratio: 1.485713, likelihood: -2283.7551, published: 1.872001 },
];

Deno.test("six real participants get their published meta-d′", { ignore: !hasRealData }, async () => {
  const columns = { ...COLUMNS, rating: "confidence", by: ["participant"], levels: 5 };
  const tables = await readTrials(realData("metad/maskori_trials.csv"), columns);
  assert.equal(tables.length, 6);
  for (const [index, expected] of PARTICIPANTS.entries()) {
    const fit = fitMetaD(tables[index]);
    for (const [field, tolerance] of Object.entries({ d_prime: 1e-6, c: 1e-6, meta_d: 1e-4, m_ratio: 1e-3 })) {
      assertClose(fit[field], expected[field], tolerance, field);
    }
    assertClose(fit.log_likelihood, expected.likelihood, 1e-4);
    assertClose(fit.meta_d, expected.published, 1e-3);
  }
});

Deno.test("n/a is no class, but a stimulus may be called none", async () => {
  using tmp = scratch();
  const read = (rows) => readTrials(tmp.write("t.csv", `stimulus,response,rating\n${rows}`), COLUMNS);
  await assert.rejects(read("a,a,1\nn/a,n/a,2\n"), /t\.csv:3: stimulus is "n\/a", which stands for no value/);
  await assert.rejects(read("a,a,1\na,none,2\n"), /t\.csv:3: response is "none"/);
  assert.deepEqual(await read("signal,none,1\nnone,none,2\n"), await read("b,a,1\na,a,2\n"));
});
