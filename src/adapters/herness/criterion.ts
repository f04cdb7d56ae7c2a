/**
 * herness's acceptance criterion, with two keys of our own: `answer` and `answer_regex`.
 *
 * @module
 */
import { z } from "zod";
import { InputError } from "../../errors.ts";
import { readJson } from "../../text/files.ts";
import { parseWith } from "../../text/issues.ts";
import { hernessStatus, STATUSES } from "./ending.ts";
import { pythonPattern } from "./python_pattern.ts";
import { callsOf, detailsOf, type Run, spendOf } from "./runs.ts";

const names = z.array(z.string());
const limit = z.number().min(0);
const pattern = z.string().min(1).refine((source) => {
  try {
    return Boolean(pythonPattern(source));
  } catch {
    return false;
  }
}, "must be a regular expression in the syntax that Python and JavaScript share");

const conditionsSchema = z.strictObject({
  task: z.string(),
  comment: z.unknown(),
  scope: z.unknown(),
  require_status: z.enum(STATUSES),
  must_call: names,
  must_not_call: names,
  tools: names,
  anchor_regex: pattern,
  max_steps: limit,
  max_allowance: limit,
  require_events: names,
  require_commit: z.boolean(),
  max_repeat_ratio: limit,
  max_calls_without_claim: limit,
  min_objects: limit,
  host_run: z.unknown(),
  host_match: z.unknown(),
  host_session: z.unknown(),
  answer: z.string().trim().min(1),
  answer_regex: pattern,
}).partial();

export type Conditions = z.output<typeof conditionsSchema>;

/** The outer conditions first, then those of each nested `hidden`. All must hold. */
export type Criterion = Conditions[];

export async function readCriterion(path: string): Promise<Criterion> {
  const criterion: Criterion = [];
  const advice = `The keys are: ${Object.keys(conditionsSchema.shape).join(", ")}, hidden.`;
  const schema = conditionsSchema.extend({ hidden: z.unknown().optional() });
  for (let value = await readJson(path), where = path; value !== undefined; where += ": hidden") {
    const { hidden, ...conditions } = parseWith(schema, value, where, advice);
    criterion.push(conditions);
    value = hidden;
  }
  // An empty list is no condition, except that an empty `tools` forbids every tool.
  const isCondition = ([key, value]: [string, unknown]): boolean =>
    !["task", "comment", "scope"].includes(key) && value !== false && (key === "tools" || String(value) !== "");
  if (!criterion.flatMap(Object.entries).some(isCondition)) throw new InputError(`${path} sets no condition`, advice);
  return criterion;
}

/** The keys that fail under herness's own rules. Those about the host's copy cannot be checked from a journal. */
export function failedKeys(conditions: Conditions, run: Run): (keyof Conditions)[] {
  const calls = callsOf(run);
  const isCalled = (name: string): boolean => calls.some(({ tool }) => tool === name);
  const isAnchored = detailsOf(run, "claim/anchored").length > 0;
  const nRepeats = calls.length - new Set(calls.map(({ tool, argument }) => `${tool} ${argument}`)).size;
  const check = <Key extends keyof Conditions>(key: Key, holds: (value: NonNullable<Conditions[Key]>) => boolean) => {
    const value = conditions[key];
    return value == null || holds(value) ? [] : [key];
  };
  return [
    check("require_status", (status) => status === hernessStatus(run)),
    check("require_events", (kinds) => kinds.every((kind) => detailsOf(run, kind).length > 0)),
    check("anchor_regex", (source) => isAnchorMatched(pythonPattern(source), run)),
    check("max_repeat_ratio", (most) => isAnchored || nRepeats / Math.max(1, calls.length) <= most),
    check("max_calls_without_claim", (most) => isAnchored || calls.length <= most),
    check("require_commit", (isRequired) => !isRequired || run.isCommitted),
    check("max_steps", (most) => detailsOf(run, "step").length <= most),
    check("max_allowance", (most) => spendOf(run) <= most),
    check("min_objects", (least) => new Set(calls.map(({ argument }) => argument)).size >= least),
    check("must_call", (tools) => tools.every(isCalled)),
    check("must_not_call", (tools) => !tools.some(isCalled)),
    check("tools", (tools) => calls.every(({ tool, result }) => tools.includes(tool) || result?.includes("не выдан"))),
  ].flat();
}

function isAnchorMatched(regex: RegExp, run: Run): boolean {
  if (detailsOf(run, "claim/anchored").some((anchor) => regex.test(anchor))) return true;
  const tokens = detailsOf(run, "run/end").join(" ").match(/[\p{L}\p{N}/._-]+/gu) ?? [];
  const results = detailsOf(run, "tool/result");
  return tokens.map((token) => regex.exec(token)?.[0]).some((found) =>
    found && results.some((result) => result.includes(found))
  );
}
