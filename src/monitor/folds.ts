import type { Rows, Slice } from "./slice.ts";

export const FOLDS = 5;

/**
 * The fold of each task. Tasks are dealt out in order of their results, so that the folds have nearly one success rate.
 * Otherwise a fold with more successes is forecast from fewer, and a useless input would seem to rank backwards.
 */
export function assignFolds({ task, y }: Slice, resolved: Rows): Uint8Array {
  const count = task.at(-1)! + 1;
  const [sizes, successes] = [new Float64Array(count), new Float64Array(count)];
  let [n, nSuccess] = [0, 0];
  for (const row of resolved) {
    sizes[task[row]!]!++, n++;
    successes[task[row]!]! += y[row]!, nSuccess += y[row]!;
  }
  // Tasks with one result are grouped, which leaves few groups to sort.
  const results = Map.groupBy(sizes.keys(), (task) => sizes[task]! * (sizes[task]! + 1) / 2 + successes[task]!);
  const surplus = ([task]: number[]): number => successes[task!]! - sizes[task!]! * nSuccess / n;
  const order = [...results.values()].sort((a, b) => surplus(a) - surplus(b) || sizes[a[0]!]! - sizes[b[0]!]!);
  const folds = new Uint8Array(count);
  let dealt = 0;
  for (const tasks of order) {
    for (const task of tasks) {
      // There and back again, so that no fold always gets the best of a round.
      const place = dealt++ % (2 * FOLDS);
      folds[task] = place < FOLDS ? place : 2 * FOLDS - 1 - place;
    }
  }
  return folds;
}
