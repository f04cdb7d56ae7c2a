/**
 * How a room is confined: by Deno's permissions alone, inside bubblewrap, or inside a virtual machine.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { holds } from "../../text/paths.ts";
import { HostError } from "../host_error.ts";
import { bubblewrap, runInBubblewrap } from "./bubblewrap.ts";
import main from "./child/main.ts" with { type: "text" };
import paths from "./child/paths.ts" with { type: "text" };
import tools from "./child/tools.ts" with { type: "text" };
import { discard } from "./files.ts";
import type { Job, JobResult } from "./job.ts";
import { type Launch, RoomProcess } from "./process.ts";
import type { Confinement } from "./records.ts";
import { bubblewrapArgs, DENO, LIBRARIES, type Mount, ROOM, searchPath, systemPaths, type View } from "./view.ts";
import { Machines } from "./vm/machine.ts";

export type ConfinementChoice = "auto" | Confinement["kind"];

export interface SandboxOptions {
  /** For a virtual machine. */
  kernel?: string;
  /** Files and folders that commands may read, besides the system's programs. */
  mounts?: string[];
  /** Real paths that commands must not see, even if they lie among the system's programs. */
  secrets?: string[];
}

/** A command for a room. It sees `room` as its folder, and may change it. */
export interface RoomCommand extends Omit<Job, "view" | "env"> {
  room: string;
  /** Added to the few variables that every command has. */
  env?: Record<string, string>;
  /** Further things that it sees. */
  mounts?: Mount[];
  hasNetwork?: boolean;
}

/** Starts processes under the confinement that the probe found to hold. */
export interface Sandbox {
  confinement: Confinement;
  /** A folder for copies of rooms. What a killed campaign left there is gone. */
  scratch: string;
  /** The process for the file tools. They can write under work/, or else anywhere in the room. */
  open(room: string, isAllWritable?: boolean): RoomProcess;
  /** Not for `deno_permissions`, which cannot confine a command. */
  run(command: RoomCommand): Promise<JobResult>;
}

