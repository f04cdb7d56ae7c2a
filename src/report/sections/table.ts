/**
 * Rows as a table for reading, with a note on where the rest of them are.
 *
 * @module
 */
import { NO_MODEL } from "../answer/verdicts.ts";
import { aside, type Block, link, name, note, SYNTHETIC, tag, type Text, text, THIN, type Tone } from "../document.ts";
import { count, type Figure, type Formatter, range, UNDEFINED } from "../numbers.ts";
import { csvPath } from "../queries.ts";
import type { Subject } from "../rows.ts";

export interface Column<Row> {
  heading: string;
  isNumeric: boolean;
  /** Null where the row has nothing to show. A column of nulls is left out. */
  cell(row: Row): Text | null;
}

export interface TableSpec<Row> {
  source: string;
  columns: Column<Row>[];
  /** How to read the table. */
  legend: string;
  /** When there are more than `most` rows, the largest are shown. */
  size(row: Row): number;
  /** Such a row is shown before a larger one. */
  isNotable?(row: Row): boolean;
  most: number;
  isThin?(row: Row): boolean;
}

const VERDICTS: Record<string, [label: string, tone: Tone]> = {
  insufficient_evidence: ["undecided", "neutral"],
  miscalibrated: ["miscalibrated", "problem"],
  calibrated_within_tolerance: ["calibrated", "good"],
  better_than_chance: ["above chance", "good"],
  inverted: ["inverted", "problem"],
  none_needed: ["none needed", "good"],
  threshold_found: ["found", "good"],
  none_exists: ["none exists", "problem"],
  a_better: ["A is better", "good"],
  b_better: ["B is better", "good"],
  helps: ["helps", "good"],
  harms: ["harms", "problem"],
  met: ["met", "good"],
};

/** A verdict of the views as a tag. */
export function verdict(value: string, suffix: string = ""): Text {
  const [label, tone] = VERDICTS[value] ?? [value, "neutral"];
  return [tag(label + suffix, tone)];
}

export function words<Row>(heading: string, cell: Column<Row>["cell"]): Column<Row> {
  return { heading, isNumeric: false, cell };
}

export function label<Row>(heading: string, value: (row: Row) => string | null | undefined): Column<Row> {
  return words(heading, (row) => (value(row) ? [name(value(row)!)] : null));
}

/** How the tables of a section are laid out. */
export interface Frame {
  /** What tells the rows apart: the model in a task family's section, and the task family in a model's. */
  subject: Column<Subject>;
  most: number;
}

/** The subject with its signal. */
export function withSignal({ heading, cell }: Column<Subject>): Column<Subject> {
  return words(
    `${heading} and signal`,
    (row) => text`${cell(row) ?? [NO_MODEL]}${!!row.signal_source && [" ", aside(row.signal_source)]}`,
  );
}

type FigureKey<Row> = { [Key in keyof Row]-?: Row[Key] extends Figure ? Key : never }[keyof Row];

/** One column of the view, with two more as its interval. */
export function figure<Row>(
  heading: string,
  format: Formatter,
  ...[value, low, high]: [FigureKey<Row>] | [FigureKey<Row>, FigureKey<Row>, FigureKey<Row>]
): Column<Row> {
  const cell = (row: Row): Text | null => {
    if (row[value] === null) return null;
    const interval = low && high ? range(format, row[low] as Figure, row[high] as Figure) : "";
    return text`${format(row[value] as Figure)}${interval !== "" && [" ", aside(interval)]}`;
  };
  return { heading, isNumeric: true, cell };
}

/** The `most` largest rows, in their own order. */
export function largest<Row>(rows: Row[], most: number, size: (row: Row) => number): Row[] {
  const kept = new Set(rows.toSorted((a, b) => size(b) - size(a)).slice(0, most));
  return rows.filter((row) => kept.has(row));
}

export function tableOf<Row extends Pick<Subject, "is_synthetic" | "n_routes">>(
  rows: Row[],
  spec: TableSpec<Row>,
): Block[] {
  if (!rows.length) return [];
  const shown = largest(rows, spec.most, (row) => (spec.isNotable?.(row) ? 2 ** 40 : 0) + spec.size(row));
  const isThin = (row: Row): boolean => spec.isThin?.(row) ?? false;
  const columns = spec.columns.filter(({ cell }) => shown.some((row) => cell(row) !== null));
  const isAllSynthetic = shown.length > 1 && shown.every((row) => row.is_synthetic);
  if (isAllSynthetic) columns[0] = { ...columns[0]!, heading: `${columns[0]!.heading} (all synthetic)` };
  const cells = (row: Row): Text[] => {
    const [first, ...rest] = columns.map(({ cell }) => cell(row) ?? [UNDEFINED]);
    // The marks go in the first cell, which a narrow screen shows without scrolling.
    return [
      text`${first!}${isThin(row) && [" ", THIN]}${!!row.is_synthetic && !isAllSynthetic && [" ", SYNTHETIC]}${
        row.n_routes! > 1 && [" ", tag(`${row.n_routes} routes`, "open")]
      }`,
      ...rest,
    ];
  };
  const csv = link(`${spec.source}.csv`, csvPath(spec.source));
  return [
    { kind: "table", columns, rows: shown.map((row) => ({ cells: cells(row), isThin: isThin(row) })) },
    note(
      shown.length < rows.length
        ? text`Only ${count(shown.length)} of ${count(rows.length)} rows are shown: ${
          !!spec.isNotable && "those that matter most, then "
        }the largest. All are in ${csv}. ${spec.legend}`
        : text`${spec.legend} From ${csv}.`,
    ),
  ];
}
