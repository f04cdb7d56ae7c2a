/**
 * `import table`: one episode per row, or in a wide table per row and model.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.ts";
import { setFields, type Settings } from "../events/settings.ts";
import { answerHash } from "../store/agreement.ts";
import type { Stager } from "../store/append.ts";
import { episodeRow } from "../store/columns.ts";
import type { Database } from "../store/database.ts";
import { constantText, literal } from "../store/quote.ts";
import { batchesInForce } from "../store/snapshot.ts";
import { type ParquetFile, writeParquet } from "../store/staged.ts";
import * as expressions from "./mapping.ts";
import { checkOverlap, defaultDataset, sameFile } from "./row_ids.ts";
import { Selection } from "./selection.ts";
import { hashTable, openTable } from "./source.ts";
import { pooledColumns } from "./suggestion.ts";
import type { TableSource } from "./table_source.ts";

const DEFAULTS: Settings = { task_family: "unspecified", decision_seam: "answer", control: "proceed" };

export function stageTable(
  paths: string[],
  mapping: expressions.TableMapping,
  note: (message: string) => void,
): Stager {
  return async (db, workDir) => {
    const { id = [], scores = [], columns = {}, tags = {}, answer } = mapping;
    const { tags: _, ...settings } = mapping.settings ?? {};
    const names = [
      ...[id, scores.map(({ column }) => column), mapping.outcome ?? [], answer ?? []].flat(),
      ...[columns, tags].flatMap(Object.values),
    ];
    const source = await openTable(db, paths, workDir, names, mapping);
    const selection = new Selection(db, source, names, mapping.spellings ?? {}, note);
    const numbered = await numberedInput(db, source, mapping);

    const ids = expressions.idExpressions(selection, { id, dataset: numbered?.dataset ?? mapping.dataset });
    const fields: Record<string, string> = {
      ...constants(DEFAULTS),
      episode_id: ids.episode,
      ...expressions.scoreExpressions(selection, scores),
      ...expressions.outcomeExpressions(selection, mapping),
      ...expressions.tagExpressions(selection, mapping),
    };
    if (selection.models.length) {
      if (columns.model ?? settings.model) throw new InputError("a wide table names its models; leave out --model");
      for (const model of selection.models) expressions.checkedLabel(model, "a model's name");
      // The models of one row answered the same task.
      Object.assign(fields, { model: "model", task_id: ids.row });
    }
    for (const [field, column] of Object.entries(columns) as [expressions.Field, string][]) {
      if (field in settings) throw new InputError(`${field} is given both by a column and by --set`, "Keep one.");
      fields[field] = expressions.fieldExpression(selection, field, column);
    }
    Object.assign(fields, constants(settings));
    if (answer && !fields.task_id) throw new InputError("--answer needs --task-id, to know which rows are repeats");
    if (answer && scores.some((score) => expressions.sourceName(score) === "agreement")) {
      throw new InputError("--answer gives the signal agreement, and so does a column", "Keep one.");
    }
    const answerValue = answer && selection.add(answer, (cells) => cells.answer());

    const episodes = await selection.read(
      numbered !== undefined,
      (rows) => writeParquet(db, join(workDir, "table.parquet"), `select ${episodeRow(fields)} from (${rows})`),
    );
    if (episodes.rows === 0) {
      throw new InputError(`${source.name} has a header but no rows`, "Check that the export finished.");
    }
    if (numbered && mapping.dataset === undefined) await checkOverlap(db, source, numbered.dataset, episodes, note);
    for (const doubt of await doubts(db, episodes, scores)) note(doubt);
    const filled = Object.keys({
      ...columns,
      ...settings,
      ...(selection.models.length ? { model: 1, task_id: 1 } : {}),
    });
    const used = [columns, tags].flatMap(Object.values);
    for (const pooled of await pooledColumns(db, source, filled, used)) note(pooled);
    const answers = !answerValue ? undefined : await selection.read(
      numbered !== undefined,
      (rows) =>
        writeParquet(
          db,
          join(workDir, "answers.parquet"),
          `from (
          select distinct ${ids.episode} as episode_id, ${
            answerHash(fields.task_id!, answerValue)
          } as answer_hash from (${rows})
        ) where answer_hash is not null order by episode_id`,
        ),
    );
    const torn = answers &&
      await db.value<string | null>(
        `select episode_id from (from ${answers.scan} union select episode_id, answer_hash from _stored_answer_hashes)
         semi join ${answers.scan} using (episode_id) group by all having count(*) > 1 order by all limit 1`,
      );
    if (torn) {
      const places = await selection.locate(ids.episode, torn);
      throw new InputError(
        `${places.at(-1)}: the id ${shown(torn)} has different answers here and ${
          places[0] === places.at(-1) ? "in the store" : `at ${places[0]}`
        }`,
        "Repeat --id until the columns identify a row.",
      );
    }
    if (answers && answers.rows < episodes.rows) {
      note(`${episodes.rows - answers.rows} rows get no agreement: they have no answer, or no task.`);
    }
    return {
      episodes,
      answers,
      restates: "over tables",
      numbered,
      set: setFields(settings),
      refusesCorrections: numbered !== undefined,
      locate: (episodeId) => selection.locate(ids.episode, episodeId),
      conflictAdvice: numbered
        ? "Without --id, a row is known by its file's name and its number. If this is another table, name it with " +
          "--dataset NAME."
        : "An id stands for one episode. Repeat --id until the columns identify a row, or keep a table whose ids " +
          "recur in another apart with --dataset NAME.",
    };
  };
}

/** For a table without ids, what the manifest records about it. */
async function numberedInput(
  db: Database,
  source: TableSource,
  { id = [], dataset }: expressions.TableMapping,
): Promise<{ dataset: string; sha256: string } | undefined> {
  if (id.length === 0) {
    const sha256 = await hashTable(source);
    return { dataset: dataset ?? defaultDataset(db, source, sha256), sha256 };
  }
  const mayBeStored = dataset === undefined && batchesInForce(db.snapshot).some(({ numbered }) => numbered);
  const batch = mayBeStored && sameFile(db, await hashTable(source));
  if (!batch) return;
  throw new InputError(
    `${source.name} is already stored without --id, as batch ${batch.number}, and would be counted twice`,
    `Leave out --id, or take that batch back with \`metacog undo ${batch.number}\`. ` +
      "If other rows are meant this time, name them with --dataset NAME.",
  );
}

