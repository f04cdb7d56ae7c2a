/**
 * The way of one tool call: the grant, the host's hooks, the room, then the dead-end rule.
 *
 * @module
 */
import { dirname } from "node:path";
import { runDeclared } from "./commands.ts";
import { fruitlessCalls, isFruitful, moveOn } from "./dead_ends.ts";
import { HostError } from "./host_error.ts";
import type { EntryOf, JournalRecord } from "./journal/records.ts";
import type { ToolResponse } from "./room/child/main.ts";
import { describeEnd, endOf } from "./room/job.ts";
import type { RoomProcess } from "./room/process.ts";
import type { Workspace } from "./room/workspace.ts";
import type { Task } from "./task.ts";

type Call = EntryOf<"call">;
type Result = EntryOf<"result">;
type Attempt = Omit<Result, "kind" | "is_fruitful">;

const HOOK_SECONDS = 60;
const VETO_CHARACTERS = 500;

export async function callTool(
  call: Call,
  records: readonly JournalRecord[],
  { workspace, fileTools }: { workspace: Workspace; fileTools: RoomProcess },
): Promise<Result> {
  const { task } = workspace;
  const attempt = await refusalOf(call, task) ??
    await (call.tool === "exec" ? exec(call, records, workspace) : useFileTool(call, workspace, fileTools));
  const result: Result = { kind: "result", ...attempt, is_fruitful: isFruitful(call, attempt, records) };
  const rule = task.limits.dead_end;
  const fruitless = (fruitlessCalls(records).get(call.path) ?? 0) + 1;
  // The call is tried even on a dead end, so that the rule never hides something new.
  if (result.is_fruitful || !rule || fruitless < rule.move_after) return result;
  return {
    ...result,
    status: result.status === "ok" ? "dead_end" : result.status,
    findings: [],
    note: `${result.note} ${moveOn(call, rule.stop_after - fruitless, workspace.original.keys(), records)}`.trim(),
  };
}

async function useFileTool(call: Call, workspace: Workspace, fileTools: RoomProcess): Promise<Attempt> {
  const { isCoding, rules } = workspace.task;
  if (!isCoding || !["write", "edit"].includes(call.tool)) return await fileTools.ask<ToolResponse>(call);
  if (!rules.isWritable(call.path) || call.path === "work") {
    const note = `That file may not be written. You may change only: ${rules.writable?.join(", ") ?? "work/"}`;
    return { status: "error", findings: [], note };
  }
  const response = await fileTools.ask<ToolResponse>(call);
  return response.status === "ok" ? { ...response, changes: workspace.keepWritten(call.path) } : response;
}

async function exec({ text }: Call, records: readonly JournalRecord[], workspace: Workspace): Promise<Attempt> {
  if (!text.trim()) return { status: "error", findings: [], note: "Give a command." };
  const { commandLimits, limits: { seconds } } = workspace.task;
  const secondsLeft = Math.max(1, Math.ceil(seconds - records.at(-1)!.seconds));
  const limits = { ...commandLimits, seconds: Math.min(commandLimits.seconds, secondsLeft) };
  const result = await workspace.run({ words: ["sh", "-c", `exec 2>&1; ${text}`], limits });
  const { output, exit_code } = endOf(result, limits);
  return {
    status: result.exceeded ? "error" : "ok",
    findings: output ? [{ path: "output", text: output }] : [],
    note: `The command ${describeEnd(result, limits)}${result.exceeded ? ", and was ended" : ""}. ${result.note}`
      .trim(),
    exit_code,
    changes: result.changes,
  };
}

async function refusalOf({ tool, path, text, replacement = "" }: Call, task: Task): Promise<Attempt | undefined> {
  if (!task.tools.some((granted) => granted === tool)) {
    return { status: "not_granted", findings: [], note: `The tools are: ${task.tools.join(", ") || "none"}.` };
  }
  const env = { METACOG_TOOL: tool, METACOG_PATH: path, METACOG_TEXT: text, METACOG_REPLACEMENT: replacement };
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
