import type { TableFile } from "./table_source.js";
/** @param wanted May be left out if only one sheet has anything in it. */
export declare function sheetAsCsv({ name, path }: TableFile, wanted?: string): Promise<string>;
