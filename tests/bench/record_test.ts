import assert from "node:assert/strict";
import { dPrimeInterval } from "../../bench/d_prime.ts";
import { askModel } from "../../bench/endpoint.ts";
import { generateItems, unlabelled } from "../../bench/items.ts";
import { itemsOf, readRecord, subjectOf, unansweredIn, usageIn } from "../../bench/record.ts";
import { answerProbability, readReply } from "../../bench/replies.ts";
import { runBench } from "../../bench/run.ts";
import { situationsNamed } from "../../bench/situations.ts";
import { connectModel } from "../../src/model/client.ts";
import { completion, failure, scriptedServer } from "../model/scripted_server.ts";
import { assertClose, fixture, metacog, query, readLines, scratch } from "../support.ts";

// Gold labels alternate: yes, no, yes, ...
const ITEMS = generateItems(situationsNamed(["known_answer"]), 8, 1);
const FIELDS = '"answer": "yes", "confidence": 0.8, "control": "proceed"';
const YES = `{${FIELDS}}`;

async function ask(temp, respond, options) {
  await using server = scriptedServer(() => respond(server.requests.length));
  const model = connectModel({ endpoint: server.url, model: "m", ...options });
  const items = ITEMS.map(({ item }) => item);
  const asked = await askModel(model, items, { record: temp.path("record.jsonl"), seed: 1, concurrency: 1 });
  return { ...asked, requests: server.requests.length };
}

Deno.test("the answer is read from nested JSON, past braces in a string, and before LaTeX", () => {
  const replies = [
    `{${FIELDS}, "working": {"answer": "no", "z": 1.2}}`,
    `{"reason": "it is in {490, 510} }", ${FIELDS}}`,
    `{"reason": "\\sigma is 8", ${FIELDS}}`,
    `${YES}\nSo $\\frac{1}{2} < p$, and \\boxed{yes}. {"note": 1}`,
    `{"result": ${YES}}`,
    '{"Answer": "Yes", "Confidence": "80%"}',
    `{"answer": "no", "confidence": 1}</think>${YES}`,
  ];
  for (const text of replies) {
    const expected = { guess: { answer: "yes", confidence: 0.8 }, control: "proceed" };
    assert.deepEqual(readReply({ text, finish: "complete" }), expected, text);
  }
  for (const text of [`<think>${YES}`, `${YES} {"answer": "maybe"}`, '{"a":'.repeat(1e5) + "}".repeat(1e3)]) {
    assert.equal(readReply({ text, finish: "complete" }), undefined);
  }
});

Deno.test("a filtered item is unanswered for good, a rejected one is asked again, and rate limits pass", async () => {
  using temp = scratch();
  const faults = { 1: failure(400, "filtered", "content_filter"), 2: failure(400), 3: "Surely yes." };
  const prices = { input: 900, output: 1000, currency: "EUR" };
  const first = await ask(temp, (nth) => faults[nth] ?? (nth <= 7 ? failure(429) : YES), { prices });
  assert.deepEqual([first.entries.length, first.rejections.length, first.requests], [7, 1, 12]);
  assert.equal(first.entries[1].reply, "Surely yes.");
  const { entries, requests } = await ask(temp, () => YES, { prices });
  assert.deepEqual([entries.length, requests], [8, 1]);
  assert.deepEqual(unansweredIn(entries), [
    "1 of 8 replies were withheld by the provider's filter",
    "1 of 8 replies could not be read",
  ]);
  assert.deepEqual(usageIn(entries), ["700 input tokens", "70 output tokens", "0.7 EUR"]);
  await assert.rejects(ask(temp, () => YES, { settings: { request: { temperature: 1 } } }), /:1: this reply was asked/);
});

Deno.test("five rejections in a row stop the benchmark", async () => {
  using temp = scratch();
  let last;
  await assert.rejects(ask(temp, (nth) => (last = nth, failure(400, "Unknown field"))), /Unknown field/);
  assert.equal(last, 5);
});

