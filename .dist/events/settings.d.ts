import { z } from "zod";
import { type Episode } from "./schema.js";
declare const settable: z.ZodObject<{
    task_family: z.ZodOptional<z.ZodString>;
    decision_seam: z.ZodOptional<z.ZodString>;
    control: z.ZodOptional<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>;
    plain_control: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>>>;
    shadow_control: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        proceed: "proceed";
        retrieve: "retrieve";
        verify: "verify";
        ask_human: "ask_human";
        abstain: "abstain";
        defer: "defer";
        escalate: "escalate";
    }>>>>;
    prediction_source: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    knowledge_boundary: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        unknown: "unknown";
        inside: "inside";
        outside: "outside";
        conflicting: "conflicting";
        insufficient_evidence: "insufficient_evidence";
        monitor_dark: "monitor_dark";
    }>>>>;
    run_id: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    cycle: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    observed_at: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    task_id: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    trial: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    model: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    model_family: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    route: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    expected_cost: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodNumber>>>;
    actual_cost: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodNumber>>>;
    plain_cost: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodNumber>>>;
    currency: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    calls: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    plain_calls: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    steps: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    useful_steps: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    seconds: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodNumber>>>;
    input_tokens: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    output_tokens: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodInt>>>;
    ending: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodEnum<{
        done: "done";
        blocked: "blocked";
        needs_input: "needs_input";
        stopped: "stopped";
        crashed: "crashed";
    }>>>>;
    stop_reason: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    is_synthetic: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodBoolean>>>;
    monitor_version: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    config_hash: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodString>>>;
    tags: z.ZodOptional<z.ZodOptional<z.ZodNullable<z.ZodRecord<z.ZodString, z.ZodString>>>>;
}, z.core.$strict>;
/** Fields that `--set` gives to every episode of an import. A prediction is not among them: none is ever invented. */
export type Settings = Partial<Pick<Episode, keyof z.infer<typeof settable>>>;
/** The names of those fields that hold one value. */
export declare const SETTABLE_FIELDS: Exclude<keyof Settings, "tags">[];
/** An episode with the settings laid over it. It keeps its other tags. */
export declare function withSettings(episode: Episode, settings?: Settings): Episode;
/**
 * Reads the values of `--set`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.deepEqual(parseSettings(["model=007", "trial=2"]), { model: "007", trial: 2 });
 * assert.deepEqual(parseSettings(["tag.split=test"]), { tags: { split: "test" } });
 * ```
 */
export declare function parseSettings(pairs: string[]): Settings;
export {};
