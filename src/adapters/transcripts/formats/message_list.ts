/**
 * Lists of chat messages: bare or under `messages`, one to a file or many, or with one message on each line.
 *
 * @module
 */
import { parse, resolve, sep } from "node:path";
import { z } from "zod";
import { sha256, stableId } from "../../../events/ids.ts";
import { isObject } from "../../json.ts";
import { asksForMarker, messageSchema, openingOf, stepsOf, usageOf, usageSchema } from "../chat.ts";
import { checker, recordsOf, text } from "../records.ts";
import type { Format, ReadContext, Transcript } from "../transcript.ts";

const name = z.union([z.string(), z.int().transform(String)]).nullish();
const conversationSchema = z.object({
  messages: z.array(messageSchema),
  id: name,
  session_id: name,
  conversation_id: name,
  trace_id: name,
  task_id: name,
  instance_id: name,
  model: text,
  usage: usageSchema,
});
const checkConversation = checker(conversationSchema);

const isMessage = (value: unknown): boolean => isObject(value) && ("role" in value || "call_id" in value);

export const messageList: Format = {
  command: "transcripts",
  opening: /^\[\s*\{\s*"role":\s*"(system|user)",\s*"content"/,
  recognises: (file) =>
    file.hasEntry("role", '"(system|developer|user|assistant)"') &&
    (file.hasEntry("messages", "\\[") || /^[[\s]*\{[^{[]*"(role|content)"\s*:/.test(file.head)),

  async *read([path], context) {
    const name = nameOf(path!);
    const loose: unknown[] = [];
    const seen = new Map<string, number>();
    const toTranscript = (value: unknown, where: string, fallbackId: string): Transcript => {
      const conversation = checkConversation(Array.isArray(value) ? { messages: value } : value, where);
      return transcriptOf(conversation, { name, fallbackId, seen }, context);
    };
    let [count, first]: [number, Transcript | undefined] = [0, undefined];
    for await (const records of recordsOf(path!, context.note)) {
      for (const { value, where } of records) {
        if (isMessage(value) || loose.length) {
          loose.push(value);
          continue;
        }
        const isMany = Array.isArray(value) && !value.some(isMessage);
        for (const [index, one] of (isMany ? value : [value]).entries()) {
          const transcript = toTranscript(one, isMany ? `${where}[${index}]` : where, `${name}:${++count}`);
          if (count === 1) first = transcript;
          else yield transcript;
        }
      }
    }
    if (loose.length) yield toTranscript(loose, path!, name);
    if (first) yield count === 1 && first.knownId === `${name}:1` ? { ...first, knownId: name } : first;
  },
};

function transcriptOf(
  conversation: z.infer<typeof conversationSchema>,
  { name, fallbackId, seen }: { name: string; fallbackId: string; seen: Map<string, number> },
  context: ReadContext,
): Transcript {
  const { messages, id, session_id, conversation_id, trace_id } = conversation;
  const ownId = id ?? conversation_id ?? session_id ?? trace_id;
  const opening = openingOf(messages);
  // Two trials can open alike to the letter, unless the provider gave the response a random id.
  const response = opening.at(-1);
  const isUnique = (response?.tool_calls?.[0]?.id ?? response?.call_id ?? response?.id ?? "").length >= 16;
  const start = JSON.stringify(
    opening.map(({ content, tool_calls, call_id, id }) => [content, tool_calls, call_id, id]),
  );
  const key = sha256(JSON.stringify([ownId, isUnique || (ownId?.length ?? 0) >= 16 ? null : name]) + start).slice(
    0,
    32,
  );
  if (!ownId) seen.set(key, (seen.get(key) ?? 0) + 1);
  return {
    episodeId: (seen.get(key) ?? 1) === 1 ? key : stableId(key, seen.get(key)!),
    knownId: ownId ?? fallbackId,
    taskFamily: "transcripts",
    task: conversation.task_id ?? conversation.instance_id,
    model: conversation.model,
    steps: stepsOf(messages, context),
    totals: usageOf(conversation.usage),
    usesMarker: asksForMarker(opening.slice(0, -1).map(({ content }) => content)),
  };
}

const GENERIC_NAME = /^(traj(ectory)?|transcript|messages|conversation|history|chat|agent|logs?|output)$/i;

/** The file's name, or its folder's where the file has a name that every run's may have. */
export function nameOf(path: string): string {
  const { dir, name } = parse(resolve(path));
  return [...dir.split(sep), name.replace(/\.traj(ectory)?$/, "")].findLast((part) => !GENERIC_NAME.test(part)) || name;
}