function constants(settings: Omit<Settings, "tags">): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).map(([field, value]) => {
      if (field === "observed_at") return [field, `${literal(value)}::timestamptz`];
      return [field, typeof value === "string" ? constantText(value) : literal(value)];
    }),
  );
}

/** What is valid, and yet probably not what the user meant. */
async function doubts(db: Database, episodes: ParquetFile, scores: expressions.ScoreColumn[]): Promise<string[]> {
  const spellings = await db.rows<{ field: string; labels: string[] }>(`
    select field, list(label order by label) as labels
    from (
      select distinct unnest(['task_family', 'model']) as field, unnest([task_family, model]) as label
      from (select distinct task_family, model from ${episodes.scan})
    )
    group by field, rtrim(lower(label), '.') having count(*) > 1 order by all limit 5`);
  const found = spellings.map(({ field, labels }) =>
    `${field} is spelt ${labels.map(shown).join(" and ")}; each counts apart.`
  );
  for (const score of scores.filter(({ scale = 1 }) => scale > 1)) {
    const highest = await db.value<number | null>(
      `select max(value) from (
         select coalesce(predicted_success, predicted_error) as value from ${episodes.scan} where prediction_source = $1
         union all
         select ${score.kind === "confidence" ? "" : "1 - "}signal.value
         from (select unnest(signals) as signal from ${episodes.scan} where n_signals > 0) where signal.source = $1)`,
      [expressions.sourceName(score)],
    );
    if (highest !== null && highest * score.scale! <= 1 + 1e-9) {
      found.push(
        `no value of ${score.column} is above 1, yet its scale is ${score.scale}. --scale COLUMN=N sets one column's.`,
      );
    }
  }
  return found;
}