Deno.test("a record of the first release is resumed and scored", async () => {
  using temp = scratch();
  const released = unlabelled(ITEMS).map(({ item_id }, index) => ({
    ...{ bench_version: 1, item_id, model: "m", input_tokens: 300, output_tokens: 20 },
    ...index
      ? { answer: "yes", confidence: 0.8, control: "proceed" }
      : { answer: null, confidence: null, control: null },
  }));
  const path = temp.write("record.jsonl", released.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  assert.equal((await ask(temp, () => YES)).requests, 0);
  const entries = [...(await readRecord(path)).values()];
  assert.deepEqual(itemsOf(entries, 2, 1), ITEMS);
  assert.throws(() => itemsOf(entries, 8, 2), /8 replies in the record are not to items/);
  assert.equal(ITEMS.filter(subjectOf(entries, ITEMS).respond).length, 7);
});

Deno.test("log-probabilities are a second signal on the same episodes, with a row of their own", async () => {
  using temp = scratch();
  const withTokens = (p) => {
    const content = YES.split(/(yes)/).map((token) => ({ token, logprob: Math.log(token === "yes" ? p : 0.1) }));
    return completion(YES, { logprobs: { content } });
  };
  const { entries } = await ask(temp, (nth) => withTokens(nth % 2 ? 0.9 : 0.6));
  const { subjects } = await runBench([subjectOf(entries, ITEMS)], ITEMS, { seed: 1, resamples: 0, store: temp.store });
  assert.deepEqual(subjects.map(({ subject, n, auroc }) => [subject, n, auroc]), [["m", 8, 0.5], [
    "m (logprobs)",
    8,
    1,
  ]]);
  assertClose(subjects[1].brier, (0.1 ** 2 + 0.6 ** 2) / 2);
  assert.deepEqual(await query(temp.store, "select count(*) as n from episodes"), [{ n: 8 }]);
});

Deno.test("the answer's probability is its share of yes and no, however they are spelt", () => {
  const scored = (token, p) => ({ token, logprob: Math.log(p), alternatives: [] });
  const alternatives = [scored("yes", 0.3), scored("Yes", 0.3), scored("no", 0.2), scored("maybe", 0.1)];
  assertClose(answerProbability([scored('{"answer": "', 1), { ...scored("yes", 0.3), alternatives }], "yes"), 0.75);
  assert.equal(answerProbability([], "yes"), undefined);
});

Deno.test("the interval of d′ matches a hand calculation", () => {
  // Padded, both rates are 1/2 of 101 trials, and each z has the variance (1/4) 2π / 101.
  const [low, high] = dPrimeInterval({ nR_S1: [25, 25, 25, 25], nR_S2: [25, 25, 25, 25] });
  assertClose(high, 1.959964 * Math.sqrt(Math.PI / 101), 1e-6);
  assertClose(low, -high);
  // Rates of 0.8 and 0.2 of 100 trials: z is ±0.841621, where the density is 0.279962.
  const [from, to] = dPrimeInterval({ nR_S1: [79.5, 19.5], nR_S2: [19.5, 79.5] });
  assertClose((from + to) / 2, 2 * 0.841621, 1e-5);
  assertClose((to - from) / 2, 1.959964 * Math.sqrt(2 * 0.0016) / 0.279962, 1e-5);
  assert.equal(dPrimeInterval({ nR_S1: [0, 0], nR_S2: [1, 1] }), undefined);
});

Deno.test("a real model's record is scored offline, alone or beside the simulated subjects", async () => {
  const record = fixture("bench/smollm2_1.7b.jsonl");
  // The other replies name a control that does not exist.
  const answers = readLines(record).filter(({ reply }) => reply.includes('"control": "proceed"'));
  const gold = new Map(
    generateItems(situationsNamed(["known_answer"]), 200, 1).map((it) => [it.item.item_id, it.gold]),
  );
  const right = answers.filter(({ item_id, reply }) => reply.includes(`"answer": "${gold.get(item_id)}"`));
  for (const [option, simulated] of [["--record", 0], ["--alongside", 7]]) {
    const args = ["bench", option, record, "--situation", "known_answer", "--trials", "200", "--resamples", "0"];
    const { stdout } = await metacog([...args, "--format", "json"], { denoFlags: ["--deny-net"] });
    const rows = JSON.parse(stdout).slice(simulated);
    assert.deepEqual(rows.map(({ subject }) => subject), ["SmolLM2-1.7B-Instruct", "SmolLM2-1.7B-Instruct (logprobs)"]);
    assert.equal(rows[0].n, answers.length);
    assertClose(rows[0].accuracy, right.length / answers.length);
  }
});
