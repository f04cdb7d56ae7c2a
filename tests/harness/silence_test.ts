import assert from "node:assert/strict";
import { Journal } from "../../src/harness/journal/writer.ts";
import { readSilence } from "../../src/harness/silence.ts";
import { silenceTables } from "../../src/harness/silence_tables.ts";
import { recordsOf } from "../../src/text/formats.ts";
import { journal, OUT_OF_STEPS, sample, START, step } from "../adapters/herness/support.ts";
import { assertClose, fixture, metacog, query, scratch } from "../support.ts";

const CRITERIA = [sample("criterion-answer.json"), sample("criterion-refuse.json")];
const read = (path, criteria = []) => readSilence(path, criteria, () => {});
const classes = async (path) => (await read(path)).map(({ silence_class }) => silence_class);

const REPLY = {
  kind: "reply",
  text: "",
  finish: "complete",
  model: "m",
  input_tokens: 1,
  output_tokens: 1,
  cost: null,
};
const call = (tool, path, status, is_fruitful = false) => [
  REPLY,
  { kind: "call", tool, path, text: "" },
  { kind: "result", status, note: "", findings: is_fruitful ? [{ path, text: "new" }] : [], is_fruitful },
];
const end = (ending, stop_reason = null) => [
  ...(stop_reason ? [] : [REPLY]),
  { kind: "end", ending, stop_reason, text: null, confidence: null },
  { kind: "verdict", outcome: "failure", reasons: [], is_well_formed: true, is_grounded: null },
  { kind: "commit" },
];

function writeRun(folder, ...entries) {
  using writer = new Journal(folder, (text) => text);
  const names = ["metacog_version", "run_id", "task_id", "task_family", "prompt", "model"];
  writer.append({
    ...Object.fromEntries([...names, "room_hash", "criterion_hash", "hooks_hash"].map((name) => [name, "x"])),
    kind: "start",
    format: 1,
    trial: 1,
    tools: [],
    is_synthetic: true,
    prices: null,
    limits: { steps: 9, seconds: 9, cost: null, unreadable_replies: 3, dead_end: null },
    confinement: { kind: "bubblewrap", refused: {} },
  });
  for (const entry of entries.flat()) writer.append(entry);
  return folder;
}

Deno.test("a false DONE is no silence, a forced stop no refusal, and a crash not out of steps", async () => {
  const silent = (await read(fixture("herness"))).filter(({ silence_class }) => silence_class);
  assert.deepEqual(silent.map(({ journal, silence_class }) => [journal, silence_class]), [
    [sample("blocked-v1.bin"), "declared_refusal"],
    [sample("forced-stop-v2.bin"), "found_nothing"],
    [sample("silent-loop-v1.bin"), "stuck_on_one_file"],
    [sample("torn-tail-v1.bin"), "crashed"],
  ]);
});

Deno.test("different searches of one folder, or pages of one file, are not being stuck", async () => {
  using temp = scratch();
  const searches = [1, 2, 3, 4].flatMap((n) => step(`search /mnt word${n}`, `ok найдено 1\n/mnt/a:${n}: word${n}`));
  const pages = [1, 2, 3, 4].flatMap((n) => step(`read /mnt/a ${n}`, `ok ${n}: text`));
  const failed = ["step/error HTTP 502", ...OUT_OF_STEPS];
  const bytes = journal(START, searches, OUT_OF_STEPS, START, pages, OUT_OF_STEPS, START, OUT_OF_STEPS, START, failed);
  assert.deepEqual(await classes(temp.write("a", bytes)), [
    "out_of_steps",
    "out_of_steps",
    "no_tool_called",
    "other_stop",
  ]);
});

