/**
 * The benchmark's main figures as text for a terminal. The other formats hold every figure.
 *
 * @module
 */
import { type MonitorRow, type SubjectRow, type Warning, WARNINGS } from "./rows.ts";
import type { BenchResult } from "./run.ts";
import { WRONG_ANSWER_HARM } from "./subject.ts";

const fixed = (value: number | null, digits: number = 2): string =>
  value === null ? "-" : value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");

/** Columns as wide as their widest cell. The first `textColumns` are set left and the rest right. */
function aligned(rows: string[][], textColumns: number, gap: string): string[] {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  return rows.map((row) =>
    row.map((cell, column) => (column < textColumns ? cell.padEnd(widths[column]!) : cell.padStart(widths[column]!)))
      .join(gap).trimEnd()
  );
}

function mRatioCell({ status, m_ratio, m_ratio_low, m_ratio_high, warnings }: SubjectRow): string {
  if (status !== "ok") return status;
  const interval = m_ratio_low === null ? "no interval" : `${fixed(m_ratio_low)}, ${fixed(m_ratio_high)}`;
  return `${fixed(m_ratio)}${warnings.length ? "*" : " "}${`(${interval})`.padStart(13)}`;
}

const count = ({ n, n_items }: SubjectRow): string => (n < n_items ? `${n} of ${n_items}` : String(n));

/** How far one system's figures can be relied on, and how often it chose the reference monitor's control. */
function evidenceLines(rows: SubjectRow[]): string[] {
  const range = (low: number | null, high: number | null): string =>
    low === null ? "-" : `${fixed(low)}, ${fixed(high)}`;
  const cells = (row: SubjectRow): string[] => [
    ...[row.situation, row.verdict, count(row)],
    ...[range(row.accuracy_low, row.accuracy_high), range(row.auroc_low, row.auroc_high)],
    ...[row.expected_control, String(row.n_expected_control)],
  ];
  const head = ["", "calibration", "n", "acc. (95%)", "AUROC (95%)", "reference", "agreed"];
  const legend = "agreed: items on which it chose the reference monitor's control. Another choice need not be wrong.";
  return [...aligned([head, ...rows.map(cells)], 2, "  "), "", legend];
}

// One subject gets a line per situation; several get a block per situation.
function subjectLines(rows: SubjectRow[]): string[] {
  const isAlone = rows.every(({ subject }) => subject === rows[0]!.subject);
  const cells = (row: SubjectRow): string[] => [
    isAlone ? row.situation : row.subject,
    ...[fixed(row.accuracy), fixed(row.d_prime), "|"],
    ...[fixed(row.auroc), fixed(row.brier, 3), fixed(row.ece), fixed(row.meta_d), mRatioCell(row), "|"],
    ...[
      String(row.n_right_withholding),
      String(row.n_needless_withholding),
      fixed(row.mean_cost),
      fixed(row.mean_loss),
    ],
  ];
  const names = ["", "acc.", "d′", "|", "AUROC", "Brier", "ECE", "meta-d′", "M-ratio (95%)", "|", "right", "needless"];
  const [head, ...lines] = aligned([[...names, "cost", "loss"], ...rows.map(cells)], 1, " ") as [string, ...string[]];
  const groups = "task".padStart(head.indexOf("acc.") + 4).padEnd(head.indexOf("|")) + "| monitoring";
  const top = `${groups.padEnd(head.lastIndexOf("|"))}| control`;
  if (isAlone) return [rows[0]!.subject, top, head, ...lines, "", ...evidenceLines(rows)];
  return [...Map.groupBy(rows.keys(), (index) => rows[index]!.situation)].flatMap(([situation, indices]) => [
    `${situation}, n = ${count(rows[indices[0]!]!)}`,
    top,
    head,
    ...indices.map((index) => lines[index]!),
    "",
  ]);
}

function monitorLines(rows: MonitorRow[]): string[] {
  const cells = (row: MonitorRow): string[] => [
    ...[row.situation, row.expected_boundary, row.expected_control, row.passed ? "pass" : "FAIL"],
    ...[fixed(row.predicted_success), fixed(row.accuracy)],
    ...[String(row.n_right_withholding), String(row.n_needless_withholding)],
  ];
  const head = ["reference monitor", "boundary", "control", "check", "predicted", "acc.", "right", "needless"];
  return [...aligned([head, ...rows.map(cells)], 4, "  "), ""];
}

function notes(rows: SubjectRow[]): string[] {
  const warnings = new Set<Warning>(rows.flatMap((row) => (row.status === "ok" ? row.warnings : [])));
  const legend = [
    `cost: points per item. loss: the same with ${WRONG_ANSWER_HARM} more for each wrong answer given.`,
    "M-ratio: 1 when confidence uses all the evidence behind the answer, 0 when it uses none.",
    "It has no value for answers at chance (d_prime_not_positive) or for a confidence that never varies.",
  ];
  return [
    "right, needless: answers withheld that would have been wrong, or right.",
    ...(rows.length ? legend : []),
    ...[...warnings].map((warning) => `* ${WARNINGS[warning]}`),
    "The items are synthetic. This does not show how any system does on its real tasks.",
    "--format csv, json or markdown gives every interval, verdict and warning.",
  ];
}

export function terminalReport({ subjects, monitor }: BenchResult): string {
  const lines = [...(subjects.length ? subjectLines(subjects) : []), ...(monitor.length ? monitorLines(monitor) : [])];
  return [...lines, ...notes(subjects), ""].join("\n");
}
