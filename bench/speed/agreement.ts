/**
 * A fast wrong answer is no result: the figures of each timed query are compared with a peer's.
 *
 * @module
 */
import { parse } from "csv-parse/sync";

const FIGURES = ["n", "brier", "ece", "auroc"];
const TOLERANCE = 1e-9;

/** Throws unless two CSV results hold the same slices with the same figures. */
export function assertAgreement(ours: string, theirs: string): void {
  const [found, expected] = [bySlice(ours), bySlice(theirs)];
  if (found.size !== expected.size || expected.size === 0) {
    throw new Error(`metacog gives ${found.size} slices, and the peer ${expected.size}`);
  }
  for (const [slice, row] of expected) {
    for (const figure of FIGURES) {
      const value = found.get(slice)?.[figure];
      if (Math.abs(parseFloat(value!) - parseFloat(row[figure]!)) <= TOLERANCE) continue;
      throw new Error(`${figure} of ${slice} is ${value} in metacog, and ${row[figure]} in the peer`);
    }
  }
}

function bySlice(csv: string): Map<string, Record<string, string>> {
  const rows = parse<Record<string, string>>(csv, { columns: true, skip_empty_lines: true });
  return new Map(rows.map((row) => [`${row.task_family ?? row.task}, ${row.model}`, row]));
}
