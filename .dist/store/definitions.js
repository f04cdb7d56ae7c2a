/**
 * The statements of `sql/`, and which of them a query needs.
 *
 * @module
 */
import { join } from "node:path";
export const CREATE_VIEW = "create or replace view ";
export const CREATE_MACRO = "create or replace macro ";
const SQL_DIR = join(import.meta.dirname, "../../sql");
let cached;
/** Every statement of `sql/`, in the order of its files. There, each begins a line with `create` or `comment on`. */
export function sqlDefinitions() {
    if (cached)
        return cached;
    const files = [...Deno.readDirSync(SQL_DIR)].map(({ name }) => name).filter((name) => name.endsWith(".sql")).sort();
    const statements = [];
    for (const line of files.flatMap((file) => Deno.readTextFileSync(join(SQL_DIR, file)).split("\n"))) {
        if (line.startsWith("create "))
            statements.push({ name: wordsOf(line)[4], sql: line });
        else if (line.startsWith("comment on "))
            statements.push({ sql: line });
        else if (line.trim() && !line.trimStart().startsWith("--"))
            statements.at(-1).sql += `\n${line}`;
    }
    return cached = statements;
}
/** Words, not tokens: a view may be named inside a string, as in `metrics(source := 'forecasts')`. */
export function wordsOf(text) {
    return text.toLowerCase().match(/\w+/g) ?? [];
}
/**
 * The definitions that a query may need, in their own order, in which each uses only those before it.
 * Creating a view costs as much as planning it, so a command creates no more than these.
 */
export function definitionsFor(sql, definitions) {
    const words = new Set(wordsOf(sql));
    return definitions.toReversed().filter((definition) => {
        if (!definition.name || !words.has(definition.name))
            return false;
        for (const word of wordsOf(definition.sql))
            words.add(word);
        return true;
    }).reverse();
}
