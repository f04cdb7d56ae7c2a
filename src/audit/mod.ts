/**
 * Checks the evidence in a repository. To judge an agent, take the baseline before it starts, keep that where the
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
export type { Finding } from "./check.ts";
export { audit, type AuditResult, type CheckResult } from "./checks.ts";
export { type ProbeResult, selfTest } from "./probes.ts";
