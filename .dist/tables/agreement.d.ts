/**
 * A query for the rank signal `agreement`: the share of the other answered repeats of a task, by the same model and
 * route, that gave the same answer. It is a late signal, so that further repeats can change it.
 *
 * @param fields SQL for the fields of an episode, over `rows`.
 * @param answer SQL for its answer, without case and spacing.
 */
export declare function agreementSignals(rows: string, fields: Record<string, string>, answer: string): string;
