import { type Outcome } from "../events/schema.js";
import type { Settings } from "../events/settings.js";
import { type Spellings } from "./cells.js";
import type { Selection } from "./selection.js";
import { type TableForm } from "./table_source.js";
/** A column that holds a forecast or a feature. */
export interface ScoreColumn {
    column: string;
    kind: "confidence" | "predicted_error" | "rank" | "feature";
    /** The value that means a probability of 1. */
    scale?: number;
}
export type Field = Exclude<keyof Settings, "tags">;
/** What `import table` and `import outcomes` share. */
export interface OutcomeMapping extends TableForm {
    /** Columns that together identify a row. */
    id?: string[];
    /** Put before every id, to keep tables with the same ids apart. */
    dataset?: string;
    outcome?: string;
    outcomeSource?: NonNullable<Outcome["outcome_source"]>;
    spellings?: Spellings;
}
export interface TableMapping extends OutcomeMapping {
    scores?: ScoreColumn[];
    /** Episode fields, each with the column that fills it. */
    columns?: Partial<Record<Field, string>>;
    /** The names of tags, each with the column that fills it. */
    tags?: Record<string, string>;
    /** The column from which the signal `agreement` is computed. It is not stored. */
    answer?: string;
    settings?: Settings;
}
/**
 * SQL for what identifies a row (the dataset, and the id columns or else the row's number), and for the id of its
 * episode, which in a wide table also names the model.
 */
export declare function idExpressions(selection: Selection, { id, dataset }: OutcomeMapping): {
    row: string;
    episode: string;
};
/** SQL for the `outcome` and `outcome_source` of a row. */
export declare function outcomeExpressions(selection: Selection, { outcome: column, outcomeSource }: OutcomeMapping): {
    outcome?: string;
    outcome_source?: string;
};
/** SQL for the prediction, which is the first probability column, and for the signals, which are the others. */
export declare function scoreExpressions(selection: Selection, scores: ScoreColumn[]): Record<string, string>;
/** SQL for the `tags`, from columns and from `--set`. */
export declare function tagExpressions(selection: Selection, { tags, settings }: TableMapping): {
    tags?: string;
};
/** The signal source of a score: its column's name, without the model of a wide table. */
export declare function sourceName({ column }: ScoreColumn): string;
/** Text that the store accepts as a label. */
export declare function checkedLabel(text: string, what: string): string;
/** SQL for any other field, read as the event schema describes it. */
export declare function fieldExpression(selection: Selection, field: Field, column: string): string;
