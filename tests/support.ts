import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { runInProcess } from "./in_process.ts";

export const ROOT = resolve(import.meta.dirname, "..");

/** Other people's real data. Tests that need it set `ignore: !hasRealData`. */
export const REAL_DATA = resolve(Deno.env.get("METACOG_REAL_DATA") ?? join(ROOT, "../shared/data"));
export const hasRealData = existsSync(REAL_DATA);

export const fixture = (...parts) => join(ROOT, "fixtures", ...parts);
export const realData = (...parts) => join(REAL_DATA, ...parts);

/** The values of a JSON Lines file. */
export const readLines = (path) => Deno.readTextFileSync(path).trim().split("\n").map((line) => JSON.parse(line));

/** A folder for `using`, removed at the end of the test. `store` is a path in it that does not exist yet. */
export function scratch() {
  const dir = Deno.makeTempDirSync({ prefix: "metacog-test-" });
  return {
    dir,
    store: join(dir, "store"),
    path: (...parts) => join(dir, ...parts),
    write(name, content) {
      const path = join(dir, name);
      Deno.mkdirSync(resolve(path, ".."), { recursive: true });
      Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
      return path;
    },
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
}

/** Starts the real command line. */
export function spawnMetacog(args, { env = {}, cwd = ROOT, stdin = "null", denoFlags = [] } = {}) {
  const deno = ["run", "-q", "--config", join(ROOT, "deno.json"), "-P=metacog", ...denoFlags];
  return new Deno.Command(Deno.execPath(), {
    args: [...deno, join(ROOT, "src/cli.ts"), ...args],
    env: { NO_COLOR: "1", ...env },
    cwd,
    stdin,
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** These use the network, start programs or wait for signals, so their permissions and their process matter. */
const needsProcess = (args) =>
  ["run", "audit", "watch", "review"].includes(args[0]) || args.some((arg) => /^(-|--endpoint|--follow)$/.test(arg));

/** Runs the real command line to its end. `input` is sent to stdin. With any option, even `{}`, it gets a process. */
export async function metacog(args, processOptions) {
  if (!processOptions && !needsProcess(args)) return await runInProcess(args);
  const { input, ...options } = processOptions ?? {};
  const child = spawnMetacog(args, { ...options, stdin: input === undefined ? "null" : "piped" });
  if (input !== undefined) await new Blob([input]).stream().pipeTo(child.stdin);
  const { code, stdout, stderr } = await child.output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

/** The rows of one query, as objects. */
export async function query(store, sql, values) {
  const { withStore } = await import("../src/store/mod.ts");
  return await withStore(store, (db) => db.rows(sql, values));
}

export const episode = (episode_id, fields = {}) => ({
  type: "episode",
  episode_id,
  task_family: "qa",
  decision_seam: "answer",
  control: "proceed",
  ...fields,
});

export const outcome = (episode_id, result, fields = {}) => ({
  type: "outcome",
  episode_id,
  outcome: result,
  outcome_source: "gold_label",
  ...fields,
});

export function assertClose(actual, expected, tolerance = 1e-9, what = "value") {
  const isClose = expected === null
    ? actual === null
    : typeof actual === "number" && Math.abs(actual - expected) <= tolerance;
  if (!isClose) throw new Error(`${what}: expected ${expected} within ${tolerance}, found ${actual}`);
}
