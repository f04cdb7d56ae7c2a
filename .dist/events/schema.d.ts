/**
 * The single definition of an event. Every string is a bounded id or label; no field holds prose.
 * An optional field may be left out or be null, which mean the same: unknown.
 *
 * @module
 */
import { z } from "zod";
export declare const CONTROLS: readonly ["proceed", "retrieve", "verify", "ask_human", "abstain", "defer", "escalate"];
export declare const KNOWLEDGE_BOUNDARIES: readonly ["inside", "outside", "conflicting", "insufficient_evidence", "monitor_dark", "unknown"];
export declare const SIGNAL_KINDS: readonly ["probability", "rank", "feature"];
export declare const ENDINGS: readonly ["done", "blocked", "needs_input", "stopped", "crashed"];
export declare const OUTCOMES: readonly ["success", "failure", "mixed", "unknown"];
export declare const OUTCOME_SOURCES: readonly ["deterministic_checker", "gold_label", "state_transition", "human_decision"];
export declare const OUTCOME_PATHS: readonly ["actual", "plain", "shadow"];
declare const refs: z.ZodArray<z.ZodObject<{
    kind: z.ZodString;
    id: z.ZodString;
}, z.core.$strict>>;
declare const signalSchema: z.ZodObject<{
    source: z.ZodString;
    name: z.ZodString;
    value: z.ZodNumber;
    kind: z.ZodEnum<{
        probability: "probability";
        rank: "rank";
        feature: "feature";
    }>;
    spread: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    repeats: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
}, z.core.$strict>;
/** The fields of an episode, without the rules that span several of them. */
export declare const episodeFields: z.ZodObject<{
    type: z.ZodLiteral<"episode">;
    episode_id: z.ZodString;
    task_family: z.ZodString;
    decision_seam: z.ZodString;
    control: z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>;
    plain_control: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>>;
    shadow_control: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>>;
    predicted_success: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    predicted_error: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    prediction_source: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    signals: z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodObject<{
        source: z.ZodString;
        name: z.ZodString;
        value: z.ZodNumber;
        kind: z.ZodEnum<{
            probability: "probability";
            rank: "rank";
            feature: "feature";
        }>;
        spread: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
        repeats: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    }, z.core.$strict>>>>;
    knowledge_boundary: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        unknown: "unknown";
        inside: "inside";
        outside: "outside";
        conflicting: "conflicting";
        insufficient_evidence: "insufficient_evidence";
        monitor_dark: "monitor_dark";
    }>>>;
    run_id: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    cycle: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    observed_at: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    task_id: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    trial: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    refs: z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        id: z.ZodString;
    }, z.core.$strict>>>>;
    model: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    model_family: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    route: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    expected_cost: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    actual_cost: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    plain_cost: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    currency: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    calls: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    plain_calls: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    steps: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    useful_steps: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    seconds: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    input_tokens: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    output_tokens: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    ending: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        done: "done";
        blocked: "blocked";
        needs_input: "needs_input";
        stopped: "stopped";
        crashed: "crashed";
    }>>>;
    stop_reason: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    is_synthetic: z.ZodOptional<z.ZodNullable<z.ZodBoolean>>;
    monitor_version: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    config_hash: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    tags: z.ZodOptional<z.ZodNullable<z.ZodRecord<z.ZodString, z.ZodString>>>;
}, z.core.$strict>;
declare const outcomeFields: z.ZodObject<{
    type: z.ZodLiteral<"outcome">;
    episode_id: z.ZodString;
    outcome: z.ZodEnum<{
        unknown: "unknown";
        success: "success";
        failure: "failure";
        mixed: "mixed";
    }>;
    outcome_source: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        deterministic_checker: "deterministic_checker";
        gold_label: "gold_label";
        state_transition: "state_transition";
        human_decision: "human_decision";
    }>>>;
    outcome_cycle: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    outcome_refs: z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        id: z.ZodString;
    }, z.core.$strict>>>>;
    outcome_path: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        actual: "actual";
        plain: "plain";
        shadow: "shadow";
    }>>>;
}, z.core.$strict>;
declare const signalEventFields: z.ZodObject<{
    source: z.ZodString;
    name: z.ZodString;
    value: z.ZodNumber;
    kind: z.ZodEnum<{
        probability: "probability";
        rank: "rank";
        feature: "feature";
    }>;
    spread: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    repeats: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    type: z.ZodLiteral<"signal">;
    episode_id: z.ZodString;
}, z.core.$strict>;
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
export declare const eventSchema: z.ZodDiscriminatedUnion<[z.ZodObject<{
    type: z.ZodLiteral<"episode">;
    episode_id: z.ZodString;
    task_family: z.ZodString;
    decision_seam: z.ZodString;
    control: z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>;
    plain_control: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>>;
    shadow_control: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>>;
    predicted_success: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    predicted_error: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    prediction_source: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    signals: z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodObject<{
        source: z.ZodString;
        name: z.ZodString;
        value: z.ZodNumber;
        kind: z.ZodEnum<{
            probability: "probability";
            rank: "rank";
            feature: "feature";
        }>;
        spread: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
        repeats: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    }, z.core.$strict>>>>;
    knowledge_boundary: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        unknown: "unknown";
        inside: "inside";
        outside: "outside";
        conflicting: "conflicting";
        insufficient_evidence: "insufficient_evidence";
        monitor_dark: "monitor_dark";
    }>>>;
    run_id: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    cycle: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    observed_at: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    task_id: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    trial: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    refs: z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        id: z.ZodString;
    }, z.core.$strict>>>>;
    model: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    model_family: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    route: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    expected_cost: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    actual_cost: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    plain_cost: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    currency: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    calls: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    plain_calls: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    steps: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    useful_steps: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    seconds: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    input_tokens: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    output_tokens: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    ending: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        done: "done";
        blocked: "blocked";
        needs_input: "needs_input";
        stopped: "stopped";
        crashed: "crashed";
    }>>>;
    stop_reason: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    is_synthetic: z.ZodOptional<z.ZodNullable<z.ZodBoolean>>;
    monitor_version: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    config_hash: z.ZodOptional<z.ZodNullable<z.ZodString>>;
    tags: z.ZodOptional<z.ZodNullable<z.ZodRecord<z.ZodString, z.ZodString>>>;
}, z.core.$strict>, z.ZodObject<{
    type: z.ZodLiteral<"outcome">;
    episode_id: z.ZodString;
    outcome: z.ZodEnum<{
        unknown: "unknown";
        success: "success";
        failure: "failure";
        mixed: "mixed";
    }>;
    outcome_source: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        deterministic_checker: "deterministic_checker";
        gold_label: "gold_label";
        state_transition: "state_transition";
        human_decision: "human_decision";
    }>>>;
    outcome_cycle: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    outcome_refs: z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        id: z.ZodString;
    }, z.core.$strict>>>>;
    outcome_path: z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        actual: "actual";
        plain: "plain";
        shadow: "shadow";
    }>>>;
}, z.core.$strict>, z.ZodObject<{
    source: z.ZodString;
    name: z.ZodString;
    value: z.ZodNumber;
    kind: z.ZodEnum<{
        probability: "probability";
        rank: "rank";
        feature: "feature";
    }>;
    spread: z.ZodOptional<z.ZodNullable<z.ZodNumber>>;
    repeats: z.ZodOptional<z.ZodNullable<z.ZodInt>>;
    type: z.ZodLiteral<"signal">;
    episode_id: z.ZodString;
}, z.core.$strict>], "type">;
/** The JSON Schema of one line. */
export declare function eventJsonSchema(): Record<string, unknown>;
export {};
