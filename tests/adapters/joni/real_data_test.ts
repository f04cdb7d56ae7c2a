import assert from "node:assert/strict";
import { readLayer9 } from "../../../src/adapters/joni/layer9.ts";
import { assertClose, hasRealData, query, realData, scratch } from "../../support.ts";
import {
  checkout,
  fingerprint,
  importInto,
  journalFile,
  PROTOCOL,
  read,
  readJson,
  signal,
  storedEpisodes,
  storedText,
} from "./support.ts";

const test = (name, fn) => Deno.test({ name, ignore: !hasRealData, fn });
const sample = (name, ...parts) => realData("joni", name, ...parts);
const SYNTHETIC = "samples-synthetic";

// The reference values come from the description of the samples, and were computed apart from metacog.
// Per family: successes, failures, unknown, mixed. Per forecast: Brier, ECE, AUROC.
const EXPECTED = {
  "2026-06-15": {
    journal: { entries: 3969, claims: { active: 427, contested: 23, candidate: 41, rejected: 117 } },
    families: {
      admission: [0, 24, 446],
      conflict: [0, 0, 25],
      hypothesis: [4, 93, 41],
      method: [0, 8, 72],
      trial: [776, 1025, 0],
    },
    forecasts: {
      "hypothesis support": [0.1682, 0.3588, 0.5],
      "hypothesis running_rate": [0.0968, 0.1679, 0.5376],
      "trial running_rate": [0.2051, 0.1430, 0.7976],
    },
    notes: [/80 of 93 failures are evictions/],
  },
  "2026-06-16": {
    journal: { entries: 3214, claims: { active: 540, contested: 71, candidate: 32, rejected: 218 } },
    families: {
      admission: [0, 164, 602],
      call: [0, 0, 122],
      conflict: [0, 0, 46],
      hypothesis: [9, 54, 32],
      method: [0, 5, 37],
      trial: [54, 493, 0],
    },
    forecasts: {
      "hypothesis support": [0.1886, 0.2571, 0.5],
      "hypothesis running_rate": [0.1530, 0.1487, 0.5206],
      "trial running_rate": [0.0863, 0.0669, 0.8109],
      "call running_rate": [null, null, null],
    },
    notes: [/47 of 54 failures are evictions/, /42 of 164 rows/],
  },
  "2026-06-20": {
    journal: { entries: 2512, claims: { active: 554, contested: 36, candidate: 31, rejected: 116 } },
    families: {
      admission: [0, 14, 590],
      call: [135, 6, 0],
      coherence: [0, 11, 1],
      commission: [0, 0, 4],
      conflict: [0, 0, 40],
      hypothesis: [0, 102, 31],
      method: [0, 0, 42],
    },
    forecasts: {
      "hypothesis support": [0.1600, 0.4000, null],
      "hypothesis running_rate": [0.0363, 0.1241, null],
      "call running_rate": [0.0622, 0.0808, 0.4895],
    },
    notes: [/97 of 102 failures are evictions/],
  },
  "2026-07-02": {
    families: { call: [930, 33, 0], coherence: [0, 0, 40], commission: [0, 0, 6] },
    forecasts: { "call running_rate": [0.0354, 0.0331, 0.8390] },
    notes: [/36 of 40 stay unknown/, /36 of 999 rows/],
  },
  [SYNTHETIC]: {
    exports: { issues: sample(SYNTHETIC, "github/issues.json"), prs: sample(SYNTHETIC, "github/prs.json") },
    journal: { entries: 35, claims: { active: 4, contested: 2, candidate: 1, rejected: 1, superseded: 1 } },
    families: {
      admission: [0, 1, 5],
      commission: [2, 2, 2, 1],
      conflict: [1, 1, 1],
      conflict_gate: [1, 0, 1],
      hypothesis: [1, 1, 1],
      method: [1, 1, 1],
      method_gate: [0, 1, 1],
    },
    forecasts: { "commission verifier": [0.1831, 0.39125, 0.75] },
    notes: [/a conflict that merely aged/],
  },
};

function assertFigures({ brier, ece, auroc }, expected, what) {
  for (const [index, figure] of [brier, ece, auroc].entries()) assertClose(figure, expected[index], 0.00005, what);
}

