/** Bounds on one event. They keep prose out of the store and every row small. */
export declare const EVENT_LIMITS: {
    readonly idLength: 256;
    readonly labelLength: 128;
    readonly signals: 64;
    readonly refs: 32;
    readonly tags: 32;
    readonly tagNameLength: 64;
    readonly lineBytes: 262144;
    /** Costs, times and counts stay below this, so that sums of them are exact. */
    readonly magnitude: 1000000000000;
};
/** Columns that the views put beside an episode's fields. No tag may be called so. */
export declare const VIEW_COLUMNS: string[];
