import { type DateOrder, type DecimalMark } from "./notation.js";
export interface CellReader {
    /** Cheap SQL for the allowed value of a cell in its commonest spellings; null leaves the cell to `read`. */
    quick?(cell: string): string;
    /** SQL for the value of the text `cell`, or null. */
    read(cell: string): string;
    /** SQL for whether a value is allowed. */
    allows?(value: string): string;
    /** SQL for whether text that gave no value stands for none. */
    isMissing(cell: string): string;
    /** Completes "must be ...". */
    expectation: string;
    advice?: string;
}
/** The user's own spellings. They win over the usual ones. */
export interface Spellings {
    true?: string[];
    false?: string[];
    missing?: string[];
    decimal?: DecimalMark;
    dates?: DateOrder;
}
/** From here on, `1,000` could be a thousand as well as one. */
export declare const GROUPED_SCALE = 1000;
/** The readers of one import. */
export declare class CellReaders {
    #private;
    private readonly own;
    constructor(own: Spellings);
    /** An id or a label. Only a blank cell is missing: `NA` may be a name. */
    text(maxLength: number, isRequired: boolean): CellReader;
    /** A name, of which a word for no value, such as `n/a`, is none. */
    word(): CellReader;
    /** A number from 0 to `scale`, or a percentage with its sign, as a probability. */
    probability(scale: number): CellReader;
    /** Any finite number, a cost or a time (`amount`), or a whole number (`count`). */
    number(kind: "real" | "amount" | "count"): CellReader;
    /** Any finite number, or true and false as 1 and 0. */
    feature(): CellReader;
    /** Any text, without its letter case and spacing. `None` may be an answer, so only the user's words stand for none. */
    answer(): CellReader;
    /** `success`, `failure` or `mixed`. */
    outcome(): CellReader;
    boolean(): CellReader;
    oneOf(words: readonly string[], isRequired: boolean): CellReader;
    /** A date or a time. One without a zone is taken as UTC. */
    time(): CellReader;
}
