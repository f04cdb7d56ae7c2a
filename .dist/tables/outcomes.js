/**
 * `import outcomes`: one outcome event per row that has an outcome.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.js";
import { outcomeRow } from "../store/columns.js";
import { attachToEpisodes } from "../store/known_ids.js";
import { literal } from "../store/quote.js";
import { writeParquet } from "../store/staged.js";
import { idExpressions, outcomeExpressions } from "./mapping.js";
import { Selection } from "./selection.js";
import { openTable } from "./source.js";
export function stageOutcomes(paths, mapping, note) {
    return async (db, workDir) => {
        const names = [mapping.id, mapping.outcome, mapping.outcomeCycle ?? []].flat();
        const selection = new Selection(db, await openTable(db, paths, workDir, names, mapping), names, mapping.spellings ?? {}, note);
        const fields = {
            episode_id: idExpressions(selection, mapping).episode,
            ...outcomeExpressions(selection, mapping),
            outcome_cycle: mapping.outcomeCycle &&
                selection.add(mapping.outcomeCycle, (cells) => cells.number("count"), "number"),
            outcome_path: literal(mapping.outcomePath),
            position: "0",
        };
        await selection.read(false, (rows) => db.run(`create temp table listed as select ${outcomeRow(fields)} from (${rows})`));
        const locate = (episodeId) => selection.locate(fields.episode_id, episodeId);
        // A table may be sorted in any way, so its order cannot say which of two outcomes is the later.
        const torn = await db.value(`select min(episode_id) from (
      select episode_id from listed group by episode_id, outcome_cycle having min(outcome) <> max(outcome))`);
        if (torn !== null) {
            const places = await locate(torn);
            throw new InputError(`${places.at(-1)}: the id ${shown(torn)} has different outcomes here and at ${places[0]}`, "Keep one, repeat --id until the columns identify a row, or say which is later with --outcome-cycle COLUMN.");
        }
        const blank = await db.value("select count(*) from listed where outcome is null");
        if (blank > 0)
            note(`${blank} rows have no outcome, and change nothing.`);
        const listed = await writeParquet(db, join(workDir, "listed.parquet"), "from listed where outcome is not null");
        const outcomes = await attachToEpisodes(db, workDir, listed, { ...mapping, locate, note });
        return { outcomes, locate, conflictAdvice: "" };
    };
}
