import { literal } from "../store/quote.js";
/** Rows searched for a number that shows the decimal mark. */
const SAMPLE_ROWS = 10_000;
/** As regular expressions: the decimal mark, and what then separates thousands. */
const MARKS = { point: ["\\.", ","], comma: [",", "\\."] };
/** SQL for a cell without outer spaces, no-break ones included. */
export function trimmed(cell) {
    return `regexp_replace(${cell}, '^[\\s\\p{Zs}]+|[\\s\\p{Zs}]+$', '', 'g')`;
}
/** SQL for the number in a cell. Without a `decimal` mark, `1,200` and `1.200` are not read. */
export function numberIn(cell, decimal) {
    const text = unspaced(cell);
    const read = (mark) => {
        const [point, group] = MARKS[mark];
        const pattern = `[-+]?(\\d*|[1-9]\\d{0,2}(${group}\\d{3})+)(${point}\\d*)?([eE][-+]?\\d+)?`;
        const plain = `replace(replace(${text}, '${group.at(-1)}', ''), ',', '.')`;
        return `when regexp_full_match(${text}, '${pattern}') then try_cast(${plain} as double)`;
    };
    if (decimal)
        return `case ${read(decimal)} end`;
    return `case when ${hasTwoReadings(text)} then null ${read("point")} ${read("comma")} end`;
}
/**
 * The decimal mark that the first rows of each file show in these columns, unless they show both or none.
 *
 * @param likely Is taken if the only decimals are like `1.200`.
 */
export async function findDecimalMark(db, scans, columns, likely) {
    const samples = scans.map((scan) => `(from (${scan}) limit ${SAMPLE_ROWS})`).join(" union all ");
    const shown = await db.rows(`
    with cells as (select unnest([${columns}]) as cell from (${samples})),
    texts as (select distinct rtrim(${unspaced("cell")}, ' %') as text from cells)
    select distinct
      if(regexp_matches(text, '\\.\\d+$'), 'point', 'comma') as mark,
      not ${hasTwoReadings("text")} as "isCertain"
    from texts
    where regexp_full_match(text, '[-+]?([\\d,]*\\.|[\\d.]*,)\\d+')`);
    const certain = shown.filter(({ isCertain }) => isCertain);
    if (certain.length > 0)
        return certain.length === 1 ? certain[0].mark : undefined;
    return shown.some(({ mark }) => mark === likely) ? likely : undefined;
}
/** SQL for the time in a cell, in UTC. Without an `order`, `01/03/2026` is not read. */
export function timeIn(cell, order) {
    const text = trimmed(cell);
    const named = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"];
    const [first, second] = order === "month-first" ? ["%m", "%d"] : ["%d", "%m"];
    const numeric = (order ? ["/", "-", "."] : ["."]).map((mark) => [first, second, "%Y"].join(mark));
    const formats = [...numeric, ...named]
        .flatMap((day) => ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"].map((clock) => day + clock));
    // Ten digits of Unix seconds, or thirteen of milliseconds, reach from 2001 to 2286.
    return `case
    when regexp_matches(${cell}, '^\\s*\\d{4}[-/]') then try_cast(${text} as timestamptz)::timestamp
    when regexp_full_match(${text}, '[1-9]\\d{9}(\\.\\d+)?') then make_timestamp((${text}::decimal(18, 6) * 1000000::hugeint)::bigint)
    when regexp_full_match(${text}, '[1-9]\\d{12}') then epoch_ms(${text}::bigint)
    when regexp_matches(${cell}, '\\d{4}') then try_strptime(${text}, [${formats.map(literal)}])
  end`;
}
function unspaced(cell) {
    return `regexp_replace(${trimmed(cell)}, '[ \\x{a0}\\x{202f}](\\d{3})\\b', '\\1', 'g')`;
}
function hasTwoReadings(text) {
    return `regexp_full_match(${text}, '[-+]?[1-9]\\d{0,2}[.,]\\d{3}')`;
}
