/**
 * One run, or one turn of it, as the page and `metacog show` present it. Its outcome is no part of this.
 *
 * @module
 */
import { type CallText, readRun, type RunText, type Shelf } from "../adapters/read_run.ts";
import { filesInPatch, partsOf } from "../adapters/transcripts/shell.ts";
import { kindOf } from "../adapters/transcripts/tools.ts";
import { InputError, messageOf } from "../errors.ts";
import { REFS, type StoredCall } from "../events/records.ts";
import { type Database, withStore } from "../store/database.ts";
import { locateSources } from "../store/origins.ts";
import { counted } from "../text/words.ts";
import { type Edit, editsOf } from "./edits.ts";

/** What the store says of an episode. */
export interface Subject {
  episode_id: string;
  title: string;
  /** Its model, date and the like. */
  facts: string[];
  /** The episode that has the transcript. For one that `watch --check` wrote, that is its conversation. */
  run: string;
  turn: number | null;
  has_calls: boolean;
}

/** A request, something the agent said, or a call. */
export interface Entry {
  kind: "request" | "message" | StoredCall["action"];
  /** A call's number in its run. */
  call?: number;
  /** Such as "tests failed" or "exit 2". */
  result?: string;
  isError?: boolean;
  text: string;
  output?: string;
}

export interface Passage {
  title: string;
  note?: string;
  text: string;
}

export interface Overview {
  title: string;
  facts: string[];
  source?: string;
  /** What is wrong with the source. */
  notice?: string;
  /** The task and the final answer. */
  passages: Passage[];
  edits?: { note: string; list: Edit[] };
  check?: { note: string; isDoubtful: boolean; entry?: Entry };
}

export interface Description {
  overview: Overview;
  timeline: Entry[];
  /** From the checker, and so never for the page. */
  failedTests?: string[];
}

const MOST_EDITS = 30;

export async function readSubjects(db: Database, episodeIds: string[]): Promise<Map<string, Subject>> {
  const rows = await db.rows<Subject>(
    `select
       episode_id,
       coalesce(task_id, refs[1].id, episode_id) as title,
       [fact for fact in [if(refs[1].kind = 'trial', nullif(refs[1].id, title), null), model, task_family, 'trial ' || trial, strftime(observed_at, '%Y-%m-%d %H:%M UTC'),
         'ending: ' || ending, if(is_synthetic, 'synthetic', null)]
         || [ref.kind || ' ' || ref.id for ref in coalesce(refs, [])
           if ref.kind not in ('trial', 'transcript', 'turn', '${REFS.question}', '${REFS.attempt}')]
         || [tag.key || ': ' || tag.value for tag in coalesce(map_entries(tags), [])] if fact is not null] as facts,
       if(refs[1].kind = 'conversation', refs[1].id, episode_id) as run,
       if(refs[1].kind = 'conversation' and refs[2].kind = 'turn', try_cast(refs[2].id as integer), null) as turn,
       run in (select episode_id from _current_runs) as has_calls
     from stored_episodes
     semi join (select unnest(from_json($1, '["varchar"]')) as episode_id) using (episode_id)`,
    [JSON.stringify(episodeIds)],
  );
  return new Map(rows.map((row) => [row.episode_id, row]));
}

