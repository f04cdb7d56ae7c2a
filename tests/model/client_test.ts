import assert from "node:assert/strict";
import { connectModel } from "../../src/model/client.ts";
import { completion, failure, scriptedServer, silence } from "./scripted_server.ts";

const KEY = "test-key-of-the-bridge";
const HELLO = [{ role: "user", content: "hello" }];
const prices = { input: 2, output: 10, currency: "USD" };
const ask = (server, options = {}, replyOptions) =>
  connectModel({ endpoint: server.url, model: "m", apiKey: KEY, prices, waitSeconds: 0, ...options }).reply(
    HELLO,
    replyOptions,
  );

Deno.test("a reply carries its text, tokens and the cost at the declared prices", async () => {
  await using server = scriptedServer(["DONE 1"]);
  const reply = await ask(server);
  assert.deepEqual(reply, { text: "DONE 1", finish: "complete", inputTokens: 100, outputTokens: 10, cost: 0.0003 });
  assert.equal(server.requests[0].headers.authorization, `Bearer ${KEY}`);
  assert.equal((await ask(server, { prices: undefined, apiKey: undefined })).cost, null);
  assert.equal(server.requests[1].headers.authorization, undefined);
});

Deno.test("missing, partial or zeroed usage gives an unknown cost", async () => {
  for (const usage of [null, { prompt_tokens: 5 }, { prompt_tokens: 0, completion_tokens: 0 }, "many"]) {
    await using server = scriptedServer(() => completion("x", { usage }));
    assert.equal((await ask(server)).cost, null);
  }
});

Deno.test("cut-off, filtered and empty replies are told apart", async () => {
  const cases = [["DONE T-00", "length", "cut_off"], [null, "content_filter", "filtered"], [null, "stop", "complete"]];
  for (const [content, finish_reason, finish] of cases) {
    await using server = scriptedServer(() => completion(content, { finish_reason }));
    const reply = await ask(server);
    assert.deepEqual([reply.text, reply.finish], [content ?? "", finish]);
  }
});

Deno.test("429 and 5xx are tried three times, other errors once", async () => {
  await using flaky = scriptedServer(() => flaky.requests.length < 3 ? failure(429) : "late");
  assert.equal((await ask(flaky)).text, "late");
  const cases = [[503, null, "endpoint", 3], [401, null, "endpoint", 1], [400, null, "request", 1]];
  for (const [status, code, kind, tries] of [...cases, [400, "context_length_exceeded", "context", 1]]) {
    await using server = scriptedServer(() => failure(status, "no", code));
    await assert.rejects(ask(server), { name: "EndpointError", kind });
    assert.equal(server.requests.length, tries);
  }
});

Deno.test("a silent endpoint times out, and a page that is no completion is the endpoint's fault", async () => {
  await using silent = scriptedServer(silence);
  await assert.rejects(ask(silent, { timeoutSeconds: 0.05, retries: 0 }), { kind: "endpoint", message: /timed out/ });
  for (const page of [() => new Response("<html>"), () => Response.json({ choices: [] })]) {
    await using server = scriptedServer(page);
    await assert.rejects(ask(server), { kind: "endpoint", message: /not a chat completion/ });
  }
});

Deno.test("the model's time runs out on a silent endpoint, but failed tries take none of it", async () => {
  await using silent = scriptedServer(silence);
  await assert.rejects(ask(silent, {}, { seconds: 0.05 }), { name: "OutOfTime" });
  const busy = () => Response.json({}, { status: 503, headers: { "retry-after-ms": "700" } });
  await using server = scriptedServer(() => server.requests.length < 3 ? busy() : "late");
  assert.equal((await ask(server, {}, { seconds: 1.2 })).text, "late");
});

Deno.test("a key that the server echoes is hidden, in errors and in replies", async () => {
  await using refusing = scriptedServer(({ headers }) => failure(401, `Wrong key: ${headers.authorization}`));
  await assert.rejects(ask(refusing), { message: "the endpoint failed: 401 Wrong key: Bearer [API key]" });
  await using echoing = scriptedServer(({ headers }) => headers.authorization);
  assert.equal((await ask(echoing)).text, "Bearer [API key]");
});

Deno.test("a short key is hidden too, but a placeholder does not garble an answer", async () => {
  await using server = scriptedServer(["DONE none sk-123"]);
  assert.equal((await ask(server, { apiKey: "sk-123" })).text, "DONE none [API key]");
  assert.equal((await ask(server, { apiKey: "none" })).text, "DONE none sk-123");
});

Deno.test("a reply of over a million characters counts as cut off", async () => {
  for (const [length, expected] of [[1e6, "complete"], [1e6 + 1, "cut_off"]]) {
    await using server = scriptedServer(["x".repeat(length)]);
    const { text, finish } = await ask(server);
    assert.deepEqual([text.length, finish], [1e6, expected]);
  }
});

Deno.test("a redirect is not followed", async () => {
  await using other = scriptedServer(["DONE 1"]);
  await using server = scriptedServer(() => Response.redirect(`${other.url}/chat/completions`, 307));
  await assert.rejects(ask(server), { kind: "endpoint", message: /307/ });
  assert.equal(other.requests.length, 0);
});

Deno.test("an endpoint that is empty, no base URL or holds a password is refused without being quoted", () => {
  const paths = ["", "/v1/chat/completions", "/v1?key=hunter2"].map((path) => `http://127.0.0.1${path}`);
  const withPassword = Object.assign(new URL("http://127.0.0.1/v1"), { username: "me", password: "hunter2" }).href;
  for (const endpoint of ["", "localhost:1/v1", withPassword, ...paths]) {
    assert.throws(
      () => connectModel({ endpoint, model: "m" }),
      (error) => error.name === "InputError" && !error.message.includes("hunter2"),
    );
  }
});
