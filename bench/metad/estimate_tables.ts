import { InputError, shown } from "../../src/errors.ts";
import { type Table, toTable } from "../../src/text/formats.ts";
import type { BootstrapOptions } from "./bootstrap.ts";
import { estimateMetaD, METAD_WARNINGS } from "./estimate.ts";
import type { LabelledCounts } from "./read_counts.ts";

/** A row for each table, after its labels, and a note for each kind of warning. A table's own padding wins. */
export function estimateTables(
  tables: LabelledCounts[],
  labelNames: string[],
  options: BootstrapOptions & { padding?: number },
): { table: Table; notes: string[] } {
  const estimates = tables.map((table) =>
    estimateMetaD(table, { ...options, padding: table.padding ?? options.padding })
  );
  const figures = toTable(estimates);
  const columns = [...labelNames, ...figures.columns];
  const repeated = columns.find((name, index) => columns.indexOf(name) < index);
  if (repeated !== undefined) {
    throw new InputError(
      `the output would have two columns named ${shown(repeated)}`,
      "Rename the column given to --by.",
    );
  }
  const notes = Object.entries(METAD_WARNINGS).flatMap(([warning, meaning]) => {
    const affected = estimates.filter(({ warnings }) => warnings.some((found) => found === warning)).length;
    return affected ? [`${warning}, in ${affected} of ${tables.length}: ${meaning}`] : [];
  });
  return { table: { columns, rows: figures.rows.map((row, index) => [...tables[index]!.labels, ...row]) }, notes };
}
