/** Bad input or usage. The command line prints it without a stack trace and exits with 2. */
export declare class InputError extends Error {
    readonly advice?: string | undefined;
    readonly name: string;
    /**
     * @param message Where, what was expected and what was found.
     * @param advice What to do next.
     */
    constructor(message: string, advice?: string | undefined);
}
/** The message of anything thrown. */
export declare function messageOf(thrown: unknown): string;
/** A value as it appears in a message: quoted, on one line, and short. */
export declare function shown(value: unknown): string;