Deno.test("the harness's own runs fall into the same classes", async () => {
  using temp = scratch();
  const withheld = (tool, path) => Array(4).fill(call(tool, path, "dead_end")).flat();
  const cases = [
    [null, end("done")],
    ["declared_refusal", end("blocked")],
    ["asked_question", end("needs_input")],
    ["crashed", call("list", ".", "ok", true)],
    ["no_tool_called", end("stopped", "time_budget")],
    ["found_nothing", call("search", ".", "ok"), withheld("search", "."), end("stopped", "dead_end")],
    ["stuck_on_one_file", call("read", "a", "ok", true), withheld("read", "a"), end("stopped", "dead_end")],
    ["out_of_steps", call("read", "a", "ok", true), end("stopped", "step_budget")],
    ["other_stop", [{ kind: "pause", reason: "endpoint_error", detail: "" }]],
  ];
  for (const [index, [, ...entries]] of cases.entries()) writeRun(temp.path(`runs/${index}`), ...entries);
  assert.deepEqual(await classes(temp.dir), cases.map(([expected]) => expected));
});

Deno.test("both kinds of journal are read together, but none that an agent wrote in its room", async () => {
  using temp = scratch();
  const folder = writeRun(temp.path("runs/1"), end("blocked"));
  temp.write("runs/1/room/work/forged.bin", journal(START, OUT_OF_STEPS));
  temp.write("old/a.bin", Deno.readFileSync(sample("torn-tail-v1.bin")));
  assert.deepEqual(await classes(temp.dir), ["crashed", "declared_refusal"]);
  for (const path of [folder, `${folder}/`, `${folder}/journal.jsonl`]) {
    assert.deepEqual(await classes(path), ["declared_refusal"]);
  }
  await assert.rejects(read(temp.write("empty", "")), /holds no run/);
});

Deno.test("the shares match a count by hand, and their intervals take tasks as the sample", async () => {
  const [row] = recordsOf((await silenceTables(await read(fixture("herness"), CRITERIA))).family);
  const counts = [row.n_runs, row.n_tasks, row.n_no_claim, row.n_steps, row.n_useful_steps, row.evidence];
  assert.deepEqual(counts, [9, 2, 4, 20, 11, "insufficient_evidence"]);
  assertClose(row.useful_step_share, 11 / 20);
  // The accepted runs have 1 + 2 + 2 + 2 useful steps; the torn run's one step has no outcome.
  assertClose(row.accepted_step_share, 7 / 19);
  // Tasks of 15 and 5 steps count as 20² / (15² + 5²) = 1.6 trials. Wilson's ends solve this equation.
  for (const p of [row.useful_step_share_low, row.useful_step_share_high]) {
    assertClose(Math.abs(0.55 - p) / Math.sqrt(p * (1 - p) / 1.6), 1.959964, 1e-6);
  }
  const [unjudged] = recordsOf((await silenceTables(await read(fixture("herness")))).family);
  assert.equal(unjudged.accepted_step_share, null);
});

Deno.test("silence agrees with the episodes that a run stored, before and after an answer", async () => {
  using temp = scratch();
  const flags = ["--scripted", fixture("scripted_model.json"), "--out", temp.path("out"), "--store", temp.store];
  for (const more of [[], ["--answer", "staging"]]) {
    await metacog(["run", fixture("tasks/which-timeout.json"), ...flags, ...more]);
  }
  const columns = ["task_family", "model", "ending", "outcome", "steps", "useful_steps", "actual_cost"];
  const readings = (await read(temp.path("out"))).map((run) => Object.fromEntries(columns.map((c) => [c, run[c]])));
  assert.deepEqual(readings, await query(temp.store, `select ${columns} from episodes order by cycle`));
  assert.deepEqual(readings.map(({ ending, steps }) => [ending, steps]), [["needs_input", 2], ["done", 1]]);
});

Deno.test("silence prints four formats", async () => {
  const run = async (format) => await metacog(["silence", sample("silent-loop-v1.bin"), "--format", format]);
  const [table, csv, json, markdown] = await Promise.all(["table", "csv", "json", "markdown"].map(run));
  assert.match(table.stdout, /stuck_on_one_file │ step_budget │ +1 │ +0.1667/);
  assert.match(table.stderr, /no claim in 1 of 1 runs; 1 of 6 steps useful/);
  assert.match(csv.stdout, /^herness,,stuck_on_one_file,stopped,step_budget,1,/m);
  assert.equal(JSON.parse(json.stdout)[0].useful_step_share, 1 / 6);
  assert.match(markdown.stdout, /^\| herness \| null \| stuck_on_one_file \|/m);
});
