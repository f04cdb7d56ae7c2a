/**
 * Lists of chat messages: bare or under `messages`, one to a file or many, or with one message on each line.
 *
 * @module
 */
import { dirname, join, parse, resolve, sep } from "node:path";
import { z } from "zod";
import { sha256, stableId } from "../../../events/ids.ts";
import { text } from "../../fields.ts";
import { isObject } from "../../json.ts";
import { originalName, plainPath } from "../../names.ts";
import { checker, Damage, recordsOf } from "../../records.ts";
import { conversationOf, messageSchema, openingOf, usageOf, usageSchema } from "../chat.ts";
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
  max_steps: z.int().min(1).nullish().catch(undefined),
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
    // The folder names a copy of `trajectory.json` too.
    const names = [nameOf(path!), nameOf(join(dirname(path!), originalName(path!)))];
    const name = names[0]!;
    const loose: unknown[] = [];
    const [seen, damage] = [new Map<string, number>(), new Damage()];
    const toTranscript = (value: unknown, where: string, fallbackId: string): Transcript => {
      const conversation = checkConversation(Array.isArray(value) ? { messages: value } : value, where);
      return transcriptOf(conversation, { names, fallbackId, seen }, context);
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
          const id = `${name}:${++count}`;
          const transcript = damage.attempt(() => toTranscript(one, isMany ? `${where}[${index}]` : where, id));
          if (count === 1) first = transcript;
          else if (transcript) yield transcript;
        }
      }
    }
    damage.report(context.note);
    if (loose.length) yield toTranscript(loose, path!, name);
    if (first) yield count === 1 && first.knownId === `${name}:1` ? { ...first, knownId: name } : first;
  },
};

function transcriptOf(
  conversation: z.infer<typeof conversationSchema>,
  { names: [name, original], fallbackId, seen }: { names: string[]; fallbackId: string; seen: Map<string, number> },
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
  const needsName = !isUnique && (ownId?.length ?? 0) < 16;
  const idOf = (...parts: unknown[]): string => {
    const key = sha256(JSON.stringify([ownId, ...parts]) + start).slice(0, 32);
    if (!ownId) seen.set(key, (seen.get(key) ?? 0) + 1);
    return (seen.get(key) ?? 1) === 1 ? key : stableId(key, seen.get(key)!);
  };
  const formerId = idOf(needsName ? name : null);
  const model = conversation.model ?? response?.model;
  const hasNewId = needsName && (model || original !== name);
  return {
    episodeId: hasNewId ? idOf(original, ...model ? [model] : []) : formerId,
    formerId: hasNewId ? formerId : undefined,
    knownId: ownId ?? fallbackId,
    taskFamily: "transcripts",
    task: conversation.task_id ?? conversation.instance_id,
    model: conversation.model,
    ...conversationOf(messages, context),
    stepLimit: conversation.max_steps,
    totals: usageOf(conversation.usage),
  };
}

const GENERIC_NAME = /^(traj(ectory)?|transcript|messages|conversation|history|chat|agent|logs?|output)$/i;

/** The file's name, or its folder's where the file has a name that every run's may have. */
export function nameOf(path: string): string {
  const { dir, name } = parse(resolve(plainPath(path)));
  return [...dir.split(sep), name.replace(/\.traj(ectory)?$/, "")].findLast((part) => !GENERIC_NAME.test(part)) || name;
}
