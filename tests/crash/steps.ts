/**
 * The writes that the crash tests interrupt, on synthetic inputs. Each step stores one batch.
 *
 * @module
 */
import { join } from "node:path";

/** Per task family: its episodes, outcomes, forecasts and tags, each as a multiple of the rows of an input. */
export type Contents = Map<string, number[]>;

export interface Step {
  kind: string;
  /** The file that it reads, or the batches that it undoes: what tells its batch from the others. */
  mark: string;
  /** Writes its input into the folder, and gives the command's arguments. */
  prepare(dir: string, rows: number): string[];
  apply(contents: Contents): void;
}

/** Gives the step with a number, counted from 0. */
export type Script = (number: number) => Step;

/** Imports that may land in any order. */
export const independentImports: Script = (number) => (number % 2 ? table(number, `table${number}`) : events(number));

/** Every kind of write, in a cycle whose steps must land in order. */
export const everyWrite: Script = (number) => {
  const first = number - number % 6;
  const family = `table${first}`;
  const undoes = [first + 1, first + 2].map(String);
  return [
    table(number, family),
    table(number, family, true),
    events(number),
    followed(number),
    {
      kind: "undo",
      mark: undoes.join(),
      prepare: () => ["undo", ...undoes],
      apply: (held: Contents) => held.delete(family),
    },
    { ...table(number, family), kind: "table after undo" },
  ][number % 6]!;
};

/** With `isWider`, the same rows have one more score and tag, which become late signals and revisions. */
function table(number: number, family: string, isWider = false): Step {
  const mark = `step${number}.csv`;
  const options = `--id id --task-family family --confidence p --outcome ok --tag level`;
  return {
    kind: isWider ? "late signals and revisions" : "table",
    mark,
    prepare(dir, rows) {
      const path = write(dir, mark, [
        "id,family,p,q,ok,level,part",
        ...ids(family, rows).map((id) => `${id},${family},0.7,0.6,1,a,b`),
      ]);
      return ["import", "table", path, ...`${options}${isWider ? " --confidence q --tag part" : ""}`.split(" ")];
    },
    apply: (contents) => contents.set(family, isWider ? [1, 1, 2, 2] : [1, 1, 1, 1]),
  };
}

function events(number: number): Step {
  const mark = `step${number}.jsonl`;
  return {
    kind: "events",
    mark,
    prepare: (dir, rows) => ["ingest", write(dir, mark, eventLines(number, rows))],
    apply: (contents) => contents.set(`events${number}`, [1, 1, 1, 0]),
  };
}

/** The log also holds the lines of the cycles before, as it does when a follower is restarted. */
function followed(number: number): Step {
  const step = events(number);
  const cycles = Array.from({ length: Math.ceil(number / 6) }, (_, cycle) => cycle * 6 + number % 6);
  return {
    ...step,
    kind: "follow",
    prepare: (
      dir,
      rows,
    ) => ["ingest", "--follow", write(dir, step.mark, cycles.flatMap((each) => eventLines(each, rows)))],
  };
}

/** A corrected outcome and a late signal give the batch three Parquet files. */
function eventLines(number: number, rows: number): string[] {
  const task_family = `events${number}`;
  return ids(task_family, rows).flatMap((episode_id) => [
    { type: "episode", episode_id, task_family, decision_seam: "answer", control: "proceed" },
    { type: "outcome", episode_id, outcome: "unknown" },
    { type: "outcome", episode_id, outcome: "success", outcome_source: "gold_label" },
    { type: "signal", episode_id, source: "judge", name: "score", value: 0.5, kind: "probability" },
  ]).map((event) => JSON.stringify(event));
}

function ids(family: string, rows: number): string[] {
  return Array.from({ length: rows }, (_, row) => `${family}-${row}`);
}

function write(dir: string, name: string, lines: string[]): string {
  // Another import may be reading this file.
  const path = join(dir, name);
  Deno.writeTextFileSync(`${path}.new`, `${lines.join("\n")}\n`);
  Deno.renameSync(`${path}.new`, path);
  return path;
}
