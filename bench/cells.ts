/** The number in a cell, written with a decimal point or comma; NaN for anything else. */
export function numberIn(cell: string | null): number {
  return cell !== null && /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(cell) ? Number(cell.replace(",", ".")) : NaN;
}

/** A cell as a word that does not depend on letter case, or on writing 1 as 1.0. */
export function wordIn(cell: string): string {
  return Number.isNaN(numberIn(cell)) ? cell.toLowerCase() : String(numberIn(cell));
}
