import { drawNormal, seededRandom } from "../../bench/random.ts";
import { episodeRow } from "../../src/store/columns.ts";
import { append, appendEvents } from "../../src/store/mod.ts";
import { writeParquet } from "../../src/store/staged.ts";
import { episode, outcome } from "../support.ts";

/** The full simulations run 200 seeds and print their figures. */
export const IS_FULL = Deno.env.has("SHOW_SIMULATIONS");
export const show = (...figures) => IS_FULL && console.log(...figures);

export const add = (store, events, options = {}) => appendEvents(store, events, { source: "test", ...options });
export const sigmoid = (x) => 1 / (1 + Math.exp(-x));
export const feature = (name, value) => ({ source: "log", name, value, kind: "feature" });

/**
 * Runs whose true log-odds are `skill`. The stated confidence is far too high, long runs fail more often, and `noise`
 * says nothing. `fields(index)` is laid over each episode, and its `unresolved` leaves the outcome out.
 */
export function runs(count, prefix, fields = () => ({})) {
  const random = seededRandom(prefix);
  return Array.from({ length: count }, (_, index) => {
    const [told, length] = [1.5 * drawNormal(random), drawNormal(random)];
    const { unresolved, ...own } = fields(index);
    const id = `${prefix}-${index}`;
    const event = episode(id, {
      model: "m",
      task_id: id,
      predicted_success: sigmoid(3 + told),
      prediction_source: "stated",
      output_tokens: Math.round(Math.exp(7 + length)),
      signals: [feature("noise", drawNormal(random))],
      ...own,
    });
    const result = random() < sigmoid(told - length) ? "success" : "failure";
    return unresolved ? [event] : [event, outcome(id, result)];
  }).flat();
}

/** Stores many simulated episodes quickly. `rows` is a query, and `columns` gives expressions over it. */
export function addRows(store, rows, columns) {
  const fixed = { decision_seam: "'answer'", control: "'proceed'", outcome_source: "'gold_label'" };
  return append(store, { source: "test" }, async (db, dir) => ({
    episodes: await writeParquet(
      db,
      `${dir}/rows.parquet`,
      `select ${episodeRow({ ...fixed, ...columns })} from (${rows})`,
    ),
    locate: () => Promise.resolve([]),
    conflictAdvice: "",
  }));
}

/** A seeded uniform number in SQL, and a normal one. */
export const uniform = (...parts) => `((hash(concat_ws(':', ${parts})) >> 11) + 0.5) / pow(2, 53)`;
export const normal = (...parts) =>
  `(sqrt(-2 * ln(${uniform(...parts, 1)})) * cos(2 * pi() * ${uniform(...parts, 2)}))`;
