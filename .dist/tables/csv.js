import { createReadStream } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { InputError } from "../errors.js";
import { exactPattern, literal } from "../store/quote.js";
import { lineOfByte, plainCopy, withSingleSpaces } from "./lines.js";
import { Survey } from "./survey.js";
import { matchesName, modelIn } from "./table_source.js";
export const CSV_LIMITS = { rowBytes: 2_000_000, linesAboveHeader: 30, oddLines: 10_000 };
// With larger pieces, the threads wait for each other to keep the rows in order.
const BUFFER_BYTES = 2 * CSV_LIMITS.rowBytes;
const SEPARATORS = [",", ";", "\t", "|"];
const LENIENT = { bom: true, relax_quotes: true, relax_column_count: true, ltrim: true };
export async function openCsv(db, file, workDir, wanted, delimiter) {
    const header = findHeader(file, wanted, delimiter);
    const { separator, linesAbove, offset } = header;
    const [top = "", first = ""] = file.head.toString("utf8", offset).split(/\r\n?|\n/, 2);
    const isAligned = separator === " " && /^(?!").*\S  +\S/.test(top);
    const names = isAligned ? header.names.filter(Boolean) : header.names;
    // R's write.table quotes its text, and leaves the column of row names out of the header.
    const hasRowNames = separator !== "," && top.startsWith('"') && first.startsWith('"') &&
        firstRow(first, separator).length === names.length + 1;
    if (hasRowNames)
        names.unshift("row_name");
    let path = file.path;
    let survey = offset === 0 && !isAligned && !hasRowNames
        ? new Survey(path, separator, CSV_LIMITS.rowBytes)
        : undefined;
    if (!survey || survey.hasReturn) {
        path = await plainCopy(file.path, offset, join(workDir, "plain.csv"), hasRowNames ? `row_name${separator}` : "");
        if (isAligned)
            path = await withSingleSpaces(path, join(workDir, "spaced.csv"));
        survey = new Survey(path, separator, CSV_LIMITS.rowBytes);
    }
    const refusal = async (kind, position) => {
        const [problem, advice] = shapeProblem(kind, names.length);
        return new InputError(`${file.name}:${linesAbove + await lineOfByte(path, position)}: ${problem}`, advice);
    };
    if (survey.fault)
        throw await refusal(survey.fault.kind, survey.fault.position);
    const cells = names.map((_, index) => `c${index}`);
    return {
        name: file.name,
        files: [file.path],
        columns: names,
        scan: `from read_csv(${literal(exactPattern(path))}, columns = {${cells.map((cell) => `${cell}: 'varchar'`)}},
        auto_detect = false, header = true, delim = ${literal(separator)}, quote = '"', escape = '"', new_line = '\\n',
        compression = 'none', hive_partitioning = false, max_line_size = ${CSV_LIMITS.rowBytes},
        parallel = ${survey.isRegular}, buffer_size = ${BUFFER_BYTES},
        store_rejects = true, rejects_limit = ${CSV_LIMITS.oddLines})
      where if(c0 >= '!', true, trim(concat(${cells}), ' ' || chr(9)) <> '')`,
        isHeader: names.length > 1 ? repeatsHeader(names) : undefined,
        likelyDecimal: separator === "," ? "point" : undefined,
        explain: (error) => error,
        locate: async (row) => `${file.name}:${linesAbove + await lineOfRow(path, separator, row)}`,
        async checkShape() {
            const [odd] = await db.rows(`select line_byte_position as position, error_type::varchar as kind from reject_errors
         semi join (from reject_scans where file_path = $2) using (scan_id, file_id)
         qualify not regexp_full_match(csv_line, '[\\s,;|]*') or count(*) over (partition by scan_id) >= $1
         order by position limit 1`, [CSV_LIMITS.oddLines, resolve(path)]);
            if (odd)
                throw await refusal(odd.kind, odd.position);
        },
    };
}
function repeatsHeader(names) {
    const same = names.map((name, index) => `trim(coalesce(c${index}, ''), ' ' || chr(65279)) = ${literal(name)}`);
    const named = names.findIndex(Boolean);
    return `if(contains(c${named}, ${literal(names[named])}), list_bool_and([${same}]), false)`;
}
function findHeader({ name, head }, wanted, delimiter) {
    const starts = [
        0,
        ...head.toString("latin1").matchAll(/\r\n?|\n/g).map((end) => end.index + end[0].length)
            .take(CSV_LIMITS.linesAboveHeader),
    ];
    const namedBy = (names) => wanted.filter((want) => names.some((cell) => matchesName(want, cell) || modelIn(want, cell))).length;
    let best;
    // Spaces also part the words of a title, so they are tried only if nothing else gives a header.
    for (const separators of delimiter ? [[delimiter]] : [SEPARATORS, [" "]]) {
        if (best && (wanted.length ? best.named > 0 : best.names.length > 1))
            break;
        for (const [linesAbove, offset] of starts.entries()) {
            for (const separator of separators) {
                const names = firstRow(head.subarray(offset), separator);
                const named = namedBy(names);
                const isWider = best?.named === 0 && names.length > best.names.length &&
                    (separator !== " " || best.names.length === 1) &&
                    (wanted.length > 0 || best.linesAbove === linesAbove || isHeaderLike(names));
                if (names.length > 0 && (!best || named > best.named || isWider)) {
                    best = { names, separator, linesAbove, offset, named };
                }
            }
            if (wanted.length > 0 && best?.named === wanted.length)
                break;
        }
    }
    if (!best || best.names.some((cell) => /[\0\ufffd]/.test(cell))) {
        throw new InputError(`${name} does not start with a header in UTF-8 text`, "Save it as CSV UTF-8 with column names, or name its encoding, such as --encoding windows-1252.");
    }
    if (starts.length === 1 && head.length > 2 ** 18) {
        throw new InputError(`${name}:1: the header is over the limit of ${2 ** 18} bytes`, "Check that this is a table.");
    }
    return best;
}
function isHeaderLike(names) {
    return names.every((name) => name === "" || Number.isNaN(Number(name)));
}
function firstRow(bytes, delimiter) {
    const [row = []] = parse(bytes, {
        ...LENIENT,
        ltrim: delimiter !== " ",
        delimiter,
        to: 1,
        skip_records_with_error: true,
    });
    return row.slice(0, row.findLastIndex((cell) => cell.trim() !== "") + 1).map((cell) => cell.trim());
}
function shapeProblem(kind, columns) {
    const problems = {
        "MISSING COLUMNS": [
            `the row has fewer than the header's ${columns} cells`,
            "Complete or remove it; is the file cut off?",
        ],
        "TOO MANY COLUMNS": [
            `the row has more than the header's ${columns} cells`,
            "Quote any cell that holds the separator.",
        ],
        "INVALID ENCODING": ["the text is not UTF-8", "Name its encoding, such as --encoding windows-1252."],
        "LINE SIZE OVER MAXIMUM": [`the row is over the limit of ${CSV_LIMITS.rowBytes} bytes`, "Drop the long column."],
    };
    return problems[kind] ??
        ["a quote is not closed", `Close it within ${CSV_LIMITS.rowBytes} bytes, and write a quote inside a cell as "".`];
}
// DuckDB does not number the rows it reads, and a quoted cell may span lines.
async function lineOfRow(path, delimiter, row) {
    const { parse } = await import("csv-parse");
    const options = {
        ...LENIENT,
        ltrim: delimiter !== " ",
        delimiter,
        info: true,
        skip_records_with_empty_values: true,
        from: row + 1,
        to: row + 1,
    };
    for await (const { info, record } of createReadStream(path).pipe(parse(options))) {
        return info.lines - record.join("").split("\n").length + 1;
    }
    return row + 1;
}
