/**
 * Reads task files. Everything that can be wrong with a task is found here, before a model is asked anything.
 *
 * @module
 */
import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";
import { holds, realPath } from "../text/paths.ts";
import type { Agent } from "./agent/declare.ts";
import { acceptSchema, commandSchema, type Criterion, declareCriterion } from "./checks/criterion.ts";
import { declareCommand, type DeclaredCommand } from "./commands.ts";
import type { Limits } from "./journal/records.ts";
import { FileRules } from "./room/changes.ts";
import { hashOf, readRoom } from "./room/files.ts";
import { type CommandLimits, commandLimitsSchema } from "./room/records.ts";
import { type ToolName, TOOLS } from "./tools.ts";

const count = z.int().min(1);
const globs = z.array(
  z.string().max(500).regex(
    /^(?![/!])(?!(.*\/)?\.\.(\/|$))\P{Cc}+$/u,
    "must be a pattern inside the room, such as src/**",
  ),
);

const taskSchema = z.strictObject({
  version: z.literal(1).optional(),
  id: z.string().max(60).regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u, "must be letters and digits, with . _ or - inside"),
  task_family: z.string().trim().min(1).max(100).regex(/^\P{Cc}*$/u, "must be one line"),
  prompt: z.string().trim().min(1).max(100_000),
  room: z.string().min(1).optional(),
  tools: z.array(z.enum(Object.keys(TOOLS) as ToolName[])).default(["search", "list", "read"]),
  writable: globs.optional(),
  protected: globs.optional(),
  command_limits: commandLimitsSchema.prefault({}),
  hooks: z.array(commandSchema).default([]),
  budget: z.strictObject({
    steps: count.default(32),
    seconds: z.number().positive().default(600),
    cost: z.number().positive().nullable().default(null),
    unreadable_replies: count.default(3),
  }).prefault({}),
  dead_end: z.strictObject({
    move_after: count.default(3),
    stop_after: count.default(6),
  }).refine((rule) => rule.move_after < rule.stop_after, "must have move_after below stop_after").nullable()
    .prefault({}),
  accept: acceptSchema,
});

export interface Task {
  file: string;
  id: string;
  family: string;
  prompt: string;
  tools: ToolName[];
  /** Whether it grants `exec` or `edit`, or names `writable` or `protected` files. */
  isCoding: boolean;
  rules: FileRules;
  commandLimits: CommandLimits;
  /** A command-line agent that takes the place of our own loop. */
  agent?: Agent;
  hooks: DeclaredCommand[];
  limits: Limits;
  /** Without a folder, the room is empty. */
  room: { folder?: string; hash: string; leftOut: string[] };
  criterion: Criterion;
}

/** One task file, or the `.json` files at the top of a folder, in order of name. */
export async function readTasks(path: string): Promise<Task[]> {
  const files = statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? [...Deno.readDirSync(path)].filter(({ name, isDirectory }) => !isDirectory && /^[^.].*\.json$/i.test(name))
      .map(({ name }) => join(path, name)).sort()
    : [path];
  if (!files.length) throw new InputError(`${path} holds no task`, "A task is a .json file at the top of the folder.");
  // Ids name folders, and some file systems ignore letter case.
  const tasks = new Map<string, Task>();
  for (const file of files) {
    const task = await readTask(file);
    const namesake = tasks.get(task.id.toLowerCase());
    if (namesake) throw new InputError(`${file}: the id ${shown(task.id)} is already that of ${namesake.file}`);
    tasks.set(task.id.toLowerCase(), task);
  }
  return [...tasks.values()];
}

async function readTask(file: string): Promise<Task> {
  const advice = 'A task is {"id", "task_family", "prompt", "room", "accept"}; see `metacog run --help`.';
  const declared = parseWith(taskSchema, await readJson(file), file, advice);
  const { id, prompt, tools, accept } = declared;
  const folder = declared.room === undefined ? undefined : resolve(dirname(file), declared.room);
  if (folder !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${file}: the room ${folder} is not a folder`, "room is relative to the task file.");
  }
  const { files, leftOut } = readRoom(folder);
  const rules = new FileRules(declared.writable, declared.protected, files);
  const idle = declared.protected?.find((glob) => !glob.startsWith("**/") && !rules.matchesAny(glob));
  if (idle !== undefined) {
    const advice = "Patterns are relative to the room. To bar files that do not exist yet, begin the pattern with **/.";
    throw new InputError(`${file}: protected names ${shown(idle)}, which matches no file of the room`, advice);
  }
  const isCoding = Boolean(declared.writable ?? declared.protected) || tools.includes("exec") || tools.includes("edit");
  return {
    file,
    id,
    family: declared.task_family,
    prompt,
    tools,
    isCoding,
    rules,
    commandLimits: declared.command_limits,
    hooks: declared.hooks.map((hook, index) => declareCommand(hook, dirname(file), `${file}: hooks[${index}]`)),
    limits: { ...declared.budget, dead_end: declared.dead_end },
    room: { folder, hash: hashOf(files), leftOut },
    criterion: await declareCriterion(accept, file, files, rules, isCoding),
  };
}

/** The real paths of what no agent may see: the task files, their checkers, and `others`. */
export function secretsOf(tasks: Task[], others: string[]): string[] {
  const own = tasks.flatMap(({ file, criterion }) => [file, ...criterion.command?.files.keys() ?? []]);
  return [...own, ...others].map(realPath);
}

/** Refuses a room or a mount that holds a secret: the agent could read its way to a pass. */
export function refuseAnswersInReach(tasks: Task[], others: string[], mounts: string[] = []): void {
  const secrets = secretsOf(tasks, others);
  for (const { file, room: { folder } } of tasks) {
    const inside = folder && realPath(folder);
    const exposed = inside && secrets.find((secret) => holds(inside, secret));
    if (!exposed) continue;
    throw new InputError(
      `${file}: the room holds ${exposed}, which the agent must not see`,
      "Keep the room's files in a folder of their own.",
    );
  }
  const named = [...secrets, ...tasks.flatMap(({ criterion }) => criterion.command?.paths.map(realPath) ?? [])];
  for (const mount of mounts) {
    if (!existsSync(mount)) throw new InputError(`--mount ${mount}: no such file or folder`);
    const exposed = named.find((secret) => holds(realPath(mount), secret) || holds(secret, realPath(mount)));
    if (!exposed) continue;
    throw new InputError(`--mount ${mount} would show ${exposed}, which the agent must not see`, "Mount less.");
  }
}
