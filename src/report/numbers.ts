/**
 * Figures for reading. The CSV files keep full precision.
 *
 * @module
 */

export { counted } from "../text/words.ts";

export type Figure = number | null;
export type Formatter = (value: Figure) => string;

export const UNDEFINED = "–";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const SIGNIFICANT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

function formatter(format: (value: number) => string): Formatter {
  return (value) => (value === null ? UNDEFINED : format(value).replace(/^-(?=[0.]*$)/, "").replace("-", "−"));
}

export const count: Formatter = formatter(WHOLE.format);
export const twoPlaces: Formatter = formatter((value) => value.toFixed(2));
export const threePlaces: Formatter = formatter((value) => value.toFixed(3));
/** Costs and rates, which can have any size. */
export const amount: Formatter = formatter(SIGNIFICANT.format);

/** Only none reads 0%, and only all reads 100%. */
export const percent: Formatter = formatter((share) => {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${(share * 100).toFixed(Number.isInteger(share) ? 0 : 1)}%`;
});

/** A setting is shown as it was given. */
export const exactPercent = (share: number): string => `${Number((share * 100).toPrecision(12))}%`;

/** For a glance: "38%", but "4.2%" below a tenth. */
export const roughPercent: Formatter = formatter((share) =>
  share < 0.0995 || share > 0.99 ? percent(share) : `${Math.round(share * 100)}%`
);

/** Bounds on a share, rounded outwards: one just above the target must not read as the target. */
export function roughBounds(low: number, high: number): string {
  const scale = (share: number): number => (share < 0.1 || share > 0.99 ? 1000 : 100);
  const down = Math.floor(low * scale(low) + 1e-9) / scale(low);
  return range(roughPercent, down, Math.ceil(high * scale(high) - 1e-9) / scale(high));
}

/** An estimate of a count, rounded up to two digits. */
export function roughCount(n: number): string {
  const unit = 10 ** Math.max(0, String(Math.ceil(n)).length - 2);
  return count(Math.ceil(n / unit) * unit);
}

/**
 * A threshold in the fewest digits, three or more, that keep the same episodes. Plain rounding would move the cut,
 * since token probabilities crowd just below 1.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(shortThreshold(0.964285714286, 0.96), "0.964");
 * assert.equal(shortThreshold(0.999861260333, 0.99985), "0.99986");
 * ```
 *
 * @param below The highest score that the threshold leaves out.
 */
export function shortThreshold(threshold: number, below: Figure = null): string {
  for (let digits = 3; digits < 16; digits++) {
    const options = { maximumSignificantDigits: digits, roundingMode: "floor", useGrouping: false } as const;
    const short = threshold.toLocaleString("en-US", options);
    if (Number(short) > (below ?? -Infinity)) return short;
  }
  return String(threshold);
}

/** A difference of two shares, with its sign. */
export const points: Formatter = formatter((share) => `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`);

/** "0.61 to 0.72", or nothing when an end is undefined. */
export function range(format: Formatter, low: Figure, high: Figure): string {
  return low === null || high === null ? "" : `${format(low)} to ${format(high)}`;
}
