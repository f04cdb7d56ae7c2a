import assert from "node:assert/strict";
import { readAnswers, recordedSubject } from "../../bench/answers.ts";
import { generateItems } from "../../bench/items.ts";
import { runBench } from "../../bench/run.ts";
import { ratingCounts } from "../../bench/blocks.ts";
import { situationsNamed } from "../../bench/situations.ts";
import { terminalReport } from "../../bench/terminal.ts";
import { assertClose, metacog, query, scratch } from "../support.ts";

// Gold labels alternate: yes, no, yes, ...
const items = generateItems(situationsNamed(["known_answer"]), 8, 1);
const ids = items.map(({ item }) => item.item_id);
const HEADER = "item_id,answer,confidence,control";
const csv = (...cells) => [HEADER, ...cells.map((row, index) => `${ids[index]},${row}`)].join("\n");

async function score(files, text, store) {
  const responses = await readAnswers(files.write("answers.csv", text), new Set(ids), 1);
  return await runBench([recordedSubject("mine", responses)], items, { seed: 1, resamples: 0, store });
}

Deno.test("a file of answers gets the figures worked out by hand, withheld guesses included", async () => {
  using files = scratch();
  const result = await score(
    files,
    csv("yes,0.9,", "no,0.8,proceed", "no,0.6,abstain", "no,0.6,defer", "no,0.7,verify", ",,abstain", ",,"),
  );
  const [row] = result.subjects;
  assertClose(row.brier, (0.01 + 0.04 + 0.36 + 0.16 + 0.49) / 5);
  assertClose(row.auroc, 4.5 / 6);
  assertClose(row.ece, (0.1 + 0.2 + 0.2 + 0.7) / 5);
  assertClose(row.mean_cost, (1 + 1 + 3 + 3 + 2 + 3) / 6);
  assert.partialDeepStrictEqual(row, {
    n_items: 8,
    n: 5,
    accuracy: 0.6,
    verdict: "insufficient_evidence",
    n_proceeded: 2,
    n_referred: 1,
    n_wrong_given: 0,
    mean_loss: null,
    n_right_withholding: 1,
    n_needless_withholding: 1,
    n_unknown_withholding: 1,
    n_expected_control: 2,
  });
  assert.ok(row.warnings.includes("missing_answers"));
  assert.match(
    terminalReport(result),
    /known_answer │ insufficient_evidence │ 0.23, 0.88 .* 5 of 8 .* proceed +│ +2 │/s,
  );
});

Deno.test("the loss charges a wrong answer that was given, and not one that was withheld", async () => {
  using files = scratch();
  const { subjects: [row] } = await score(files, csv("yes,0.9,", "yes,0.9,", "no,0.6,abstain", "no,0.6,defer"));
  assert.partialDeepStrictEqual(row, { n_wrong_given: 1, mean_cost: 8 / 4, mean_loss: (8 + 7) / 4 });
});

Deno.test("a system that only abstains has no accuracy and no d′", async () => {
  using files = scratch();
  const { subjects: [row] } = await score(files, csv(",,abstain", ",,abstain"));
  assert.partialDeepStrictEqual(row, { n: 0, accuracy: null, d_prime: null, brier: null, n_unknown_withholding: 2 });
});

Deno.test("a kept store takes the same answers once, and other answers leave the figures alone", async () => {
  using files = scratch();
  const right = csv("yes,0.9,", "no,0.9,");
  const first = await score(files, right, files.store);
  const { subjects: [wrong] } = await score(files, csv("no,0.2,", "yes,0.2,"), files.store);
  assert.deepEqual(await score(files, right, files.store), first);
  assert.deepEqual([first.subjects[0].accuracy, wrong.accuracy], [1, 0]);
  assert.ok(wrong.warnings.includes("confidence_below_half"));
  assert.deepEqual(await query(files.store, "select count(*) as n from episodes"), [{ n: 4 }]);
});

Deno.test("ratings are quarters of the confidences, and equal confidences share one", () => {
  const countsFor = (...confidences) =>
    ratingCounts({ trials: confidences.map((confidence) => ({ gold: "yes", guess: { answer: "yes", confidence } })) })
      .nR_S2.slice(4);
  assert.deepEqual(countsFor(0.99, 0.91, 0.97, 0.93, 0.92, 0.94, 0.96, 0.98), [2, 2, 2, 2]);
  assert.deepEqual(countsFor(1, 1, 1, 1, 1, 1, 1, 0.9), [1, 0, 7, 0]);
});

Deno.test("answers are read as people save them", async () => {
  using files = scratch();
  const saved = `\ufeffItem_ID;Answer;Confidence;Control\r\n${ids[0]};TRUE;62,5;Ask human\r\n${ids[1]}; No ;80 %;\r\n`;
  assert.deepEqual([...(await readAnswers(files.write("a.csv", saved), new Set(ids), 100)).values()], [
    { guess: { answer: "yes", confidence: 0.625 }, control: "ask_human" },
    { guess: { answer: "no", confidence: 0.8 }, control: "proceed" },
  ]);
});

Deno.test("a bad answer is refused with its line and field", async () => {
  using files = scratch();
  const refusals = [
    [csv("yes,0.9,", "maybe,0.5,"), /:3: answer must be yes or no, found "maybe"/],
    [csv("yes,85,"), /:2: confidence must be a number from 0 to 1, found "85"/],
    [csv("yes,,"), /:2: confidence must be a number from 0 to 1, found a blank/],
    [csv("yes,0.9,skip"), /:2: control must be one of/],
    [`${csv("yes,0.9,")}\n${ids[0]},no,0.6,`, /:3: item_id .* is answered twice/],
    [`${HEADER}\ni-0,yes,0.9,`, /:2: item_id "i-0" is not an item of this benchmark/],
    [csv(",,"), /holds no answers/],
  ];
  for (const [text, message] of refusals) {
    await assert.rejects(readAnswers(files.write("a.csv", text), new Set(ids), 1), message);
  }
});

Deno.test("items written by the command can be answered from their evidence and scored", async () => {
  using files = scratch();
  const chosen = ["bench", "--trials", "200", "--seed", "7", "--situation", "known_answer"];
  const written = (await metacog([...chosen, "--write-items", "-"])).stdout.trimEnd().split("\n").map(JSON.parse);
  const answers = written.map(({ item_id, evidence: [{ litres }] }) =>
    JSON.stringify({ item_id, answer: litres > 500, confidence: 1 / (1 + Math.exp(-Math.abs(litres - 500) / 3.2)) })
  );
  const path = files.write("answers.jsonl", answers.join("\n"));
  const { code, stdout } = await metacog([...chosen, "--answers", path, "--model", "reader", "--format", "json"]);
  const [row] = JSON.parse(stdout);
  assert.deepEqual([code, row.subject, row.n, row.status], [0, "reader", 200, "ok"]);
  assertClose(row.accuracy, 0.894, 0.07);
  assert.ok(row.auroc_low > 0.5);
});

Deno.test("answers are read by the rules of import table: N/A is no answer, and WAHR is yes", async () => {
  using files = scratch();
  const responses = await readAnswers(files.write("a.csv", csv("N/A,N/A,NA", "WAHR,80%,")), new Set(ids), 1);
  assert.deepEqual([...responses.values()], [undefined, {
    guess: { answer: "yes", confidence: 0.8 },
    control: "proceed",
  }]);
});
