/**
 * Finds the rows inside one JSON document: a list of objects under some key, or an object of objects keyed by id.
 *
 * @module
 */
import { InputError, shown } from "../errors.js";
import { FILE_LIMITS, parseJson, readText } from "../text/files.js";
import { keysOf, matchesName } from "./table_source.js";
/** The column that holds the keys of rows that are keyed by id. */
const KEY_COLUMN = "key";
const DEEPEST = 4;
/** The rows as JSON Lines, or undefined if the file's records are its rows. `.` is the path of the whole document. */
export async function rowsInside(file, wanted, records) {
    const mayBeOneObject = /^\s*\{(?![^]*\n\{)/.test(file.head.toString()) &&
        Deno.statSync(file.path).size <= FILE_LIMITS.documentBytes;
    if (records === undefined && !mayBeOneObject)
        return;
    let document;
    try {
        document = parseExactly(await readText(file.path), file.name);
    }
    catch (error) {
        if (records === undefined && error instanceof InputError)
            return;
        throw error;
    }
    const lacking = (rows) => wanted.filter((name) => !rows.some((row) => Object.keys(row).some((key) => matchesName(name, key) || key === keysOf(name)[0]))).length;
    const places = [...placesIn(document, [])].map(([path, rows]) => ({ path, rows, lacks: lacking(rows) }));
    const fewest = places.reduce((least, { lacks }) => Math.min(least, lacks), Infinity);
    if (records === undefined && (places.length === 0 || (wanted.length > 0 && lacking([document]) <= fewest))) {
        return;
    }
    const best = places.filter(({ lacks }) => lacks === fewest);
    // {"results": {"q1": {...}}} is not one row with the key "results".
    const likely = best.some(({ rows }) => rows.length > 1) && wanted.length === 0
        ? best.filter(({ rows }) => rows.length > 1)
        : best;
    const rows = records === undefined
        ? likely.length === 1 && likely[0].rows
        : rowsOf(keysOf(records).reduce((inner, key) => inner?.[key], document));
    if (rows)
        return rows.map((row) => JSON.stringify(row)).join("\n");
    const paths = (records === undefined ? likely : places).slice(0, 10).map(({ path }) => shown(path));
    throw new InputError(`${file.name} has ${records === undefined ? "rows in several places" : `no rows at ${shown(records)}`}`, paths.length ? `Give --records one of: ${paths.join(", ")}.` : "Give it one object per row.");
}
/** An id of 16 digits or more would lose its last ones as a number. */
function parseExactly(text, name) {
    const value = parseJson(text, name);
    if (!/[:,[]\s*-?\d{16}/.test(text))
        return value;
    return JSON.parse(text, (_, inner, context) => Number.isInteger(inner) && !Number.isSafeInteger(inner) ? context.source : inner);
}
function* placesIn(value, keys) {
    const rows = rowsOf(value);
    if (rows)
        yield [keys.join(".") || ".", rows];
    // Only a few keys are the names of parts, such as splits; many are ids.
    if (!isObject(value) || keys.length === DEEPEST || (rows && rows.length > 20))
        return;
    for (const [key, inner] of Object.entries(value))
        yield* placesIn(inner, [...keys, key]);
}
function rowsOf(value) {
    const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
    if (entries.length === 0 || !entries.every(([, row]) => isObject(row)))
        return;
    return entries.map(([key, row]) => (Array.isArray(value) ? row : { [KEY_COLUMN]: key, ...row }));
}
function isObject(value) {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}
