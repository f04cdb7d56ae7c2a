import type { Run } from "../../events/records.ts";
import type { Episode, Outcome } from "../../events/schema.ts";
import type { AdapterContext } from "../adapter.ts";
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
  doneTools?: string[];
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
export interface Sample extends
  Pick<
    Run,
    | "where"
    | "steps"
    | "version"
    | "loggedAt"
    | "isReplay"
    | "chosen"
    | "namedBy"
    | "formerIds"
    | "formerIdsUnder"
    | "formerModel"
  > {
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
export interface ReadContext extends AdapterContext {
  options: EvalOptions;
  /** Counts a sample toward one closing note: "3 of 40 samples: `remark`". */
  tally(remark: string): void;
}

/** The part of an import that differs between eval tools. */
export interface EvalTool {
  /** Its `import` command. */
  name: string;
  noun: string;
  /** Leaves out the files that are read as parts of others. */
  mainFiles?(paths: string[]): string[];
  /** Whether a file among those of any system is this tool's. */
  recognises(file: Probe): boolean;
  read(path: string, context: ReadContext): AsyncIterable<Sample>;
}
