/**
 * The log of Joni's own supervisor. Its episodes keep their own task families, since they describe decisions that the
 * journal gives too. Its outcomes are held to our rules, which several of them fail.
 *
 * @module
 */
import { z } from "zod";
import { EVENT_LIMITS } from "../../events/limits.ts";
import { CONTROLS, KNOWLEDGE_BOUNDARIES, OUTCOMES, type Ref } from "../../events/schema.ts";
import type { Note } from "../../text/notes.ts";
import { amount } from "../fields.ts";
import { count, readLog, share } from "./checkout.ts";
import { asLabel, type Decision, features, keyOf } from "./decision.ts";
import type { Layer9 } from "./layer9.ts";

const OUTCOME_SOURCES = {
  deterministic_checker: "deterministic_checker",
  existing_test: "deterministic_checker",
  ci_result: "deterministic_checker",
  reproducible_tool: "deterministic_checker",
  gold_label: "gold_label",
  later_layer9_status: "state_transition",
  pr_outcome: "state_transition",
  human_decision: "human_decision",
} as const;

const label = z.string().min(1).transform(asLabel);
const optionalLabel = z.string().nullish().transform((name) => (name ? asLabel(name) : undefined));
const refs = z.array(z.string().transform(toRef)).max(EVENT_LIMITS.refs).default([]);
const common = {
  monitor_version: z.string().refine(
    (version) => version === "metacog-v1",
    "must be metacog-v1, the only version that this metacog reads",
  ).default("metacog-v1"),
  episode_id: z.string(),
};

const episodeSchema = z.object({
  kind: z.literal("episode"),
  ...common,
  task_family: label,
  decision_seam: label,
  cycle: count.nullish(),
  subject_refs: refs,
  signals: z.record(z.string(), z.number()).default({}),
  predicted_success: share.nullish(),
  confidence_source: optionalLabel,
  knowledge_boundary: z.enum(KNOWLEDGE_BOUNDARIES).nullish(),
  selected_control: z.enum(CONTROLS),
  plain_control: z.enum(CONTROLS).nullish(),
  expected_cost: amount,
  actual_cost: amount,
  route: optionalLabel,
  model_or_tool: optionalLabel,
  configuration_hash: optionalLabel,
});

const outcomeSchema = z.object({
  kind: z.literal("outcome"),
  ...common,
  outcome: z.enum(OUTCOMES),
  outcome_source: z.enum(Object.keys(OUTCOME_SOURCES) as (keyof typeof OUTCOME_SOURCES)[]),
  outcome_cycle: count.nullish(),
  outcome_refs: refs,
});

type LoggedEpisode = z.output<typeof episodeSchema>;
type LoggedOutcome = z.output<typeof outcomeSchema>;

export async function readSupervisorLog(
  path: string | undefined,
  layer9: Layer9 | undefined,
  note: Note,
): Promise<Decision[]> {
  const decisions = new Map<string, Decision>();
  const latest = new Map<string, Decision>();
  const refusals: string[] = [];
  for (const record of await readLog(path, z.discriminatedUnion("kind", [episodeSchema, outcomeSchema]))) {
    if (record.kind === "episode") {
      const key = keyOf("supervisor", record);
      latest.set(record.episode_id, decisions.getOrInsert(key, { key, episode: episodeOf(record), results: [] }));
      continue;
    }
    const decision = latest.get(record.episode_id);
    const refusal = decision ? whyNoOutcome(record, decision.episode, layer9) : "its episode is not in the log";
    if (refusal) refusals.push(refusal);
    else addResult(decision!, record);
  }
  for (const [reason, { length }] of Map.groupBy(refusals, (reason) => reason)) {
    note(`Joni's supervisor: ${length} of its outcomes left out, because ${reason}.`);
  }
  return [...decisions.values()];
}

function episodeOf(record: LoggedEpisode): Decision["episode"] {
  const { task_family, decision_seam, cycle, knowledge_boundary, plain_control, expected_cost, actual_cost } = record;
  const signals = Object.entries(record.signals).map(([name, value]) => [asLabel(name), value] as const);
  return {
    ...{ task_family, decision_seam, cycle, knowledge_boundary, plain_control, expected_cost, actual_cost },
    control: record.selected_control,
    ...(record.predicted_success != null &&
      { predicted_success: record.predicted_success, prediction_source: record.confidence_source ?? "supervisor" }),
    signals: features("supervisor", Object.fromEntries(signals.sort(([a], [b]) => (a < b ? -1 : 1)))),
    refs: record.subject_refs,
    model: record.model_or_tool,
    route: record.route,
    currency: (expected_cost ?? actual_cost) == null ? undefined : "EUR",
    monitor_version: record.monitor_version,
    config_hash: record.configuration_hash,
  };
}

function whyNoOutcome(logged: LoggedOutcome, episode: Decision["episode"], layer9?: Layer9): string | undefined {
  if (logged.outcome_source !== "later_layer9_status" && logged.outcome_source !== "pr_outcome") return;
  const subject = layer9?.creationOf.get(episode.refs?.[0]?.id ?? "");
  switch (episode.task_family) {
    case "conflict_gate": {
      const isRuled = logged.outcome === "success" || subject?.results[0]?.outcome === "failure";
      return isRuled ? undefined : "a conflict that merely aged is no failure";
    }
    case "doktores_coherence":
      return logged.outcome === "success" ? "a promotion that the verdict caused is no success" : undefined;
    case "doktores_literature":
      return "matching a module's name does not trace a commission";
    case "method_gate": {
      const isLater = (logged.outcome_cycle ?? Infinity) > (episode.cycle ?? -1);
      return isLater ? undefined : "the method was already settled when its signals were read";
    }
  }
}

function addResult({ results }: Decision, logged: LoggedOutcome): void {
  // In Joni's log the last outcome wins, and in the store the highest cycle does.
  const cycles = [logged.outcome_cycle, results.at(-1)?.outcome_cycle].filter((cycle) => cycle != null);
  results.push({
    outcome: logged.outcome,
    outcome_source: OUTCOME_SOURCES[logged.outcome_source],
    outcome_cycle: cycles.length > 0 ? Math.max(...cycles) : undefined,
    outcome_refs: logged.outcome_refs,
  });
}

function toRef(text: string): Ref {
  const [, kind = "other", id = text] = /^([a-z_]{1,32}):(.+)$/.exec(text) ?? [];
  return { kind, id: asLabel(id) };
}
