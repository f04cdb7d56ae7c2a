/**
 * The SQLite database of OpenCode: one run for each session, with the sessions of its subagents.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { InputError, messageOf } from "../../../errors.ts";
import { parseJson } from "../../../text/files.ts";
import { amount } from "../../fields.ts";
import { Conversation } from "../conversation.ts";
import { anything, checker, Damage, text, tokens } from "../records.ts";
import type { ToolCall } from "../steps.ts";
import type { Format } from "../transcript.ts";

const checkMessage = checker(z.object({
  role: z.string(),
  time: z.object({ created: z.number(), completed: amount }),
  modelID: text,
  finish: text,
  summary: anything,
  error: z.object({ name: text }).nullish(),
  cost: amount,
  tokens: z.object({
    input: tokens,
    output: tokens,
    reasoning: tokens,
    cache: z.object({ read: tokens, write: tokens }).nullish(),
  }).nullish(),
}));
const checkPart = checker(z.object({
  type: z.string(),
  text,
  synthetic: anything,
  tool: text,
  state: z.object({
    status: text,
    input: anything,
    output: anything,
    error: anything,
    metadata: z.object({ exit: z.int().nullish().catch(null) }).nullish(),
  }).nullish(),
}));
type Part = ReturnType<typeof checkPart>;

const SESSIONS = "select id, directory as folder, time_created as startedAt from session where parent_id is null";
const MESSAGES = `
  with recursive family(id) as (select ? union select session.id from session join family on parent_id = family.id)
  select id, session_id, data from message where session_id in family order by time_created, id`;

export const opencode: Format = {
  command: "opencode",
  recognises({ head, path }) {
    if (!head.startsWith("SQLite format 3")) return false;
    try {
      using db = open(path);
      return Boolean(db.prepare(SESSIONS) && db.prepare(MESSAGES));
    } catch {
      return false;
    }
  },

  async *read([path], { note }) {
    const damage = new Damage();
    try {
      using db = open(path!);
      const [messages, parts] = [MESSAGES, "select data from part where message_id = ? order by id"].map((sql) =>
        db.prepare(sql)
      );
      for (const session of db.prepare(`${SESSIONS} order by id`).all() as { id: string }[]) {
        const run = new Conversation("opencode");
        run.open(session);
        for (const { id, session_id, data } of messages!.all(session.id)) {
          const where = `${path}, message ${id}`;
          damage.attempt(() => {
            const own = parts!.all(id!).map((part) => checkPart(parseJson(`${part.data}`, where), where));
            add(run, checkMessage(parseJson(`${data}`, where), where), own, session_id !== session.id);
          });
        }
        yield* run.transcripts();
      }
    } catch (error) {
      if ((error as { code?: string }).code !== "ERR_SQLITE_ERROR") throw error;
      throw new InputError(`${path} cannot be read: ${messageOf(error)}`, "Copy it again, with its -wal file.");
    }
    damage.report(note);
  },
};

/** To read a database that is at rest, SQLite would otherwise make files beside it. */
function open(path: string): DatabaseSync {
  const uri = `${pathToFileURL(path)}${existsSync(`${path}-wal`) ? "" : "?immutable=1"}`;
  return new DatabaseSync(uri, { readOnly: true, timeout: 5000 });
}

function add(run: Conversation, message: ReturnType<typeof checkMessage>, parts: Part[], isSubagent: boolean): void {
  const { role, time, tokens: used, finish, error } = message;
  if (run.isCopy(time.created)) return;
  const said = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
  if (role === "user" && !isSubagent && said.length) run.ask({ request: said, startedAt: time.created });
  if (role !== "assistant") return;
  const calls = parts.filter(({ type }) => type === "tool").map(callOf);
  if (calls.length || said.length || used?.output) {
    run.respond({
      time: time.created,
      model: message.modelID,
      isSubagent,
      message: said,
      calls,
      inputTokens: used && (used.input ?? 0) + (used.cache?.read ?? 0) + (used.cache?.write ?? 0),
      cachedTokens: used?.cache?.read,
      outputTokens: used && (used.output ?? 0) + (used.reasoning ?? 0),
      costUsd: message.cost,
    });
  }
  // Some providers give the reason `stop` to a response with calls. A summary of the history ends no turn.
  if (!isSubagent && time.completed && (error || (finish && !calls.length && message.summary !== true))) {
    run.turns.finish(time.completed, { isInterrupted: error?.name === "MessageAbortedError" });
  }
}

/** A command that fails has the status `completed` too. */
function callOf({ tool, state }: Part): ToolCall {
  return {
    name: tool ?? "",
    input: state?.input,
    output: state?.output ?? state?.error,
    isError: state?.status === "completed" ? false : state?.status === "error" || undefined,
    exitCode: state?.metadata?.exit ?? undefined,
  };
}
