/**
 * Every view and command at two sizes, on the hardest shape: unrounded scores, three signals and repeated tasks.
 *
 * @module
 */
import { cpSync } from "node:fs";
import { describeViews } from "../../src/store/catalogue.ts";
import { withDatabase } from "../../src/store/database.ts";
import { cacheDir } from "../../src/store/layout.ts";
import { literal } from "../../src/store/quote.ts";
import { writeParquet } from "../../src/store/staged.ts";
import { type Job, metacog } from "./runner.ts";
import type { Comparison } from "./scenarios.ts";
import { remove, type Workspace } from "./workspace.ts";

const COLUMNS = [
  ..."--id id --outcome correct --task-family family --model model --task-id task".split(" "),
  ...["stated", "token", "judge"].flatMap((signal) => ["--confidence", signal]),
  ...["run_id", "trial", "ending", "actual_cost", "seconds", "plain_control"].flatMap((
    name,
  ) => ["--column", `${name}=${name}`]),
];

/** Five families and four models; each task is run twice by each model in each of two runs. */
function tableOf(rows: number): string {
  const draw = (name: string, key: string = "id"): string => `(hash('${name}' || ${key}) / pow(2, 64))`;
  return `
    select
      'ep-' || id as id, 'family' || id // 16 % 5 as family, 'model' || id % 4 as model, 'task' || id // 16 as task,
      'run' || id // 4 % 2 as run_id, id // 8 % 2 as trial,
      ${
    ["stated", "token", "judge"].map((name, at) =>
      `round(ease * ${0.4 + at / 5} + ${draw(name)} * ${0.6 - at / 5}, 12) as ${name}`
    )
  },
      if(${draw("known")} < 0.95, ${draw("y")} < 0.2 + 0.8 * ease, null) as correct,
      if(${draw("ending")} < 0.8, 'done', 'stopped') as ending, 'proceed' as plain_control,
      round(${draw("cost")}, 4) as actual_cost, round(100 * ${draw("time")}, 1) as seconds
    from (select id, ${draw("ease", "id // 16")} as ease from range(${rows}) as ids(id))`;
}

async function jobsAt(space: Workspace, rows: number): Promise<Record<string, Job>> {
  const [table, store, copy, out] = ["table.parquet", "store", "copy", "out"].map((name) =>
    space.path(`${rows}-${name}`)
  ) as [string, string, string, string];
  const views = await withDatabase(async (db) => {
    await writeParquet(db, table, tableOf(rows));
    return await describeViews(db);
  });
  const importInto = (dir: string): string[] => metacog("import", "table", table, ...COLUMNS, "--store", dir);
  await space.runner.once({ command: importInto(store) });
  const monitor = space.path(`${rows}-monitor.json`);
  cpSync(store, copy, { recursive: true });
  await space.runner.once({
    command: metacog("fit", "--where", "hash(task_id) % 10 = 0", "--out", monitor, "--store", copy),
  });
  const reading = (...args: string[]): Job => ({
    command: metacog(...args, "--store", store),
    reset: () => [cacheDir(store), out].forEach(remove),
  });
  const writing = (...args: string[]): Job => ({
    command: metacog(...args, "--store", copy),
    reset: () => {
      [copy, out].forEach(remove);
      cpSync(store, copy, { recursive: true });
    },
  });
  const named = (job: (...args: string[]) => Job, lines: string[]): [string, Job][] =>
    lines.map((line) => [line, job(...line.split(" ").map((word) => (word === "OUT" ? out : word)))]);
  return Object.fromEntries([
    ["import table", { command: importInto(copy), reset: () => remove(copy) }],
    ...views.map((
      { name },
    ) => [`from ${name}`, reading("sql", `copy (from ${name}) to ${literal(out)} (format parquet)`)]),
    ...named(reading, [
      "metrics",
      "thresholds",
      "benefit",
      "rank",
      "rank --figure auroc",
      "compare signals",
      "compare models",
    ]),
    ...named(reading, [
      "compare run_id run0 run1",
      "estimate --assume-random",
      "export episodes --out OUT",
      "report --out OUT",
    ]),
    ...named(reading, ["log", "verify"]),
    ...named(writing, ["fit", "sample --n 100 --out OUT", "scan --out OUT", "undo"]),
    ["apply", writing("apply", monitor)],
  ]);
}

/** Set METACOG_SPEED_ONLY to time only the work whose name holds that text. */
export async function growth(space: Workspace): Promise<Comparison[]> {
  const [few, many] = [await jobsAt(space, space.rows / 100), await jobsAt(space, space.rows / 10)];
  const only = Deno.env.get("METACOG_SPEED_ONLY")?.split(",") ?? [""];
  const comparisons: Comparison[] = [];
  for (const work of Object.keys(many).filter((name) => only.some((part) => name.includes(part)))) {
    const { small, large } = await space.runner.inTurns({ small: few[work]!, large: many[work]! });
    console.error(
      `${work}: ${small.seconds.toFixed(1)} s, then ${large.seconds.toFixed(1)} s in ${
        (large.bytes / 1e9).toFixed(2)
      } GB`,
    );
    comparisons.push([work, large, "a tenth of the rows", small]);
  }
  const [report, metrics] = ["report --out OUT", "from metrics_by_model"].map((name) =>
    comparisons.find(([work]) => work === name)?.[1]
  );
  return report && metrics ? [...comparisons, ["report", report, "from metrics_by_model", metrics]] : comparisons;
}
