/**
 * The store's tables. Their columns are written out here, not derived from the event schema, so that no edit elsewhere
 * can change what a released format means. A new column is also listed in `ADDED_COLUMNS`, and is null in older batches.
 *
 * @module
 */
import type { Episode } from "../events/schema.ts";
import { identifier, literal } from "./quote.ts";

const REFS = "struct(kind varchar, id varchar)[]";

/** The columns that the first files of their kind did not have. */
const ADDED_COLUMNS = ["tags", "is_withdrawn"];

export const EPISODE_COLUMNS = {
  episode_id: "varchar",
  task_family: "varchar",
  decision_seam: "varchar",
  control: "varchar",
  plain_control: "varchar",
  shadow_control: "varchar",
  predicted_success: "double",
  predicted_error: "double",
  prediction_source: "varchar",
  signals: "struct(source varchar, name varchar, value double, kind varchar, spread double, repeats bigint)[]",
  knowledge_boundary: "varchar",
  run_id: "varchar",
  cycle: "bigint",
  observed_at: "timestamp",
  task_id: "varchar",
  trial: "bigint",
  refs: REFS,
  model_family: "varchar",
  model: "varchar",
  route: "varchar",
  expected_cost: "double",
  actual_cost: "double",
  plain_cost: "double",
  currency: "varchar",
  calls: "bigint",
  plain_calls: "bigint",
  steps: "bigint",
  useful_steps: "bigint",
  seconds: "double",
  input_tokens: "bigint",
  output_tokens: "bigint",
  ending: "varchar",
  stop_reason: "varchar",
  is_synthetic: "boolean",
  monitor_version: "varchar",
  config_hash: "varchar",
  tags: "map(varchar, varchar)",
} as const satisfies Record<Exclude<keyof Episode, "type" | "recorded_at">, string>;

/** What an outcome says. An outcome that arrives with its episode has these columns in the episode's row. */
export const RESULT_COLUMNS = {
  outcome: "varchar",
  outcome_source: "varchar",
  outcome_cycle: "bigint",
  outcome_refs: REFS,
} as const;

/** `n_signals` lets a reader skip whole row groups, which statistics on a list column do not. */
export const EPISODE_FILE_COLUMNS = { ...EPISODE_COLUMNS, n_signals: "integer", ...RESULT_COLUMNS } as const;

export const OUTCOME_FILE_COLUMNS = {
  episode_id: "varchar",
  ...RESULT_COLUMNS,
  outcome_path: "varchar",
  position: "bigint",
} as const;

export const SIGNAL_FILE_COLUMNS = {
  episode_id: "varchar",
  source: "varchar",
  name: "varchar",
  value: "double",
  kind: "varchar",
  spread: "double",
  repeats: "bigint",
  position: "bigint",
} as const;

/** Times are ISO 8601 text in UTC, since the store reads these lists back as it wrote them. */
const STEP_COLUMNS = {
  responses: `struct(turn integer, step integer, response_id varchar, input_tokens bigint, cached_tokens bigint,
    output_tokens bigint, cost_usd double, responded_at varchar)[]`,
  tool_calls: `struct(turn integer, step integer, "call" integer, tool varchar, action varchar, is_error boolean,
    exit_code bigint, check_result varchar, edited varchar, is_repeat boolean, is_subagent boolean, called_at varchar)[]`,
  turns: `struct(turn integer, turn_id varchar, project varchar, model varchar, started_at varchar, ended_at varchar,
    is_interrupted boolean, is_finished boolean)[]`,
} as const;

/**
 * A version of a run from a log, before anything that it shares with other runs is taken out. The import either
 * offered it, or made it the current one, or both. A version that is stored already has only its digest.
 */
export const RUN_FILE_COLUMNS = {
  episode_id: "varchar",
  digest: "varchar",
  is_offered: "boolean",
  is_current: "boolean",
  facts: "varchar",
  /** Runs that share one of these may be copies of each other, in whole or in part. A version lists only its new ones. */
  links: "varchar[]",
  ...STEP_COLUMNS,
  /** What counts in another run. */
  copied_steps: "integer[]",
  copied_turns: "integer[]",
} as const;

