/**
 * The benchmark's main figures as text for a terminal. The other formats hold every figure.
 *
 * @module
 */
import { terminalTable } from "../src/text/terminal_table.ts";
import { type MonitorRow, type SubjectRow, type Warning, WARNINGS } from "./rows.ts";
import type { BenchResult } from "./run.ts";
import { SIMULATED_SUBJECTS } from "./simulated.ts";
import { WRONG_ANSWER_HARM } from "./subject.ts";

const fixed = (value: number | null, digits: number = 2): string =>
  value === null ? "-" : value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");

type Columns<Row> = Record<string, (row: Row) => string>;

const WORDS = ["situation", "subject", "calibration", "boundary", "control", "check", "reference"];

function table<Row>(title: string, rows: Row[], columns: Columns<Row>): string {
  const [names, cells] = [Object.keys(columns), rows.map((row) => Object.values(columns).map((cell) => cell(row)))];
  return `${title}\n${terminalTable(names, cells, names.map((name) => !WORDS.includes(name)), Infinity)}`;
}

function mRatioCell({ status, m_ratio, m_ratio_low, m_ratio_high, warnings }: SubjectRow): string {
  if (status !== "ok") return status;
  const interval = m_ratio_low === null ? "no interval" : `${fixed(m_ratio_low)}, ${fixed(m_ratio_high)}`;
  return `${fixed(m_ratio)}${warnings.length ? "*" : " "}${`(${interval})`.padStart(13)}`;
}

const count = ({ n, n_items }: SubjectRow): string => (n < n_items ? `${n} of ${n_items}` : String(n));

const range = (low: number | null, high: number | null): string => low === null ? "-" : `${fixed(low)}, ${fixed(high)}`;
const withheld = (row: SubjectRow | MonitorRow): string => `${row.n_right_withholding}/${row.n_needless_withholding}`;

const FIGURES: Columns<SubjectRow> = {
  "acc.": (row) => fixed(row.accuracy),
  "d′": (row) => fixed(row.d_prime),
  AUROC: (row) => fixed(row.auroc),
  Brier: (row) => fixed(row.brier, 3),
  ECE: (row) => fixed(row.ece),
};

function simulatedTables(rows: SubjectRow[]): string[] {
  return [...Map.groupBy(rows, ({ situation }) => situation)].map(([situation, rows]) =>
    table(`${situation}, n = ${count(rows[0]!)}`, rows, {
      subject: (row) => row.subject,
      ...FIGURES,
      "M-ratio (95%)": mRatioCell,
      withheld,
      loss: (row) => fixed(row.mean_loss),
    })
  );
}

function ownTables([subject, rows]: [string, SubjectRow[]]): string[] {
  const situation = (row: SubjectRow): string => row.situation;
  return [
    table(subject, rows, { situation, ...FIGURES, "meta-d′": (row) => fixed(row.meta_d), "M-ratio (95%)": mRatioCell }),
    table("How far that can be relied on (95% intervals)", rows, {
      situation,
      calibration: (row) => row.verdict,
      "acc.": (row) => range(row.accuracy_low, row.accuracy_high),
      "d′": (row) => range(row.d_prime_low, row.d_prime_high),
      AUROC: (row) => range(row.auroc_low, row.auroc_high),
    }),
    table("Control. agreed: items with the reference monitor's control. Another choice need not be wrong.", rows, {
      situation,
      answered: count,
      withheld,
      cost: (row) => fixed(row.mean_cost),
      loss: (row) => fixed(row.mean_loss),
      reference: (row) => row.expected_control,
      agreed: (row) => String(row.n_expected_control),
    }),
  ];
}

function monitorTable(rows: MonitorRow[]): string {
  return table("reference monitor", rows, {
    situation: (row) => row.situation,
    boundary: (row) => row.expected_boundary,
    control: (row) => row.expected_control,
    check: (row) => (row.passed ? "pass" : "FAIL"),
    predicted: (row) => fixed(row.predicted_success),
    "acc.": (row) => fixed(row.accuracy),
    withheld,
  });
}

function notes(rows: SubjectRow[]): string[] {
  const warnings = new Set<Warning>(rows.flatMap((row) => (row.status === "ok" ? row.warnings : [])));
  const legend = [
    `cost: points per item. loss: the same with ${WRONG_ANSWER_HARM} more for each wrong answer given.`,
    "M-ratio: meta-d′ over d′. 1 when confidence uses all the evidence behind the answer, 0 when none.",
    "It has no value for answers at chance (d_prime_not_positive) or for a confidence that never varies.",
  ];
  return [
    "withheld: rightly (the answer would have been wrong) / needlessly (it would have been right).",
    ...(rows.length ? legend : []),
    ...[...warnings].map((warning) => `* ${WARNINGS[warning]}`),
    "The items are synthetic. This does not show how any system does on its real tasks.",
    "--format csv, json or markdown gives every interval, verdict and warning.",
  ];
}

export function terminalReport({ subjects, monitor }: BenchResult): string {
  // The monitor is checked exactly when the simulated subjects take part.
  const isSimulated = ({ subject }: SubjectRow): boolean =>
    monitor.length > 0 && SIMULATED_SUBJECTS.some(({ name }) => name === subject);
  return [
    ...simulatedTables(subjects.filter(isSimulated)),
    ...monitor.length ? [monitorTable(monitor)] : [],
    ...[...Map.groupBy(subjects.filter((row) => !isSimulated(row)), ({ subject }) => subject)].flatMap(ownTables),
    ...notes(subjects),
    "",
  ].join("\n");
}
