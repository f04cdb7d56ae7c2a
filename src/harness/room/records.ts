/**
 * What a journal says about a run's room: how it was confined, and what changed in it.
 *
 * @module
 */
import { z } from "zod";

export const CONFINEMENTS = ["bubblewrap", "deno_permissions", "vm"] as const;

export const confinementSchema = z.object({
  kind: z.enum(CONFINEMENTS),
  /** What the probe tried from inside, and whether it was refused. */
  refused: z.record(z.string(), z.boolean()),
  /** What the probe saw from inside a virtual machine. */
  guest: z.object({
    kernel: z.string(),
    accelerator: z.enum(["kvm", "emulation"]),
    interfaces: z.array(z.string()),
    has_landlock: z.boolean(),
    has_seccomp: z.boolean(),
  }).optional(),
  note: z.string().optional(),
});

export const commandLimitsSchema = z.strictObject({
  seconds: z.number().positive().default(60),
  memory_mb: z.int().min(16).max(2 ** 20).default(2048),
  processes: z.int().min(8).max(4000).default(512),
  output_characters: z.int().min(100).max(10 ** 6).default(8000),
});

/** The contents are kept beside the journal, under their hash. A file that was deleted has none. */
export const changeSchema = z.object({
  path: z.string(),
  content: z.object({
    sha256: z.string().regex(/^[0-9a-f]{64}$/),
    is_executable: z.boolean(),
    modified_ms: z.number(),
  }).nullable(),
});

/** How a confined command ended. `exit_code` is null when a limit ended it. */
export const commandEndSchema = z.object({
  exit_code: z.int().nullable(),
  exceeded: z.enum(["time", "memory", "processes", "output"]).nullable(),
  /** The start and end of what it printed. */
  output: z.string(),
});

export type Confinement = z.infer<typeof confinementSchema>;
export type CommandLimits = z.infer<typeof commandLimitsSchema>;
export type Change = z.infer<typeof changeSchema>;
export type CommandEnd = z.infer<typeof commandEndSchema>;
