/**
 * The sessions of the pi coding agent: one run for each file, with all of its branches.
 *
 * @module
 */
import { z } from "zod";
import { amount, anything, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { checker, eachRecord } from "../../records.ts";
import { blocksOf } from "../chat.ts";
import { Conversation } from "../conversation.ts";
import { textOf } from "../outputs.ts";
import type { ToolCall } from "../steps.ts";
import { type Format, timeOf } from "../transcript.ts";

const checkEntry = checker(z.object({
  type: z.string(),
  id: text,
  timestamp: text,
  cwd: text,
  message: z.object({
    role: z.string(),
    content: anything,
    model: text,
    stopReason: text,
    toolCallId: text,
    isError: z.boolean().nullish(),
    usage: z.object({
      input: tokens,
      output: tokens,
      cacheRead: tokens,
      cacheWrite: tokens,
      cost: z.object({ total: amount }).nullish(),
    }).nullish(),
  }).nullish(),
}));

export const pi: Format = {
  command: "pi",
  recognises: ({ head }) => /^\{\s*"type":\s*"session",(?=.*"cwd":)(?=.*"timestamp":)/.test(head),

  async *read([path], { note }) {
    const run = new Conversation("pi");
    const calls = new Map<unknown, ToolCall>();
    await eachRecord(path!, note, (value, where) => {
      const { type, id, timestamp, cwd, message } = checkEntry(value, where);
      const time = timeOf(timestamp) || undefined;
      if (type === "session") run.open({ id, folder: cwd, startedAt: time });
      if (type !== "message" || !message || run.isCopy(time)) return;
      const { role, content, model, usage, stopReason } = message;
      if (role === "user") run.ask({ request: content, startedAt: time });
      const call = calls.get(message.toolCallId);
      if (role === "toolResult" && call) setResult(call, content, message.isError === true);
      if (role !== "assistant") return;
      const made = blocksOf(content, "toolCall").map((block) => {
        calls.set(block.id, { name: block.name ?? "", input: valueAt(block, ["arguments"]) });
        return calls.get(block.id)!;
      });
      // A request that was aborted or failed is logged as a response without content.
      if (made.length || textOf(content) || usage?.output) {
        run.respond({
          time,
          model,
          message: content,
          calls: made,
          inputTokens: usage && (usage.input ?? 0) + (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0),
          cachedTokens: usage?.cacheRead,
          outputTokens: usage?.output,
          costUsd: usage?.cost?.total,
        });
      }
      if (stopReason !== "toolUse") run.turns.finish(time, { isInterrupted: stopReason === "aborted" });
    });
    yield* run.transcripts();
  },
};

function setResult(call: ToolCall, output: unknown, isError: boolean): void {
  const code = isError ? /Command exited with code (\d+)$/.exec(textOf(output).slice(-40))?.[1] : "0";
  Object.assign(call, { output, isError, exitCode: call.name === "bash" && code ? Number(code) : undefined });
}
