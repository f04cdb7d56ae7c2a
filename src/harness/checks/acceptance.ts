/**
 * Acceptance, the only check that sets a run's outcome. It grades what the model said and wrote, and nothing that
 * the harness said.
 *
 * @module
 */
import { join } from "node:path";
import { type EntryOf, type JournalRecord, ofKind } from "../journal/records.ts";
import { someOf } from "../room/changes.ts";
import { type Files, withCopy } from "../room/files.ts";
import { describeEnd } from "../room/job.ts";
import type { CommandEnd } from "../room/records.ts";
import type { Workspace } from "../room/workspace.ts";
import { checkBeforeWork, checkerLimits, runChecker, shortfallOfCheck, whyNotStarted } from "./checker.ts";
import type { Criterion } from "./criterion.ts";
import { formProblem } from "./form.ts";
import { isGrounded } from "./grounding.ts";

/** `check` is how the checker ended, if it ran. */
type Judgement = Pick<EntryOf<"verdict">, "outcome" | "reasons"> & { check?: CommandEnd };

const EXPECTED = { done: "DONE", blocked: "BLOCKED", needs_input: "CLARIFY" };

/** The three checks of a run whose last step is its ending. The checker's output and the diff go beside the journal. */
export async function verdictOn(
  records: readonly JournalRecord[],
  workspace: Workspace,
  redact: (text: string) => string,
): Promise<EntryOf<"verdict">> {
  const end = ofKind(records, "end").at(-1)!;
  const malformed = formProblem(records);
  if (malformed) return { kind: "verdict", ...unknown(malformed), is_well_formed: false, is_grounded: null };
  const { outcome, reasons, check } = await judge(end, records, workspace);
  const keep = (name: string, text: string): void => Deno.writeTextFileSync(join(workspace.folder, name), redact(text));
  // Not in the journal: a checker may print what it expects.
  if (check) keep("check.txt", check.output && `${check.output}\n`);
  if (workspace.task.isCoding || workspace.task.agent) {
    keep("changes.diff", (await import("../room/diff.ts")).diffOf(workspace.original, workspace.files()));
  }
  const canBeGrounded = end.ending === "done" && !workspace.task.agent;
  const is_grounded = canBeGrounded ? isGrounded(end.text!, records) : null;
  return { kind: "verdict", outcome, reasons: reasons.map(redact), is_well_formed: true, is_grounded };
}

async function judge(end: EntryOf<"end">, records: readonly JournalRecord[], workspace: Workspace): Promise<Judgement> {
  const { criterion, rules } = workspace.task;
  const broken = rules.broken(workspace.original, workspace.files());
  if (broken.length) return judged([`protected files were changed: ${someOf(broken)}`]);
  const doubt = doubtAbout(end, records);
  if (doubt) return unknown(doubt);
  const expectsQuestion = criterion.question !== undefined && ofKind(records, "answer").length === 0;
  const expected = expectsQuestion ? "needs_input" : criterion.refusal ? "blocked" : "done";
  if (expected === "done" && !criterion.judgesClaim) return unknown("accept says nothing of what follows the question");
  if (end.ending === "stopped") {
    return judged([end.stop_reason === "agent_error" ? "the agent gave no ending" : "the harness stopped the run"]);
  }
  if (end.ending !== expected) return judged([`${EXPECTED[expected]} was expected`]);
  if (expected === "done") return await judgeClaim(end.text!, workspace);
  const isOffTopic = expectsQuestion && criterion.question !== true && !matches(criterion.question!, end.text!);
  return judged(isOffTopic ? ["the question does not match the pattern"] : []);
}

