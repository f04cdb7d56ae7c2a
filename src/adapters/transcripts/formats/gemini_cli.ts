/**
 * The chats of Gemini CLI, as JSON Lines or as the one JSON document of older versions: one run for each session, with
 * its subagents.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { anything, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { Probe } from "../../probe.ts";
import { checker, eachRecord } from "../../records.ts";
import { filesUnder } from "../../walk.ts";
import { Conversation } from "../conversation.ts";
import { exitCodeOf, textOf } from "../outputs.ts";
import type { ToolCall } from "../steps.ts";
import { type Format, type ReadContext, timeOf } from "../transcript.ts";

const callSchema = z.object({ name: z.string(), args: anything, status: text, result: anything });
const messageSchema = z.object({
  id: z.string(),
  type: z.string(),
  timestamp: text,
  content: anything,
  model: text,
  tokens: z.object({ input: tokens, output: tokens, cached: tokens, thoughts: tokens, tool: tokens }).nullish(),
  toolCalls: z.array(callSchema).nullish(),
});
const checkMessage = checker(messageSchema);
const checkHeader = checker(z.object({ sessionId: text, startTime: text, messages: z.array(messageSchema).nullish() }));

export const geminiCli: Format = {
  command: "gemini-cli",
  recognises: (file) => file.hasKeys("sessionId", "projectHash", "startTime"),

  group: (paths) =>
    paths.filter((path) => !new Probe(path).hasEntry("kind", '"subagent"')).map((path) => {
      const subagents = join(dirname(path), /"sessionId":\s*"([\w-]+)"/.exec(new Probe(path).head)?.[1] ?? "none");
      return [path, ...existsSync(subagents) ? filesUnder(subagents).filter((file) => /\.json/.test(file)) : []];
    }),

  async *read(files, context) {
    const run = new Conversation("gemini-cli");
    for (const file of files) {
      const isSubagent = file !== files[0];
      const { sessionId, startTime, messages } = await readChat(file, context);
      if (!isSubagent) run.open({ id: sessionId, folder: projectOf(file), startedAt: timeOf(startTime) });
      for (const message of messages) add(run, message, isSubagent);
    }
    yield* run.transcripts();
  },
};

/** A message is written again each time it grows. One that was rewound or compressed away was still paid for. */
async function readChat(path: string, { note }: ReadContext) {
  const messages = new Map<string, z.infer<typeof messageSchema>>();
  let header: ReturnType<typeof checkHeader> | undefined;
  await eachRecord(path, note, (value, where) => {
    const isMessage = valueAt(value, ["type"]) !== undefined;
    const fields = isMessage ? undefined : checkHeader(valueAt(value, ["$set"]) ?? value, where);
    header ??= fields;
    for (const message of fields ? fields.messages ?? [] : [checkMessage(value, where)]) {
      messages.set(message.id, { ...messages.get(message.id), ...message });
    }
  });
  return { ...header, messages: messages.values() };
}

function add(run: Conversation, message: z.infer<typeof messageSchema>, isSubagent: boolean): void {
  const { id, type, content, model, tokens: used, toolCalls } = message;
  const time = timeOf(message.timestamp) || undefined;
  if (run.isCopy(time)) return;
  // A message of the model's that names no model was written by the program, to mend the history.
  if (type === "gemini" && (model || used || toolCalls)) {
    run.respond({
      time,
      model,
      isSubagent,
      message: content,
      calls: toolCalls?.map(callOf) ?? [],
      inputTokens: used && (used.input ?? 0) + (used.tool ?? 0),
      cachedTokens: used?.cached,
      outputTokens: used && (used.output ?? 0) + (used.thoughts ?? 0),
    });
    if (!isSubagent && !toolCalls?.length && textOf(content)) run.turns.finish(time);
  }
  if (isSubagent) return;
  const said = textOf(content);
  const isResult = Array.isArray(content) && content.some((part) => part?.functionResponse);
  if (type === "user" && !isResult && !/^\s*(<(session|hook)_context>|System: |$)/.test(said)) {
    run.ask({ id, request: content, startedAt: time });
  } else if (
    (type === "info" && /^(Request cancelled|User cancelled)/.test(said)) ||
    (toolCalls?.length && toolCalls.every(({ status }) => status === "cancelled"))
  ) run.turns.finish(time, { isInterrupted: true });
}

function callOf({ name, args, status, result }: z.infer<typeof callSchema>): ToolCall {
  const response = valueAt(result, ["0", "functionResponse", "response"]);
  const output = valueAt(response, ["output"]) ?? valueAt(response, ["error"]);
  const isError = status === "success" ? false : status === "error" || status === "cancelled" || undefined;
  // A command that fails has the status `success` too, and only then is its exit code written.
  const hasEnded = name === "run_shell_command" && isError === false &&
    /^(<untrusted_context>\n)?Output: /.test(`${output}`) &&
    !/^(Signal|Background PIDs): /m.test(`${output}`);
  return { name, input: args, output, isError, exitCode: exitCodeOf({ output }) ?? (hasEnded ? 0 : undefined) };
}

/** A chat names its project only by a hash. The path is in a file beside the folder of chats. */
function projectOf(chat: string): string | undefined {
  const file = resolve(chat, "../../.project_root");
  return existsSync(file) ? Deno.readTextFileSync(file).trim() : undefined;
}