/** Each file that a batch may hold. `all` names the view of all its rows, and `inForce` that of those not undone. */
export const TABLES = {
  "episodes.parquet": { columns: EPISODE_FILE_COLUMNS, all: "_episode_files", inForce: "_first_episodes" },
  "outcomes.parquet": { columns: OUTCOME_FILE_COLUMNS, all: "_outcome_files", inForce: "stored_outcomes" },
  "signals.parquet": { columns: SIGNAL_FILE_COLUMNS, all: "_signal_files", inForce: "_stored_signals" },
  // A revision takes the place of a row, so it repeats that row's outcome and batch.
  "revisions.parquet": {
    columns: { ...EPISODE_FILE_COLUMNS, first_batch: "integer", is_withdrawn: "boolean" },
    all: "_revision_files",
    inForce: "_revisions",
  },
  "logged_runs.parquet": { columns: RUN_FILE_COLUMNS, all: "_run_files", inForce: "_run_versions" },
  "answers.parquet": {
    columns: { episode_id: "varchar", answer_hash: "ubigint" },
    all: "_answer_files",
    inForce: "_stored_answer_hashes",
  },
  // What an import brought and the store had already. An undo of the earlier import stores it again from here.
  "held_episodes.parquet": { columns: EPISODE_FILE_COLUMNS, all: "_held_episode_files", inForce: "_held_episodes" },
  "held_outcomes.parquet": { columns: OUTCOME_FILE_COLUMNS, all: "_held_outcome_files", inForce: "_held_outcomes" },
  "held_signals.parquet": { columns: SIGNAL_FILE_COLUMNS, all: "_held_signal_files", inForce: "_held_signals" },
} as const satisfies Record<string, { columns: Record<string, string>; all: string; inForce: string }>;

export type DataFile = keyof typeof TABLES;
export const DATA_FILES = Object.keys(TABLES) as DataFile[];

/** The columns of a file that an earlier batch may lack. */
export function addedColumns(file: DataFile): string[] {
  return ADDED_COLUMNS.filter((name) => name in TABLES[file].columns);
}

/** The columns of an episode and of an outcome, as SQL lists. */
export const FIELDS = Object.keys(EPISODE_COLUMNS).map(identifier).join(", ");
export const RESULT = Object.keys(RESULT_COLUMNS).join(", ");

/** Each column as itself, for the functions below. */
export function asGiven(columns: object, prefix: string = ""): Record<string, string> {
  return Object.fromEntries(Object.keys(columns).map((name) => [name, prefix + identifier(name)]));
}

/** SQL expressions by column name. */
export type Expressions<Columns> = Partial<Record<keyof Columns, string>>;

/** The select list of an episodes file. Defaults are filled in, so that equal episodes give equal rows. */
export function episodeRow(given: Expressions<typeof EPISODE_FILE_COLUMNS>): string {
  return selectList(EPISODE_FILE_COLUMNS, {
    ...given,
    knowledge_boundary: `coalesce((${given.knowledge_boundary ?? null})::varchar, 'unknown')`,
    is_synthetic: `coalesce(${given.is_synthetic ?? null}, false)`,
    n_signals: given.signals ? `coalesce(len(${given.signals}), 0)` : "0",
    tags: given.tags && sortedTags(given.tags),
  });
}

/** The select list of an outcomes file. */
export function outcomeRow(given: Expressions<typeof OUTCOME_FILE_COLUMNS>): string {
  return selectList(OUTCOME_FILE_COLUMNS, {
    ...given,
    outcome_path: `coalesce(${given.outcome_path ?? null}, 'actual')`,
  });
}

/** The select list of a signals file. */
export function signalRow(given: Expressions<typeof SIGNAL_FILE_COLUMNS>): string {
  return selectList(SIGNAL_FILE_COLUMNS, { position: "0", ...given });
}

/** SQL for the `tags` of an episode, from SQL for each tag's value. A null value leaves its tag out. */
export function tagsExpression(values: Record<string, string>): string {
  const entries = Object.entries(values).map(([name, value]) => `${literal(name)}: (${value})::varchar`);
  return `(map {${entries}})::${EPISODE_COLUMNS.tags}`;
}

/** A map of tags in the one form that is stored: sorted, without null values, and null if empty. */
export function sortedTags(map: string): string {
  return `map_from_entries(nullif(list_sort([tag for tag in map_entries(${map}) if tag.value is not null]), []))`;
}

/** A query with these columns and no rows. */
export function noRows(columns: Record<string, string>): string {
  return `select ${Object.entries(columns).map(([name, type]) => `null::${type} as "${name}"`)} where false`;
}

function selectList(columns: Record<string, string>, given: Record<string, string | undefined>): string {
  return Object.entries(columns).map(([name, type]) => {
    const value = given[name];
    // Text is not cast, so that it may be an enum: see `constantText`.
    if (!value) return `null::${type.replaceAll("varchar", "enum('')")} as "${name}"`;
    if (type === "varchar") return `${value} as "${name}"`;
    return `(${type.endsWith("[]") ? `if(len(${value}) > 0, ${value}, null)` : value})::${type} as "${name}"`;
  }).join(", ");
}
