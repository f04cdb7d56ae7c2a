import assert from "node:assert/strict";
import { findLogs } from "../../../src/adapters/auto.ts";
import { eventsIn } from "../support.ts";

/** Reads paths as `import` does. Each run is its episode, with its features and outcome as further fields. */
export async function read(paths, source) {
  const logs = findLogs([paths].flat(), source && [source]);
  const { events, runs: records, notes } = await eventsIn(logs, [paths].flat());
  assert.doesNotMatch(JSON.stringify([events, records]), /PROSE/);
  const runs = events.filter(({ type }) => type === "episode").map((episode) => {
    const own = events.filter(({ episode_id }) => episode_id === episode.episode_id);
    return {
      ...episode,
      ...Object.fromEntries(episode.signals.map(({ name, value }) => [name, value])),
      id: episode.refs?.[0].id,
      outcome: own.find(({ type }) => type === "outcome")?.outcome,
      confidence: own.find(({ type }) => type === "signal")?.value,
    };
  });
  return { runs, events, notes };
}

/** A row of the named fields for each run. */
export const rows = (runs, names) => runs.map((run) => names.split(" ").map((name) => run[name] ?? null));

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** An assistant's message with one call, and the tool's answer. */
export const exchange = (id, name, input, result) => [
  { role: "assistant", content: "PROSE", tool_calls: [{ id, function: { name, arguments: input } }] },
  { role: "tool", tool_call_id: id, content: result },
];
export const PROMPT = { role: "user", content: "PROSE" };

export const SESSION = "11111111-1111-4111-8111-111111111111";

export const claudeLine = (type, message, fields = {}) => ({
  parentUuid: null,
  sessionId: SESSION,
  type,
  message: { role: type, ...message },
  ...fields,
});

/** One response in two lines, and its call's result. It uses 100 tokens of input and 10 of output. */
export function claudeStep(id, command, is_error, fields) {
  const usage = { input_tokens: 10, cache_creation_input_tokens: 50, cache_read_input_tokens: 40 };
  const response = (block, output_tokens) =>
    claudeLine("assistant", { id, model: "toy", content: [block], usage: { ...usage, output_tokens } }, fields);
  return [
    response({ type: "text", text: "PROSE. All done!" }, 1),
    response({ type: "tool_use", id: `use-${id}`, name: "Bash", input: { command } }, 10),
    claudeLine("user", { content: [{ type: "tool_result", tool_use_id: `use-${id}`, is_error }] }, fields),
  ];
}
