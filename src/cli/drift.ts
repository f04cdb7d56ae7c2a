import { type Command, Option } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { identifier, literal } from "../store/quote.ts";
import { cellsOf, recordsOf, type Table } from "../text/formats.ts";
import { answer, byOption, fieldsNamed, gapsOf, sqlList } from "./figures.ts";
import { formatOption, storeOption, whereOption } from "./options.ts";
import { say } from "./output.ts";

export function register(program: Command): void {
  program.command("drift")
    .description("test each run, day or week against those before it, in success rate, Brier score and AUROC")
    .addOption(
      new Option("--period <kind>", "auto takes runs where they average 30 episodes, or else weeks, or else days")
        .choices(["auto", "run", "day", "week", "month"] as const).default("auto" as const),
    )
    .option("--fail-on-regression", "exit with 1 if the newest period that can be tested is shown to be worse")
    .addOption(byOption().default(["model"]))
    .addOption(whereOption())
    .addOption(formatOption())
    .addOption(storeOption())
    .action(async ({ period, failOnRegression, ...options }) => {
      const by = await fieldsNamed(options.store, options.by);
      const series = ["task_family", ...by];
      const rows = `from drift_by(${literal(period)}, ${sqlList(by)})`;
      const brief = ["signal_source", "period", "n", "success_rate"];
      let known: unknown[][] = [];
      let gaps: string[] = [];
      const table = await answer(options, by, {
        async ask(db) {
          const table = await db.table(
            failOnRegression ? `with _periods as (${rows}) from _drift_regressions(_periods, ${sqlList(by)})` : rows,
          );
          known = (await db.table(`select distinct ${series.map(identifier)} from episodes order by all`)).rows;
          gaps = await recentGaps(db, table, series);
          const figures = ["brier", "auroc"].filter((name) => cellsOf(table, name).some((cell) => cell !== null));
          brief.push(...figures, "e_value", "alarm_figure", failOnRegression ? "regression" : "worse_figure");
          return table;
        },
        brief,
        ifEmpty: period === "auto"
          ? "no series spans two runs (by run_id) or two days (by observed_at)"
          : `no series spans two ${period}s (by ${period === "run" ? "run_id" : "observed_at"}). Try another --period`,
        footnote: "Each period is tested against all before it, if both have 30 tasks. An e_value of 20 raises an " +
          "alarm, for a change either way; a change in the mix of tasks or models raises one too.",
      });
      for (const gap of gaps) say(`warning: ${gap}`);
      if (failOnRegression) judge(table, series, known);
    });
}

/** The gaps in each series' newest tested period, in the one before it, and in any after it. */
async function recentGaps(db: Database, table: Table, series: string[]): Promise<string[]> {
  const bySeries = Map.groupBy(
    recordsOf(table),
    (row) => [...series, "signal_source"].map((name) => row[name]).join("\0"),
  );
  const recent = [...bySeries.values()]
    .flatMap((rows) => rows.slice(Math.max(0, rows.findLastIndex((row) => row.e_value !== null) - 1)));
  const gaps = [];
  for (const [kind, rows] of Map.groupBy(recent, (row) => String(row.period_kind))) {
    const side = `_period_name(${literal(kind)}, run_id, observed_at)`;
    gaps.push(...await gapsOf(db, side, rows.map((row) => String(row.period))));
  }
  return gaps;
}

/** `known` has the values of `series` that the store holds, tested or not. */
function judge(table: Table, series: string[], known: unknown[][]): void {
  const rows = recordsOf(table);
  const nameOf = (labels: unknown[]): string => labels.filter((label) => label !== null).map(shown).join(" ");
  const seriesOf = (row: typeof rows[number]): string => nameOf(series.map((name) => row[name]));
  const place = (row: typeof rows[number]): string =>
    `${row.period_kind} ${shown(row.period)} of ${seriesOf(row)}` +
    (row.signal_source === null ? "" : `, signal ${shown(row.signal_source)}`);
  const tested = rows.filter((row) => row.regression_tested);
  // A check that could not have failed must not read as a pass.
  if (tested.length === 0) {
    throw new InputError(
      "no period has 30 tasks with an outcome and 30 before it, so no regression could be shown",
      "Try another --period, or wait for more outcomes.",
    );
  }
  const worse = tested.filter((row) => row.regression);
  for (const row of worse) say(`Regression: ${row.regression} got worse in ${place(row)}.`);
  if (worse.length) Deno.exitCode = 1;
  else {say(
      `No regression is shown in the newest tested period of ${tested.length} series. A small one is not ruled out.`,
    );}

  const earlier = rows.findLast((row) => row.worse_figure && !row.regression_tested);
  if (earlier) say(`warning: ${earlier.worse_figure} got worse earlier, in ${place(earlier)}.`);
  const testedNames = new Set(tested.map(seriesOf));
  const untested = known.map(nameOf).filter((name) => !testedNames.has(name));
  if (untested.length) {
    say(
      `warning: not tested, for want of two periods of 30 tasks: ${untested.join(", ")}. ` +
        "To follow a family across a change of model, use --by task_family.",
    );
  }
}
