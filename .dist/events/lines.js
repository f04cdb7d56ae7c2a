import { InputError, shown } from "../errors.js";
import { parseJson } from "../text/files.js";
import { validateEvent } from "./validate.js";
/** The event on one line of JSON Lines, or an `InputError` that starts with `where`. */
export function parseEventLine(text, where) {
    const value = parseJson(text, where);
    const event = validateEvent(value, where);
    // JSON.parse takes the last of two equal keys without a word. Counting is enough to clear nearly every line.
    const repeated = text.match(/"\s*:/g).length > countKeys(value) ? repeatedKey(text) : undefined;
    if (repeated !== undefined) {
        throw new InputError(`${where}: the field ${shown(repeated)} is given twice`, "Keep one.");
    }
    return event;
}
function countKeys(value) {
    if (typeof value !== "object" || value === null)
        return 0;
    let count = 0;
    for (const key in value)
        count += countKeys(value[key]) + (Array.isArray(value) ? 0 : 1);
    return count;
}
function repeatedKey(json) {
    const open = [];
    for (const [token, string, colon] of json.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g)) {
        if (token === "{")
            open.push(new Set());
        else if (token === "}")
            open.pop();
        else if (colon) {
            const key = JSON.parse(string);
            if (open.at(-1).has(key))
                return key;
            open.at(-1).add(key);
        }
    }
}
