import type { Database } from "../store/database.js";
import { type CellReader, CellReaders, type Spellings } from "./cells.js";
import { type TableSource } from "./table_source.js";
/** `number` may have grouped thousands, `fraction` only shows the decimal mark, and `label` may be any word. */
type Content = "number" | "fraction" | "label" | "other";
interface Field {
    name: string;
    /** One position, or in a wide table one per model. */
    positions: number[];
    reader(readers: CellReaders): CellReader;
    content: Content;
}
export declare class Selection {
    #private;
    private readonly db;
    readonly source: TableSource;
    private readonly spellings;
    private readonly note;
    /** The models of a wide table, each of which makes a row of its own; otherwise empty. */
    readonly models: string[];
    /** @param names Every column name that will be added. */
    constructor(db: Database, source: TableSource, names: string[], spellings: Spellings, note: (message: string) => void);
    /** Adds a column, and returns the name of its value in the query of `read`. */
    add(name: string, reader: Field["reader"], content?: Content): string;
    /**
     * Gives `use` a query for the checked values, with `model` in a wide table, and with `row` if `isNumbered`.
     * Numbering keeps DuckDB to one thread.
     */
    read<T>(isNumbered: boolean, use: (query: string) => Promise<T>): Promise<T>;
    /** The file and line of the first and the last row on which `expression` has this value. */
    locate(expression: string, value: string): Promise<string[]>;
}
export {};
