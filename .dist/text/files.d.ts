export declare const FILE_LIMITS: {
    /** A file that is parsed as one JSON value. */
    readonly documentBytes: number;
    /** One line of another system's log, which may hold prompts and replies. */
    readonly lineBytes: number;
    readonly nesting: 200;
};
/** One line that is not blank. The first line of a file is number 1. */
export interface Line {
    text: string;
    number: number;
}
/** How a path appears in messages. */
export declare function displayName(path: string): string;
/** Opens a file for reading, or says why not. */
export declare function openInput(path: string): Promise<Deno.FsFile>;
/** A whole text file, without its byte-order mark. */
export declare function readText(path: string): Promise<string>;
/** A file that holds one JSON value. */
export declare function readJson(path: string): Promise<unknown>;
/** The values of a JSON Lines file, each with its `file:line`. */
export declare function readJsonLines(path: string): AsyncGenerator<{
    value: unknown;
    where: string;
}>;
/**
 * The lines of a file (`-` is stdin), many at a time, because a promise per line costs more than parsing it.
 *
 * @param onSkip If given, it hears of each line that is too long or is not text, and reading goes on.
 */
export declare function readLineGroups(path: string, maxBytes?: number, onSkip?: (message: string) => void): AsyncGenerator<Line[]>;
/** Cuts text that arrives in pieces into numbered lines. The parameters are those of `readLineGroups`. */
export declare class LineSplitter {
    #private;
    private readonly name;
    private readonly maxBytes;
    private readonly onSkip?;
    constructor(name: string, maxBytes: number, onSkip?: ((message: string) => void) | undefined);
    /** The lines that this piece completes. */
    push(piece: string): Line[];
    /** The last line, if only its line break is missing: no JSON object is the beginning of a longer one. */
    takeWholeObject(): Line[];
    /** Reports a last line that will not be finished. */
    abandon(): void;
}
/** `JSON.parse` within the nesting limit, with an error that says where. */
export declare function parseJson(text: string, where: string): unknown;
/** UTF-8, unless the first byte starts the byte-order mark of UTF-16, which Excel and PowerShell write. */
export declare function decoderFor([first]: Uint8Array, isStrict: boolean): TextDecoder;
/** The text of a file (`-` is stdin), piece by piece, without its byte-order mark. */
export declare function textPieces(path: string, name?: string, isStrict?: boolean): AsyncGenerator<string>;