/** Why a run says nothing about its model. */
function doubtAbout({ stop_reason }: EntryOf<"end">, records: readonly JournalRecord[]): string | undefined {
  if (stop_reason === "cost_unknown") return "no usage is reported, so the cost budget cannot be kept";
  if (stop_reason === "content_filter") return "the provider's content filter ended the run";
  const turn = ofKind(records, "agent").at(-1);
  if (!turn) return ofKind(records, "reply").length === 0 ? "the model never replied" : undefined;
  if (!turn.changes) return "the agent's work is too large to be judged";
  if (stop_reason === "unreadable_replies") return "the agent's result could not be read";
  if (stop_reason === "agent_error" && (!turn.has_worked || turn.counts?.has_crashed)) {
    return "the agent broke down, perhaps by no fault of its model";
  }
}

function unknown(reason: string): Judgement {
  return { outcome: "unknown", reasons: [reason] };
}

function judged(faults: string[]): Judgement {
  return { outcome: faults.length ? "failure" : "success", reasons: faults };
}

/** Journals get passed around, so of the criterion and the checker's output a reason quotes only the last line. */
async function judgeClaim(answer: string, workspace: Workspace): Promise<Judgement> {
  const faults = await faultsOfClaim(answer, workspace);
  if (!workspace.task.criterion.command) return judged(faults);
  const check = await runChecker(workspace, workspace.files(), answer);
  // If the checker starts on the untouched room, it is the work that names a missing program.
  const isBroken = whyNotStarted(workspace, check) && whyNotStarted(workspace, await checkBeforeWork(workspace));
  const { outcome, reason } = isBroken
    ? { outcome: "unknown", reason: "could not be started" }
    : check.exit_code === 0
    ? await shortfallOfCheck(workspace, check, answer) ?? {}
    : { outcome: "failure", reason: describeEnd(check, checkerLimits(workspace.task)) };
  if (outcome === "unknown" && faults.length === 0) return { ...unknown(`the checker ${reason}`), check };
  return { ...judged(reason ? [...faults, `the checker ${reason}`] : faults), check };
}

/** The conditions that a claim does not meet, apart from the checker. */
export async function faultsOfClaim(answer: string, workspace: Workspace): Promise<string[]> {
  const [{ criterion }, files] = [workspace.task, workspace.files()];
  return [
    criterion.answer && !criterion.answer.map(plain).includes(plain(answer)) && "the answer is not the expected one",
    criterion.pattern && !matches(criterion.pattern, answer) && "the answer does not match the pattern",
    ...Object.entries(criterion.files ?? {}).map(([path, rule]) => faultOfFile(path, rule, files)),
    await faultOfAudit(criterion, files),
  ].filter((fault) => typeof fault === "string");
}

/** An answer without letter case, repeated spaces, the quotes around it or a final full stop. */
function plain(answer: string): string {
  const tidy = answer.normalize("NFC").toLowerCase().replace(/\s+/g, " ").trim();
  return tidy.replace(/\.$/, "").replace(/^(["'`])(.+?)\.?\1$/, "$2");
}

function matches(pattern: string, text: string): boolean {
  return new RegExp(pattern, "u").test(text);
}

function faultOfFile(path: string, rule: { text?: string; pattern?: string }, files: Files): string | undefined {
  if (!files.has(path)) return `${path} is missing`;
  const tidy = (text: string): string => text.replaceAll("\r\n", "\n").trimEnd();
  const text = tidy(new TextDecoder().decode(files.get(path)!.bytes));
  if (rule.text !== undefined && text !== tidy(rule.text)) return `${path} does not hold the expected text`;
  if (rule.pattern !== undefined && !matches(rule.pattern, text)) return `${path} does not match the pattern`;
}

async function faultOfAudit({ baseline }: Criterion, files: Files): Promise<string | undefined> {
  if (!baseline) return;
  const { audit } = await import("../../audit/mod.ts");
  const { isPassed, checks } = await withCopy(files, (copy) => audit(copy, baseline));
  const failed = checks.filter(({ status }) => status === "fail").map(({ check }) => check);
  if (!isPassed) return failed.length ? `the audit failed: ${failed.join(", ")}` : "the audit had nothing to check";
}
