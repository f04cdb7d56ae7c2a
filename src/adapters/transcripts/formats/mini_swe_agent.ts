/**
 * The trajectories of mini-swe-agent 1, whose commands are code blocks, and 2, which lists them as actions.
 *
 * @module
 */
import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { configHash, stableId } from "../../../events/ids.ts";
import { amount, anything, asLabel, text, tokens } from "../../fields.ts";
import { valueAt } from "../../json.ts";
import { originalName } from "../../names.ts";
import { checker, checkVersion, documentOf } from "../../records.ts";
import { OpenCalls, usageOf, usageSchema } from "../chat.ts";
import { textOf } from "../outputs.ts";
import type { Step } from "../steps.ts";
import { DONE, type Ending, type Format, type ReadContext, STEP_LIMIT, uniqueId } from "../transcript.ts";
import { nameOf } from "./message_list.ts";

const response = { id: text, created: amount, usage: usageSchema };
const messageSchema = z.object({
  role: text,
  type: text,
  object: text,
  content: anything,
  ...response,
  tool_call_id: text,
  call_id: text,
  output: anything,
  extra: z.object({
    actions: z.array(z.object({ command: z.unknown(), tool_call_id: text })).nullish(),
    // A response that could not be saved as JSON is saved as text.
    response: z.union([z.object(response), z.string().transform(() => undefined)]).nullish(),
    interrupt_type: text,
    returncode: z.int().nullish(),
    timestamp: amount,
  }).nullish(),
});
const checkTrajectory = checker(z.object({
  instance_id: text,
  info: z.object({
    exit_status: text,
    model_stats: z.object({ instance_cost: amount, api_calls: tokens }).nullish(),
    config: z.object({
      model: z.object({ model_name: text }).nullish(),
      agent: z.object({ step_limit: amount }).nullish(),
    }).nullish(),
  }),
  messages: z.array(messageSchema),
}));

type Message = z.infer<typeof messageSchema>;

