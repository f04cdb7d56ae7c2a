import type { Command } from "@commander-js/extra-typings";
import type { ApplyResult } from "../monitor/mod.ts";
import { counted } from "../text/words.ts";
import { formatOption, isForPrograms, positiveInteger, storeOption, whereOption } from "./options.ts";
import { printStream, printTable, say, withProgress } from "./output.ts";
import { queryStore } from "./stores.ts";

const SHOWN = 20;

export function register(program: Command): void {
  program.command("apply")
    .description("score new answers with a saved monitor, and list those to review first")
    .argument("<monitor>", "a file from `fit --out`")
    .option("--name <name>", "the signal under which the forecasts are stored (default: the monitor's name)")
    .option("--as-model <model>", "score the models that the monitor never saw as if they were this one")
    .option("--top <n>", `how many episodes to list (default: ${SHOWN}, or all as CSV and JSON)`, positiveInteger)
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (path, { top, format, store, ...options }) => {
      const { applyMonitor, readMonitor, sliceNames } = await import("../monitor/mod.ts");
      const { runStatements } = await import("../store/statements.ts");
      const monitor = await readMonitor(path);
      await queryStore(store, async (db) => {
        const result = await withProgress("Scoring", () => applyMonitor(db, monitor, options));
        const limit = top ?? (isForPrograms(format) ? undefined : SHOWN);
        const query = `${result.reviewQuery} ${limit ? `limit ${limit}` : ""}`;
        if (isForPrograms(format)) {
          for await (const rows of runStatements(db, query)) await printStream(rows, format);
        } else {
          const { columns, rows } = await db.table(query);
          const used = [...columns.keys()].filter((at) => rows.some((row) => row[at] !== null));
          const pick = <T>(cells: T[]): T[] => used.map((at) => cells[at]!);
          if (rows.length) await printTable({ columns: pick(columns), rows: rows.map(pick) }, format);
        }
        describe(result, sliceNames(result.unseen)).forEach((sentence) => say(sentence));
      });
    });
}

const episodes = (n: number): string => counted(n, "episode");

function describe(result: ApplyResult, unseenNames: string): string[] {
  const { name, batch, nScored, nInFit, nKnownTasks, nToReview, nWithoutAdvice, unseen, warnings } = result;
  const { nWithRecord, nNoAnswer } = result;
  const nUnseen = unseen.reduce((sum, { n_episodes }) => sum + n_episodes, 0);
  return [
    nScored === 0
      ? "No episode was scored."
      : `Scored ${episodes(nScored)} as the signal ${name} (${batch ? `batch ${batch}` : "nothing new to store"}). ` +
        "The list starts with the least likely to succeed among those without an outcome.",
    nWithRecord > 0 &&
    `Scored with the task's record: ${
      episodes(nWithRecord)
    }. Any others are scored as new tasks, by a fit without one.`,
    nNoAnswer > 0 && `Left out ${episodes(nNoAnswer)} that gave no answer.`,
    nInFit > 0 && `Left out ${episodes(nInFit)} whose outcome the fit saw.`,
    nScored > nWithoutAdvice && `Below the certified threshold, and so to be reviewed: ${episodes(nToReview)}.`,
    nWithoutAdvice > 0 && `No certified threshold holds for ${episodes(nWithoutAdvice)}.`,
    nUnseen > 0 &&
    `warning: the monitor never saw ${unseenNames}, so it did not score ${episodes(nUnseen)}. A fit seldom holds ` +
      "for another agent: fit one for it, or try another model's with --as-model.",
    ...[...warnings].map(([warning, n]) => `warning: ${episodes(n)}: ${warning}.`),
    nKnownTasks > 0 &&
    `note: the fit saw other runs of the tasks of ${episodes(nKnownTasks)}. Only new tasks test a monitor fairly.`,
    nScored > 0 && !result.isOwnStore &&
    "note: the monitor was fitted in another store. If this one holds the same runs, their forecasts will look " +
      "better than they are: leave them out with --where.",
  ].filter((sentence) => sentence !== false);
}
