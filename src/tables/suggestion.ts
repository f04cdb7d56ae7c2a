/**
 * Proposes the options for a table, from its columns' names and first rows. A proposal is printed, and never acted on.
 *
 * @module
 */
import { shown } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import type { Database } from "../store/database.ts";
import { CellReaders } from "./cells.ts";
import { matchesName, MODEL_SLOT, type TableSource } from "./table_source.ts";

const SAMPLE_ROWS = 2000;
/** A column called "task" names task families up to this many values, and single tasks above it. */
const MOST_FAMILIES = 20;

/** What a column's name says about it, once the name's words are parted by single spaces. */
const NAMES = {
  model: /^(model|llm|agent|system|engine)( name| id)?$/,
  taskFamily: /^(task family|task type|task name|task|dataset|benchmark|qset|subset|topic|category|subject|domain)$/,
  taskId: /^((task|question|item|instance|problem|sample|doc|example|prompt) ?id|qid|task|question|item|problem)$/,
  ending: /^(ending|(is |claimed |claims )?done|claimed)$/,
  trial: /^(trial|repeat|epoch|attempt|seed)$/,
  cost: /^(cost|cost usd|total cost|usd)$/,
  id: /^(episode id|id|uuid|key|row id)$/,
  outcome: /\b(correct|correctness|success|outcome|passed|pass|resolved|solved|ok|right|acc|reward)\b/,
  score: /\b(conf|confidence|prob|probability|certainty|p|stated|logprobs?|logit)\b/,
};

function looksLike(kind: keyof typeof NAMES, column: string): boolean {
  return NAMES[kind].test(
    column.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().replace(/[\s_.[\]-]+/g, " ").trim(),
  );
}

interface Column {
  name: string;
  cell: string;
  example: string | null;
  isOutcome: boolean;
  /** Null unless every value is a number. */
  range: [low: number, high: number] | null;
  isPercent: boolean;
  isShort: boolean;
}

export interface Suggestion {
  columns: { name: string; example: string | null }[];
  /** Pairs of an option and its value. There are none if no column looks like a score, an outcome, a model, a task or an ending. */
  options: [option: string, value: string][];
}

export async function suggestOptions(db: Database, source: TableSource): Promise<Suggestion> {
  const columns = await profile(db, source);
  const listed = columns.map(({ name, example }) => ({ name, example }));
  const outcomes = columns.filter(({ name, isOutcome }) => isOutcome && looksLike("outcome", name));
  const scores = columns.filter((column) =>
    column.range && looksLike("score", column.name) && !outcomes.includes(column)
  );

  const wide = [outcomes, scores].map(widePattern);
  const isWide = wide[0] !== undefined && (wide[1] !== undefined || scores.length === 0);
  const options: Suggestion["options"] = isWide && scores.length > 0
    ? scoreOptions(wide[1]!, scores)
    : scores.flatMap((score) => scoreOptions(score.name, [score]));
  if (outcomes[0]) options.push(["--outcome", isWide ? wide[0]! : outcomes[0].name]);

  const rows = `(${source.scan}) where not ${source.isHeader ?? false}`;
  const countOf = (key: Column[]): Promise<number> =>
    db.value(`select count(distinct hash(${key.map(({ cell }) => cell).join() || 0})) from ${rows}`);
  const total = await db.value(`select count(*) from ${rows}`);
  const fitting = (kind: keyof typeof NAMES): Column[] =>
    columns.filter(({ name, isShort }) => isShort && looksLike(kind, name));
  const find = (kind: keyof typeof NAMES): Column | undefined => fitting(kind)[0];
  const [model, trial, id] = [isWide ? undefined : find("model"), find("trial"), find("id")];
  let taskId = fitting("taskId").find(({ name }) => !looksLike("taskFamily", name)) ?? find("taskId");
  if (taskId && looksLike("taskFamily", taskId.name) && await countOf([taskId]) <= Math.min(MOST_FAMILIES, total / 2)) {
    taskId = undefined;
  }
  const family = fitting("taskFamily").find((column) => column !== taskId);
  if (!taskId && id && await countOf([id]) < total) taskId = id;
  const named = {
    "--task-family": family,
    "--model": model,
    "--task-id": taskId,
    "--trial": trial,
    "--cost": find("cost"),
  };
  for (const [option, column] of Object.entries(named)) if (column) options.push([option, column.name]);
  const ending = fitting("ending").find(({ name, isOutcome }) => isOutcome || /ending/i.test(name));
  if (ending) options.push(["--column", `ending=${ending.name}`]);
  if (outcomes.length + scores.length === 0 && !(ending ?? model ?? taskId)) return { columns: listed, options: [] };

  for (const parts of [[id], [taskId && family, taskId && model, taskId, taskId && trial]]) {
    const key = parts.filter((column) => column !== undefined);
    if (key.length === 0 || await countOf(key) < total) continue;
    options.push(...key.map(({ name }): [string, string] => ["--id", name]));
    break;
  }
  return { columns: listed, options };
}

