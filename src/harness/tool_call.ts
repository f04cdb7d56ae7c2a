/**
 * The way of one tool call: the grant, the host's hooks, the room, then the dead-end rule.
 *
 * @module
 */
import { dirname } from "node:path";
import { runDeclared } from "./commands.ts";
import { bringsNews, fruitlessCalls, moveOn } from "./dead_ends.ts";
import { HostError } from "./host_error.ts";
import type { EntryOf, JournalRecord } from "./journal/records.ts";
import type { ToolResponse } from "./room/child/main.ts";
import type { RoomProcess } from "./room/process.ts";
import type { Task } from "./task.ts";

type Call = EntryOf<"call">;
type Result = EntryOf<"result">;
type Attempt = Pick<Result, "status" | "note" | "findings">;

const HOOK_SECONDS = 60;
const VETO_CHARACTERS = 500;

/** @param paths The room's files, to suggest to an agent that is stuck. */
export async function callTool(
  call: Call,
  records: readonly JournalRecord[],
  { task, room, paths }: { task: Task; room: RoomProcess; paths: string[] },
): Promise<Result> {
  const attempt = await refusalOf(call, task) ?? await room.ask<ToolResponse>(call);
  const result: Result = { kind: "result", ...attempt, is_fruitful: bringsNews(attempt.findings, records) };
  const rule = task.limits.dead_end;
  const fruitless = (fruitlessCalls(records).get(call.path) ?? 0) + 1;
  // The call is tried even on a dead end, so that the rule never hides something new.
  if (result.is_fruitful || !rule || fruitless < rule.move_after) return result;
  return {
    ...result,
    status: result.status === "ok" ? "dead_end" : result.status,
    findings: [],
    note: `${result.note} ${moveOn(rule.stop_after - fruitless, paths, records)}`.trim(),
  };
}

async function refusalOf({ tool, path, text }: Call, task: Task): Promise<Attempt | undefined> {
  if (!task.tools.some((granted) => granted === tool)) {
    return { status: "not_granted", findings: [], note: `The tools are: ${task.tools.join(", ") || "none"}.` };
  }
  const env = { METACOG_TOOL: tool, METACOG_PATH: path, METACOG_TEXT: text };
  for (const hook of task.hooks) {
    const { code, stdout } = await runDeclared(hook, { cwd: dirname(task.file), seconds: HOOK_SECONDS, env });
    if (code === null) throw new HostError(`a hook was killed, or took more than ${HOOK_SECONDS} s`);
    if (code === 0) continue;
    return {
      status: "vetoed",
      findings: [],
      note: `The host does not allow this. ${stdout.slice(0, VETO_CHARACTERS)}`.trim(),
    };
  }
}
