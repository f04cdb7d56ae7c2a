import assert from "node:assert/strict";
import { connectModel } from "../../src/model/client.ts";
import { assertClose } from "../support.ts";
import { completion, failure, scriptedServer } from "./scripted_server.ts";

const HELLO = [{ role: "user", content: "hello" }];
const prices = { input: 2, output: 10, currency: "USD" };
const connect = (server, options) =>
  connectModel({ endpoint: server.url, model: "m", prices, waitSeconds: 0, ...options });

async function replyTo(respond, options) {
  await using server = scriptedServer(respond);
  return await connect(server, options).reply(HELLO);
}

Deno.test("content in parts is joined without its reasoning, and arguments may be an object", async () => {
  const parts = [{ type: "thinking", thinking: [] }, { type: "text", text: "DONE " }, { type: "text", text: "1" }];
  const tool_calls = [{ function: { name: "read", arguments: { path: "a" } } }];
  const { text, toolCalls } = await replyTo(() => completion(parts, { tool_calls }));
  assert.deepEqual([text, toolCalls], ["DONE 1", [{ id: "call0", name: "read", arguments: '{"path":"a"}' }]]);
});

Deno.test("reasoning tokens and a stated cost are counted", async () => {
  const counts = { prompt_tokens: 1000, completion_tokens: 20 };
  const table = [
    [{ ...counts, total_tokens: 1020 }, prices, 20, 0.0022],
    [{ ...counts, total_tokens: 11_020 }, prices, 10_020, 0.1022],
    [{ ...counts, cost: 0.1022 }, prices, 20, 0.1022],
    [{ ...counts, cost: 0.1022 }, undefined, 20, 0.1022],
    [{ ...counts, cost: 0.005, is_byok: true, cost_details: { upstream_inference_cost: 0.1 } }, prices, 20, 0.105],
    [{ ...counts, cost: 0 }, prices, 20, 0.0022],
    [{ ...counts, cost: 0.1022 }, { ...prices, currency: "EUR" }, 20, 0.0022],
  ];
  for (const [usage, prices, outputTokens, cost] of table) {
    const reply = await replyTo(() => completion("x", { usage }), { prices });
    assert.equal(reply.outputTokens, outputTokens);
    assertClose(reply.cost, cost);
  }
});

Deno.test("a logit among the log-probabilities voids them, and rounding does not", async () => {
  const tokensFor = async (logprob) =>
    (await replyTo(() => completion("x", { logprobs: { content: [{ token: "x", logprob }] } }))).tokens;
  assert.equal(await tokensFor(1.69), undefined);
  assert.deepEqual(await tokensFor(1e-7), [{ token: "x", logprob: 0, alternatives: [] }]);
});

Deno.test("an error inside a 200 is the provider's fault, and its message is kept", async () => {
  const error = { message: "Upstream overloaded", code: 502 };
  const table = [
    [() => completion("DONE 4", { finish_reason: "error" }), /"error"/],
    [() => completion("DONE 4", { finish_reason: "abort" }), /"abort"/],
    [() => Response.json({ error }), /502 Upstream overloaded/],
    [() => Response.json({ error: "model crashed" }), /model crashed/],
    [() => Response.json({ choices: [{ message: { content: "DONE 4" }, error }] }), /Upstream overloaded/],
  ];
  await Promise.all(table.map(async ([broken, message]) => {
    await assert.rejects(replyTo(broken, { retries: 0 }), { kind: "endpoint", message });
    let tries = 0;
    assert.equal((await replyTo(() => tries++ ? "DONE 42" : broken())).text, "DONE 42");
  }));
});

Deno.test("a full context and a content filter are known by each server's own words, and not tried again", async () => {
  const table = [
    [400, { error: { code: 400, message: "request is too large", type: "exceed_context_size_error" } }, "context"],
    [400, { object: "error", message: "This model's maximum context length is 4096 tokens.", code: 400 }, "context"],
    [400, { error: { message: "prompt is too long: 216868 tokens > 200000 maximum" } }, "context"],
    [200, { error: { message: "maximum context length is 8192 tokens", code: 400 } }, "context"],
    [400, { error: { message: "The response was filtered", code: "content_filter" } }, "filter"],
    [403, { error: { message: 'm requires moderation. Your input was flagged for "violence"' } }, "filter"],
    [500, { error: { message: "request too large", type: "exceed_context_size_error" } }, "context"],
    [400, { error: { message: "Unknown field: flagged" } }, "request"],
    [400, { error: { message: "[{'msg': 'Bad role', 'input': 'The input was flagged: context size'}]" } }, "request"],
    [400, { error: { message: "Unknown field: top_k" } }, "request"],
    [429, { error: { message: "Check your plan", code: "insufficient_quota" } }, "endpoint"],
  ];
  for (const [status, body, kind] of table) {
    await using server = scriptedServer(() => Response.json(body, { status }));
    await assert.rejects(connect(server, { waitSeconds: 60 }).reply(HELLO), { kind });
    assert.equal(server.requests.length, 1);
  }
});

Deno.test("rate limits are waited out as long as the server asks, if there is time", async () => {
  const waits = [];
  const limited = (seconds) => Response.json({}, { status: 429, headers: { "retry-after": seconds } });
  let tries = 0;
  const patient = { waitSeconds: 60, onWait: (_, seconds) => waits.push(seconds) };
  assert.equal((await replyTo(() => ++tries <= 4 ? limited("0.05") : "late", patient)).text, "late");
  assert.deepEqual(waits, [0.05, 0.05]);
  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  await assert.rejects(replyTo(() => limited(inAnHour), patient), { kind: "endpoint", message: /429/ });
});

Deno.test("a server that restarts is waited for, and an address that never answered only on request", async () => {
  const first = scriptedServer(["up"]);
  const bothWaiting = Promise.withResolvers();
  let waits = 0;
  const port = Number(new URL(first.url).port);
  const onWait = () => ++waits === 2 && bothWaiting.resolve();
  const [known, unknown] = [0, 1].map(() => connect(first, { retries: 0, waitSeconds: undefined, onWait }));
  await known.reply(HELLO);
  await first[Symbol.asyncDispose]();
  await assert.rejects(unknown.reply(HELLO), { kind: "endpoint", message: /Connection error/ });
  const replies = Promise.all([known.reply(HELLO), unknown.reply(HELLO, { waitSeconds: 60 })]);
  await bothWaiting.promise;
  await using _restarted = scriptedServer(["again"], port);
  assert.deepEqual((await replies).map(({ text }) => text), ["again", "again"]);
});

Deno.test("one request that keeps getting a 500 is set aside, and a second in a row is taken for an outage", async () => {
  let failuresLeft = Infinity;
  await using server = scriptedServer(() => failuresLeft-- > 0 ? failure(500) : "mended");
  const model = connect(server, { waitSeconds: 60, unclearSeconds: 0 });
  await assert.rejects(model.reply(HELLO), { kind: "request" });
  failuresLeft = 10;
  assert.equal((await model.reply(HELLO)).text, "mended");
});