function scoreOptions(name: string, columns: Column[]): Suggestion["options"] {
  const bounds = columns.flatMap(({ range, isPercent }) => (isPercent ? [0, 1] : range!));
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  // A rating of 1 to 5 or 10 orders the rows, but only its author can say that it is a probability.
  if (low < 0 || high > 100 || (high > 1 && high <= 10)) return [["--rank", name]];
  const option = /error|fail|wrong/i.test(name) ? "--predicted-error" : "--confidence";
  return high > 1 ? [[option, name], ["--scale", `${name}=100`]] : [[option, name]];
}

/** Such as `{model}_correct`, if several columns end in the same word. */
function widePattern(columns: Column[]): string | undefined {
  const endings = new Set(columns.map(({ name }) => /^.+([\W_][a-z]+)$/i.exec(name)?.[1]));
  const [ending] = endings;
  return columns.length > 1 && endings.size === 1 && ending ? MODEL_SLOT + ending : undefined;
}

async function profile(db: Database, source: TableSource): Promise<Column[]> {
  const cells = new CellReaders({});
  const [outcome, number] = [cells.outcome(), cells.number("real")];
  const found = await db.rows<Omit<Column, "name" | "cell"> & { at: number }>(`
    with texts as (
      select unnest(range(${source.columns.length})) as position, unnest([${
    source.columns.map((_, index) => `c${index}`)
  }]) as text
      from (from (${source.scan}) where not ${source.isHeader ?? false} limit ${SAMPLE_ROWS})
    ),
    cells as (
      select *, coalesce(try_cast(text as double), ${number.read("rtrim(text, '% ')")}) as value
      from (select distinct * from texts) where not (${number.isMissing("text")})
    )
    select position as "at", min(text) as example, bool_and(${outcome.read("text")} is not null) as "isOutcome",
      if(count(value) = count(*), [min(value), max(value)], null) as range,
      bool_and(suffix(text, '%')) as "isPercent", max(length(text)) <= ${EVENT_LIMITS.labelLength} as "isShort"
    from cells group by position`);
  const blank = { example: null, isOutcome: false, range: null, isPercent: false, isShort: false };
  const byPosition = new Map(found.map((column) => [column.at, column]));
  return source.columns.map((name, index) => ({ ...blank, ...byPosition.get(index), name, cell: `c${index}` }))
    .filter(({ name }) => name !== "");
}

/** Says which columns look like a model or a task and were not imported as one, so that their rows are pooled. */
export async function pooledColumns(
  db: Database,
  source: TableSource,
  filled: string[],
  used: string[],
): Promise<string[]> {
  const kinds = { model: "model", taskFamily: "task_family", taskId: "task_id" } as const;
  const notes: string[] = [];
  for (const [index, name] of source.columns.entries()) {
    const fits = (Object.keys(kinds) as (keyof typeof kinds)[]).filter((kind) =>
      looksLike(kind, name) && !filled.includes(kinds[kind])
    );
    if (fits.length === 0 || used.some((other) => matchesName(other, name))) continue;
    const [values, cells] = await db.value<[number, number]>(
      `select [count(distinct hash(c${index})), count(*)] from (${source.scan})
       where c${index} <> '' and not ${source.isHeader ?? false}`,
    );
    if (values < 2 || (values === cells && fits[0] !== "model")) continue;
    const kind = fits[values > MOST_FAMILIES ? fits.length - 1 : 0]!;
    const [option, effect] = {
      model: ["--model", "models are pooled"],
      taskFamily: ["--task-family", "kinds of task are pooled"],
      taskId: ["--task-id", "repeats count as independent"],
    }[kind];
    notes.push(
      `the column ${shown(name)} has ${values} different values and was not given as ${option}, so ${effect}. ` +
        "To change that, `metacog undo` and import again.",
    );
  }
  return notes;
}
