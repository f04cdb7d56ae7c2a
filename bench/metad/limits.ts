/** Within these, every rate stays in the range where the normal quantile is accurate. */
export const METAD_LIMITS = { levels: 100, count: 1e7, smallestPadding: 0.001, largestPadding: 100 } as const;

export const PADDING_RANGE = `0, or from ${METAD_LIMITS.smallestPadding} to ${METAD_LIMITS.largestPadding}`;

export function isAllowedPadding(padding: number): boolean {
  return padding === 0 || (padding >= METAD_LIMITS.smallestPadding && padding <= METAD_LIMITS.largestPadding);
}