/** Reads the log where it lies. If that is gone or has changed, the calls are the stored ones, without text. */
export async function describeRun(store: string, subject: Subject, shelf?: Shelf): Promise<Description> {
  const { title, facts, turn } = subject;
  const location = locateSources(store, [subject.run]).get(subject.run);
  const head = { title: turn ? `${title}, turn ${turn}` : title, facts, source: location?.paths[0] };
  const { state } = location ?? {};
  let problem = {
    unknown: "This machine does not know where the log lies. Import it again to see its text.",
    gone: "The log is gone.",
    changed: "The log has changed since it was imported. Import it again to see its text.",
    present: "The log holds no transcript of this run.",
  }[state ?? "unknown"];
  // A conversation's log grows while its earlier turns stay as they are.
  const run = state === "present" || state === "changed" && turn
    ? await readRun(location!, shelf).catch((error) => void (problem = `The log cannot be read: ${messageOf(error)}.`))
    : undefined;
  if (run?.steps.length && state === "present") return describeText(head, run, turn);

  const stored = subject.has_calls ? await readCalls(store, subject) : [];
  const shapeOf = (calls: StoredCall[]): string =>
    calls.map(({ call, tool, exit_code }) => [call, tool, exit_code]).join();
  if (
    run && turn && state === "changed" && shapeOf(stepsOf(run, turn).flatMap(({ calls }) => calls)) === shapeOf(stored)
  ) {
    const notice = "The log has changed since it was imported. This turn still has the calls that were stored.";
    return describeText({ ...head, notice }, run, turn);
  }
  const calls = stored.map((call) => ({ ...call, input: call.tool, args: {} }));
  const notice = subject.has_calls
    ? problem + (stored.length ? " These are the stored calls, which hold no text." : "")
    : `No transcript was imported with this episode, so judge it from your own records.${
      state === "gone" || state === "changed" ? ` Its source ${state === "gone" ? "is gone" : "has changed"}.` : ""
    }`;
  return { overview: { ...head, notice, passages: [], check: lastCheck(calls) }, timeline: calls.map(entryOf) };
}

function readCalls(store: string, { run, turn }: Subject): Promise<StoredCall[]> {
  return withStore(store, async (db) => {
    const nTurns = await db.value("select max(turn) from _stored_turns where episode_id = $1", [run]);
    if (turn) refuseMissing(turn, nTurns ?? 1);
    const sql = `from _stored_calls where episode_id = $1 and turn = coalesce($2, turn) order by "call"`;
    return await db.rows(sql, [run, turn]);
  });
}

function refuseMissing(turn: number, nTurns: number): void {
  if (turn > nTurns) throw new InputError(`there is no turn ${turn}: the run has ${counted(nTurns, "turn")}`);
}

const stepsOf = ({ steps }: RunText, turn: number | null): RunText["steps"] =>
  steps.filter((step) => !turn || step.turn === turn);

function describeText(head: Omit<Overview, "passages">, run: RunText, turn: number | null): Description {
  const nTurns = Math.max(run.requests.length, run.steps.at(-1)?.turn ?? 1);
  if (turn) refuseMissing(turn, nTurns);
  const steps = stepsOf(run, turn);
  const calls = steps.flatMap((step) => step.calls);
  for (const call of calls) call.output = call.output && withoutFrame(call.output);

  const timeline: Entry[] = [];
  let nAsked = turn ? turn - 1 : 0;
  const addRequests = (upTo: number): void => {
    while (nAsked < upTo) {
      const text = run.requests[nAsked++];
      if (text) timeline.push({ kind: "request", text, result: nTurns > 1 ? `turn ${nAsked}` : undefined });
    }
  };
  for (const { turn, message, isSubagent, calls } of steps) {
    addRequests(turn);
    if (message.trim()) timeline.push({ kind: "message", text: message, result: isSubagent ? "subagent" : undefined });
    for (const call of calls) timeline.push(entryOf(call));
  }
  addRequests(turn ?? nTurns);

  const request = (title: string, turn: number): Passage => {
    const text = run.requests[turn - 1]?.trim() ?? "";
    return { title, text, note: text ? nTurns > 1 ? `turn ${turn} of ${nTurns}` : "" : "The log does not hold it." };
  };
  const nEdits = calls.filter(({ edited }) => edited).length;
  const nShown = nEdits > MOST_EDITS ? `the last ${MOST_EDITS} of ` : "";
  const overview: Overview = {
    ...head,
    passages: [
      request("Task", turn ?? 1),
      ...turn || nTurns === 1 ? [] : [request("Last request", nTurns)],
      finalAnswer(stepsOf(run, turn ?? nTurns)),
    ],
    edits: calls.length
      ? { note: nEdits ? nShown + counted(nEdits, "call") : "None was recognised.", list: editsOf(calls, MOST_EDITS) }
      : undefined,
    check: lastCheck(calls),
  };
  return { overview, timeline, failedTests: run.failedTests };
}

