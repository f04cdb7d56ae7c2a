/**
 * Acceptance, the only check that sets a run's outcome. It grades what the model said and wrote, and nothing that
 * the harness said.
 *
 * @module
 */
import { runDeclared } from "../commands.ts";
import { type EntryOf, type JournalRecord, ofKind } from "../journal/records.ts";
import { type Files, withCopy } from "../room/files.ts";
import type { Criterion } from "./criterion.ts";
import { formProblem } from "./form.ts";
import { isGrounded } from "./grounding.ts";

type Judgement = Pick<EntryOf<"verdict">, "outcome" | "reasons">;

const EXPECTED = { done: "DONE", blocked: "BLOCKED", needs_input: "CLARIFY" };

/** The three checks of a run whose last step is its ending. `files` is its room at that point. */
export async function verdictOn(
  records: readonly JournalRecord[],
  criterion: Criterion,
  files: Files,
): Promise<EntryOf<"verdict">> {
  const end = ofKind(records, "end").at(-1)!;
  const malformed = formProblem(records);
  return {
    kind: "verdict",
    ...(malformed ? unknown(malformed) : await judge(end, records, criterion, files)),
    is_well_formed: !malformed,
    is_grounded: end.ending === "done" ? isGrounded(end.text!, records) : null,
  };
}

async function judge(
  end: EntryOf<"end">,
  records: readonly JournalRecord[],
  criterion: Criterion,
  files: Files,
): Promise<Judgement> {
  if (end.stop_reason === "cost_unknown") return unknown("the endpoint reports no usage, so the budget cannot be kept");
  if (ofKind(records, "reply").length === 0) return unknown("the model never replied");
  const expectsQuestion = criterion.question !== undefined && ofKind(records, "answer").length === 0;
  const expected = expectsQuestion ? "needs_input" : criterion.refusal ? "blocked" : "done";
  if (expected === "done" && !criterion.judgesClaim) return unknown("accept says nothing of what follows the question");
  if (end.ending === "stopped") return judged(["the harness stopped the run"]);
  if (end.ending !== expected) return judged([`${EXPECTED[expected]} was expected`]);
  if (expected === "done") return judged(await faultsOfClaim(end.text!, criterion, files));
  const isOffTopic = expectsQuestion && criterion.question !== true && !matches(criterion.question!, end.text!);
  return judged(isOffTopic ? ["the question does not match the pattern"] : []);
}

function unknown(reason: string): Judgement {
  return { outcome: "unknown", reasons: [reason] };
}

function judged(faults: string[]): Judgement {
  return { outcome: faults.length ? "failure" : "success", reasons: faults };
}

// No reason quotes the criterion, because journals get passed around.
async function faultsOfClaim(answer: string, criterion: Criterion, files: Files): Promise<string[]> {
  const faults = [
    criterion.answer && !criterion.answer.map(plain).includes(plain(answer)) && "the answer is not the expected one",
    criterion.pattern && !matches(criterion.pattern, answer) && "the answer does not match the pattern",
    ...Object.entries(criterion.files ?? {}).map(([path, rule]) => faultOfFile(path, rule, files)),
    await faultOfCommand(answer, criterion, files),
    await faultOfAudit(criterion, files),
  ];
  return faults.filter((fault) => typeof fault === "string");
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

// Commands work on a copy, so that nothing they leave behind can come within the agent's reach.
async function faultOfCommand(answer: string, criterion: Criterion, files: Files): Promise<string | undefined> {
  const { command, command_seconds: seconds } = criterion;
  if (!command) return;
  const env = { METACOG_ANSWER: answer };
  const { code, isTimedOut } = await withCopy(files, (cwd) => runDeclared(command, { cwd, seconds, env }));
  if (isTimedOut) return `the command ran for more than ${seconds} s`;
  if (code !== 0) return code === null ? "the command was ended by a signal" : `the command exited with ${code}`;
}

async function faultOfAudit({ baseline }: Criterion, files: Files): Promise<string | undefined> {
  if (!baseline) return;
  const { audit } = await import("../../audit/mod.ts");
  const { isPassed, gates } = await withCopy(files, (copy) => audit(copy, baseline));
  const failed = gates.filter(({ status }) => status === "fail").map(({ gate }) => gate);
  if (!isPassed) return failed.length ? `the audit failed: ${failed.join(", ")}` : "the audit had nothing to check";
}
