import { EPISODES_FILE, OUTCOMES_FILE, REVISIONS_FILE, SIGNALS_FILE } from "./layout.js";
import { identifier, literal } from "./quote.js";
const REFS = "struct(kind varchar, id varchar)[]";
/** The fields of an episode that format 1 did not have. */
const ADDED_COLUMNS = { tags: "map(varchar, varchar)" };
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
    ...ADDED_COLUMNS,
};
/** What an outcome says. An outcome that arrives with its episode has these columns in the episode's row. */
export const RESULT_COLUMNS = {
    outcome: "varchar",
    outcome_source: "varchar",
    outcome_cycle: "bigint",
    outcome_refs: REFS,
};
/** `n_signals` lets a reader skip whole row groups, which statistics on a list column do not. */
export const EPISODE_FILE_COLUMNS = { ...EPISODE_COLUMNS, n_signals: "integer", ...RESULT_COLUMNS };
export const OUTCOME_FILE_COLUMNS = {
    episode_id: "varchar",
    ...RESULT_COLUMNS,
    outcome_path: "varchar",
    position: "bigint",
};
export const SIGNAL_FILE_COLUMNS = {
    episode_id: "varchar",
    source: "varchar",
    name: "varchar",
    value: "double",
    kind: "varchar",
    spread: "double",
    repeats: "bigint",
    position: "bigint",
};
export const FILE_COLUMNS = {
    [EPISODES_FILE]: EPISODE_FILE_COLUMNS,
    [OUTCOMES_FILE]: OUTCOME_FILE_COLUMNS,
    [SIGNALS_FILE]: SIGNAL_FILE_COLUMNS,
    // A revision takes the place of a row, so it repeats that row's outcome and batch.
    [REVISIONS_FILE]: { ...EPISODE_FILE_COLUMNS, first_batch: "integer" },
};
/** The columns of a file that an earlier batch may lack. */
export function addedColumns(file) {
    return Object.keys(ADDED_COLUMNS).filter((name) => name in FILE_COLUMNS[file]);
}
/** The columns of an episode and of an outcome, as SQL lists. */
export const FIELDS = Object.keys(EPISODE_COLUMNS).map(identifier).join(", ");
export const RESULT = Object.keys(RESULT_COLUMNS).join(", ");
/** The select list of an episodes file. Defaults are filled in, so that equal episodes give equal rows. */
export function episodeRow(given) {
    return selectList(EPISODE_FILE_COLUMNS, {
        ...given,
        knowledge_boundary: `coalesce((${given.knowledge_boundary ?? null})::varchar, 'unknown')`,
        is_synthetic: `coalesce(${given.is_synthetic ?? null}, false)`,
        n_signals: given.signals ? `coalesce(len(${given.signals}), 0)` : "0",
        tags: given.tags && sortedTags(given.tags),
    });
}
/** The select list of an outcomes file. */
export function outcomeRow(given) {
    return selectList(OUTCOME_FILE_COLUMNS, {
        ...given,
        outcome_path: `coalesce(${given.outcome_path ?? null}, 'actual')`,
    });
}
/** The select list of a signals file. */
export function signalRow(given) {
    return selectList(SIGNAL_FILE_COLUMNS, { position: "0", ...given });
}
/** SQL for the `tags` of an episode, from SQL for each tag's value. A null value leaves its tag out. */
export function tagsExpression(values) {
    const entries = Object.entries(values).map(([name, value]) => `${literal(name)}: (${value})::varchar`);
    return `(map {${entries}})::${ADDED_COLUMNS.tags}`;
}
/** A map of tags in the one form that is stored: sorted, without null values, and null if empty. */
export function sortedTags(map) {
    return `map_from_entries(nullif(list_sort([tag for tag in map_entries(${map}) if tag.value is not null]), []))`;
}
/** A query with these columns and no rows. */
export function noRows(columns) {
    return `select ${Object.entries(columns).map(([name, type]) => `null::${type} as "${name}"`)} where false`;
}
function selectList(columns, given) {
    return Object.entries(columns).map(([name, type]) => {
        const value = given[name];
        // Text is not cast, so that it may be an enum: see `constantText`.
        if (!value)
            return `null::${type.replaceAll("varchar", "enum('')")} as "${name}"`;
        if (type === "varchar")
            return `${value} as "${name}"`;
        return `(${type.endsWith("[]") ? `if(len(${value}) > 0, ${value}, null)` : value})::${type} as "${name}"`;
    }).join(", ");
}
