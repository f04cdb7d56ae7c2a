/**
 * Imports tables. DuckDB reads and checks the rows, so none passes through JavaScript.
 *
 * @module
 */
import { append } from "../store/append.js";
import { withDatabase } from "../store/database.js";
import { shellWord } from "../text/shell.js";
import { stageTable } from "./episodes.js";
import { stageOutcomes } from "./outcomes.js";
import { TABLE_SOURCE } from "./row_ids.js";
import { openTable, scratchDir } from "./source.js";
import { suggestOptions } from "./suggestion.js";
/** Appends a table's rows as episodes, in one batch. */
export function importTable(store, paths, mapping, { note = () => { }, onProgress } = {}) {
    return append(store, { source: TABLE_SOURCE, inputs: [paths].flat(), onProgress }, stageTable([paths].flat(), mapping, note));
}
/** Appends a table's rows as late or corrected outcomes, in one batch. */
export function importOutcomes(store, paths, mapping, { note = () => { }, onProgress } = {}) {
    return append(store, { source: "import outcomes", inputs: [paths].flat(), onProgress }, stageOutcomes([paths].flat(), mapping, note));
}
/** A table's columns, and the command that would import it if any looks like a score or an outcome. */
export async function suggestImport(paths, form = {}) {
    await using workDir = await scratchDir();
    const files = [paths].flat();
    const { columns, options } = await withDatabase(async (db) => {
        const source = await openTable(db, files, workDir.path, [], form);
        return await suggestOptions(db, source).catch((error) => Promise.reject(source.explain(error)));
    });
    const declared = ["sheet", "records", "encoding", "delimiter"]
        .flatMap((name) => (form[name] === undefined ? [] : [`--${name}`, form[name]]));
    const words = ["metacog", "import", "table", ...files, ...declared, ...options.flat()].map(shellWord);
    return { columns, command: options.length ? words.join(" ") : undefined };
}
