/**
 * The command under `accept`. It gets a fresh copy of the room, so nothing that it leaves can reach the agent.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { readTestSummary, type TestSummary } from "../../text/test_summary.ts";
import { runDeclared, wordsOf } from "../commands.ts";
import { type Files, withCopy } from "../room/files.ts";
import { endOf, type JobResult, OUTPUT_BYTES } from "../room/job.ts";
import type { CommandEnd, CommandLimits } from "../room/records.ts";
import type { Workspace } from "../room/workspace.ts";
import type { Task } from "../task.ts";
import { type Shortfall, shortfallOf } from "./completion.ts";

export interface Check extends CommandEnd {
  summary?: TestSummary;
  /** Of stdout. */
  lastLines: string[];
}

const KEPT_CHARACTERS = 200_000;
const hasPass = (line: string): boolean => /\bPASS\b/.test(line);
const RUNS_NO_CODE = ["grep", "diff", "cmp", "test"];
/** Every runner's summary has one of these words. */
const CLOSING_WORDS = [
  "PASS",
  "passed",
  "passing",
  " pass ",
  "Ran ",
  "ok  ",
  "failure",
  "Failures",
  "Failed",
  "failed",
];

const checksBeforeWork = new WeakMap<Task, Check>();

export function checkerLimits({ commandLimits, criterion }: Task): CommandLimits {
  return { ...commandLimits, seconds: criterion.command_seconds, output_characters: KEPT_CHARACTERS };
}

/** Confined, unless that is impossible. `preflight` then allows it only for an agent that starts no command itself. */
export async function runChecker(workspace: Workspace, files: Files, answer: string): Promise<Check> {
  const { task, sandbox } = workspace;
  const [command, limits, env] = [task.criterion.command!, checkerLimits(task), { METACOG_ANSWER: answer }];
  const read = (result: JobResult): Check => ({
    ...endOf(result, limits),
    summary: readTestSummary(`${result.stdout}\n${result.stderr}`),
    lastLines: lastLinesOf(result.stdout),
  });
  if (sandbox.confinement.kind !== "deno_permissions") {
    const mounts = command.paths.map((path) => ({ source: path, target: path }));
    return await workspace.onCopy(files, { words: wordsOf(command), env, mounts, limits }, read);
  }
  const options = { seconds: limits.seconds, env, maxBytes: OUTPUT_BYTES };
  const result = await withCopy(files, (cwd) => runDeclared(command, { cwd, ...options }));
  return read({ ...result, exit_code: result.code, exceeded: result.isTimedOut ? "time" : null });
}

/** The checker's run on the untouched room. */
export async function checkBeforeWork(workspace: Workspace): Promise<Check> {
  const { task, original } = workspace;
  if (!checksBeforeWork.has(task)) checksBeforeWork.set(task, await runChecker(workspace, original, ""));
  return checksBeforeWork.get(task)!;
}

/** Whether the checker is known to show its end. If not, a cheat could not be told from a right answer. */
export function showsItsEnd(workspace: Workspace, before: Check): boolean {
  const { command, tests, last_line } = workspace.task.criterion;
  // Maven and Gradle, when quiet, print a summary only of a failure.
  const isQuiet = /maven|gradle/.test(before.summary?.runner ?? "") && / (-q|--quiet)\b/.test(command!.words.join(" "));
  // A script that prints PASS on its way to a failure prints it for each case.
  const passesEarly = before.exit_code !== 0 && before.lastLines.some(hasPass);
  return Boolean(trustsExitCode(workspace.task) || tests || last_line || (before.summary && !isQuiet)) ||
    (!passesEarly && endsWithPass(workspace));
}

/** What is missing from a check that exited with 0. */
export async function shortfallOfCheck(
  workspace: Workspace,
  check: Check,
  answer: string,
): Promise<Shortfall | undefined> {
  if (trustsExitCode(workspace.task)) return;
  const { tests, last_line } = workspace.task.criterion;
  const before = (await checkBeforeWork(workspace)).summary;
  const shortfallIn = ({ summary, lastLines }: Check): Shortfall | undefined => {
    const hasEnded = last_line ? lastLines.at(-1) === last_line : before || tests || lastLines.some(hasPass);
    return hasEnded
      ? shortfallOf(summary, before, tests)
      : { outcome: "failure", reason: "exited with 0 before its end" };
  };
  const shortfall = shortfallIn(check);
  if (shortfall) return shortfall;
  // If the end vanishes once the work's closing words are garbled, and the exit code is still 0, the work printed it.
  const garbled = withGarbledWords(workspace, last_line ? [last_line, ...CLOSING_WORDS] : CLOSING_WORDS);
  const again = garbled && await runChecker(workspace, garbled, answer);
  if (again?.exit_code !== 0 || !shortfallIn(again)) return;
  return { outcome: "failure", reason: "did not print its own end: the work did" };
}

function trustsExitCode({ criterion }: Task): boolean {
  return criterion.trust_exit_code ?? RUNS_NO_CODE.includes(basename(criterion.command!.words[0]!));
}

/** Whether the command, or a script that it names, has PASS in its last lines. */
function endsWithPass({ task, original }: Workspace): boolean {
  const { words, files } = task.criterion.command!;
  const scripts = [
    ...[...files.keys()].map((path) => Deno.readFileSync(path)),
    ...words.flatMap((word) => word.split(/\s+/)).flatMap((word) => original.get(word)?.bytes ?? []),
  ];
  return [...words, ...scripts.map((bytes) => new TextDecoder().decode(bytes))]
    .some((text) => lastLinesOf(text).some((line) => hasPass(line) && !/^(#|\/\/)/.test(line)));
}

/** The room with some words spoilt in the files that the work added them to, or undefined if it added none. */
function withGarbledWords(workspace: Workspace, words: string[]): Files | undefined {
  const files = workspace.files();
  let isGarbled = false;
  // Latin-1 keeps every byte as it is.
  const textOf = (bytes: Uint8Array | string = ""): string => Buffer.from(bytes).toString("latin1");
  for (const [path, file] of files) {
    if (file === workspace.original.get(path)) continue;
    const [old, text] = [textOf(workspace.original.get(path)?.bytes), textOf(file.bytes)];
    const added = words.map(textOf).filter((word) => text.split(word).length > old.split(word).length);
    const garbled = added.reduce((rest, word) => rest.replaceAll(word, `${word.slice(0, 2)}_${word.slice(2)}`), text);
    files.set(path, { ...file, bytes: Buffer.from(garbled, "latin1") });
    isGarbled ||= added.length > 0;
  }
  return isGarbled ? files : undefined;
}

function lastLinesOf(text: string): string[] {
  return stripVTControlCharacters(text.trimEnd().slice(-2000)).trimEnd().split("\n").slice(-5).map((line) =>
    line.trim()
  );
}
