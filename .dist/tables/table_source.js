import { literal } from "../store/quote.js";
/** In a column's name, stands for the name of any model. */
export const MODEL_SLOT = "{model}";
/** Whether a column answers to a name, whatever its letter case and whatever parts its words. */
export function matchesName(name, column) {
    return folded(name) === folded(column);
}
/** The model that makes `pattern` name this column, if any does. */
export function modelIn(pattern, column) {
    const [before, after] = pattern.trim().normalize().split(MODEL_SLOT);
    if (after === undefined)
        return;
    return new RegExp(`^${RegExp.escape(before)}(.+)${RegExp.escape(after)}$`, "is").exec(column.trim().normalize())?.[1];
}
/** The steps of a path into nested values, such as `scores[0].ok`. */
export function keysOf(path) {
    return path.replace(/^\$(?=[.[]|$)/, "").replace(/\[(\d+)\]/g, ".$1").split(".").filter(Boolean);
}
/** Those steps as an SQL literal, for `->>`. */
export function jsonPointer(keys) {
    return literal(keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""));
}
function folded(name) {
    return name.trim().normalize().toLowerCase().replace(/[\s_-]+/g, " ");
}
