import type { Command } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { identifier, literal } from "../store/quote.ts";
import { cellsOf, type Table } from "../text/formats.ts";
import { storeHas } from "../text/words.ts";
import { answer, byOption, fieldsNamed, gapsOf, sqlList } from "./figures.ts";
import { formatOption, storeOption, whereOption } from "./options.ts";
import { say } from "./output.ts";

const SIGNALS = "signal_source";
const ALIASES: Record<string, string> = { signals: SIGNALS, signal: SIGNALS, models: "model", runs: "run_id" };
const VERDICTS = { success: "success_verdict", auroc: "ranking_verdict", ece: "calibration_verdict" };

export function register(program: Command): void {
  program.command("compare")
    .description("compare two signals on their common episodes, or two models, runs or tags, by task where possible")
    .argument("<what>", "signals, models, or any field or tag, such as run_id")
    .argument("[a]", "one of its values, such as the old run; by default, every pair is compared")
    .argument("[b]", "another, such as the new run; by default, each of the others")
    .option("--fail-on-regression", "exit with 1 if b is shown to be worse than a in any row")
    .addOption(byOption())
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async (what, a, b, { failOnRegression, ...options }) => {
      const alias = Object.hasOwn(ALIASES, what) ? ALIASES[what]! : what;
      const [field] = alias === SIGNALS ? [SIGNALS] : await fieldsNamed(options.store, [alias], "compare");
      const isSignals = field === SIGNALS;
      const by = await fieldsNamed(options.store, options.by ?? (isSignals ? ["model"] : []));
      if (field === undefined) throw new InputError("task families have no tasks in common, and are never compared");
      if (a !== undefined && a === b) throw new InputError(`both sides are ${shown(a)}`, "Name two different ones.");
      if (by.includes(field) || (field === "model" && by.includes("model_family"))) {
        throw new InputError(`the values of ${field} cannot be compared within one of them`, "Leave it out of --by.");
      }
      if (failOnRegression && a === undefined) {
        throw new InputError("--fail-on-regression needs the side to compare with", `Try: compare ${what} OLD NEW`);
      }

      const sides = `${literal(a)}, ${literal(b)}, ${sqlList(by)}`;
      const rows = isSignals
        ? `from compare_signals(${sides})`
        : `select * ${field === "model" ? "rename (value_a as model_a, value_b as model_b)" : ""}
           from compare_by(${literal(field)}, ${sides})`;
      const brief = [SIGNALS, ...["signal", "model", "value"].flatMap((name) => [`${name}_a`, `${name}_b`])];
      const gaps: string[] = [];
      const table = await answer(options, [...by, ...isSignals ? [] : [field]], {
        ask: async (db) => {
          await refuseUnknown(db, field, [a, b]);
          const table = await db.table(
            failOnRegression ? `with _compared as (${rows}) from _regressions(_compared)` : rows,
          );
          if (!isSignals && a !== undefined) gaps.push(...await gapsOf(db, `${identifier(field)}::varchar`, [a, b]));
          if (
            ["ranking_verdict", "calibration_verdict"].some((name) => cellsOf(table, name).includes("pools_models"))
          ) {
            gaps.push(
              "where a side pools models, AUROC and ECE are not judged or tested: the mix alone can make a difference. " +
                (field === "model_family" ? "Try `compare models`." : "Add model to --by."),
            );
          }
          const nUnpaired = cellsOf(table, "is_paired").filter((isPaired) => isPaired === false).length;
          if (nUnpaired) {
            gaps.push(
              `in ${nUnpaired} of ${table.rows.length} rows the sides share few tasks or none, so all their episodes ` +
                "are compared unpaired. A difference may then come from a change in the mix of tasks.",
            );
          }
          brief.push(...nUnpaired ? ["is_paired", "n_a", "n_b"] : ["n"]);
          brief.push(...figureColumns(table, isSignals), "regression");
          return table;
        },
        brief,
        ifEmpty: isSignals ? "no resolved episode has both signals" : "no task family has an outcome on both sides",
        footnote: "Differences are a minus b: a higher success rate, a higher AUROC and a lower ECE are better. " +
          "A verdict needs 30 tasks, and one on ranking 30 with each outcome. Each 95% interval stands alone.",
      });
      for (const gap of gaps) say(`warning: ${gap}`);
      if (failOnRegression) judge(table, a!, b);
    });
}

/** The verdict and interval of each figure that some row has. */
function figureColumns({ columns, rows }: Table, isSignals: boolean): string[] {
  return Object.entries(VERDICTS)
    .filter(([figure]) => !(isSignals && figure === "success"))
    .filter(([figure]) => rows.some((row) => row[columns.indexOf(`${figure}_difference`)] !== null))
    .flatMap(([figure, verdict]) => [verdict, ...["", "_low", "_high"].map((end) => `${figure}_difference${end}`)]);
}

function judge(table: Table, a: string, b?: string): void {
  const { rows } = table;
  const cells = (name: string): unknown[] => cellsOf(table, name);
  const nWorse = cells("regression").filter(Boolean).length;
  const nTested = cells("regression_tested").filter(Boolean).length;
  // A check that could not have failed must not read as a pass.
  if (nTested === 0) {
    throw new InputError(
      "no row has 30 tasks on each side, so no regression could be shown",
      "Run both on more tasks.",
    );
  }
  say(
    nWorse
      ? `Regression: ${b === undefined ? "another side" : shown(b)} is worse than ${
        shown(a)
      } in ${nWorse} of ${rows.length} rows, allowing for the number of tests.`
      : `No regression is shown in the ${nTested} of ${rows.length} rows that have enough tasks. ` +
        "A small one is not ruled out: see the intervals.",
  );
  const untested = new Set(cells("task_family").filter((_, row) => !cells("regression_tested")[row]));
  if (untested.size) say(`warning: not tested, for want of 30 tasks: ${[...untested].map(shown).join(", ")}`);
  if (nWorse) Deno.exitCode = 1;
}

async function refuseUnknown(db: Database, field: string, names: (string | undefined)[]): Promise<void> {
  if (names.every((name) => name === undefined)) return;
  const view = field === SIGNALS ? "forecast" : "episode";
  const { rows } = await db.table(`select distinct ${identifier(field)}::varchar as name from ${view}s order by name`);
  const known = rows.flat().filter((name) => name !== null);
  const unknown = names.find((name) => name !== undefined && !known.includes(name));
  if (unknown === undefined) return;
  throw new InputError(
    `no ${view} has the ${field} ${shown(unknown)}`,
    storeHas(known),
  );
}
