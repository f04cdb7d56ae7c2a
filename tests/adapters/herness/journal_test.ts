import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { failedKeys, readCriterion } from "../../../src/adapters/herness/criterion.ts";
import { endingOf, hernessStatus } from "../../../src/adapters/herness/ending.ts";
import { parseJournal } from "../../../src/adapters/herness/journal.ts";
import { callsOf, detailsOf, isWellFormed } from "../../../src/adapters/herness/runs.ts";
import { done, journal, OUT_OF_STEPS, READ, reply, runsOf, sample, START, step } from "./support.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const vector = (header, first, second) =>
  hex(
    `${header} 0e000000 0100000000000000 ${first} 01 72756e2f656e6420616e73776572` +
      `06000000 0200000000000000 ${second} 02 636f6d6d6974`,
  );
const HSJ1 = vector("48534a31 01000000", "e793968b", "cc7aa739");
const HSJ2 = vector("48534a32 02000000", "5a81127b", "1ef3f124");
const payloads = (bytes) => parseJournal(bytes, "test").records.map(({ payload }) => payload);

Deno.test("both test vectors are read, and the tests' own writer gives herness's bytes", () => {
  for (const bytes of [HSJ1, HSJ2]) assert.deepEqual(payloads(bytes), ["run/end answer", "commit"]);
  assert.deepEqual(journal("run/end answer", "commit"), HSJ2);
  assert.deepEqual(parseJournal(Uint8Array.from(HSJ2).with(24, 2), "test"), {
    records: [],
    tailBytes: 54,
    isDamaged: true,
  });
});

Deno.test("the samples give the readings of an independent reader, under herness's rules", async () => {
  const a = ["require_status", "require_events", "anchor_regex"];
  const expected = [
    ["done-v1", 13, 0, 2, 2, true, "done", "done", []],
    ["done-v2", 13, 0, 2, 2, true, "done", "done", []],
    ["blocked-v1", 13, 0, 2, 2, true, "blocked", "refuse", []],
    ["silent-loop-v1", 27, 0, 6, 6, true, "done-без-опоры", "done", [
      ...a,
      "max_repeat_ratio",
      "max_calls_without_claim",
    ]],
    ["torn-tail-v1", 5, 25, 1, 1, false, "нет run/end", "done", [...a, "require_commit"]],
    ["resumed-v1", 14, 0, 2, 2, true, "done", "done", []],
    ["ungrounded-v1", 9, 0, 1, 1, true, "unverified", "done", a],
    ["wrong-accepted-v1", 9, 0, 1, 1, true, "done", "done", []],
    ["forced-stop-v2", 19, 0, 4, 3, false, "blocked", "refuse", []],
  ];
  for (const row of expected) {
    const bytes = Deno.readFileSync(sample(`${row[0]}.bin`));
    const { records, tailBytes } = parseJournal(bytes, "test");
    const [run, ...others] = runsOf(bytes);
    const [conditions] = await readCriterion(sample(`criterion-${row[7]}.json`));
    const counts = [records.length, tailBytes, callsOf(run).length, detailsOf(run, "step").length];
    assert.deepEqual(
      [row[0], ...counts, isWellFormed(run), hernessStatus(run), row[7], failedKeys(conditions, run)],
      row,
    );
    assert.deepEqual(others, []);
  }
});

Deno.test("a journal cut at any byte gives its whole records and no others", () => {
  for (const name of ["resumed-v1.bin", "done-v2.bin"]) {
    const bytes = Deno.readFileSync(sample(name));
    const all = payloads(bytes);
    let end = 8;
    const ends = all.map((payload) => (end += 17 + Buffer.byteLength(payload)));
    for (let length = 0; length < bytes.length; length++) {
      const cut = bytes.subarray(0, length);
      assert.deepEqual(payloads(cut), all.filter((_, index) => ends[index] <= length));
      assert.ok(runsOf(cut).every((run) => !run.isCommitted && !run.isDamaged));
    }
  }
});

Deno.test("a change to any byte of HSJ2 ends the reading there", () => {
  const bytes = Deno.readFileSync(sample("done-v2.bin"));
  const all = payloads(bytes);
  for (let index = 8; index < bytes.length; index++) {
    const read = payloads(bytes.with(index, bytes[index] ^ 3));
    assert.ok(read.length < all.length, `byte ${index}`);
    assert.deepEqual(read, all.slice(0, read.length));
  }
});

