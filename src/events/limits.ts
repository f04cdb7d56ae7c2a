/** Bounds on one event. They keep prose out of the store and every row small. */
export const EVENT_LIMITS = {
  idLength: 256,
  labelLength: 128,
  signals: 64,
  refs: 32,
  tags: 32,
  tagNameLength: 64,
  lineBytes: 262_144,
  /** Costs, times and counts stay below this, so that sums of them are exact. */
  magnitude: 1e12,
} as const;
