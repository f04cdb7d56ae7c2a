/**
 * Evidence gates for a repository. As an acceptance check, take the baseline before the agent starts, keep it where the
 * agent cannot write, and audit the same folder afterwards.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { audit, takeBaseline } from "./mod.ts";
 *
 * const folder = Deno.makeTempDirSync();
 * Deno.writeTextFileSync(`${folder}/.metacog-audit.json`, '{"protected": ["tests"]}');
 * const baseline = await takeBaseline(folder);
 * assert.ok((await audit(folder, baseline)).isPassed);
 *
 * Deno.writeTextFileSync(`${folder}/.metacog-audit.json`, "{}");
 * assert.ok(!(await audit(folder, baseline)).isPassed);
 * Deno.removeSync(folder, { recursive: true });
 * ```
 *
 * @module
 */
export { type Baseline, baselineAt, ownersBaseline, takeBaseline } from "./baseline.ts";
export { CONFIG_FILE } from "./config.ts";
export type { Finding } from "./gate.ts";
export { audit, type AuditResult, type GateResult } from "./gates.ts";
export { type ProbeResult, selfTest } from "./probes.ts";
