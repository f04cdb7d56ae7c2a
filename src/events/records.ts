/**
 * What an adapter yields. A record says what identifies it; the store decides what it already holds.
 *
 * @module
 */
import type { Episode, Event, Outcome } from "./schema.ts";
import type { Settings } from "./settings.ts";

export type LogRecord = Event | Run | Reading | Doubt | Series;

export type Result = Omit<Outcome, "type" | "episode_id">;

/** One run of an agent or a model, from a log that may come again: copied, grown or graded anew. */
export interface Run {
  type: "run";
  /** The place in the input, for messages. */
  where: string;
  episode: Episode;
  /** Absent while the outcome is unknown. */
  result?: Result;
  /** The log disowns any grade that an earlier version of it gave. */
  isInDoubt?: boolean;
  steps?: Steps;
  origin?: Origin;
  /** Of two versions of a run, the one that sorts last is newer. Where these are equal, it is the longer. */
  version?: string;
  /** Fields that the user's options gave. Like `--set` values, they outlast a later import without those options. */
  chosen?: Settings;
  /** When its log was begun. Of two runs with the same `attempt` ref, that of the older log is the original. */
  loggedAt?: string;
  /** Set if its labels come from the name of a file or folder: one as the tool gives them, or any other. */
  namedBy?: "convention" | "guess";
  /** Whether the answer came from a cache. Undefined where the source has none. */
  isReplay?: boolean;
  /** For a run that is known only by its content. It is a lesser copy of a run whose trail begins with its own. */
  content?: { opening: string; trail: string };
  /** The ids under which an earlier release may have stored it. */
  formerIds?: string[];
  /** The same, where those ids held labels. It is asked for each set of labels that such a release stored. */
  formerIdsUnder?: (labels: Pick<Episode, "model" | "task_family" | "run_id" | "route">) => string[];
  /** The model under which an earlier release stored it. */
  formerModel?: string;
}

/** The kinds of ref that say which runs are the same evidence, and which had the same task. */
export const REFS = {
  /** Names one try at a task, also where another log holds a copy of it. */
  attempt: "attempt",
  /** A hash of what was asked, where `task_id` may be a mere position. */
  question: "question",
  /** The log's own task id, where that stands for another question in the store. */
  loggedTask: "logged_task",
} as const;

/** The `stop_reason` that `pass_k` takes for no repeat. */
export const REPLAYED = "replayed";

/** Where a run can be read again. */
export interface Origin {
  /** The name of the source that read it. */
  source?: string;
  /** Its files, the main one first. */
  paths: string[];
  /** The id that the reader gives it, by which it is found among the other runs in those files. */
  key: string;
}

/** What is kept of a run's steps: ids, labels and numbers. */
export interface Steps {
  responses: StoredResponse[];
  calls: StoredCall[];
  turns: StoredTurn[];
}

/** One response of the model. */
export interface StoredResponse {
  turn: number;
  /** From 1, in the order of the run. */
  step: number;
  /** The same in every run that holds a copy of this response. */
  response_id: string | null;
  input_tokens: number | null;
  cached_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
  responded_at: string | null;
}

export interface Classified {
  /** A command that both edits and runs tests has the action that came last. */
  action: "read" | "edit" | "check" | "submit" | "other";
  is_error: boolean | null;
  exit_code: number | null;
  check_result: "passed" | "failed" | null;
  /** Whether the call changed documentation alone, or anything else. Scratch files are neither. */
  edited: "code" | "docs" | null;
}

export interface StoredCall extends Classified {
  turn: number;
  step: number;
  /** From 1, in the order of the run. One step may make several calls. */
  call: number;
  tool: string;
  /** Whether an earlier call had the same tool and arguments. */
  is_repeat: boolean | null;
  is_subagent: boolean;
  called_at: string | null;
}

export interface StoredTurn {
  turn: number;
  turn_id: string | null;
  /** The name of the working directory, without its path. */
  project: string | null;
  model: string | null;
  started_at: string | null;
  ended_at: string | null;
  is_interrupted: boolean | null;
  is_finished: boolean | null;
}

/** An event with its place in the input. */
export interface Reading {
  type: "reading";
  event: Event;
  where: string;
  /** It rests on parts of a log that are lost with time, so a stored episode that differs is the better one. */
  isTentative?: boolean;
}

/** Makes an episode's outcome unknown, if the stored one is `of`. */
export interface Doubt {
  type: "doubt";
  episode_id: string;
  of: Pick<Result, "outcome" | "outcome_source">;
}

/** Decisions whose ids hold the name of their run, from a log that may have lost that name. */
export interface Series {
  type: "series";
  /** Each episode id is this prefix, a hash of the run's name, a dash and the decision's key. */
  prefix: string;
  /** The name in the log, and the pattern of all such names. */
  name?: string;
  namePattern: RegExp;
  /** Names to use in turn where the log has none. */
  fallbackNames: string[];
  /** The keys of the decisions, except those of `commonFamily`, which every run makes alike. */
  keys: string[];
  commonFamily: string;
  recordsIn(run: string): Iterable<Event | Reading | Doubt>;
}