function finalAnswer(steps: RunText["steps"]): Passage {
  const own = steps.filter(({ isSubagent }) => !isSubagent);
  const at = own.findLastIndex(({ message }) => message.trim());
  // Some agents answer in the arguments of the tool with which they finish.
  const submitted = own.at(-1)?.calls.find(({ action, args }) => action === "submit" && !("command" in args))?.input;
  const text = [own[at]?.message.trim(), submitted?.replace(/^\{\}$/, "")].filter(Boolean).join("\n\n");
  const nLater = own.length - 1 - at;
  const timing = at >= 0 && nLater ? `, ${counted(nLater, "step")} before the end` : "";
  return { title: "Final answer", text, note: text ? `the agent's last words${timing}` : "The log holds none." };
}

/** Whether a call ran a program that printed something. One that also edits must have run it after an edit. */
function mayBeCheck({ action, tool, input, output }: CallText): boolean {
  if (!output || action !== "edit") return Boolean(output) && action === "other";
  const actions = kindOf({ name: tool }) === "shell" ? partsOf(input).map(({ action }) => action) : [];
  // A patch that a script applies is no shell command, though it would be read as one.
  if (!actions.includes("edit") && filesInPatch(input).length) return false;
  return actions.lastIndexOf("other") > actions.indexOf("edit");
}

/** The last test run that was recognised or, if there is none, the last command that may have been one. */
function lastCheck(calls: CallText[]): Overview["check"] {
  if (calls.length === 0) return undefined;
  const check = calls.findLast(({ action, check_result }) => action === "check" || check_result);
  const other = calls.findLast(mayBeCheck);
  const last = check ?? other;
  const nLater =
    calls.filter(({ edited, call, action }) =>
      last && edited === "code" && (call > last.call || call === check?.call && action === "edit")
    ).length;
  const note = [
    check ? "The last test run that was recognised." : "No test run was recognised.",
    !check && last && "This is the last program that it ran and that printed something.",
    nLater && `${counted(nLater, "edit")} came after it.`,
    check && other && other.call > check.call && `Call ${other.call} ran a program later, which may be a check too.`,
  ].filter(Boolean).join(" ");
  return { note, isDoubtful: !check || nLater > 0, entry: last && entryOf(last) };
}

function entryOf(
  { call, action, tool, input, output, is_error, exit_code, check_result, ...more }: CallText,
): Entry {
  const failure = exit_code ? `exit ${exit_code}` : is_error && "error";
  const isCommand = input === tool || kindOf({ name: tool }) === "shell";
  return {
    kind: action,
    call,
    result: [
      more.is_subagent && "subagent",
      check_result && `tests ${check_result}`,
      check_result !== "failed" && failure,
    ]
      .filter(Boolean).join(", "),
    isError: is_error === true || check_result === "failed",
    text: isCommand ? input : `${tool} ${input}`,
    output,
  };
}

export function summaryOf(timeline: Entry[]): string {
  const calls = timeline.filter(({ call }) => call);
  return `${counted(calls.length, "call")}, ${calls.filter(({ isError }) => isError).length} failed`;
}

/** The exit code is shown apart from the output. */
function withoutFrame(output: string): string {
  const inner = /^<returncode>-?\d+<\/returncode>\s*<output>\n?(.*)<\/output>\s*$/s.exec(output)?.[1] ?? output;
  return inner.slice(0, inner.length - (/\(exit_code=-?\d+\)\s*$/.exec(inner.slice(-30))?.[0].length ?? 0)).trimEnd();
}

/** Without the codes for colour and cursor, and with a mark for each character that would steer a terminal or reorder the text. */
export function printable(text: string): string {
  // deno-lint-ignore no-control-regex
  return text.replace(/\x1b\[[\d;?]*[a-z]/gi, "").replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** The start of a text, on one line. */
export function oneLine(text: string, length: number): string {
  const line = printable(text.slice(0, 4 * length)).replace(/\s+/g, " ").trim();
  return line.length > length || text.length > 4 * length ? `${line.slice(0, length - 1)}…` : line;
}
