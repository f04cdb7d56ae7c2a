/** The episodes of one task family and model, as columns. The rows of a task stand together, in a fixed order. */
export interface Slice {
  /** Numbers the tasks from 0. An episode without a task_id is a task of its own. */
  task: Int32Array;
  /** 1, 0, or NaN without a binary outcome. */
  y: Float64Array;
  inputs: InputColumn[];
}

export interface InputColumn {
  input: string;
  isProbability: boolean;
  /** NaN is unknown. */
  values: Float64Array;
}

/** Row numbers of a slice, ascending. */
export type Rows = Int32Array;

export function rowsWhere(count: number, holds: (row: number) => boolean): Rows {
  const rows = new Int32Array(count);
  let length = 0;
  for (let row = 0; row < count; row++) if (holds(row)) rows[length++] = row;
  return rows.subarray(0, length);
}

export interface Counts {
  n: number;
  n_success: number;
  n_tasks: number;
}

/** Counts rows that all have an outcome. */
export function countOutcomes({ task, y }: Slice, rows: Rows): Counts {
  let [successes, tasks] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    successes += y[rows[at]!]!;
    if (at === 0 || task[rows[at]!] !== task[rows[at - 1]!]) tasks++;
  }
  return { n: rows.length, n_success: successes, n_tasks: tasks };
}
