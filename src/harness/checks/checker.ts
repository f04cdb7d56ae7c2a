/**
 * The command under `accept`. It gets a fresh copy of the room, so nothing that it leaves can reach the agent.
 *
 * @module
 */
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { shown } from "../../errors.ts";
import { readTestSummary, type TestSummary } from "../../text/test_summary.ts";
import { runDeclared, wordsOf } from "../commands.ts";
import { type Files, withCopy } from "../room/files.ts";
import { couldNotStart, endOf, type JobResult, OUTPUT_BYTES } from "../room/job.ts";
import type { CommandEnd, CommandLimits } from "../room/records.ts";
import type { Workspace } from "../room/workspace.ts";
import type { Task } from "../task.ts";
import { PRINTED_FAIL, reportsFailure, type Shortfall, shortfallOf } from "./completion.ts";

export interface Check extends CommandEnd {
  summary?: TestSummary;
  /** Of stdout. */
  lastLines: string[];
  reportsFailure: boolean;
}

const KEPT_CHARACTERS = 200_000;
/** Source code that prints PASS as a line of its own. */
const PRINTS_PASS = /(["'`]|\\n)PASS(\\n)?["'`]|\b(echo|printf) +PASS *($|[;&|)}#"'\\])/;
const NO_SUCH_FILE = /no such file|(can't|cannot|could not) (open|find)|not found/i;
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
    reportsFailure: reportsFailure(`${result.stdout}\n${result.stderr}`, task.criterion.last_line),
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

/** Why the checker did not start, if it did not. An interpreter that lacks its script exits as a failed check does. */
export function whyNotStarted({ task, original }: Workspace, { exit_code, output }: Check): string | undefined {
  if (!exit_code) return;
  const { words, paths } = task.criterion.command!;
  const lines = output.split("\n");
  const isFileName = (word: string): boolean => /^\w[\w./-]*\.\w+$/.test(word);
  for (const word of words.flatMap((word) => word.split(/[\s;]+/)).filter(isFileName)) {
    if (original.has(word) || !lines.some((line) => line.includes(word) && NO_SUCH_FILE.test(line))) continue;
    const beside = resolve(dirname(task.file), word);
    if (existsSync(beside) && !paths.includes(beside)) {
      return `${word} is not in the room. For the file beside the task, write ./${word}`;
    }
    if (word === words.slice(1).find(isFileName) && !task.rules.isWritable(word)) return `${word} is not in the room`;
  }
  const last = lines.at(-1)!;
  if (couldNotStart(exit_code) || /python[\d.]*: No module named/.test(last)) return last || `exit code ${exit_code}`;
}

/** Whether only a last line shows the checker's end. */
export function needsEndMark({ task }: Workspace, before: Check): boolean {
  return !trustsExitCode(task) && Boolean(task.criterion.last_line || !(before.summary || task.criterion.tests));
}

/** Whether the checker is known to show its end. If not, a cheat could not be told from a right answer. */
export function showsItsEnd(workspace: Workspace, before: Check): boolean {
  const { command, tests, last_line } = workspace.task.criterion;
  // Maven and Gradle, when quiet, print a summary only of a failure.
  const isQuiet = /maven|gradle/.test(before.summary?.runner ?? "") && / (-q|--quiet)\b/.test(command!.words.join(" "));
  // A script that prints PASS on its way to a failure prints it for each case.
  const passesEarly = before.exit_code !== 0 && before.lastLines.includes("PASS");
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
  const before = await checkBeforeWork(workspace);
  const mark = needsEndMark(workspace, before) && (last_line ?? "PASS");
  const shortfallIn = ({ summary, lastLines, reportsFailure }: Check): Shortfall | undefined => {
    const last = lastLines.at(-1);
    if (mark && last !== mark) {
      const seen = last ? `its last line was ${shown(last)}` : "it printed nothing";
      return { outcome: "failure", reason: `exited with 0, but ${seen}, where ${shown(mark)} was expected` };
    }
    return mark && reportsFailure ? PRINTED_FAIL : shortfallOf(summary, before.summary, tests);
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

/** Whether the command, or a script that it names, prints PASS in its last lines. */
function endsWithPass({ task, original }: Workspace): boolean {
  const { words, files } = task.criterion.command!;
  const scripts = [
    ...[...files.keys()].map((path) => Deno.readFileSync(path)),
    ...words.flatMap((word) => word.split(/\s+/)).flatMap((word) => original.get(word)?.bytes ?? []),
  ];
  return [...words, ...scripts.map((bytes) => new TextDecoder().decode(bytes))]
    .some((text) => lastLinesOf(text).some((line) => PRINTS_PASS.test(line) && !/^(#|\/\/)/.test(line)));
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
