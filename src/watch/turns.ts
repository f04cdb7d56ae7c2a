/**
 * What `watch` needs to know of a turn: where it stands as the log has it, and its row in the view `turns`.
 *
 * @module
 */
import { storedSteps } from "../adapters/transcripts/stored_steps.ts";
import { kindOf } from "../adapters/transcripts/tools.ts";
import type { Transcript } from "../adapters/transcripts/transcript.ts";
import { withStore } from "../store/mod.ts";

export interface SeenTurn {
  /** The id of its conversation's episode. */
  conversation: string;
  turn: number;
  /** A turn that is taken up again, as after a background job, ends a second time with more steps. */
  nSteps: number;
  folder?: string;
  startedAt?: number;
  endedAt?: number;
  isFinished: boolean;
  /** The agent itself ended it: not the user, and not a fault of the provider. */
  isHandBack: boolean;
  /** Whether it did more than read and edit documentation. A shell command may do both and more. */
  hasActed: boolean;
  hasEditedCode: boolean;
  lastCallAt?: number;
  lastEditAt?: number;
}

export interface TurnRow {
  episode_id: string;
  turn: number;
  task_id: string;
  task_family: string;
  project: string | null;
  model: string | null;
  n_edits: number;
  n_checks: number;
  is_interrupted: boolean | null;
  evidence: "passed" | "failed" | "stale" | "none" | null;
}

export const keyOf = ({ conversation, turn }: SeenTurn): string => `${conversation} ${turn}`;

export function turnsOf(transcript: Transcript): SeenTurn[] {
  const { responses, calls } = storedSteps(transcript);
  const stepsByTurn = Map.groupBy(
    responses.filter((_, index) => !transcript.steps[index]!.isSubagent),
    ({ turn }) => turn,
  );
  const callsByTurn = Map.groupBy(calls, ({ turn }) => turn);
  return (transcript.turns ?? []).map(({ folder, startedAt, endedAt, isFinished, isInterrupted }, index) => {
    const [steps, calls] = [stepsByTurn.get(index + 1) ?? [], callsByTurn.get(index + 1) ?? []];
    const lastCalls = calls.filter(({ step }) => step === steps.at(-1)?.step);
    const lastEdit = calls.findLast(({ edited }) => edited);
    return {
      conversation: transcript.episodeId,
      turn: index + 1,
      nSteps: steps.length,
      folder,
      startedAt,
      endedAt,
      isFinished: isFinished === true,
      isHandBack: !isInterrupted && steps.length > 0 && lastCalls.every(({ action }) => action === "submit"),
      hasActed: calls.some(({ action, edited, tool }) =>
        action !== "read" && (edited !== "docs" || kindOf({ name: tool }) === "shell")
      ),
      hasEditedCode: calls.some(({ edited }) => edited === "code"),
      lastCallAt: Date.parse(`${calls.at(-1)?.called_at}`) || 0,
      lastEditAt: lastEdit && (Date.parse(`${lastEdit.called_at}`) || endedAt || 0),
    };
  });
}

/** By `keyOf`. A turn that a fork copied from another conversation has no row. */
export async function rowsOf(store: string, turns: SeenTurn[]): Promise<Map<string, TurnRow>> {
  const rows = await withStore(store, (db) =>
    db.rows<TurnRow>(
      `select episode_id, turn, coalesce(task_id, episode_id) as task_id, turns.task_family, project, turns.model,
        n_edits::integer as n_edits, n_checks::integer as n_checks, is_interrupted, evidence
      from turns join episodes using (episode_id)
      where episode_id in $1 and concat(episode_id, ' ', turn) in $2`,
      [[...new Set(turns.map(({ conversation }) => conversation))], turns.map(keyOf)],
    ));
  return new Map(rows.map((row) => [`${row.episode_id} ${row.turn}`, row]));
}
