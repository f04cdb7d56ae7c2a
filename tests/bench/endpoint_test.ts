import assert from "node:assert/strict";
import { readReply } from "../../bench/replies.ts";
import { assertClose, metacog, query, scratch } from "../support.ts";

const KEY = "test-key-0123456789";

/** A loopback server that answers from the reading in the prompt. `script` may replace its reply to the nth request. */
function scriptedServer(script) {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { model, messages } = await request.json();
    const prompt = messages[0].content;
    const scripted = script(requests.push({ model, prompt, key: request.headers.get("authorization") }));
    if (scripted instanceof Response) return scripted;
    const answer = Number(/Gauge reading: ([\d.]+)/.exec(prompt)[1]) > 500 ? "yes" : "no";
    const content = scripted ?? JSON.stringify({ answer, confidence: 0.9, control: "proceed" });
    const usage = { prompt_tokens: 300, completion_tokens: 20 };
    return Response.json({ choices: [{ message: { content }, finish_reason: "stop" }], usage });
  });
  return { requests, url: `http://127.0.0.1:${server.addr.port}/v1`, [Symbol.asyncDispose]: () => server.shutdown() };
}

Deno.test("bench --endpoint survives a failure, asks no item twice, and counts unreadable replies", async () => {
  using files = scratch();
  const refusal = () => Response.json({ error: { message: `Bad key ${KEY}` } }, { status: 401 });
  await using server = scriptedServer((nth) => (nth === 3 ? "Surely yes." : nth === 11 ? refusal() : undefined));
  const record = files.path("replies.jsonl");
  const run = (model) =>
    metacog([
      ...["bench", "--endpoint", server.url, "--model", model, "--situation", "known_answer", "--trials", "40"],
      ...["--record", record, "--concurrency", "1", "--store", files.store, "--format", "json"],
    ], { env: { OPENAI_API_KEY: KEY } });

  const failed = await run("scripted");
  assert.deepEqual([failed.code, failed.stdout], [2, ""]);
  assert.match(failed.stderr, /10 of 40 replies are kept/);

  const resumed = await run("scripted");
  const [row] = JSON.parse(resumed.stdout);
  assert.deepEqual([resumed.code, row.subject, row.n_items, row.n], [0, "scripted", 40, 39]);
  assertClose(row.accuracy, 0.894, 0.15);
  assertClose(row.mean_confidence, 0.9);
  assert.match(resumed.stderr, /1 of 40 replies could not be read/);
  assert.deepEqual([server.requests.length, new Set(server.requests.map(({ prompt }) => prompt)).size], [41, 40]);
  assert.ok(server.requests.every(({ model, key }) => model === "scripted" && key === `Bearer ${KEY}`));
  assert.ok(![failed.stderr, resumed.stderr, Deno.readTextFileSync(record)].join().includes(KEY));
  assert.deepEqual(
    await query(files.store, "select sum(input_tokens) as tokens, bool_and(is_synthetic) as synthetic from episodes"),
    [{ tokens: 39 * 300, synthetic: true }],
  );

  assert.match((await run("another")).stderr, /replies.jsonl:1: this reply came from "scripted"/);
  assert.equal(server.requests.length, 41);
});

Deno.test("a reply is its last JSON object, and nothing is guessed from one that is not", () => {
  const read = (text, finish = "complete") => readReply({ text, finish });
  const object = '{"answer": "No", "confidence": 0.7, "control": "verify"}';
  assert.deepEqual(read(`At first {"answer": "yes", "confidence": 1}, but:\n\`\`\`json\n${object}\n\`\`\``), {
    guess: { answer: "no", confidence: 0.7 },
    control: "verify",
  });
  assert.deepEqual(read('{"answer": null, "control": "abstain"}'), { guess: null, control: "abstain" });
  assert.equal(read(object, "cut_off"), undefined);
  for (const text of ["", "Yes, 90% sure.", '{"answer": "yes"}', '{"answer": "yes", "confidence": 85}', "{yes}"]) {
    assert.equal(read(text), undefined, text);
  }
});