for (const [name, { exports, journal, families, forecasts, notes }] of Object.entries(EXPECTED)) {
  test(`${name} gives the reference counts and figures`, async () => {
    using folder = scratch();
    await importInto(folder.store, sample(name), exports);
    const counts = await query(
      folder.store,
      `
      select task_family, [count(*) filter (y = 1), count(*) filter (y = 0),
        count(*) filter (outcome = 'unknown'), count(*) filter (outcome = 'mixed')] as counts
      from episodes group by all order by all`,
    );
    assert.deepEqual(
      counts,
      Object.entries(families).map(([task_family, [s, f, u, mixed = 0]]) => ({
        task_family,
        counts: [s, f, u, mixed],
      })),
    );
    const metrics = await query(
      folder.store,
      "select task_family || ' ' || signal_source as name, brier, ece, auroc from metrics_by_source",
    );
    for (const [forecast, expected] of Object.entries(forecasts)) {
      assertFigures(metrics.find((row) => row.name === forecast), expected, forecast);
    }
    const said = (await read(sample(name))).notes;
    for (const note of notes) assert.match(said, note);
    if (!journal) return;
    const { entries, state } = await readLayer9(sample(name, "state/layer9.json"), assert.fail);
    const claims = {};
    for (const { kind, status } of state.objects.values()) {
      if (kind === "claim") claims[status] = (claims[status] ?? 0) + 1;
    }
    assert.deepEqual({ entries, claims }, journal);
  });
}

test("one run seen twice counts once, separate runs stay apart, and no prose is stored", async () => {
  using folder = scratch();
  const before = fingerprint(realData("joni"));
  const names = ["2026-06-15", "2026-06-16", "2026-06-20", "2026-07-02"];
  const summaries = [];
  for (const name of names) summaries.push(await importInto(folder.store, sample(name)));
  assert.deepEqual(summaries.map(({ episodesPresent }) => episodesPresent), [0, 0, 0, 141 + 4]);
  assert.equal(summaries[3].outcomesCorrecting, 0);
  assert.deepEqual(
    await query(
      folder.store,
      "select count(*) filter (task_family = 'call') as calls from episodes group by run_id order by run_id",
    ),
    [{ calls: 0 }, { calls: 122 }, { calls: 963 }],
  );
  const [deepseek] = await query(
    folder.store,
    `
    from metrics(['run_id', 'model_family'])
    where task_family = 'call' and model_family = 'deepseek' and starts_with(run_id, 'joni-2026-06-19')`,
  );
  assert.deepEqual([deepseek.n_episodes, deepseek.n], [476, 476]);
  assert.equal(deepseek.n_success, 443);
  assertFigures(deepseek, [0.0702, 0.0549, 0.6761], "deepseek");
  assert.deepEqual(fingerprint(realData("joni")), before);
  // Prose has spaces, a source has an address, and redacted text and user names read "removed".
  assert.equal(/(\p{L} \p{L}|http|removed).{0,40}/u.exec(await storedText(folder.store))?.[0], undefined);
});

test("half of a real journal and then all of it equals all of it", async () => {
  for (const name of ["2026-06-16", "2026-06-20"]) {
    using folder = scratch();
    const { journal } = readJson(sample(name, "state/layer9.json"));
    using half = checkout({
      ...journalFile(journal.slice(0, journal.length / 2)),
      [PROTOCOL]: Deno.readTextFileSync(sample(name, PROTOCOL)),
    });
    await importInto(folder.path("steps"), half.dir);
    assert.ok((await importInto(folder.path("steps"), sample(name))).episodesPresent > 300);
    await importInto(folder.path("once"), sample(name));
    assert.deepEqual(await storedEpisodes(folder.path("steps")), await storedEpisodes(folder.path("once")));
  }
});

test("the real verifier record predicts with its aggregate, not its confidence", async () => {
  const { episodes: [episode, another] } = await read(sample("verifier-excerpt"));
  assert.equal(another, undefined);
  assert.deepEqual(
    [
      episode.predicted_success,
      episode.plain_control,
      episode.shadow_control,
      episode.knowledge_boundary,
      episode.outcome,
    ],
    [0.23, "proceed", "verify", "insufficient_evidence", "unknown"],
  );
  assert.equal(signal(episode, "confidence").value, 1);
  assert.equal(episode.signals.filter(({ spread }) => spread === 0).length, 10);
});
