import { type Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import type { ScoreColumn, TableForm, TableMapping } from "../tables/mod.ts";
import { InputError, shown } from "../errors.ts";
import { OUTCOME_PATHS, OUTCOME_SOURCES } from "../events/schema.ts";
import { parseSettings, SETTABLE_FIELDS } from "../events/settings.ts";
import { shellWord } from "../text/shell.ts";
import { runImport } from "./import_summary.ts";
import { printRecords } from "./output.ts";
import { collect, positiveNumber, setOption, storeOption, whereOption } from "./options.ts";
import { sayReviewsOf } from "./review_status.ts";
import { storeFlagOf } from "./stores.ts";

const WIDE_HELP = `
For a table with a pair of columns per model, write {model} where its name stands:
  --confidence '{model}_confidence' --outcome '{model}_correct'
In JSON, a.b and a[0].b name nested fields, and the keys of rows keyed by id are the column key.
The column filename holds each file's name, for tables such as one per model.`;

export function register(parent: Command): void {
  withOutcomeOptions(parent.command("table"))
    .description("import episodes from CSV, Excel, JSON or Parquet; with no column named, suggest the command")
    .option("--outcome <column>", "whether the answer was right")
    .option(
      "--id <column>",
      "identifies a row (repeatable); without it, the file's name and the row's number do",
      collect,
    )
    .option("--confidence <column>", "a probability of success; its name is the signal source (repeatable)", collect)
    .option("--predicted-error <column>", "a probability of failure (repeatable)", collect)
    .option("--rank <column>", "a score that only orders rows, higher being surer (repeatable)", collect)
    .option("--feature <column>", "a number or truth value for `fit` to learn from (repeatable)", collect)
    .option("--answer <column>", "with --task-id, gives the signal agreement between repeats; it is not stored")
    .option("--tag <column>", "a label of your own to slice by; NAME=COLUMN renames it (repeatable)", collect)
    .option(
      "--scale <n>",
      "the value that means certainty, if not 1; COLUMN=N for one column (repeatable)",
      collectScale,
    )
    .option("--task-family <column>", "the kind of task")
    .option("--model <column>", "the model's name")
    .option("--task-id <column>", "the task; repeats and other models share it")
    .option("--trial <column>", "the number of the repeat")
    .option("--cost <column>", "the cost; name its unit with --set currency=USD")
    .option("--column <field=column>", "fill any other field, such as control=action (repeatable)", collect)
    .addOption(new Option("--dates <order>", "how to read 01/03/2026").choices(["day-first", "month-first"] as const))
    .addOption(setOption())
    .addHelpText("after", WIDE_HELP)
    .action(async (files, options) => {
      const { importTable } = await import("../tables/mod.ts");
      const scores = scoreColumns(options);
      const { taskFamily: task_family, model, taskId: task_id, trial, cost: actual_cost } = options;
      const columns = fieldColumns({ task_family, model, task_id, trial, actual_cost }, options.column);
      const settings = parseSettings(options.set);
      // Bare claims are enough for a review.
      const isOfClaims = columns?.ending ?? settings.ending ?? columns?.model ?? columns?.task_id;
      if (scores.length === 0 && !(options.outcome ?? options.answer ?? isOfClaims)) await suggest(files, options);
      await runImport(options.store, (note, onProgress) => {
        const tags = Object.fromEntries(
          options.tag?.map((text) => /^(\w+)=(.+)$/s.exec(text)?.slice(1) ?? [text, text]) ?? [],
        );
        const mapping = { ...options, spellings: options, scores, columns, tags, settings };
        return importTable(options.store, files, mapping, { note, onProgress });
      });
    });

  withOutcomeOptions(parent.command("outcomes"))
    .description("import late or corrected outcomes from a table, such as a sheet of `review` or `sample`")
    .option("--outcome <column>", "whether the answer was right (default: outcome)")
    .option(
      "--id <column>",
      "an episode, trace, transcript or task id, or the --id of `import table` (repeatable; default: episode_id)",
      collect,
    )
    .addOption(
      new Option("--match <kind>", "what the ids are, if not the first kind of which any is stored")
        .choices(["episode", "ref", "task"] as const),
    )
    .addOption(whereOption())
    .option("--outcome-cycle <column>", "orders the outcomes of one episode; the highest wins")
    .addOption(
      new Option("--outcome-path <path>", "the path that was run").choices(OUTCOME_PATHS).default("actual" as const),
    )
    .action(async (files, options, command) => {
      const { importOutcomes } = await import("../tables/mod.ts");
      const { batch } = await runImport(
        options.store,
        (note, onProgress) =>
          importOutcomes(options.store, files, { ...options, spellings: options }, { note, onProgress }),
      );
      if (batch) await sayReviewsOf(options.store, batch, storeFlagOf(command));
    });
}

async function suggest(files: string[], form: TableForm & { store: string }): Promise<never> {
  const { columns, command } = await (await import("../tables/mod.ts")).suggestImport(files, form);
  await printRecords(columns.map(({ name, example }) => ({ column: name, example: example?.slice(0, 60) })), "table");
  const store = form.store === storeOption().defaultValue ? "" : ` --store ${shellWord(form.store)}`;
  throw new InputError(
    "no score, outcome, model or task is named, so nothing was imported",
    command
      ? `Going by the columns' names, try:\n  ${command}${store}`
      : "Give --confidence COLUMN, --outcome COLUMN, or both. For claims to review, --task-id COLUMN is enough.",
  );
}

function delimiter(text: string): string {
  const character = new Map([["tab", "\t"], ["\\t", "\t"], ["space", " "]]).get(text) ?? text;
  if (!/^[\t !#-~]$/.test(character)) throw new InvalidArgumentError("It must be one ASCII character, tab or space.");
  return character;
}

function withOutcomeOptions(command: Command) {
  return command
    .argument("<file...>", "the table: one file, several with the same columns, or a Parquet folder; - is stdin")
    .option("--sheet <name>", "the sheet of a workbook")
    .option("--records <path>", "where the rows are in a JSON document, such as data.results")
    .option("--encoding <name>", "of text that is not UTF-8, such as windows-1252")
    .option("--delimiter <character>", "between cells, if the header does not show it; also tab or space", delimiter)
    .option("--dataset <name>", "keeps these ids or row numbers apart from those of other tables")
    .addOption(
      new Option(
        "--outcome-source <source>",
        "what established the outcomes (default: gold_label; human_decision for a sheet of `review` or `sample`)",
      ).choices(OUTCOME_SOURCES),
    )
    .option("--true <word>", "a further spelling of success (repeatable)", collect)
    .option("--false <word>", "a further spelling of failure (repeatable)", collect)
    .option("--missing <word>", "a further spelling of no value (repeatable)", collect)
    .addOption(
      new Option("--decimal <mark>", "the decimal mark, if the file does not show it")
        .choices(["point", "comma"] as const),
    )
    .addOption(storeOption());
}

/** By column; the empty name stands for all the others. */
function collectScale(text: string, earlier: Map<string, number> = new Map()): Map<string, number> {
  const split = text.lastIndexOf("=");
  const column = text.slice(0, Math.max(0, split));
  if (earlier.has(column)) throw new InvalidArgumentError("Write --scale COLUMN=N for columns with different scales.");
  return earlier.set(column, positiveNumber(text.slice(split + 1)));
}

function scoreColumns(
  { confidence = [], predictedError = [], rank = [], feature = [], scale = new Map() }: {
    confidence?: string[];
    predictedError?: string[];
    rank?: string[];
    feature?: string[];
    scale?: Map<string, number>;
  },
): ScoreColumn[] {
  const stray = scale.keys().find((column) => column !== "" && ![...confidence, ...predictedError].includes(column));
  if (stray) {
    throw new InputError(`--scale names ${shown(stray)}, which is no --confidence or --predicted-error column`);
  }
  const scaled = (kind: ScoreColumn["kind"]) => (column: string): ScoreColumn => ({
    column,
    kind,
    scale: scale.get(column) ?? scale.get(""),
  });
  return [
    ...confidence.map(scaled("confidence")),
    ...predictedError.map(scaled("predicted_error")),
    ...rank.map((column): ScoreColumn => ({ column, kind: "rank" })),
    ...feature.map((column): ScoreColumn => ({ column, kind: "feature" })),
  ];
}

function fieldColumns(named: NonNullable<TableMapping["columns"]>, pairs: string[] = []): TableMapping["columns"] {
  const columns = Object.fromEntries(Object.entries(named).filter(([, column]) => column !== undefined));
  for (const pair of pairs) {
    const [, name = "", column = ""] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    const field = SETTABLE_FIELDS.find((field) => field === name.replaceAll("-", "_"));
    if (!field || field in columns) {
      throw new InputError(
        `--column ${shown(pair)} does not name a field that is still to be filled`,
        `Write --column FIELD=COLUMN, with one of: ${SETTABLE_FIELDS.join(", ")}.`,
      );
    }
    columns[field] = column;
  }
  return columns;
}
