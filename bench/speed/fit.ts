/**
 * `fit` beside scikit-learn, on a tenth of the benchmark's rows.
 *
 * @module
 */
import { cpSync, rmSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { metacog } from "./runner.ts";
import type { Comparison } from "./scenarios.ts";
import type { Workspace } from "./workspace.ts";

const COLUMNS = [
  ..."--id id --task-family family --model model --task-id task --confidence confidence --outcome success".split(" "),
  ...["ending", "steps", "calls", "input_tokens", "output_tokens"].flatMap((name) => ["--column", `${name}=${name}`]),
];
/** The two deal the tasks into folds differently, and penalise a little differently. */
const TOLERANCE = 0.01;

export async function fit(space: Workspace): Promise<Comparison[]> {
  const [runs, imported, store] = [space.path("runs.parquet"), space.path("runs.store"), space.path("fitted.store")];
  await space.runner.once(space.peer("make_runs.py", String(Math.ceil(space.rows / 10)), runs));
  rmSync(imported, { recursive: true, force: true });
  await space.runner.once({ command: metacog("import", "table", runs, ...COLUMNS, "--store", imported) });
  const { ours, sklearn } = await space.runner.inTurns({
    ours: {
      command: metacog("fit", "--format", "csv", "--store", store),
      reset: () => {
        rmSync(store, { recursive: true, force: true });
        cpSync(imported, store, { recursive: true });
      },
    },
    sklearn: space.peer("fit_sklearn.py", runs, space.path("forecasts.parquet")),
  });
  const [found, expected] = [ours, sklearn].map(({ stdout }) =>
    parse<Record<string, string>>(stdout, { columns: true })
  );
  for (const [index, { task_family, model, ...figures }] of expected!.entries()) {
    for (const [name, value] of Object.entries(figures)) {
      if (Math.abs(Number(found![index]?.[name]) - Number(value)) <= TOLERANCE) continue;
      throw new Error(
        `${name} of ${model} on ${task_family} is ${found![index]?.[name]}, and ${value} in scikit-learn`,
      );
    }
  }
  return [["fit of 20 slices", ours, "scikit-learn", sklearn]];
}
