/**
 * Findings in plain sentences, produced by rules, worst first.
 *
 * @module
 */
import { type Block, strong, SYNTHETIC, tag, text } from "../document.ts";
import { counted } from "../numbers.ts";
import { agentKey, mostRepeats, type Results, type Subject } from "../rows.ts";
import { agentRules, healthRules, REPEAT_RULES } from "./agent_rules.ts";
import { BENEFIT_RULES, bothWays, comparisonRules, thresholdRules } from "./decision_rules.ts";
import { apply, type Finding, type Level, LEVELS, type Scope } from "./rule.ts";
import { SIGNAL_RULES } from "./signal_rules.ts";

const LABELS: Record<Level, string> = { problem: "Problem", open: "Open", neutral: "Note", good: "Good" };

/** Every finding about the results, after any given ones of the same level. Real data comes before synthetic. */
export function findingsOf(results: Results, target: number, scope: Scope, given: Finding[] = []): Finding[] {
  const { metrics_by_model: slices, intervention_benefit: benefits, signal_comparisons: comparisons } = results;
  const withSignal = new Set(slices.filter(({ n }) => n > 0).map(agentKey));
  const repeats = mostRepeats(results.pass_k);
  const cases = (rows: Subject[]): [number, string] => [rows.length, scope === "family" ? "model" : "case"];
  const rank = (finding: Finding): number => 2 * LEVELS.indexOf(finding.level) + Number(finding.isSynthetic);
  return [
    ...given,
    ...apply(benefits, scope, BENEFIT_RULES, [benefits.length, "task family", "task families"]),
    ...apply(
      results.agent_reliability,
      scope,
      agentRules(target, (row) => withSignal.has(agentKey(row))),
      cases(results.agent_reliability),
    ),
    ...apply(slices, scope, SIGNAL_RULES),
    ...apply(results.thresholds, scope, thresholdRules(target, results)),
    ...apply(repeats, scope, REPEAT_RULES, cases(repeats)),
    ...apply(bothWays(comparisons), scope, comparisonRules(slices), [comparisons.length, "comparison"]),
    ...apply(results.monitor_health, scope, healthRules(results.monitor_health), [
      results.monitor_health.length,
      "case",
    ]),
  ].sort((a, b) => rank(a) - rank(b));
}

/** The first `most` findings that matter, and the others in a fold that says how many problems it holds. */
export function findingBlocks(findings: Finding[], most: number): Block[] {
  const major = findings.filter((finding) => !finding.isMinor);
  const shown = findings.length <= most || !major.length ? findings.slice(0, most) : major.slice(0, most);
  const rest = findings.filter((finding) => !shown.includes(finding));
  if (!rest.length) return shown.length ? [listOf(shown)] : [];
  const problems = rest.filter(({ level }) => level === "problem").length;
  const summary = counted(rest.length, "more finding") + (problems ? `, with ${counted(problems, "problem")}` : "");
  return [listOf(shown), { kind: "fold", summary, blocks: [listOf(rest)] }];
}

function listOf(findings: Finding[]): Block {
  return {
    kind: "findings",
    items: findings.map((finding) => ({
      label: tag(LABELS[finding.level], finding.level),
      claim: text`${finding.isSynthetic && [SYNTHETIC, " "]}${strong(finding.headline)}${
        finding.extent.length > 0 && [" ", ...finding.extent]
      }`,
      evidence: finding.evidence,
    })),
  };
}
