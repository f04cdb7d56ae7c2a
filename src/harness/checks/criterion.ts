/**
 * What a task accepts. It is read and hashed before the run, and stays in the parent process.
 *
 * @module
 */
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors.ts";
import { canonicalJson, sha256 } from "../../events/ids.ts";
import type { Baseline } from "../../audit/mod.ts";
import { declareCommand, type DeclaredCommand } from "../commands.ts";
import type { FileRules } from "../room/changes.ts";
import { type Files, withCopy } from "../room/files.ts";

export const commandSchema = z.array(z.string().regex(/^[^\0]*$/, "must hold no NUL")).min(1);

const pattern = z.string().superRefine((source, context) => {
  try {
    if (new RegExp(source, "u").test("")) context.addIssue("must not match empty text");
  } catch {
    context.addIssue("must be a regular expression");
  }
});
const answer = z.union([z.string().trim().min(1), z.number().transform(String)]);
const fileRule = z.strictObject({ text: z.string().optional(), pattern: pattern.optional() });

export const acceptSchema = z.strictObject({
  answer: z.union([answer.transform((one) => [one]), z.array(answer).min(1)]).optional(),
  pattern: pattern.optional(),
  files: z.record(z.string(), fileRule).optional(),
  command: commandSchema.optional(),
  command_seconds: z.number().positive().default(60),
  tests: z.int().min(1).optional(),
  last_line: z.string().trim().min(1).max(200).regex(/^\P{Cc}*$/u, "must be one line").optional(),
  trust_exit_code: z.literal(true).optional(),
  audit: z.union([z.literal(true), z.string().min(1)]).optional(),
  refusal: z.literal(true).optional(),
  question: z.union([z.literal(true), pattern]).optional(),
});

type Accept = z.output<typeof acceptSchema>;

export interface Criterion extends Omit<Accept, "command" | "audit"> {
  command?: DeclaredCommand;
  /** The audit's rules, taken from the room as it was before the run. */
  baseline?: Baseline;
  /** Whether any condition is about a claim of completion. */
  judgesClaim: boolean;
  hash: string;
  /** The hash without the keys that say how the checker shows its end. A run that began without them may go on. */
  bareHash: string;
}

/** @param isCoding Then the checker runs in a room, so its program need not be on the host's PATH. */
export async function declareCriterion(
  accept: Accept,
  taskFile: string,
  room: Files,
  rules: FileRules,
  isCoding: boolean,
): Promise<Criterion> {
  const paths = Object.keys(accept.files ?? {});
  const judgesClaim = Boolean(accept.answer || accept.pattern || paths.length || accept.command || accept.audit);
  if (!judgesClaim && !accept.refusal && !accept.question) {
    const advice = "Give answer, pattern, files, command, audit, refusal or question.";
    throw new InputError(`${taskFile}: accept holds no condition`, advice);
  }
  if (judgesClaim && accept.refusal) {
    throw new InputError(`${taskFile}: accept expects both a refusal and a result`, "Keep one of them.");
  }
  const { tests, last_line, trust_exit_code, ...bare } = accept;
  if ((tests || last_line || trust_exit_code) && !accept.command) {
    throw new InputError(`${taskFile}: tests, last_line and trust_exit_code need accept.command`);
  }
  if ((tests || last_line) && trust_exit_code) {
    throw new InputError(
      `${taskFile}: accept.trust_exit_code would switch off tests and last_line`,
      "Keep one of them.",
    );
  }
  const unwritable = paths.find((path) =>
    path.split("/").some((part) => /^\.{0,2}$/.test(part)) || path === "work" || !rules.isWritable(path)
  );
  if (unwritable !== undefined) {
    throw new InputError(
      `${taskFile}: accept.files names ${unwritable}`,
      `The agent can write only ${rules.writableText}.`,
    );
  }
  const folder = dirname(taskFile);
  const command = accept.command && declareCommand(accept.command, folder, `${taskFile}: accept.command`, isCoding);
  const config = typeof accept.audit === "string" ? resolve(folder, accept.audit) : undefined;
  const baseline = accept.audit ? await baselineOf(room, config, taskFile) : undefined;
  const hashOf = (keys: object): string => sha256(canonicalJson({ ...keys, command: command?.hash, audit: baseline }));
  return { ...accept, command, baseline, judgesClaim, hash: hashOf(accept), bareHash: hashOf(bare) };
}

async function baselineOf(room: Files, config: string | undefined, taskFile: string): Promise<Baseline> {
  const { takeBaseline } = await import("../../audit/mod.ts");
  return await withCopy(room, (copy) =>
    takeBaseline(copy, config).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `${taskFile}: accept.audit: ${error.message.replace(`${copy}/`, "the room's ")}`,
        error.advice,
      );
    }));
}
