/**
 * The single definition of an event. Every string is a bounded id or label; no field holds prose.
 * An optional field may be left out or be null, which mean the same: unknown.
 *
 * @module
 */
import { z } from "zod";
import { EVENT_LIMITS } from "./limits.ts";

export const CONTROLS = ["proceed", "retrieve", "verify", "ask_human", "abstain", "defer", "escalate"] as const;
export const KNOWLEDGE_BOUNDARIES = [
  "inside",
  "outside",
  "conflicting",
  "insufficient_evidence",
  "monitor_dark",
  "unknown",
] as const;
export const SIGNAL_KINDS = ["probability", "rank", "feature"] as const;
export const ENDINGS = ["done", "blocked", "needs_input", "stopped", "crashed"] as const;
export const OUTCOMES = ["success", "failure", "mixed", "unknown"] as const;
export const OUTCOME_SOURCES = ["deterministic_checker", "gold_label", "state_transition", "human_decision"] as const;
export const OUTCOME_PATHS = ["actual", "plain", "shadow"] as const;

// Half of a surrogate pair is no character, and cannot be stored.
// deno-lint-ignore no-control-regex
const ONE_LINE = /^[^\u0000-\u001f\u007f-\u009f\ud800-\udfff]*$/u;
const text = (length: number): z.ZodString =>
  z.string().min(1).max(length).regex(ONE_LINE, "must be one line without control or broken characters");

const id = text(EVENT_LIMITS.idLength);
const label = text(EVENT_LIMITS.labelLength);
const probability = z.number().min(0).max(1);
const amount = z.number().min(0).max(EVENT_LIMITS.magnitude);
const count = z.int().min(0).max(EVENT_LIMITS.magnitude);
// RFC 3339, and what Python and `date` make of it: a space for the T, a zone without its colon.
const HOUR = "([01]\\d|2[0-3])";
const ZONED_TIME = new RegExp(
  `${z.regexes.date.source.slice(0, -1)}[T ]${HOUR}(:[0-5]\\d){2}(\\.\\d+)?(Z|[+-]${HOUR}(:?[0-5]\\d)?)$`,
);
const time = z.string().max(40).regex(ZONED_TIME, "must be a time with its zone, such as 2026-03-01T12:00:00Z")
  .meta({ format: "date-time" });
const control = z.enum(CONTROLS);
const refs = z.array(z.strictObject({ kind: label, id })).max(EVENT_LIMITS.refs);

const tags = z.record(z.string(), label).meta({
  maxProperties: EVENT_LIMITS.tags,
  // Checked by `validateEvent`, which can say more about a name than a pattern can.
  propertyNames: { type: "string", maxLength: EVENT_LIMITS.tagNameLength, pattern: "^[^\\d_\\s]\\S*$" },
});

const signalSchema = z.strictObject({
  source: label.describe("Who or what produced the value. Metrics are computed per source."),
  name: label,
  value: z.number(),
  kind: z.enum(SIGNAL_KINDS).describe("probability gets all metrics, rank only ranking metrics, feature none."),
  spread: amount.nullish().describe("Standard deviation over the repeats."),
  repeats: count.nullish(),
});

/** The fields of an episode, without the rules that span several of them. */
export const episodeFields = z.strictObject({
  type: z.literal("episode"),
  episode_id: id,
  task_family: label,
  decision_seam: label.describe("The point in the agent at which the decision is taken."),
  control: control.describe("What was really done."),
  plain_control: control.nullish().describe("What the path without the monitor would have done."),
  shadow_control: control.nullish().describe("What the monitor under test would have done."),
  predicted_success: probability.nullish(),
  predicted_error: probability.nullish(),
  prediction_source: label.nullish(),
  signals: z.array(signalSchema).max(EVENT_LIMITS.signals).nullish(),
  knowledge_boundary: z.enum(KNOWLEDGE_BOUNDARIES).nullish(),
  run_id: id.nullish(),
  cycle: count.nullish(),
  observed_at: time.nullish(),
  recorded_at: time.nullish().describe("Stands in for observed_at. A repeat of the episode may differ in it."),
  task_id: id.nullish().describe("Repeats of one task share it."),
  trial: count.nullish(),
  refs: refs.nullish(),
  model: label.nullish(),
  model_family: label.nullish().describe("Overrides the family derived from the model's name."),
  route: label.nullish(),
  expected_cost: amount.nullish(),
  actual_cost: amount.nullish(),
  plain_cost: amount.nullish(),
  currency: label.nullish(),
  calls: count.nullish(),
  plain_calls: count.nullish(),
  steps: count.nullish(),
  useful_steps: count.nullish(),
  seconds: amount.nullish(),
  input_tokens: count.nullish(),
  output_tokens: count.nullish(),
  ending: z.enum(ENDINGS).nullish().describe("How an agent run ended. done means that it claimed completion."),
  stop_reason: label.nullish(),
  is_synthetic: z.boolean().nullish(),
  monitor_version: label.nullish(),
  config_hash: label.nullish(),
  tags: tags.nullish().describe("Your own labels. A name is a letter, then letters, digits and underscores."),
});

const outcomeFields = z.strictObject({
  type: z.literal("outcome"),
  episode_id: id,
  outcome: z.enum(OUTCOMES),
  outcome_source: z.enum(OUTCOME_SOURCES).nullish().describe("Required unless the outcome is unknown."),
  outcome_cycle: count.nullish().describe("The highest wins, then the latest appended."),
  outcome_refs: refs.nullish(),
  outcome_path: z.enum(OUTCOME_PATHS).nullish().describe("The path that was run to get it; actual by default."),
});

const signalEventFields = z.strictObject({ type: z.literal("signal"), episode_id: id, ...signalSchema.shape });

export type Episode = z.infer<typeof episodeFields>;
export type Outcome = z.infer<typeof outcomeFields>;
export type Signal = z.infer<typeof signalSchema>;
/** A signal that arrives apart from its episode. */
export type SignalEvent = z.infer<typeof signalEventFields>;
export type Event = Episode | Outcome | SignalEvent;
export type Ref = z.infer<typeof refs>[number];
export type Control = (typeof CONTROLS)[number];
export type KnowledgeBoundary = (typeof KNOWLEDGE_BOUNDARIES)[number];

/** Field by field. `validateEvent` adds the rules that span fields. */
export const eventSchema = z.discriminatedUnion("type", [episodeFields, outcomeFields, signalEventFields]);

/** The JSON Schema of one line. */
export function eventJsonSchema(): Record<string, unknown> {
  return { title: "metacog event", ...z.toJSONSchema(eventSchema) };
}