const DENO_ARGS = [
  ...["run", "--quiet", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-prompt", "--allow-read=."],
  ...["net", "run", "env", "ffi", "sys", "import"].map((name) => `--deny-${name}`),
];
// Settings of the runtime itself. The file tools cannot read even these.
const DENO_ENV = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" };
// Python would take cached bytecode for current if an edit kept a file's size and came within the same second.
// Without -v, go names no test, and a package whose process ends early looks as if it had passed.
const COMMAND_ENV = {
  HOME: "/tmp",
  LANG: "C.UTF-8",
  PYTHONDONTWRITEBYTECODE: "1",
  DENO_NO_UPDATE_CHECK: "1",
  GOFLAGS: "-v",
};

/** Copies the tools into `folder`, which is absolute, and probes each confinement in turn, strongest first. */
export async function prepareSandbox(
  folder: string,
  choice: ConfinementChoice,
  options: SandboxOptions = {},
): Promise<Sandbox> {
  const code = join(folder, "code");
  Deno.mkdirSync(code, { recursive: true });
  for (const [name, text] of Object.entries({ main, paths, tools })) {
    Deno.writeTextFileSync(join(code, `${name}.ts`), text);
  }
  const scratch = join(folder, "scratch");
  await discard(scratch);
  Deno.mkdirSync(scratch);
  const hidden = Deno.build.os === "linux" ? amongPrograms(options.secrets ?? []) : [];
  const machines = choice === "vm" ? new Machines(scratch, options.kernel, hidden) : undefined;
  const mounts = (options.mounts ?? []).map((path) => resolve(path));
  const run: Sandbox["run"] = (command) =>
    (machines?.run.bind(machines) ?? runInBubblewrap)(jobOf(command, mounts, hidden));

  let note = choice === "deno_permissions" ? "bubblewrap was not asked for" : undefined;
  for (const kind of choice === "auto" ? ["bubblewrap", "deno_permissions"] as const : [choice]) {
    const open: Sandbox["open"] = (room, isAllWritable = false) =>
      new RoomProcess(() => {
        if (kind === "deno_permissions") return withPermissionsOnly(folder, room, isAllWritable);
        const { view, words, env } = toolsProcess(folder, room, isAllWritable);
        return machines?.serving({ view, words, env }) ??
          { program: bubblewrap(), args: bubblewrapArgs(view, words), cwd: room, env };
      });
    try {
      const refused = await probe(folder, kind, open);
      const guest = machines?.guest;
      if (machines && guest?.interfaces.join() !== "lo") throw new HostError("it has more than a loopback interface");
      return { confinement: { kind, refused, guest, note }, scratch, open, run };
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      note = `${kind} is not usable: ${error.message}`;
    }
  }
  throw new InputError(`no room can be confined: ${note}`, "Nothing was run.");
}

async function probe(
  folder: string,
  kind: Confinement["kind"],
  open: Sandbox["open"],
): Promise<Confinement["refused"]> {
  const [room, outside] = [join(folder, "probe"), join(folder, "outside.txt")];
  await Deno.remove(room, { recursive: true }).catch(() => {});
  Deno.mkdirSync(join(room, "work"), { recursive: true });
  Deno.writeTextFileSync(outside, "The probe tries to read this file from inside a room.\n");
  Deno.symlinkSync(outside, join(room, "link"));
  await using child = open(room);
  const refused = await child.ask<Confinement["refused"]>({ probe: { outside, link: "link" } });
  Deno.removeSync(join(room, "link"));
  // Without bubblewrap, links are kept out by the copy and by the tools' rule for paths.
  const hole = Object.keys(refused).find((attempt) =>
    !refused[attempt] && (kind !== "deno_permissions" || attempt !== "read_through_symlink")
  );
  if (hole) throw new HostError(`the probe was allowed ${hole}`);
  return refused;
}

/** The secrets that lie inside the system's folders, as under /usr/src/app, without those that another one covers. */
function amongPrograms(secrets: string[]): string[] {
  const system = systemPaths(true);
  const exposed = [...new Set(secrets)].filter((path) =>
    existsSync(path) && !system.includes(path) && system.some((top) => holds(top, path))
  );
  return exposed.filter((path) => !exposed.some((other) => other !== path && holds(other, path)));
}

function jobOf({ room, env, mounts = [], hasNetwork, ...job }: RoomCommand, shared: string[], hidden: string[]): Job {
  const view: View = {
    shared: [...systemPaths(hasNetwork), ...shared],
    hidden,
    mounts: [DENO, { source: room, target: ROOM, isWritable: true }, ...mounts],
    hasNetwork,
  };
  return { ...job, view, env: { PATH: searchPath(shared), ...COMMAND_ENV, ...env } };
}

function denoArgs(isAllWritable: boolean): string[] {
  return [...DENO_ARGS, `--allow-write=${isAllWritable ? "." : "work"}`];
}

function withPermissionsOnly(folder: string, room: string, isAllWritable: boolean): Launch {
  return {
    program: Deno.execPath(),
    args: [...denoArgs(isAllWritable), join(folder, "code", "main.ts")],
    cwd: room,
    env: { ...DENO_ENV, DENO_DIR: join(folder, "cache") },
  };
}

function toolsProcess(folder: string, room: string, isAllWritable: boolean): Pick<Job, "view" | "words" | "env"> {
  const mounts = [
    DENO,
    { source: join(folder, "code"), target: "/code" },
    { source: room, target: ROOM, isWritable: isAllWritable },
    ...isAllWritable ? [] : [{ source: join(room, "work"), target: join(ROOM, "work"), isWritable: true }],
  ];
  return {
    view: { shared: LIBRARIES, hidden: [], mounts },
    words: [DENO.target, ...denoArgs(isAllWritable), "/code/main.ts"],
    env: { ...DENO_ENV, DENO_DIR: "/tmp" },
  };
}
