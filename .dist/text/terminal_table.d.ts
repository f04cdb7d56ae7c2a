/** A table no wider than `width`. Nothing is cut: what cannot fit side by side is printed one record at a time. */
export declare function terminalTable(columns: string[], rows: string[][], isNumeric: boolean[], width: number): string;
