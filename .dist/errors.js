/** Bad input or usage. The command line prints it without a stack trace and exits with 2. */
export class InputError extends Error {
    advice;
    name = "InputError";
    /**
     * @param message Where, what was expected and what was found.
     * @param advice What to do next.
     */
    constructor(message, advice) {
        super(message);
        this.advice = advice;
    }
}
/** The message of anything thrown. */
export function messageOf(thrown) {
    return thrown instanceof Error ? thrown.message : String(thrown);
}
/** A value as it appears in a message: quoted, on one line, and short. */
export function shown(value) {
    if (typeof value === "object" && value !== null)
        return Array.isArray(value) ? "a list" : "an object";
    const text = typeof value === "string" ? JSON.stringify(value) : String(value);
    return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
