/** A chat completion. `usage: null` leaves the counts out. */
export function completion(
  content,
  { finish_reason = "stop", usage = { prompt_tokens: 100, completion_tokens: 10 } } = {},
) {
  return Response.json({
    id: "scripted",
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason }],
    ...(usage && { usage }),
  });
}

/** An API error. It asks for a retry after 1 ms, so that tests do not wait. */
export function failure(status, message = "scripted failure", code = null) {
  return Response.json({ error: { message, code } }, { status, headers: { "retry-after-ms": "1" } });
}

/**
 * An OpenAI-style server on loopback, for `await using`. `respond({ messages, model, turn, headers, signal })` returns
 * the reply's text or a `Response`; `turn` counts the model's earlier replies. A list of texts is played by turn.
 */
export function scriptedServer(respond) {
  const requests = [];
  const closing = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (http) => {
    if (new URL(http.url).pathname !== "/v1/chat/completions") return failure(404, "no such path");
    const headers = Object.fromEntries(http.headers);
    const body = await http.json().catch(() => null);
    if (!body) return failure(400, "the body is cut off");
    const turn = body.messages.filter(({ role }) => role === "assistant").length;
    const request = { ...body, turn, headers, signal: closing.signal };
    requests.push(request);
    const answer = Array.isArray(respond) ? respond[Math.min(turn, respond.length - 1)] : await respond(request);
    return answer instanceof Response ? answer : completion(answer);
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/v1`,
    requests,
    async [Symbol.asyncDispose]() {
      closing.abort();
      await server.shutdown();
    },
  };
}

/** A reply that does not come while the server is open. */
export function silence({ signal }) {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(failure(503))));
}
