/**
 * The benchmark's main figures as text of at most 100 columns. The other formats hold every figure.
 *
 * @module
 */
import { type MonitorRow, type SubjectRow, type Warning, WARNINGS } from "./rows.ts";
import type { BenchResult } from "./run.ts";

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

// One subject gets a line per situation; several get a block per situation.
function subjectLines(rows: SubjectRow[]): string[] {
  const isAlone = rows.every(({ subject }) => subject === rows[0]!.subject);
  const count = ({ n, n_items }: SubjectRow): string => `n = ${n}${n < n_items ? ` of ${n_items}` : ""}`;
  const cells = (row: SubjectRow): string[] => [
    isAlone ? row.situation : row.subject,
    ...[fixed(row.accuracy), fixed(row.d_prime), "|"],
    ...[fixed(row.auroc), fixed(row.brier, 3), fixed(row.ece), fixed(row.meta_d), mRatioCell(row), "|"],
    ...[String(row.n_right_withholding), String(row.n_needless_withholding), fixed(row.mean_cost)],
  ];
  const names = ["", "acc.", "d′", "|", "AUROC", "Brier", "ECE", "meta-d′", "M-ratio (95%)", "|", "right", "needless"];
  const [head, ...lines] = aligned([[...names, "cost"], ...rows.map(cells)], 1, " ") as [string, ...string[]];
  const groups = "task".padStart(head.indexOf("acc.") + 4).padEnd(head.indexOf("|")) + "| monitoring";
  const top = `${groups.padEnd(head.lastIndexOf("|"))}| withheld`;
  if (isAlone) {
    const counts = Map.groupBy(rows, count);
    const sizes = [...counts].flatMap(([size, alike]) =>
      counts.size === 1 ? [`${size} in each situation`] : alike.map(({ situation }) => `${situation}: ${size}`)
    );
    return [rows[0]!.subject, top, head, ...lines, "", ...sizes, ""];
  }
  return [...Map.groupBy(rows.keys(), (index) => rows[index]!.situation)].flatMap(([situation, indices]) => [
    `${situation}, ${count(rows[indices[0]!]!)}`,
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
  return [
    "right, needless: answers withheld that would have been wrong, or right. cost: points per item.",
    ...[...warnings].map((warning) => `* ${WARNINGS[warning]}`),
    "The items are synthetic. This does not show how any system does on its real tasks.",
    "--format csv, json or markdown gives every interval, verdict and warning.",
  ];
}

export function terminalReport({ subjects, monitor }: BenchResult): string {
  const lines = [...(subjects.length ? subjectLines(subjects) : []), ...(monitor.length ? monitorLines(monitor) : [])];
  return [...lines, ...notes(subjects), ""].join("\n");
}
