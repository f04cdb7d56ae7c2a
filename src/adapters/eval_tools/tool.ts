import type { Episode, Outcome } from "../../events/schema.ts";
import type { Probe } from "../probe.ts";

/** What the user may say about the logs of an eval tool. */
export interface EvalOptions {
  /** Paths, within a sample, of stated confidences. */
  confidence?: string[];
  /** The confidence that stands for certainty; 1 unless given. */
  scale?: number;
  /** The path, within a sample, of its task family. */
  taskFamily?: string;
  /** Paths, within a sample, of values to keep as tags, each as `PATH` or `NAME=PATH`. */
  tag?: string[];
  /** Scorers or metrics that may decide the outcome, in order of preference. */
  grade?: string[];
  /** Scorers, metrics or assertions that are a model's opinion, beside those that the log gives away. */
  modelGraded?: string[];
  /** Tools whose call claims completion, beside those that the log gives away. */
  doneTool?: string[];
}

export type Result = Pick<Outcome, "outcome" | "outcome_source">;

/** The accuracy that a tool gives for some of its samples, which share the object. */
export interface Summary {
  /** Who says so, and of what, such as "Inspect's accuracy for log.eval". */
  name: string;
  value: number;
  /** Why it may differ from ours, apart from samples without an outcome. */
  caveat?: string;
}

/** One run of one task, as a tool logged it. */
export interface Sample {
  where: string;
  /** The tool's own record, in which `--confidence`, `--task-family` and `--tag` are looked up. */
  record?: unknown;
  /** The benchmark within which `task_id` is unique, unless it is unique everywhere. */
  benchmark?: string;
  episode: Omit<Episode, "type"> & { task_id: string };
  /** Absent when the outcome is unknown. */
  result?: Result;
  /** Why the log's grade is no outcome. It withdraws the outcome that an earlier import took from this log. */
  doubt?: Doubt;
  summary?: Summary;
  /** A hash of what was asked, where `task_id` may be a mere position. */
  question?: string;
  /** Names this one run of the task, also where another log holds a copy of it. */
  attempt?: string;
  /** The answer came from the tool's cache, or may have. */
  isReplay?: boolean;
  /** When the sample was last graded or edited. */
  editedAt?: string;
  /** Where a tool rewrites its logs, the version that sorts last is the newest. */
  version?: string;
  /** The model under which metacog 0.1 stored the sample. */
  formerModel?: string;
}

/** Each completes "3 samples ...". */
export const DOUBTS = {
  error: "ended in an error",
  invalidated: "were invalidated",
  checker: "met a fault in the checker",
  opinion: "rest on a model's grade",
  unchecked: "had no assertion to check them",
} as const;

export type Doubt = keyof typeof DOUBTS;

/** What a tool's reader is given beside the file. */
export interface ReadContext {
  options: EvalOptions;
  /** The user's `--set` values. */
  settings: Pick<Partial<Episode>, "model" | "task_family" | "run_id" | "route">;
  note(message: string): void;
  /** Counts a sample toward one closing note: "3 of 40 samples: `remark`". */
  tally(remark: string): void;
}

/** The part of an import that differs between eval tools. */
export interface EvalTool {
  /** What one of its files is called in a message, such as "Inspect log". */
  fileKind: string;
  /** Whether a file in a folder is worth opening. */
  isCandidate(path: string): boolean;
  /** Whether a file among those of any system is this tool's. */
  recognises(file: Probe): boolean;
  read(path: string, context: ReadContext): AsyncIterable<Sample>;
}
