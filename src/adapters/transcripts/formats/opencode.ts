/**
 * The SQLite database of OpenCode: one run for each session, with the sessions of its subagents.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { z } from "zod";
import { InputError, messageOf } from "../../../errors.ts";
import { parseJson } from "../../../text/files.ts";
import { scratchDir } from "../../../text/paths.ts";
import { amount, anything, text, tokens } from "../../fields.ts";
import { checker, Damage } from "../../records.ts";
import { Conversation } from "../conversation.ts";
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
const FAMILY =
  "with recursive family(id) as (select ? union select session.id from session join family on parent_id = family.id)";
const UPDATES = `${FAMILY} select total(time_updated) as at from message where session_id in family`;
const MESSAGES =
  `${FAMILY} select id, session_id, data from message where session_id in family order by time_created, id`;
const PARTS = "select data from part where message_id = ? order by id";

export const opencode: Format = {
  command: "opencode",
  recognises: ({ head, path }) =>
    head.startsWith("SQLite format 3") && (/opencode[^\\/]*\.db$/.test(path) || head.includes("summary_additions")),

  async *read([path], { note, isWanted }) {
    const damage = new Damage();
    try {
      using readable = readableAt(path!);
      using db = new DatabaseSync(readable.path, { readOnly: true, timeout: 5000 });
      const [updates, messages, parts] = [UPDATES, MESSAGES, PARTS].map((sql) => db.prepare(sql));
      for (const session of db.prepare(`${SESSIONS} order by id`).all() as { id: string }[]) {
        const run = new Conversation("opencode");
        run.open(session);
        if (isWanted?.(run.episodeId, updates!.get(session.id)!.at as number) === false) continue;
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

/** A database at rest is copied, since SQLite would make files beside it. */
function readableAt(path: string): { path: string } & Disposable {
  if (existsSync(`${path}-wal`)) return { path, [Symbol.dispose]() {} };
  const folder = scratchDir();
  Deno.copyFileSync(path, join(folder.path, "copy.db"));
  return { ...folder, path: join(folder.path, "copy.db") };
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
