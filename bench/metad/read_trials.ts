import { readRecords, type RecordColumn } from "../../src/tables/records.ts";
import { InputError, shown } from "../../src/errors.ts";
import { displayName } from "../../src/text/files.ts";
import { numberIn, wordIn } from "../cells.ts";
import { countTrials, type Trial } from "./counts.ts";
import type { LabelledCounts } from "./read_counts.ts";

/** Column names, and the declared number of rating levels. */
export interface TrialColumns {
  stimulus: string;
  response: string;
  rating: string;
  by: string[];
  levels: number;
}

/** Elsewhere these stand for no value, but a detection task may call its stimuli + and -, or signal and none. */
const CLASS_NAMES = new Set<string | undefined>(["-", "none", "missing", "unknown"]);

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/**
 * Reads a table with one trial a row, and counts it per group. The stimulus and response columns share two labels;
 * the one that sorts first is S1.
 */
export async function readTrials(path: string, columns: TrialColumns): Promise<LabelledCounts[]> {
  const { stimulus, response, rating, by, levels } = columns;
  const names = [stimulus, response, rating];
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
    throw new InputError("--stimulus, --response and --rating must name three different columns");
  }
  await using records = await readRecords(path, [
    ...names.map((name): RecordColumn => ({ name, reader: (cells) => cells.word() })),
    ...by.map((name): RecordColumn => ({ name, reader: (cells) => cells.text(0, false) })),
  ]);
  if (records.rows.length === 0) throw new InputError(`${displayName(path)} holds no trials`);

  const stimuli = new Set(records.texts.map(([text]) => text?.toLowerCase()));
  const classes = new Set<string>();
  for (const [index, row] of records.rows.entries()) {
    const refuse = async (problem: string, advice: string): Promise<never> => {
      throw new InputError(`${await records.where(index)}: ${problem}`, advice);
    };
    for (const [column, name] of names.entries()) {
      const text = records.texts[index]![column] ?? null;
      if (column < 2 && CLASS_NAMES.has(text?.toLowerCase()) && stimuli.has(text?.toLowerCase())) row[column] = text;
      if (row[column] !== null) continue;
      await refuse(
        `${name} is ${text ? `${shown(text)}, which stands for no value` : "blank"}`,
        "Fill it in, or remove the trial.",
      );
    }
    for (const column of [0, 1]) {
      if (classes.add(wordIn(row[column]!)).size <= 2) continue;
      await refuse(
        `${names[column]} is ${shown(row[column])}, a third class beside ${
          [...classes].slice(0, 2).map(shown).join(" and ")
        }`,
        "meta-d′ needs a task with two classes, named the same way in both columns. For others, use `import table`.",
      );
    }
    const value = numberIn(row[2]!);
    if (!Number.isInteger(value) || value < 1 || value > levels) {
      await refuse(
        `${rating} must be a whole number from 1 to ${levels}, found ${shown(row[2])}`,
        "Check --levels. Continuous confidence must first be cut into levels.",
      );
    }
  }

  const [s1] = [...classes].sort((a, b) => numberIn(a) - numberIn(b) || naturalOrder(a, b));
  const groups = Map.groupBy(records.rows, (row) => JSON.stringify(row.slice(names.length)));
  const toTrial = ([truth, answer, level]: (string | null)[]): Trial => ({
    isS2: wordIn(truth!) !== s1,
    answeredS2: wordIn(answer!) !== s1,
    rating: numberIn(level!),
  });
  return [...groups].sort(([a], [b]) => naturalOrder(a, b)).map(([, rows]) => ({
    labels: rows[0]!.slice(names.length),
    ...countTrials(rows.map(toTrial), levels),
  }));
}
