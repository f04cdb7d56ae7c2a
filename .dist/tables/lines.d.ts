/** The file from its header on, with one kind of line end, as DuckDB's strict mode needs it. */
export declare function plainCopy(path: string, start: number, copy: string, prefix: string): Promise<string>;
/** A file whose columns are lined up by runs of spaces, with one space between cells. */
export declare function withSingleSpaces(path: string, copy: string): Promise<string>;
export declare function lineOfByte(path: string, position: number): Promise<number>;
