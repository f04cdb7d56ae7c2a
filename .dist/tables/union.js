import { basename } from "node:path";
import { literal } from "../store/quote.js";
import { matchesName } from "./table_source.js";
/** Unless a table has a column of this name, it holds the name of each row's file, without its extensions. */
export const FILE_COLUMN = "filename";
/** Tables as one, with the columns that all of them have. */
export function unionOf(db, parts) {
    const position = ({ columns }, name) => columns.includes(name) ? columns.indexOf(name) : columns.findIndex((column) => matchesName(name, column));
    const first = parts[0];
    const columns = [...new Set([...first.columns, FILE_COLUMN])]
        .filter((name) => name === FILE_COLUMN || parts.every((part) => position(part, name) >= 0));
    const scans = parts.map((part) => {
        const stem = literal(basename(part.name).replace(/\.[a-z]\w*(\.gz)?$/i, ""));
        const cells = columns.map((name, index) => `${position(part, name) < 0 ? stem : `c${position(part, name)}`} as c${index}`);
        return `select ${cells}, is_header from (select *, ${part.isHeader ?? false} as is_header from (${part.scan}))`;
    });
    const shared = (key) => parts.every((part) => part[key] === first[key]) ? first[key] : undefined;
    return {
        name: parts.length > 1 ? `${first.name} (and ${parts.length - 1} more)` : first.name,
        files: parts.flatMap(({ files }) => files),
        columns,
        scan: scans.join(" union all "),
        scans,
        isHeader: "is_header",
        decimal: shared("decimal"),
        likelyDecimal: shared("likelyDecimal"),
        async locate(row) {
            for (const part of parts.slice(0, -1)) {
                const count = await db.value(`select count(*) from (${part.scan})`);
                if (row <= count)
                    return await part.locate(row);
                row -= count;
            }
            return await parts.at(-1).locate(row);
        },
        async checkShape() {
            for (const part of parts)
                await part.checkShape();
        },
        explain: (error) => error,
    };
}
