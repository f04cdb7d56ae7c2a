/**
 * A JSON array of objects, or one object a line. `a.b` and `a[0].b` name nested fields.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, messageOf } from "../errors.js";
import { exactPattern, literal } from "../store/quote.js";
import { readJson, readLineGroups } from "../text/files.js";
import { rowsInside } from "./json_rows.js";
import { jsonPointer, keysOf } from "./table_source.js";
export const JSON_LIMITS = { recordBytes: 2 ** 24, fields: 10_000 };
/** With no `wanted` names, the columns are the values of the first records, at any depth. */
export async function openJson(db, file, workDir, wanted, place) {
    const inner = await rowsInside(file, wanted, place);
    const path = inner ? join(workDir, "rows.jsonl") : file.path;
    if (inner)
        await Deno.writeTextFile(path, inner);
    const head = inner ? "" : file.head.toString().trimStart();
    const isArray = head.startsWith("[");
    const isLines = !isArray && !/^\{\s*\n/.test(head);
    const records = `read_json_objects(${literal(exactPattern(path))}, compression = 'uncompressed',
    format = '${isArray ? "array" : isLines ? "newline_delimited" : "unstructured"}',
    hive_partitioning = false, maximum_object_size = ${JSON_LIMITS.recordBytes})`;
    const locate = async (row) => isLines && !inner ? `${file.name}:${await lineOfRecord(file.path, row)}` : `${file.name}, record ${row}`;
    const keys = await db.value(`select list(key order by key) from (
       select distinct unnest(if(json[1] = '{', json_keys(json), [null])) as key from (select json::varchar as json from ${records})
       limit ${JSON_LIMITS.fields + 1})`).catch(async (error) => {
        throw await malformed(db, file, isLines ? records : undefined, error, locate);
    }) ?? [];
    if (keys.length > JSON_LIMITS.fields) {
        throw new InputError(`${file.name} has over ${JSON_LIMITS.fields} different fields`, "Give it one object per row.");
    }
    if (keys.includes(null)) {
        const row = await db.value(`select min(row) from (select row_number() over () as row, json from ${records})
      where json_type(json) <> 'OBJECT'`);
        throw new InputError(`${await locate(row)}: the record is not an object`, "Give each row as an object with named fields.");
    }
    const fields = new Map(keys.map((key) => [key, jsonPointer([key])]));
    const names = wanted.length ? wanted : await db.value(`select list(name order by name) from (
       select distinct fullkey[3:] as name from (from ${records} limit 20) as first, json_tree(first.json)
       where type not in ('OBJECT', 'ARRAY') and not regexp_matches(fullkey, '\\[[1-9]|"') order by length(name), name limit 100)`) ?? [];
    for (const name of names.filter((name) => keysOf(name).length > 1 && !fields.has(name))) {
        const nested = jsonPointer(keysOf(name));
        if (await db.value(`select exists (from ${records} where json_exists(json, ${nested}))`)) {
            fields.set(name, nested);
        }
    }
    return {
        name: file.name,
        files: [path],
        columns: [...fields.keys()],
        scan: `select ${[...fields.values()].map((path, index) => `(json ->> ${path}) as c${index}`)} from ${records}`,
        decimal: "point",
        locate,
        checkShape: () => Promise.resolve(),
        explain: (error) => error,
    };
}
/** DuckDB's own line numbers are approximate, so the place is looked up again. */
async function malformed(db, file, lines, error, locate) {
    if (messageOf(error).includes("maximum_object_size")) {
        return new InputError(`${file.name}: a record is over the limit of ${JSON_LIMITS.recordBytes} bytes`, "Drop the long field.");
    }
    if (!lines) {
        await readJson(file.path);
        return new InputError(`${file.name}: not a JSON array of objects`);
    }
    const row = await db.value(`select min(row) from (
    select row_number() over () as row, json from ${lines.replace(/\)$/, ", ignore_errors = true)")}) where json is null`);
    return new InputError(`${await locate(row)}: the line is not one whole JSON value in UTF-8`, "JSON Lines holds one object on each line, and nothing else. Is the file cut off?");
}
async function lineOfRecord(path, record) {
    for await (const lines of readLineGroups(path)) {
        if (record <= lines.length)
            return lines[record - 1].number;
        record -= lines.length;
    }
    return record;
}
