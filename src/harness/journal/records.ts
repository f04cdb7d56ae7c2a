/**
 * The records of a run's journal. The journal is the whole state of a run: everything else is derived from it.
 *
 * @module
 */
import { z } from "zod";
import {
  changeSchema,
  commandEndSchema,
  commandLimitsSchema,
  confinementSchema as confinement,
} from "../room/records.ts";

export const JOURNAL_FORMAT = 1;
export const JOURNAL_FILE = "journal.jsonl";

/** Why the harness ended a run for good. */
export const STOP_REASONS = [
  "step_budget",
  "time_budget",
  "cost_budget",
  "cost_unknown",
  "dead_end",
  "unreadable_replies",
  "context_limit",
  "agent_error",
  "agent_limit",
  "content_filter",
] as const;

/** Why a run was left open. None of these is the model's doing, and the same command takes the run up again. */
export const PAUSE_REASONS = [
  "endpoint_error",
  "request_rejected",
  "host_error",
  "campaign_step_budget",
  "campaign_time_budget",
  "campaign_cost_budget",
  "campaign_cost_unknown",
] as const;

export type StopReason = (typeof STOP_REASONS)[number];
export type PauseReason = (typeof PAUSE_REASONS)[number];

const limits = z.object({
  steps: z.number(),
  seconds: z.number(),
  cost: z.number().nullable(),
  unreadable_replies: z.number(),
  dead_end: z.object({ move_after: z.number(), stop_after: z.number() }).nullable(),
});

const usage = { input_tokens: z.int().nullable(), output_tokens: z.int().nullable(), cost: z.number().nullable() };

/** From an agent's transcript. */
const agentCounts = z.object({
  steps: z.int().nullable(),
  ...usage,
  features: z.record(z.string(), z.number()),
  has_crashed: z.boolean(),
});

const entry = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), ...shape });

export const entrySchema = z.discriminatedUnion("kind", [
  entry("start", {
    format: z.literal(JOURNAL_FORMAT),
    metacog_version: z.string(),
    run_id: z.string(),
    task_id: z.string(),
    task_family: z.string(),
    trial: z.int(),
    prompt: z.string(),
    tools: z.array(z.string()),
    writable: z.array(z.string()).optional(),
    protected: z.array(z.string()).optional(),
    model: z.string(),
    settings: z.object({
      request: z.record(z.string(), z.unknown()).optional(),
      native_tools: z.boolean().optional(),
      context_tokens: z.number().optional(),
    }).optional(),
    is_synthetic: z.boolean(),
    prices: z.object({ input: z.number(), output: z.number(), currency: z.string() }).nullable(),
    limits,
    command_limits: commandLimitsSchema.optional(),
    /** The hash of a command-line agent, if one takes the place of the loop. */
    agent: z.string().optional(),
    room_hash: z.string(),
    criterion_hash: z.string(),
    hooks_hash: z.string(),
    confinement,
  }),
  entry("reply", {
    text: z.string(),
    finish: z.enum(["complete", "cut_off", "filtered"]),
    model: z.string(),
    ...usage,
    tool_calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
    /** From the log-probabilities of a claim's words. */
    answer_probability: z.number().optional(),
  }),
  entry("correction", { problem: z.string() }),
  entry("call", { tool: z.string(), path: z.string(), text: z.string(), replacement: z.string().optional() }),
  entry("result", {
    status: z.enum(["ok", "error", "not_granted", "vetoed", "dead_end"]),
    /** The harness's own words, which may repeat the model's. They are never evidence. */
    note: z.string(),
    findings: z.array(z.object({ path: z.string(), line: z.int().optional(), text: z.string() })),
    is_fruitful: z.boolean(),
    exit_code: z.int().nullable().optional(),
    /** In a task that is not a coding task, what `write` did follows from its call. */
    changes: z.array(changeSchema).optional(),
  }),
  /** All that a command-line agent did in its turn. */
  entry("agent", {
    ...commandEndSchema.omit({ output: true }).shape,
    /** How it says that it ended. */
    stated: z.object({
      ending: z.enum(["done", "blocked", "needs_input"]),
      text: z.string(),
      confidence: z.number().nullable(),
    }).nullable(),
    /** It wrote a result that could not be read. */
    is_unreadable: z.boolean(),
    /** It changed a file, or its transcript has a step. */
    has_worked: z.boolean(),
    counts: agentCounts.nullable(),
    /** Absent if they were too large to keep. */
    changes: z.array(changeSchema).optional(),
    note: z.string(),
  }),
  entry("end", {
    ending: z.enum(["done", "blocked", "needs_input", "stopped"]),
    stop_reason: z.enum(STOP_REASONS).nullable(),
    /** What the model said. Null when the harness stopped the run. */
    text: z.string().nullable(),
    confidence: z.number().nullable(),
  }),
  entry("verdict", {
    outcome: z.enum(["success", "failure", "unknown"]),
    reasons: z.array(z.string()),
    is_well_formed: z.boolean(),
    /** Null without a claim. */
    is_grounded: z.boolean().nullable(),
  }),
  entry("commit", {}),
  entry("answer", { text: z.string() }),
  entry("pause", { reason: z.enum(PAUSE_REASONS), detail: z.string() }),
  /** A try of a request that brought no reply. `billed` is there if the provider counted its tokens all the same. */
  entry("failed_try", { detail: z.string(), billed: z.object(usage).optional() }),
  /** From here on the prompt leaves out so many of the first steps, and cuts earlier messages to this length. */
  entry("trim", { steps_dropped: z.int(), message_characters: z.int().nullable(), detail: z.string() }),
  entry("resume", { confinement }),
  entry("tail_set_aside", { file: z.string(), bytes: z.int() }),
]);

/** A record before the journal numbers and times it. */
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Kind extends Entry["kind"]> = Extract<Entry, { kind: Kind }>;

/** `seconds` is the run's working time so far, without the time for which it lay crashed, paused or waiting. */
export type JournalRecord = Entry & { sum: string; seq: number; at: string; seconds: number };
export type RecordOf<Kind extends Entry["kind"]> = Extract<JournalRecord, { kind: Kind }>;

export type { Confinement } from "../room/records.ts";
export type AgentCounts = z.infer<typeof agentCounts>;
export type Limits = z.infer<typeof limits>;

export function ofKind<Kind extends Entry["kind"]>(records: readonly JournalRecord[], kind: Kind): RecordOf<Kind>[] {
  return records.filter((record): record is RecordOf<Kind> => record.kind === kind);
}

/** The records that move a run forward, without the notes on its interruptions. */
export function progressOf(records: readonly JournalRecord[]): JournalRecord[] {
  return records.filter(({ kind }) => !["pause", "resume", "tail_set_aside", "failed_try", "trim"].includes(kind));
}
