import { type DataFile } from "./layout.js";
export declare const EPISODE_COLUMNS: {
    readonly tags: "map(varchar, varchar)";
    readonly episode_id: "varchar";
    readonly task_family: "varchar";
    readonly decision_seam: "varchar";
    readonly control: "varchar";
    readonly plain_control: "varchar";
    readonly shadow_control: "varchar";
    readonly predicted_success: "double";
    readonly predicted_error: "double";
    readonly prediction_source: "varchar";
    readonly signals: "struct(source varchar, name varchar, value double, kind varchar, spread double, repeats bigint)[]";
    readonly knowledge_boundary: "varchar";
    readonly run_id: "varchar";
    readonly cycle: "bigint";
    readonly observed_at: "timestamp";
    readonly task_id: "varchar";
    readonly trial: "bigint";
    readonly refs: "struct(kind varchar, id varchar)[]";
    readonly model_family: "varchar";
    readonly model: "varchar";
    readonly route: "varchar";
    readonly expected_cost: "double";
    readonly actual_cost: "double";
    readonly plain_cost: "double";
    readonly currency: "varchar";
    readonly calls: "bigint";
    readonly plain_calls: "bigint";
    readonly steps: "bigint";
    readonly useful_steps: "bigint";
    readonly seconds: "double";
    readonly input_tokens: "bigint";
    readonly output_tokens: "bigint";
    readonly ending: "varchar";
    readonly stop_reason: "varchar";
    readonly is_synthetic: "boolean";
    readonly monitor_version: "varchar";
    readonly config_hash: "varchar";
};
/** What an outcome says. An outcome that arrives with its episode has these columns in the episode's row. */
export declare const RESULT_COLUMNS: {
    readonly outcome: "varchar";
    readonly outcome_source: "varchar";
    readonly outcome_cycle: "bigint";
    readonly outcome_refs: "struct(kind varchar, id varchar)[]";
};
/** `n_signals` lets a reader skip whole row groups, which statistics on a list column do not. */
export declare const EPISODE_FILE_COLUMNS: {
    readonly outcome: "varchar";
    readonly outcome_source: "varchar";
    readonly outcome_cycle: "bigint";
    readonly outcome_refs: "struct(kind varchar, id varchar)[]";
    readonly n_signals: "integer";
    readonly tags: "map(varchar, varchar)";
    readonly episode_id: "varchar";
    readonly task_family: "varchar";
    readonly decision_seam: "varchar";
    readonly control: "varchar";
    readonly plain_control: "varchar";
    readonly shadow_control: "varchar";
    readonly predicted_success: "double";
    readonly predicted_error: "double";
    readonly prediction_source: "varchar";
    readonly signals: "struct(source varchar, name varchar, value double, kind varchar, spread double, repeats bigint)[]";
    readonly knowledge_boundary: "varchar";
    readonly run_id: "varchar";
    readonly cycle: "bigint";
    readonly observed_at: "timestamp";
    readonly task_id: "varchar";
    readonly trial: "bigint";
    readonly refs: "struct(kind varchar, id varchar)[]";
    readonly model_family: "varchar";
    readonly model: "varchar";
    readonly route: "varchar";
    readonly expected_cost: "double";
    readonly actual_cost: "double";
    readonly plain_cost: "double";
    readonly currency: "varchar";
    readonly calls: "bigint";
    readonly plain_calls: "bigint";
    readonly steps: "bigint";
    readonly useful_steps: "bigint";
    readonly seconds: "double";
    readonly input_tokens: "bigint";
    readonly output_tokens: "bigint";
    readonly ending: "varchar";
    readonly stop_reason: "varchar";
    readonly is_synthetic: "boolean";
    readonly monitor_version: "varchar";
    readonly config_hash: "varchar";
};
export declare const OUTCOME_FILE_COLUMNS: {
    readonly outcome_path: "varchar";
    readonly position: "bigint";
    readonly outcome: "varchar";
    readonly outcome_source: "varchar";
    readonly outcome_cycle: "bigint";
    readonly outcome_refs: "struct(kind varchar, id varchar)[]";
    readonly episode_id: "varchar";
};
export declare const SIGNAL_FILE_COLUMNS: {
    readonly episode_id: "varchar";
    readonly source: "varchar";
    readonly name: "varchar";
    readonly value: "double";
    readonly kind: "varchar";
    readonly spread: "double";
    readonly repeats: "bigint";
    readonly position: "bigint";
};
export declare const FILE_COLUMNS: Record<DataFile, Record<string, string>>;
/** The columns of a file that an earlier batch may lack. */
export declare function addedColumns(file: DataFile): string[];
/** The columns of an episode and of an outcome, as SQL lists. */
export declare const FIELDS: string;
export declare const RESULT: string;
/** SQL expressions by column name. */
export type Expressions<Columns> = Partial<Record<keyof Columns, string>>;
/** The select list of an episodes file. Defaults are filled in, so that equal episodes give equal rows. */
export declare function episodeRow(given: Expressions<typeof EPISODE_FILE_COLUMNS>): string;
/** The select list of an outcomes file. */
export declare function outcomeRow(given: Expressions<typeof OUTCOME_FILE_COLUMNS>): string;
/** The select list of a signals file. */
export declare function signalRow(given: Expressions<typeof SIGNAL_FILE_COLUMNS>): string;
/** SQL for the `tags` of an episode, from SQL for each tag's value. A null value leaves its tag out. */
export declare function tagsExpression(values: Record<string, string>): string;
/** A map of tags in the one form that is stored: sorted, without null values, and null if empty. */
export declare function sortedTags(map: string): string;
/** A query with these columns and no rows. */
export declare function noRows(columns: Record<string, string>): string;
