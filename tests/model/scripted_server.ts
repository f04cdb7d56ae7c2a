/** A chat completion. `usage: null` leaves the counts out. */
export function completion(
  content,
  { finish_reason = "stop", usage = { prompt_tokens: 100, completion_tokens: 10 }, tool_calls, logprobs } = {},
) {
  return Response.json({
    id: "scripted",
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", content, tool_calls }, finish_reason, logprobs }],
    ...(usage && { usage }),
  });
}

/** A reply that is one native tool call. */
export function toolCall(name, given) {
  const call = { name, arguments: typeof given === "string" ? given : JSON.stringify(given) };
  return completion(null, {
    finish_reason: "tool_calls",
    tool_calls: [{ id: "c1", type: "function", function: call }],
  });
}

/** An API error. By default it asks for a retry after 1 ms, so that tests do not wait. */
export function failure(status, message = "scripted failure", code = null, retryAfterMs = 1) {
  return Response.json({ error: { message, code } }, { status, headers: { "retry-after-ms": String(retryAfterMs) } });
}

/**
 * An OpenAI-style server on loopback, for `await using`. `respond({ messages, model, turn, headers, signal })` returns
 * the reply's text or a `Response`; `turn` counts the model's earlier replies. A list of texts is played by turn.
 */
export function scriptedServer(respond, port = 0) {
  const requests = [];
  const closing = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (http) => {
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