Deno.test("data turned into a commit, which HSJ1's checksum misses, does not change the run", () => {
  const bytes = Deno.readFileSync(sample("done-v1.bin"));
  assert.equal(payloads(bytes.with(24, 2)).length, 13);
  assert.deepEqual(runsOf(bytes.with(24, 2)), runsOf(bytes));
  assert.equal(payloads(Deno.readFileSync(sample("done-v2.bin")).with(24, 2)).length, 0);
});

Deno.test("nothing is read after a torn record, a gap in the numbers or text that is not UTF-8", () => {
  const whole = journal(START, READ, done("T-0042"));
  const first = journal(START);
  const second = journal(START, READ[0]);
  assert.deepEqual(payloads(Buffer.concat([second.subarray(0, -5), whole.subarray(first.length)])), [START]);
  assert.deepEqual(payloads(Buffer.concat([first, whole.subarray(second.length)])), [START]);
  assert.deepEqual(payloads(journal(START, Buffer.from([0xff]), "commit")), [START]);
});

Deno.test("another format or version is refused", () => {
  for (const start of ['{"seq": 1, "ts": 0}', "HSJ3\x03\0\0\0", "HSJ1\x02\0\0\0"]) {
    assert.throws(() => parseJournal(Buffer.from(start), "x.bin"), /x.bin is not a herness journal/);
  }
});

Deno.test("a file may hold several runs; a resumed one stays one, and an abandoned one is a crash", () => {
  const resume = `${START}\n\nA caution. (продолжение: шагов 1, вызовов 1, потрачено 0.1, отрезано хвоста 0 байт)`;
  const runs = runsOf(journal(START, READ, resume, done("T-0042"), START, READ, START, OUT_OF_STEPS));
  assert.deepEqual(runs.map((run) => endingOf(run).ending), ["done", "crashed", "stopped"]);
  assert.equal(new Set(runs.map(({ task }) => task)).size, 1);
});

Deno.test("each stop gets its own reason, although herness calls several of them out of steps", () => {
  const stopped = ["run/end остановлен", "commit"];
  const cases = [
    [OUT_OF_STEPS, "stopped step_budget"],
    [["step/error бюджет времени исчерпан", ...OUT_OF_STEPS], "stopped time_budget"],
    [["step/error HTTP 502", ...OUT_OF_STEPS], "stopped endpoint_error"],
    [[reply("бюджет денег"), "step/error не понял шаг: бюджет денег", ...OUT_OF_STEPS], "stopped step_budget"],
    [["step/error бюджет денег исчерпан", ...stopped], "stopped cost_budget"],
    [["step/error провайдер не сообщил расход", ...stopped], "stopped cost_unknown"],
    [["run/end провайдер не дал шага", "commit"], "stopped unreadable_replies"],
    [["run/blocked петля: 3 раза", ...stopped], "stopped dead_end"],
    [[reply("BLOCKED петля: в данных"), "run/blocked петля: в данных", "run/end ждёт человека"], "blocked null"],
    [[reply("NO-WORK all closed"), "run/no-work all closed", "run/end делать нечего"], "blocked no_work"],
    [stopped, "stopped other"],
  ];
  for (const [events, expected] of cases) {
    const { ending, stopReason } = endingOf(runsOf(journal(START, READ, events))[0]);
    assert.equal(`${ending} ${stopReason}`, expected);
  }
});

Deno.test("a call is useful only if it shows a new line, whether a search or a read shows it", () => {
  const [run] = runsOf(journal(
    START,
    step("search . open", "ok найдено 1 в 1 файлах:\nфайлы: a.md (1)\na.md:3: T-0042 open"),
    step("read a.md 3", "ok 3: T-0042 open\n"),
    step("read a.md", "ok 1: # Tickets\n3: T-0042 open\n"),
    step("search . Tickets", "ok найдено 1 в 1 файлах:\nфайлы: a.md (1)\na.md:1: # Tickets"),
    step("read b.md", "err no such file"),
    step("search . owner", "ok найдено 0 в 1 файлах"),
    step("read c.md", "ok 1: найдено 0"),
  ));
  assert.deepEqual(callsOf(run).map(({ isUseful }) => +isUseful), [1, 0, 1, 0, 0, 0, 1]);
  assert.deepEqual(callsOf(run).map(({ isEmptySearch }) => +isEmptySearch), [0, 0, 0, 0, 0, 1, 0]);
});
