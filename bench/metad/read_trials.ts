import { readRecords } from "../../src/tables/records.ts";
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
  await using records = await readRecords(path, [...names, ...by]);
  if (records.rows.length === 0) throw new InputError(`${displayName(path)} holds no trials`);

  const classes = new Set<string>();
  for (const [index, row] of records.rows.entries()) {
    const refuse = async (problem: string, advice: string): Promise<never> => {
      throw new InputError(`${await records.where(index)}: ${problem}`, advice);
    };
    for (const [column, name] of names.entries()) {
      if (row[column] === null) await refuse(`${name} is blank`, "Fill it in, or remove the trial.");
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
