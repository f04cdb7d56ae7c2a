export interface Definition {
    /** What the statement creates; undefined for a comment. */
    name?: string;
    sql: string;
}
export declare const CREATE_VIEW = "create or replace view ";
export declare const CREATE_MACRO = "create or replace macro ";
/** Every statement of `sql/`, in the order of its files. There, each begins a line with `create` or `comment on`. */
export declare function sqlDefinitions(): Definition[];
/** Words, not tokens: a view may be named inside a string, as in `metrics(source := 'forecasts')`. */
export declare function wordsOf(text: string): string[];
/**
 * The definitions that a query may need, in their own order, in which each uses only those before it.
 * Creating a view costs as much as planning it, so a command creates no more than these.
 */
export declare function definitionsFor(sql: string, definitions: Definition[]): Definition[];
