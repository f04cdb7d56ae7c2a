/**
 * Runs the user's check on snapshots of a project. It is confined and judged as the harness's checkers are.
 *
 * @module
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { PRINTED_FAIL, reportsFailure, shortfallOf } from "../harness/checks/completion.ts";
import { findProgram } from "../harness/commands.ts";
import { prepareSandbox, type Sandbox } from "../harness/room/confinement.ts";
import { namesIn } from "../harness/room/files.ts";
import { couldNotStart, describeEnd, type JobResult, OUTPUT_BYTES } from "../harness/room/job.ts";
import type { CommandLimits } from "../harness/room/records.ts";
import { type Mount, searchPath } from "../harness/room/view.ts";
import { runHostCommand } from "../host_command.ts";
import { holds, realPath } from "../text/paths.ts";
import { readTestSummary, type TestSummary } from "../text/test_summary.ts";
import { infoOf, type Snapshot, takeSnapshot } from "./check_snapshot.ts";

export type { Snapshot };

export interface CheckOptions {
  project: string;
  /** For `sh`. */
  command: string;
  seconds?: number;
  /** What a confined check may read besides the project and the system's programs. */
  mounts?: string[];
  /** Paths in the project that are no part of it, such as the store. */
  leaveOut?: string[];
  /** The user's consent to running agent-written code with their own rights, where it cannot be confined. */
  mayRunUnconfined?: boolean;
}

/** Plain JSON. It holds nothing that the check printed. */
export interface CheckResult {
  /** The snapshot's. */
  id: string;
  outcome: "success" | "failure" | "unknown";
  reason: string;
  /** Of the latest check that ran tests to their end, which may be an earlier one. */
  summary?: TestSummary;
  /** Whether this check or an earlier one has passed, which shows that the command can work. */
  hasPassed?: boolean;
}

/** What a check says when it lacks something that the user's own shell has. */
const LACKS_SOMETHING = new RegExp(
  [
    "ENOTFOUND|EAI_AGAIN|ECONNREFUSED|Connection refused|Network is unreachable|name resolution|resolve host|dns error",
    "UnknownHostException|python[\\d.]*: No module named|Missing script|rustup could not choose",
    "EROFS|Read-only file system|EBUSY|Device or resource busy",
  ].join("|"),
  "i",
);
// It waits for our pipe to close, so it also cleans up after a SIGKILL. A check that is being killed may still write.
const SWEEPER = 'read _; for try in 1 2 3; do chmod -R u+rwX "$0"; rm -rf "$0" && break; sleep 1; done';
const COPY_SECONDS = 1800;

export class ProjectCheck implements AsyncDisposable {
  readonly #limits: CommandLimits;
  #hasOverlays?: boolean;

  private constructor(
    private readonly options: Required<Pick<CheckOptions, "mounts" | "leaveOut">> & CheckOptions,
    private readonly sandbox: Sandbox,
    private readonly sweep: () => Promise<void>,
  ) {
    this.#limits = { seconds: options.seconds ?? 600, memory_mb: 16_384, processes: 4000, output_characters: 100 };
  }

