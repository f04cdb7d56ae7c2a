/**
 * What the store keeps of a run's steps: ids, labels and numbers. No command, path or output is among them.
 *
 * @module
 */
import type { Steps, StoredCall, StoredResponse, StoredTurn } from "../../events/records.ts";
import { asLabel } from "../fields.ts";
import { classify } from "./classify.ts";
import { repeatsIn } from "./steps.ts";
import { commonestModel, isoTime, modelLabel, type Transcript } from "./transcript.ts";

export type RunSteps = Pick<Transcript, "steps" | "turns" | "task" | "model" | "doneTools" | "usesMarker">;

/** @param doneTools The tools that the user named as claims of completion. */
export function storedSteps(run: RunSteps, doneTools: string[] = []): Steps {
  const claims = { doneTools: [...run.doneTools ?? [], ...doneTools], usesMarker: run.usesMarker };
  const repeats = repeatsIn(run.steps);
  const [responses, calls]: [StoredResponse[], StoredCall[]] = [[], []];
  // An id that two responses of one run share is no response's own.
  const byId = Map.groupBy(run.steps, ({ id }) => id);
  let turn = 1;
  for (const step of run.steps) {
    turn = step.turn ?? turn;
    const time = isoTime(step.time);
    responses.push({
      turn,
      step: responses.length + 1,
      response_id: step.id && byId.get(step.id)!.length === 1 ? asLabel(step.id) : null,
      input_tokens: step.inputTokens ?? null,
      cached_tokens: step.cachedTokens ?? null,
      output_tokens: step.outputTokens ?? null,
      cost_usd: step.costUsd ?? null,
      responded_at: time,
    });
    for (const call of step.calls ?? []) {
      calls.push({
        turn,
        step: responses.length,
        call: calls.length + 1,
        tool: asLabel(call.name || "unnamed"),
        ...classify(call, claims, run.turns?.[turn - 1]?.folder),
        is_repeat: repeats?.has(call) ?? null,
        is_subagent: step.isSubagent === true,
        called_at: call.time === undefined || call.time === step.time ? time : isoTime(call.time),
      });
    }
  }
  const stepsByTurn = Map.groupBy(run.steps, (_, index) => responses[index]!.turn);
  const turns = (run.turns ?? []).map((turn, index): StoredTurn => {
    const steps = stepsByTurn.get(index + 1) ?? [];
    const model = commonestModel(steps) ?? run.model;
    // Claude Code logs where its shell is, which may be deeper in the project.
    const start = run.turns![0]!.folder;
    const folder = start && turn.folder?.startsWith(start) && /^[\\/]/.test(turn.folder.slice(start.length))
      ? start
      : turn.folder;
    const project = folder?.split(/[\\/]/).findLast(Boolean);
    return {
      turn: index + 1,
      turn_id: turn.id ? asLabel(turn.id) : null,
      project: project ? asLabel(project) : null,
      model: model ? modelLabel(model) : null,
      started_at: isoTime(turn.startedAt ?? steps[0]?.time),
      ended_at: isoTime(turn.endedAt ?? steps.at(-1)?.time),
      is_interrupted: turn.isInterrupted ?? null,
      is_finished: turn.isFinished ?? null,
    };
  });
  return { responses, calls, turns };
}
