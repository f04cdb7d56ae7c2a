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

/** Columns that the views put beside an episode's fields. No tag may be called so. */
export const VIEW_COLUMNS: string[] = `batch n_signals outcome outcome_source outcome_cycle outcome_refs y plain_outcome
  shadow_outcome signal_source kind p score slice_id labels answer_y is_answer n n_episodes verdict`.split(/\s+/);