  static async open(options: CheckOptions): Promise<ProjectCheck> {
    const missing = [options.project, ...options.mounts ?? []].find((path) => !existsSync(path));
    if (missing !== undefined) throw new InputError(`${missing}: no such file or folder`);
    if (!options.command.trim()) throw new InputError("--check needs a command");
    if (!findProgram("git")) throw new InputError("--check needs git, which tells it what to ignore");
    const project = realPath(options.project);
    const mounts = [...options.mounts ?? [], ...toolchainOf(options.command, project)];
    const folder = realPath(Deno.makeTempDirSync({ prefix: "metacog-watch-" }));
    const sweeper = spawn("/bin/sh", ["-c", SWEEPER, folder], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    const swept = once(sweeper, "exit");
    const sweep = async (): Promise<void> => {
      sweeper.stdin.end();
      await swept;
    };
    try {
      const sandbox = await prepareSandbox(folder, "auto", { mounts, secrets: [realPath(homedir())] });
      if (sandbox.confinement.kind === "deno_permissions" && !options.mayRunUnconfined) {
        throw new InputError(
          `--check runs code that the agent wrote, and cannot confine it here (${sandbox.confinement.note})`,
          "Install bubblewrap (Linux), or give --unconfined to run that code with your own rights.",
        );
      }
      const leaveOut = [folder, ...(options.leaveOut ?? []).map(realPath)];
      return new ProjectCheck({ ...options, project, mounts, leaveOut }, sandbox, sweep);
    } catch (error) {
      await sweep();
      throw error;
    }
  }

  get isConfined(): boolean {
    return this.sandbox.confinement.kind !== "deno_permissions";
  }

  /** The project as it is now. It has a `doubt` if a file has changed since the hand-back. */
  snapshot(at: number = Date.now(), lastCallAt?: number): Promise<Snapshot> {
    return takeSnapshot(this.options.project, this.sandbox.scratch, this.options.leaveOut, { at, lastCallAt });
  }

  /** Checks a snapshot, and may change it in doing so. `previous` is the result of the one before. */
  async run(snapshot: Snapshot, previous?: CheckResult): Promise<CheckResult> {
    const { summary, hasPassed } = previous ?? {};
    const unknown = { id: snapshot.id, outcome: "unknown", summary, hasPassed } as const;
    if (snapshot.doubt) return { ...unknown, reason: snapshot.doubt };
    const result = await this.#execute(snapshot).catch(messageOf);
    if (typeof result === "string") return { ...unknown, reason: `the check could not be started: ${result}` };
    const { reason, ...judgement } = this.#judge(result, snapshot, previous);
    return { ...unknown, ...judgement, reason: `the check ${reason}` };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.sweep();
  }

  #judge(result: JobResult, { folder }: Snapshot, previous?: CheckResult): Omit<CheckResult, "id"> {
    const output = `${result.stdout}\n${result.stderr}`;
    const [summary, reason] = [readTestSummary(output), describeEnd(result, this.#limits)];
    if (result.exit_code === null) return { outcome: "unknown", reason };
    const printsFailure = !summary && reportsFailure(output);
    const isAtFault = result.exit_code !== 0 || summary?.failed || printsFailure;
    const hasWorked = summary || previous?.summary || previous?.hasPassed;
    const lacksSomething = (previous?.outcome !== "success" && LACKS_SOMETHING.test(output)) ||
      (!hasWorked && !namesFault(output, this.isConfined ? this.options.project : folder));
    if (couldNotStart(result.exit_code) || (isAtFault && lacksSomething)) {
      const hint = this.isConfined ? ". It has no network, and sees only the project, /usr and each --mount" : "";
      return { outcome: "unknown", reason: `lacks a program, a file or a service${hint}` };
    }
    const counts = summary?.ran ? { summary } : {};
    if (result.exit_code !== 0) return { outcome: "failure", reason, ...counts };
    const shortfall = printsFailure ? PRINTED_FAIL : shortfallOf(summary, previous?.summary);
    if (!shortfall) return { outcome: "success", reason: "passed", hasPassed: true, ...counts };
    // In daily work tests are also removed or skipped on purpose.
    return { outcome: shortfall.isComplete ? "unknown" : "failure", reason: shortfall.reason, ...counts };
  }

  async #execute({ folder, ignored }: Snapshot): Promise<JobResult> {
    const { project, command, mounts: shared } = this.options;
    // Under the project's own path, links and virtual environments that name that path lead to the snapshot.
    const mounts: Mount[] = [{ source: folder, target: project, isWritable: true }];
    const copied: string[] = [];
    for (const path of ignored) {
      const source = join(project, path);
      if (infoOf(source)?.isDirectory() && !isSmall(source) && await this.#canOverlay(folder)) {
        mounts.push({ source, target: source, isOverlay: true });
      } else copied.push(path);
    }
    for (const [parent, paths] of Map.groupBy(copied, (path) => dirname(path))) {
      await copyInto(join(folder, parent), paths.map((path) => join(project, path)).filter(infoOf));
    }
    if (!this.isConfined) {
      const { seconds } = this.#limits;
      // An editable install of a Python package would lead back to the project.
      const env = { PYTHONDONTWRITEBYTECODE: "1", PYTHONPATH: [folder, join(folder, "src")].join(delimiter) };
      const result = await runHostCommand(command, { cwd: folder, seconds, env, maxBytes: OUTPUT_BYTES });
      return { ...result, exit_code: result.code, exceeded: result.isTimedOut ? "time" : null };
    }
    const git = join(project, ".git");
    if (infoOf(git)?.isDirectory()) mounts.push({ source: git, target: git });
    // Without a cache that lasts, go would compile its standard library for every check.
    const cache = join(this.sandbox.scratch, "cache");
    Deno.mkdirSync(cache, { recursive: true });
    mounts.push({ source: cache, target: "/tmp/.cache/go-build", isWritable: true });
    const words = ["sh", "-c", 'cd "$0" && exec sh -c "$1"', project, command];
    const env = { PATH: searchPath([...shared.map(realPath), project, "/usr"]) };
    return await this.sandbox.run({ room: folder, words, env, mounts, limits: this.#limits });
  }

  async #canOverlay(room: string): Promise<boolean> {
    const mounts = [{ source: this.options.project, target: "/overlay", isOverlay: true }];
    return this.#hasOverlays ??= this.isConfined &&
      await this.sandbox.run({ room, words: ["true"], mounts, limits: this.#limits }).then(() => true, () => false);
  }
}

/** A check that has never worked here counts as failed only if it is silent, or names a test or a line of the project. */
function namesFault(output: string, project: string): boolean {
  const places = [...output.slice(-20_000).matchAll(/(?<![\w./-])([\w./-]{1,300})(?:[:(]|", line )\d/g)];
  return output.trim() === "" || /fail|assert|expect/i.test(output) ||
    places.map(([, path]) => resolve(project, path!)).some((path) => holds(project, path) && existsSync(path));
}

/** Where the command's first program is installed, as by nvm or pyenv, unless that folder holds other things too. */
function toolchainOf(command: string, project: string): string[] {
  const program = findProgram(command.trim().split(/\s/)[0]!);
  const prefix = program && dirname(dirname(program));
  const isShared = !prefix || holds("/usr", prefix) || holds(project, prefix) || /\/\.(local|cargo)$/.test(prefix) ||
    [homedir(), project].some((path) => holds(prefix, path));
  return isShared ? [] : [prefix];
}

/** A small folder is copied even where it could be an overlay, since builds delete `dist` and no mount can be deleted. */
function isSmall(path: string, left = { files: 2000, bytes: 2 ** 28 }): boolean {
  const info = infoOf(path);
  if (--left.files < 0 || (left.bytes -= info?.size ?? 0) < 0) return false;
  return !info?.isDirectory() || namesIn(path).every((name) => isSmall(join(path, name), left));
}

async function copyInto(folder: string, sources: string[]): Promise<void> {
  if (sources.length === 0) return;
  Deno.mkdirSync(folder, { recursive: true });
  const { code } = await runHostCommand(["cp", "-a", ...sources, folder], { cwd: "/", seconds: COPY_SECONDS });
  if (code !== 0) throw new Error("an ignored file could not be copied");
}
