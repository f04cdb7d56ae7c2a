import { type Entry, type JournalRecord, progressOf } from "../journal/records.ts";

type Kind = Entry["kind"];

const NEXT_STEP: Kind[] = ["reply", "agent", "end"];
const MAY_FOLLOW: Partial<Record<Kind, Kind[]>> = {
  start: NEXT_STEP,
  reply: ["call", "correction", "end"],
  agent: ["end"],
  call: ["result"],
  result: NEXT_STEP,
  correction: NEXT_STEP,
  end: ["verdict"],
  verdict: ["commit"],
  commit: ["answer"],
  answer: NEXT_STEP,
};

/** The first record that is out of order, in words. The records may break off anywhere. */
export function formProblem(records: readonly JournalRecord[]): string | undefined {
  let previous: JournalRecord | undefined;
  let ending: string | undefined;
  for (const record of progressOf(records)) {
    const isInOrder = previous ? MAY_FOLLOW[previous.kind]!.includes(record.kind) : record.kind === "start";
    // Only the model ends a run in its own name, and only the harness stops one.
    const isMisattributed = record.kind === "end" && previous?.kind !== "agent" &&
      (record.ending === "stopped") === (previous?.kind === "reply");
    const isUnasked = record.kind === "answer" && ending !== "needs_input";
    if (!isInOrder || isMisattributed || isUnasked) {
      return `record ${record.seq} (${record.kind}) cannot follow ${previous?.kind ?? "the beginning"}`;
    }
    if (record.kind === "end") ending = record.ending;
    previous = record;
  }
}
