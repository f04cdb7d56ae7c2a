/**
 * What a format's reader gives for one run of an agent, and the episode that follows from it.
 *
 * @module
 */
import type { Run } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import { asLabel } from "../fields.ts";
import type { Probe } from "../probe.ts";
import { type CountOptions, countSteps, features, type Step, type ToolCall, type Turn } from "./steps.ts";

export type Ending = Pick<Episode, "ending" | "stop_reason">;

export interface Transcript extends CountOptions {
  /** It must stay the same as the transcript grows. */
  episodeId: string;
  /** The id under which version 0.2 stored this run, if that differs. */
  formerId?: string;
  namedBy?: Run["namedBy"];
  /** The id by which the user knows the run. */
  knownId?: string | null;
  taskFamily: string;
  task?: string | null;
  /** Unless given, the model that took most of the steps. */
  model?: string | null;
  steps: Step[];
  /** In order. A run that was given one task has one. */
  turns?: Turn[];
  /** Set where the producer counts its steps itself; null where the steps cannot be told apart. */
  nSteps?: number | null;
  /** The times of the run's records, in milliseconds since 1970. */
  times?: number[];
  /** The producer's own account of the end. */
  end?: Ending;
  /** Tools with which this agent claims completion. A run that ends without one has stopped. */
  doneTools?: string[];
  /** Whether the prompt told the agent to claim completion with `DONE_MARKER`. */
  usesMarker?: boolean;
  /** The most steps that the agent was allowed. */
  stepLimit?: number | null;
  /** Further counts that the format has. */
  features?: Record<string, number | undefined>;
  /** Other files that were read as parts of this run. */
  includes?: string[];
}

export interface ReadContext {
  note(message: string): void;
  /** Counts a record of an unknown type toward one closing note. */
  skipRecord(type: unknown): void;
  /** A reader of a file with many runs may pass over those that are not wanted. `version` changes with the run. */
  isWanted?(episodeId: string, version?: number): boolean;
}

/** For a reading whose faults are reported elsewhere. */
export const QUIET: ReadContext = { note: () => {}, skipRecord: () => {} };

/** One format of transcripts. It is listed in `formats/mod.ts`. */
export interface Format {
  /** The `import` command that reads it. */
  command: string;
  /** How most of its files begin, and no others do. It spares the search for keys. */
  opening?: RegExp;
  recognises(file: Probe): boolean;
  /** Sorts files into runs, each with its main file first. Without it, every file stands alone. */
  group?(paths: string[], context: ReadContext): string[][];
  read(files: string[], context: ReadContext): AsyncIterable<Transcript>;
}

/** A provider's id, if it is long enough to be random. Local servers and gateways use short ones again and again. */
export const uniqueId = (id: unknown): string | undefined => typeof id === "string" && id.length >= 20 ? id : undefined;

export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
export const DONE_MARKER = /COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT/;
export const TERMINUS_CLAIM = /(?<!\\)"(is_)?task_complete"\s*:\s*true|<task_complete>true</;
export const DONE: Ending = { ending: "done" };
export const STEP_LIMIT: Ending = { ending: "stopped", stop_reason: "step_limit" };
export const NO_CLAIM: Ending = { ending: "stopped", stop_reason: "no_claim" };

/** Whoever calls one of these last has claimed completion, but not to call one says nothing. */
const USUAL_DONE_TOOLS = ["submit", "finish", "mark_task_complete", "task_done", "attempt_completion"];

/** A claim is an explicit act in the agent's last calls. Where no such act is known, so is the ending not. */
export function endingOf(transcript: Transcript, usersTools: string[] = []): Ending {
  const { steps, end, doneTools = [], usesMarker, stepLimit } = transcript;
  const own = steps.filter(({ isSubagent }) => !isSubagent);
  const last = own.findLast(({ calls }) => calls?.length)?.calls ?? [];
  if (last.some(({ name }) => usersTools.includes(name))) return DONE;
  if (end && end !== NO_CLAIM) return end;
  const named = [...doneTools, ...usersTools];
  if (!end && last.some((call) => isClaim(call, { doneTools: named, usesMarker }))) return DONE;
  const mustClaim = Boolean(end || named.length || usesMarker);
  const isAtLimit = stepLimit && (transcript.nSteps ?? own.length) >= stepLimit;
  // An agent that has no way to claim completion may have handed back in its last allowed step.
  if (isAtLimit && (mustClaim || own.at(-1)?.calls?.length)) return STEP_LIMIT;
  return mustClaim ? NO_CLAIM : {};
}

export type Claims = Pick<Transcript, "doneTools" | "usesMarker">;

export function isClaim({ name, input }: ToolCall, { doneTools, usesMarker }: Claims): boolean {
  return (doneTools?.length ? doneTools : USUAL_DONE_TOOLS).includes(name) ||
    (usesMarker === true && DONE_MARKER.test(typeof input === "string" ? input : JSON.stringify(input ?? "")));
}

export function episodeOf(transcript: Transcript, doneTools?: string[]): Episode {
  const { steps, nSteps, knownId, task } = transcript;
  const counts = countSteps(steps, transcript);
  const model = transcript.model || commonestModel(steps);
  const times = (transcript.times ?? []).filter((time) => time > 0 && time < LAST_TIME).sort((a, b) => a - b);
  const end = endingOf(transcript, doneTools);
  return {
    type: "episode",
    episode_id: transcript.episodeId,
    task_family: asLabel(transcript.taskFamily),
    decision_seam: "run",
    control: end.ending === "blocked" ? "abstain" : "proceed",
    task_id: task ? asLabel(task) : undefined,
    model: model ? modelLabel(model) : undefined,
    refs: knownId ? [{ kind: "transcript", id: asLabel(knownId) }] : undefined,
    observed_at: times.length ? new Date(times[0]!).toISOString() : undefined,
    seconds: times.length > 1 ? Math.round(times.at(-1)! - times[0]!) / 1000 : undefined,
    ...counts,
    steps: nSteps === undefined ? counts.steps : nSteps,
    signals: [...counts.signals, ...features(transcript.features ?? {})],
    ...end,
  };
}

const LAST_TIME = Date.UTC(9999, 0);

export function isoTime(time: number | undefined): string | null {
  return time !== undefined && time > 0 && time < LAST_TIME ? new Date(time).toISOString() : null;
}

/** A time in ISO 8601 as milliseconds, or NaN. One without a zone is read as UTC, never as this machine's time. */
export function timeOf(text: string | null | undefined): number {
  if (!text || !/^\d{4}-\d\d-\d\d[T ]\d/.test(text)) return NaN;
  return Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`);
}

/** A self-hosted model is often named by the path of its weights, of which only the end is kept. */
export function modelLabel(name: string): string {
  const isPath = /^(~|\.{1,2}|[a-z]:)?[\\/]|\/\//i.test(name);
  return asLabel(isPath ? name.split(/[\\/]/).findLast(Boolean) ?? name : name);
}

export function commonestModel(steps: Step[]): string | undefined {
  const byModel = Map.groupBy(steps.filter(({ model, isSubagent }) => model && !isSubagent), ({ model }) => model!);
  return [...byModel].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}
