/**
 * Rows as a table for reading, with a note on where the rest of them are.
 *
 * @module
 */
import type { Words } from "../answer/words.ts";
import { aside, type Block, link, name, note, SYNTHETIC, tag, type Text, text, type Tone } from "../document.ts";
import { count, type Figure, type Formatter, range, UNDEFINED } from "../numbers.ts";
import { csvPath, type ReportOptions } from "../queries.ts";
import type { Results, Subject } from "../rows.ts";

/** What every section is made from. */
export interface Page {
  results: Results;
  options: ReportOptions;
  words: Words;
  /** `most`, or no limit with `--full`. */
  limit(most: number): number;
  /** The task families that get charts. */
  drawn: string[];
}

export interface Column<Row> {
  heading: string;
  isNumeric: boolean;
  /** Null where the row has nothing to show. A column of nulls is left out. */
  cell(row: Row): Text | null;
}

export interface TableSpec<Row> {
  /** The CSV file with all rows. The terminal has none. */
  source?: string;
  columns: Column<Row>[];
  /** How to read the table. */
  legend?: string;
  /** The number of rows that these were chosen from. */
  outOf?: number;
}

const VERDICTS: Record<string, [label: string, tone: Tone]> = {
  insufficient_evidence: ["not yet known", "neutral"],
  none_needed: ["none needed", "good"],
  none_exists: ["none exists", "problem"],
  helps: ["helps", "good"],
  harms: ["harms", "problem"],
  met: ["met", "good"],
};

/** A verdict of the views as a tag. */
export const verdict = (value: string): Text => [tag(...VERDICTS[value] ?? [value, "neutral"])];

export function words<Row>(heading: string, cell: Column<Row>["cell"]): Column<Row> {
  return { heading, isNumeric: false, cell };
}

export function numeric<Row>(heading: string, cell: Column<Row>["cell"]): Column<Row> {
  return { heading, isNumeric: true, cell };
}

export function label<Row>(heading: string, value: (row: Row) => string | null | undefined): Column<Row> {
  return words(heading, (row) => (value(row) ? [name(value(row)!)] : null));
}

/** A cell, with what qualifies it if anything does. */
export const qualified = (main: Text | string, remark: string | false): Text =>
  text`${main}${!!remark && [" ", aside(remark)]}`;

type FigureKey<Row> = { [Key in keyof Row]-?: Row[Key] extends Figure ? Key : never }[keyof Row];

/** One column of the view, with two more as its interval. */
export function figure<Row>(
  heading: string,
  format: Formatter,
  ...[value, low, high]: [FigureKey<Row>] | [FigureKey<Row>, FigureKey<Row>, FigureKey<Row>]
): Column<Row> {
  return numeric(heading, (row) => {
    if (row[value] === null) return null;
    const interval = low && high ? range(format, row[low] as Figure, row[high] as Figure) : "";
    return qualified(format(row[value] as Figure), interval);
  });
}

export function tableOf<Row extends object>(rows: Row[], spec: TableSpec<Row>): Block[] {
  if (!rows.length) return [];
  const { source, legend, outOf = rows.length } = spec;
  const columns = spec.columns.filter(({ cell }) => rows.some((row) => cell(row) !== null));
  const isSynthetic = (row: Row): boolean => !!(row as Subject).is_synthetic;
  const isAllSynthetic = rows.length > 1 && rows.every(isSynthetic);
  if (isAllSynthetic) columns[0] = { ...columns[0]!, heading: `${columns[0]!.heading} (all synthetic)` };
  const cells = (row: Row): Text[] => {
    const [first, ...rest] = columns.map(({ cell }) => cell(row) ?? [UNDEFINED]);
    return [text`${first!}${isSynthetic(row) && !isAllSynthetic && [" ", SYNTHETIC]}`, ...rest];
  };
  const remarks = text`${rows.length < outOf && `These are ${count(rows.length)} of ${count(outOf)}. `}${
    !!legend && `${legend} `
  }${!!source && text`All figures: ${link(`${source}.csv`, csvPath(source))}.`}`;
  return [{ kind: "table", columns, rows: rows.map(cells) }, ...remarks.length ? [note(remarks)] : []];
}
