import type { Episode, Outcome } from "../../events/schema.ts";

/** What the user may say about the logs of an eval tool. */
export interface EvalOptions {
  /** Paths, within a sample, of stated confidences. */
  confidence?: string[];
  /** The confidence that stands for certainty; 1 unless given. */
  scale?: number;
  /** The path, within a sample, of its task family. */
  taskFamily?: string;
  /** Scorers or metrics that may decide the outcome, in order of preference. */
  grade?: string[];
  /** Scorers, metrics or assertions that are a model's opinion, beside those that the log gives away. */
  modelGraded?: string[];
}

export type Result = Pick<Outcome, "outcome" | "outcome_source">;

/** One run of one task, as a tool logged it. */
export interface Sample {
  where: string;
  /** The tool's own record, in which `--confidence` and `--task-family` are looked up. */
  record: unknown;
  /** The benchmark within which `task_id` is unique, unless it is unique everywhere. */
  benchmark?: string;
  episode: Omit<Episode, "type"> & { task_id: string };
  /** Absent when the outcome is unknown. */
  result?: Result;
}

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
  read(path: string, context: ReadContext): AsyncIterable<Sample>;
}
