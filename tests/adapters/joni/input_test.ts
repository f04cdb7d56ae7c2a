import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../../src/errors.ts";
import { metacog, readLines, scratch } from "../../support.ts";
import {
  CALLS,
  CHECKOUT,
  checkout,
  EXPORTS,
  EXTENSIONS,
  fingerprint,
  PROTOCOL,
  read,
  readFiles,
  readJson,
  storedText,
  SUPERVISOR,
} from "./support.ts";

const LAYER9 = "state/layer9.json";
const CHUNK = "state/layer9.journal/chunk-000002.jsonl";
const text = (name) => Deno.readTextFileSync(join(CHECKOUT, name));
const refusal = (message) => (error) => {
  assert.ok(error instanceof InputError, error.stack);
  assert.match(error.message, message);
  return true;
};

Deno.test("the command changes no byte of the checkout, and stores none of its prose", async () => {
  using folder = scratch();
  using observed = checkout({}, CHECKOUT);
  const before = fingerprint(observed.dir);
  const exports = ["--issues", EXPORTS.issues, "--prs", EXPORTS.prs];
  const { code, stdout, stderr } = await metacog(["import", "joni", observed.dir, ...exports, "--store", folder.store]);
  assert.deepEqual([code, stdout], [0, ""], stderr);
  assert.match(stderr, /Episodes: 54 added/);
  assert.match(stderr, /running_rate is metacog's baseline/);
  assert.deepEqual(fingerprint(observed.dir), before);
  const stored = await storedText(folder.store);
  assert.doesNotMatch(stored, /SYNTHETIC|example\.org/);
  assert.match(stored, /example\/large-1/);
  observed.write(CALLS, text(CALLS).replace("stop", "STOP"));
  assert.notDeepEqual(fingerprint(observed.dir), before);
});

Deno.test("the default store is refused when it would lie inside the checkout", async () => {
  using observed = checkout({}, CHECKOUT);
  const { code, stderr } = await metacog(["import", "joni", "."], { cwd: observed.dir });
  assert.equal(code, 2);
  assert.match(stderr, /lies inside .*\n.*--store/);
  assert.ok(!existsSync(observed.path(".metacog")));
});

Deno.test("prose in a field meant for a label reaches no label and no id", async () => {
  const prose = "SYNTHETIC words of a model";
  const [record] = readJson(join(CHECKOUT, EXTENSIONS)).verifier_shadow;
  const [call] = readLines(join(CHECKOUT, CALLS));
  const [logged] = readLines(join(CHECKOUT, SUPERVISOR));
  const fill = (object, ...fields) => ({ ...object, ...Object.fromEntries(fields.map((field) => [field, prose])) });
  const { events, episodes } = await readFiles({
    [CALLS]: [fill(call, "call_id", "run_id", "served_model", "escalation_reason", "finish_reason")],
    [EXTENSIONS]: {
      verifier_shadow: [{
        ...fill(record, "target_module", "veto", "grounded_in", "verifier_evidence", "prompt_version"),
        dimensions: { SYNTHETIC: { score: 1 } },
        red_flags: [fill({}, "type", "severity")],
        escalation_reasons: [prose],
      }],
    },
    [SUPERVISOR]: [{
      ...fill(logged, "episode_id", "task_family", "decision_seam", "confidence_source", "route", "model_or_tool"),
      signals: { [prose]: 1 },
      subject_refs: [prose, `claim:${prose}`],
    }],
    [LAYER9]: {
      journal: [{
        operator: "conflict_open",
        payload: fill({}, "severity", "conflict_kind"),
        provenance: fill({}, "origin_type", "served_model"),
      }],
    },
  });
  assert.equal(episodes.length, 4);
  assert.doesNotMatch(JSON.stringify(events), /SYNTHETIC|words/);
});

Deno.test("a missing file is reported and skipped", async () => {
  const episodesWithout = { [PROTOCOL]: 54, [LAYER9]: 29, [EXTENSIONS]: 41, [CALLS]: 46, [SUPERVISOR]: 46 };
  for (const [name, expected] of Object.entries(episodesWithout)) {
    const { episodes, notes } = await readFiles({ [name]: null }, CHECKOUT);
    assert.equal(episodes.length, expected, name);
    assert.ok(notes.includes(`${name} is missing and was skipped`));
  }
  assert.match((await readFiles({ [CALLS]: "" }, CHECKOUT)).notes, /calls\.jsonl is empty/);
  assert.doesNotMatch((await read(CHECKOUT)).notes, /missing|empty/);
});

Deno.test("files saved with a byte-order mark, CRLF and empty lines give the same events", async () => {
  const names = [PROTOCOL, LAYER9, CHUNK, EXTENSIONS, CALLS, SUPERVISOR];
  const files = Object.fromEntries(names.map((name) => [name, `\uFEFF${text(name).replaceAll("\n", "\r\n\r\n")}`]));
  assert.deepEqual((await readFiles(files, CHECKOUT)).events, (await read(CHECKOUT)).events);
});

Deno.test("entries past the listed end of a chunk wait until Joni lists them", async () => {
  const { events, notes } = await readFiles({ [CHUNK]: `${text(CHUNK)}{"operator": "claim_create"}\n` }, CHECKOUT);
  assert.deepEqual(events, (await read(CHECKOUT)).events);
  assert.match(notes, /goes on past the 22 entries/);
});

const BAD_FILES = [
  ["a cut-off index", LAYER9, text(LAYER9).slice(0, 90), /layer9\.json: the JSON is cut off/],
  [
    "a chunk cut off between lines",
    CHUNK,
    readLines(join(CHECKOUT, CHUNK)).slice(0, 5),
    /cut off: it holds 5 of the 22/,
  ],
  ["a missing chunk", CHUNK, null, /chunk-000002\.jsonl: no such file/],
  ["a chunk in another folder", LAYER9, text(LAYER9).replace("chunk-", "../chunk-"), /must be a plain file name/],
  ["a cut-off call log", CALLS, text(CALLS).slice(0, -20), /calls\.jsonl:9: the JSON is cut off/],
  ["a cut-off protocol", PROTOCOL, text(PROTOCOL).slice(0, -20), /protocol\.jsonl:20: the JSON is cut off/],
  ["cut-off extensions", EXTENSIONS, text(EXTENSIONS).slice(0, 500), /extensions\.json: the JSON is cut off/],
  ["a newer journal", LAYER9, { schema_version: 2, journal: 7 }, /schema_version 2, and this metacog reads version 1/],
  [
    "a newer supervisor",
    SUPERVISOR,
    text(SUPERVISOR).replace("-v1", "-v2"),
    /:1: monitor_version must be metacog-v1.*v2/,
  ],
  ["a foreign journal", LAYER9, { name: "other" }, /not a Layer-9 journal/],
  ["a foreign call log", CALLS, [{ name: "other" }], /calls\.jsonl:1: call_id is missing/],
  ["foreign extensions", EXTENSIONS, [], /extensions\.json: the value must be an object/],
  [
    "an unknown action",
    EXTENSIONS,
    text(EXTENSIONS).replace('"abstain"', '"wait"'),
    /verifier_shadow\[3\]\.action must be one of/,
  ],
  [
    "a support above 1",
    CHUNK,
    text(CHUNK).replace("0.4", "40"),
    /chunk-000002\.jsonl:\d+, payload: support must be at most 1/,
  ],
];

for (const [name, file, content, message] of BAD_FILES) {
  Deno.test(`${name} is refused with its cause`, async () => {
    await assert.rejects(readFiles({ [file]: content }, CHECKOUT), refusal(message));
  });
}

Deno.test("a path that is no checkout is refused", async () => {
  await assert.rejects(read(join(CHECKOUT, "state")), refusal(/is not a Joni checkout/));
  await assert.rejects(read(join(CHECKOUT, LAYER9)), refusal(/is a file, not a folder/));
  await assert.rejects(read(join(CHECKOUT, "absent")), refusal(/no such folder/));
});

Deno.test("swapped or incomplete exports are refused, with the command that makes them", async () => {
  await assert.rejects(read(CHECKOUT, { issues: EXPORTS.prs }), { message: /MERGED/, advice: /gh issue list/ });
  await assert.rejects(
    read(CHECKOUT, { ...EXPORTS, prs: EXPORTS.issues }),
    { message: /statusCheckRollup is missing/, advice: /gh pr list/ },
  );
  await assert.rejects(read(CHECKOUT, { prs: EXPORTS.prs }), refusal(/--prs needs --issues/));
});

Deno.test("an export that may hide outcomes is reported", async () => {
  const issues = Array.from({ length: 30 }, (_, n) => ({ number: n + 1, title: "", body: "", state: "CLOSED" }));
  using folder = checkout({ issues });
  const { notes } = await read(CHECKOUT, { issues: folder.path("issues") });
  assert.match(notes, /where gh stops by default/);
  assert.match(notes, /lacks stateReason/);
  assert.match(notes, /without --prs/);
});
