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
    // `for … in` would make a string of each index of a list, which is slow.
    const items = Array.isArray(value) ? value : Object.values(value);
    let count = items === value ? 0 : items.length;
    for (const item of items)
        if (typeof item === "object" && item !== null)
            count += countKeys(item);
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
