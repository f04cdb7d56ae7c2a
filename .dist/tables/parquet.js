/**
 * A Parquet file, or a folder of them in which a subfolder named `model=a` gives its rows that column.
 *
 * @module
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../errors.js";
import { exactPattern, identifier, literal } from "../store/quote.js";
import { jsonPointer, keysOf } from "./table_source.js";
export async function openParquet(db, name, path, wanted) {
    const isFolder = Deno.statSync(path).isDirectory;
    const files = isFolder ? partsIn(path) : [path];
    const scan = `read_parquet([${files.map(exactPattern).map(literal)}], union_by_name = ${isFolder},
    hive_partitioning = ${isFolder}, hive_types_autocast = false)`;
    const damaged = (error) => new InputError(`${name} is cut off or damaged (${messageOf(error).split("\n")[0]})`, "Copy it again.");
    const { columns } = await db.table(`from ${scan} limit 0`).catch((error) => Promise.reject(damaged(error)));
    const cells = new Map(columns.map((column) => [column, `${identifier(column)}::varchar`]));
    for (const nested of wanted.filter((want) => !cells.has(want))) {
        const [column = "", ...keys] = keysOf(nested);
        const cell = `(to_json(${identifier(column)}) ->> ${jsonPointer(keys)})`;
        if (cells.has(column) && await db.value(`select exists (from ${scan} where ${cell} is not null)`)) {
            cells.set(nested, cell);
        }
    }
    return {
        name,
        files,
        columns: [...cells.keys()],
        scan: `select ${[...cells.values()].map((cell, index) => `${cell} as c${index}`)} from ${scan}`,
        decimal: "point",
        locate: (row) => Promise.resolve(`${name}, row ${row}`),
        checkShape: () => Promise.resolve(),
        explain: (error) => (/No space left|quota exceeded|Out of Memory/i.test(messageOf(error)) ? error : damaged(error)),
    };
}
function partsIn(dir) {
    const names = readdirSync(dir, { recursive: true, encoding: "utf8" }).sort();
    if (names.includes("_delta_log")) {
        throw new InputError(`${dir} is a Delta table, whose files also hold deleted rows`, "Export it as Parquet.");
    }
    // Writers keep unfinished and private files under names that start with a dot or an underscore.
    const parts = names.filter((name) => /\.parquet$/i.test(name) && !/(^|[/\\])[._]/.test(name));
    if (parts.length > 0)
        return parts.map((name) => join(dir, name));
    throw new InputError(`${dir} is a folder without Parquet files`, `Name the files, such as ${join(dir, "*.csv")}.`);
}
