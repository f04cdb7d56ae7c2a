/**
 * How a room's process is confined: by Deno's permissions, inside bubblewrap where that works.
 *
 * @module
 */
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { findProgram } from "../commands.ts";
import { HostError } from "../host_error.ts";
import type { Confinement } from "../journal/records.ts";
import main from "./child/main.ts" with { type: "text" };
import paths from "./child/paths.ts" with { type: "text" };
import tools from "./child/tools.ts" with { type: "text" };
import { type Launch, RoomProcess } from "./process.ts";

export type ConfinementChoice = "auto" | Confinement["kind"];

/** Starts processes under the confinement that the probe found to hold. */
export interface Sandbox {
  confinement: Confinement;
  open(room: string): RoomProcess;
}

const DENO_ARGS = [
  ...["run", "--quiet", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-prompt"],
  ...["--allow-read=.", "--allow-write=work"],
  ...["net", "run", "env", "ffi", "sys", "import"].map((name) => `--deny-${name}`),
];
// Settings of the runtime itself. Code in the room cannot read even these.
const DENO_ENV = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" };
const LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];

/** Copies the tools into `folder`, which is absolute, and probes each confinement in turn, strongest first. */
export async function prepareSandbox(folder: string, choice: ConfinementChoice): Promise<Sandbox> {
  const code = join(folder, "code");
  Deno.mkdirSync(code, { recursive: true });
  for (const [name, text] of Object.entries({ main, paths, tools })) {
    Deno.writeTextFileSync(join(code, `${name}.ts`), text);
  }
  let note = choice === "deno_permissions" ? "bubblewrap was not asked for" : undefined;
  for (const kind of choice === "auto" ? ["bubblewrap", "deno_permissions"] as const : [choice]) {
    const launcher = kind === "bubblewrap" ? inBubblewrap : withPermissionsOnly;
    const open = (room: string): RoomProcess => new RoomProcess(launcher(folder, room));
    try {
      return { confinement: { kind, refused: await probe(folder, kind, open), note }, open };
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
    !refused[attempt] && (kind === "bubblewrap" || attempt !== "read_through_symlink")
  );
  if (hole) throw new HostError(`the probe was allowed ${hole}`);
  return refused;
}

function withPermissionsOnly(folder: string, room: string): Launch {
  return {
    program: Deno.execPath(),
    args: [...DENO_ARGS, join(folder, "code", "main.ts")],
    cwd: room,
    env: { ...DENO_ENV, DENO_DIR: join(folder, "cache") },
  };
}

function inBubblewrap(folder: string, room: string): Launch {
  const program = findProgram("bwrap");
  if (!program) throw new HostError("bwrap is not on the PATH");
  const args = [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...LIBRARIES.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--ro-bind", Deno.execPath(), "/deno", "--ro-bind", join(folder, "code"), "/code"],
    ...["--ro-bind", room, "/room", "--bind", join(room, "work"), "/room/work", "--chdir", "/room"],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/cache"],
    ...["/deno", ...DENO_ARGS, "/code/main.ts"],
  ];
  return { program, args, cwd: room, env: { ...DENO_ENV, DENO_DIR: "/cache" } };
}
