/**
 * A sheet of an `.xlsx` workbook, as CSV with one line for each of its rows.
 *
 * @module
 */
import { Uint8ArrayReader, ZipReader } from "@zip.js/zip.js";
import { stringify } from "csv-stringify/sync";
import readWorkbook from "read-excel-file/node";
import { InputError, messageOf, shown } from "../errors.js";
import { FILE_LIMITS } from "../text/files.js";
/** @param wanted May be left out if only one sheet has anything in it. */
export async function sheetAsCsv({ name, path }, wanted) {
    const unreadable = (error) => {
        throw new InputError(`${name} is not a whole .xlsx workbook (${messageOf(error)})`, "Unpack it, or save it again.");
    };
    const members = await new ZipReader(new Uint8ArrayReader(await Deno.readFile(path))).getEntries().catch(unreadable);
    if (members.reduce((total, member) => total + member.uncompressedSize, 0) > FILE_LIMITS.documentBytes) {
        throw new InputError(`${name} is over the limit of ${FILE_LIMITS.documentBytes / 2 ** 20} MiB once unpacked`, "Save the sheet as CSV UTF-8.");
    }
    const sheets = await readWorkbook(path).catch(unreadable);
    const chosen = sheets.filter(({ sheet, data }) => wanted === undefined ? data.length > 0 : sheet.toLowerCase() === wanted.toLowerCase());
    if (chosen.length !== 1) {
        throw new InputError(`${name} has ${wanted === undefined ? `${chosen.length} sheets with rows` : `no sheet ${shown(wanted)}`}`, `Give --sheet one of: ${sheets.map(({ sheet }) => shown(sheet)).join(", ")}.`);
    }
    return stringify(chosen[0].data, {
        cast: { boolean: String, date: (date) => date.toISOString(), string: (text) => text.replace(/[\r\n]+/g, " ") },
    });
}
