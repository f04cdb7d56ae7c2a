/**
 * The JSON Lines transcripts of Claude Code: one run for each session, with its subagents.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { stableId } from "../../../events/ids.ts";
import { valueAt } from "../../json.ts";
import { Probe } from "../../probe.ts";
import { filesUnder } from "../../walk.ts";
import { blocksOf, usageOf, usageSchema } from "../chat.ts";
import { textOf } from "../exit_codes.ts";
import { anything, checker, recordsOf, text } from "../records.ts";
import type { Step, ToolCall } from "../steps.ts";
import { type Format, type ReadContext, timeOf, UUID } from "../transcript.ts";

const flag = z.boolean().nullish();
const checkRecord = checker(z.object({
  type: z.string(),
  sessionId: text,
  requestId: text,
  timestamp: text,
  isSidechain: flag,
  isMeta: flag,
  isCompactSummary: flag,
  forkedFrom: anything,
  message: z.object({ id: text, model: text, usage: usageSchema, content: z.unknown() }),
}));

/** Records that are known to hold no step. */
const BOOKKEEPING =
  /^(summary|system|progress|attachment|file-history-snapshot|queue-operation|last-prompt|pr-link|(permission-)?mode|(custom|ai)-title|agent-name)$/;
/** What Claude Code itself writes in the user's name. */
const NOT_A_REQUEST = /^\s*(\[Request interrupted|<local-command-|<task-notification>|<bash-std)/;

export const claudeCode: Format = {
  command: "claude-code",
  recognises: (file) =>
    file.hasKeys("sessionId", "parentUuid") || file.hasKeys("sessionId", "isSidechain") ||
    /^\{\s*"type":\s*"(summary|file-history-snapshot|queue-operation)"/.test(file.head) && !file.hasKeys("messages"),

  group(paths, { note }) {
    const sessions = new Map(
      paths.filter((path) => !isSubagentFile(path)).map((path) => {
        const folder = join(dirname(path), stemOf(path), "subagents");
        const beside = existsSync(folder) ? filesUnder(folder).filter(isSubagentFile) : [];
        return [resolve(dirname(path), stemOf(path)), [path, ...beside]];
      }),
    );
    for (const path of paths.filter(isSubagentFile)) {
      const owner = /^(.*)[\\/]subagents[\\/]/.exec(resolve(path))?.[1];
      // Version 2.0 wrote a subagent's file beside the session's.
      const session = owner ??
        resolve(dirname(path), /"sessionId":\s*"([\w-]+)"/.exec(new Probe(path).head)?.[1] ?? "");
      if (!sessions.has(session)) note(`Skipped: ${path} is a subagent's transcript, and its session's was not given.`);
      else if (!owner) sessions.get(session)!.push(path);
    }
    return [...sessions.values()];
  },

  async *read(files, context) {
    const stem = stemOf(files[0]!);
    const sessions = new Map<string, Session>();
    for (const file of files) await readInto(sessions, file, file !== files[0], context);
    // A resumed session's file may begin with a copy of the earlier one, under the earlier id.
    const ids = [...sessions.keys()].filter((id) => id !== SUBAGENTS);
    const id = ids.includes(stem) ? stem : ids.at(-1) ?? stem;
    const own = [sessions.get(id), sessions.get(SUBAGENTS)].filter((session) => session !== undefined);
    yield {
      episodeId: UUID.test(id) ? id : stableId("claude-code", id),
      knownId: id,
      taskFamily: "claude-code",
      steps: own.flatMap(({ steps }) => [...steps.values()]),
      marksErrors: true,
      times: own.flatMap(({ times }) => times),
      features: { requests: sessions.get(id)?.nRequests },
    };
  },
};

const stemOf = (path: string): string => basename(path).replace(/\.jsonl$/i, "");
const isSubagentFile = (path: string): boolean => /^agent-.*\.jsonl$/.test(basename(path));

/** The key of the steps from subagents' own files. */
const SUBAGENTS = "";

interface Session {
  steps: Map<unknown, Step>;
  calls: Map<unknown, ToolCall>;
  times: number[];
  nRequests: number;
}

async function readInto(
  sessions: Map<string, Session>,
  path: string,
  isSubagent: boolean,
  { note, skipRecord }: ReadContext,
): Promise<void> {
  for await (const records of recordsOf(path, note)) {
    for (const { value, where } of records) {
      const type = valueAt(value, ["type"]);
      if (type !== "user" && type !== "assistant") {
        if (!BOOKKEEPING.test(`${type}`)) skipRecord(type);
        continue;
      }
      const { message, ...record } = checkRecord(value, where);
      if (record.forkedFrom || message.model === "<synthetic>") continue;
      const key = isSubagent ? SUBAGENTS : record.sessionId ?? stemOf(path);
      if (!sessions.has(key)) sessions.set(key, { steps: new Map(), calls: new Map(), times: [], nRequests: 0 });
      const session = sessions.get(key)!;
      const isDelegated = isSubagent || record.isSidechain === true;
      session.times.push(timeOf(record.timestamp));

      if (type === "user") {
        const results = blocksOf(message.content, "tool_result");
        for (const { tool_use_id, is_error } of results) {
          const call = session.calls.get(tool_use_id);
          if (call) call.isError = is_error === true;
        }
        const isPersons = !results.length && !isDelegated && !record.isMeta && !record.isCompactSummary;
        if (isPersons && !NOT_A_REQUEST.test(textOf(message.content))) session.nRequests++;
        continue;
      }
      // A response takes a line for each of its blocks. The last has the final usage.
      const responseId = message.id ?? record.requestId ?? where;
      const step = session.steps.get(responseId) ?? { calls: [], model: message.model, isSubagent: isDelegated };
      session.steps.set(responseId, Object.assign(step, usageOf(message.usage)));
      for (const { id, name, input } of blocksOf(message.content, "tool_use")) {
        if (id && session.calls.has(id)) continue;
        step.calls!.push({ name: name ?? "", input });
        session.calls.set(id, step.calls!.at(-1)!);
      }
    }
  }
}