export const miniSweAgent: Format = {
  command: "swe-agent",
  recognises: (file) =>
    file.hasEntry("trajectory_format", '"mini-swe-agent') && !file.hasEntry("schema_version", '"ATIF') ||
    /^\{\s*"info"/.test(file.head) && file.hasKeys("mini_version"),

  async *read([path], context) {
    const document = await documentOf(path!);
    const version = valueAt(document, ["trajectory_format"]);
    if (typeof version === "string") checkVersion(path!, version, "mini-swe-agent-1.1", context.note);
    const { instance_id, info, messages } = checkTrajectory(document, path!);
    const task = instance_id ?? instanceIn(path!);
    const model = info.config?.model?.model_name;
    const first = messages.find(isResponse);
    const responseId = first?.extra?.response?.id ?? first?.id;
    const opening = [responseId, first?.extra?.timestamp, first?.content];
    const steps = stepsOf(messages, context);
    const isAtLimit = (info.model_stats?.api_calls ?? steps.length) >= (info.config?.agent?.step_limit || Infinity);
    const idWith = (mark: string | number | null): string =>
      stableId("mini-swe-agent", task ?? null, model ?? null, configHash(opening), responseId ? null : mark);
    yield {
      // A run that never began has only its folder to tell it from another.
      episodeId: idWith(steps.length ? steps[0]!.time ?? null : runOf(path!)),
      formerId: idWith(runOf(path!)),
      knownId: task ? undefined : nameOf(path!),
      taskFamily: familyOf(task),
      task,
      model,
      steps,
      turns: [{ request: messages.find(({ role }) => role === "user")?.content, isFinished: !!info.exit_status }],
      usesMarker: !!info.exit_status,
      // Some versions drop a response that they could not parse, but still count it.
      nSteps: info.model_stats?.api_calls || undefined,
      totals: { costUsd: info.model_stats?.instance_cost },
      marksErrors: true,
      times: timesOf(messages),
      end: isAtLimit && info.exit_status === "LimitsExceeded" ? STEP_LIMIT : endOf(info.exit_status),
    };
  },
};

/** Version 1 has only the provider's times. The two clocks are never mixed. */
function timesOf(messages: Message[]): number[] {
  const own = messages.flatMap(({ extra }) => extra?.timestamp ?? []);
  return (own.length ? own : messages.flatMap(({ extra }) => extra?.response?.created ?? [])).map((time) =>
    time * 1000
  );
}

const isResponse = ({ role, object, extra }: Message): boolean =>
  role === "assistant" || object === "response" || extra?.interrupt_type === "FormatError";

function stepsOf(messages: Message[], { skipRecord }: ReadContext): Step[] {
  const steps: Step[] = [];
  const open = new OpenCalls();
  for (const message of messages) {
    const { role, type, content, extra } = message;
    if (isResponse(message)) {
      open.nextStep();
      const actions = extra?.actions ?? (role === "assistant" ? onlyBlock(textOf(content)) : []);
      const calls = actions.map(({ command, tool_call_id }) =>
        open.add(tool_call_id, { name: "bash", input: command })
      );
      const { id, created, usage } = extra?.response ?? message;
      const time = (extra?.timestamp ?? created ?? 0) * 1000 || undefined;
      steps.push({ id: uniqueId(id), time, message: content, calls, ...usageOf(usage ?? message.usage) });
    } else if (role === "user" || role === "tool" || type === "function_call_output") {
      const hasTimedOut = /^The last command <command>/.test(textOf(content));
      const result = {
        output: content ?? message.output,
        exitCode: extra?.returncode ?? undefined,
        isError: hasTimedOut || undefined,
      };
      open.answer(message.tool_call_id ?? message.call_id, result);
    } else if (role !== "system" && role !== "exit") skipRecord(role ?? type);
  }
  return steps;
}

/** Version 1 runs nothing unless a response has exactly one block. */
function onlyBlock(response: string): { command: string; tool_call_id?: string }[] {
  const blocks = [...response.matchAll(/```bash[^\S\n]*\n(.*?)\n```/gs)];
  return blocks.length === 1 ? [{ command: blocks[0]![1]!.trim() }] : [];
}

/** What both generations of the agent mean by an exit status. A patch that the harness submits is no claim. */
export function endOf(status: string | null | undefined): Ending {
  if (!status) return {};
  if (/^submitted$/i.test(status)) return DONE;
  const reason = /^submitted \((.+)\)$/.exec(status)?.[1] ?? status;
  const isLimit = /Exceeded|FormatError|Interrupt|^exit_(cost|context|format|total_execution_time|command_timeout)$/;
  const ending = /^exit_(forfeit|command)$/.test(reason) ? "blocked" : isLimit.test(reason) ? "stopped" : "crashed";
  return { ending, stop_reason: /^[\w.]+$/.test(reason) ? asLabel(reason) : "other" };
}

/** OWNER__REPOSITORY-NUMBER */
const INSTANCE = /^(?!.*__.*__)[\w.-]+__[\w.-]+-\d+$/;
export const stemOf = (path: string, name = originalName(path)): string => name.replace(/(\.traj)?(\.json)?$/i, "");

/** The SWE-bench instance that a file is named for. */
export function instanceIn(path: string): string | undefined {
  return INSTANCE.test(stemOf(path)) ? stemOf(path) : undefined;
}

export function familyOf(task: string | undefined): string {
  return task && INSTANCE.test(task) ? "swe-bench" : "swe-agent";
}

/** The folder of the batch of runs that a trajectory belongs to: above the instance's own, and above `trajs`. */
export function runFolderOf(path: string): string {
  let folder = dirname(resolve(path));
  if (basename(folder) === stemOf(path) || INSTANCE.test(basename(folder))) folder = dirname(folder);
  return basename(folder) === "trajs" ? dirname(folder) : folder;
}

const runOf = (path: string): string => basename(runFolderOf(path));
