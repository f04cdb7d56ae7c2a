/**
 * `import outcomes`: one outcome event per row that has an outcome.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.ts";
import type { Outcome } from "../events/schema.ts";
import type { Stager } from "../store/append.ts";
import { outcomeRow } from "../store/columns.ts";
import { type Attachment, attachToEpisodes } from "../store/known_ids.ts";
import { literal } from "../store/quote.ts";
import { writeParquet } from "../store/staged.ts";
import { idExpressions, outcomeExpressions, type OutcomeMapping } from "./mapping.ts";
import { Selection } from "./selection.ts";
import { openTable } from "./source.ts";
import { matchesName } from "./table_source.ts";

export interface LateOutcomeMapping extends OutcomeMapping, Pick<Attachment, "match" | "where"> {
  /** The column that holds each outcome's `outcome_cycle`. */
  outcomeCycle?: string;
  outcomePath?: NonNullable<Outcome["outcome_path"]>;
}

/** Marks an unknown outcome as a person's "cannot tell", which a review counts as false. SQL for `outcome_refs`. */
export const CANNOT_TELL_REFS = "[{kind: 'review', id: 'cannot_tell'}]";

/** By these columns a sheet of `review` or `sample` is known. A person has filled it in. */
const SHEET_COLUMNS = ["episode_id", "task_id", "trial", "run_id", "ref", "outcome"];
const SHEET_WORDING = { expectation: "right, wrong or cannot tell", advice: "Correct the cell, or leave it empty." };

export function stageOutcomes(paths: string[], given: LateOutcomeMapping, note: (message: string) => void): Stager {
  return async (db, workDir) => {
    const mapping = { ...given, id: given.id ?? ["episode_id"], outcome: given.outcome ?? "outcome" };
    const names = [mapping.id, mapping.outcome, mapping.outcomeCycle ?? []].flat();
    const source = await openTable(db, paths, workDir, names, mapping);
    const has = (name: string): boolean => source.columns.some((column) => matchesName(name, column));
    if (!given.id && !has("episode_id") || !given.outcome && !has("outcome")) {
      throw new InputError(
        `${source.name} does not have the columns episode_id and outcome`,
        `Name yours with --id COLUMN and --outcome COLUMN. It has: ${
          source.columns.slice(0, 40).map(shown).join(", ")
        }.`,
      );
    }
    const isSheet = SHEET_COLUMNS.every(has) && matchesName("outcome", mapping.outcome);
    if (isSheet) mapping.outcomeSource ??= "human_decision";
    const selection = new Selection(db, source, names, mapping.spellings ?? {}, note);
    const episode_id = idExpressions(selection, mapping).episode;
    const result = outcomeExpressions(selection, mapping, isSheet ? SHEET_WORDING : undefined);
    const fields = {
      episode_id,
      ...result,
      outcome_refs: `if(${result.outcome} = 'unknown', ${CANNOT_TELL_REFS}, null)`,
      outcome_cycle: mapping.outcomeCycle &&
        selection.add(mapping.outcomeCycle, (cells) => cells.number("count"), "number"),
      outcome_path: literal(mapping.outcomePath),
      position: "0",
    };
    await selection.read(
      false,
      (rows) => db.run(`create temp table listed as select ${outcomeRow(fields)} from (${rows})`),
    );
    const locate = (episodeId: string): Promise<string[]> => selection.locate(fields.episode_id, episodeId);

    // A table may be sorted in any way, so its order cannot say which of two outcomes is the later.
    const torn = await db.value<string | null>(`select min(episode_id) from (
      select episode_id from listed group by episode_id, outcome_cycle having min(outcome) <> max(outcome))`);
    if (torn !== null) {
      const places = await locate(torn);
      throw new InputError(
        `${places.at(-1)}: the id ${shown(torn)} has different outcomes here and at ${places[0]}`,
        "Keep one, repeat --id until the columns identify a row, or say which is later with --outcome-cycle COLUMN.",
      );
    }
    const blank = await db.value("select count(*) from listed where outcome is null");
    if (blank > 0) note(`${blank} rows have no outcome, and change nothing.`);
    const listed = await writeParquet(db, join(workDir, "listed.parquet"), "from listed where outcome is not null");
    const outcomes = await attachToEpisodes(db, workDir, listed, { ...mapping, locate, note });
    return { outcomes, locate, conflictAdvice: "", restates: "yes" };
  };
}
