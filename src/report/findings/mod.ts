/**
 * Findings in plain sentences, produced by rules, worst first.
 *
 * @module
 */
import { type Block, folded, strong, SYNTHETIC, tag, text } from "../document.ts";
import { counted } from "../numbers.ts";
import { agentKey, fittedTest, mostRepeats, type Results, sliceKey } from "../rows.ts";
import {
  claimRules,
  darkRules,
  healthRules,
  REPEAT_RULES,
  sampledIn,
  successRules,
  unresolvedRules,
} from "./agent_rules.ts";
import { BENEFIT_RULES, bothWays, comparisonRules, thresholdRules } from "./decision_rules.ts";
import { pooledIn } from "./pooled.ts";
import { apply, type Finding, type Level, LEVELS } from "./rule.ts";
import { DRIFT_RULES, fittedRules, signalRules } from "./signal_rules.ts";

const LABELS: Record<Level, string> = { problem: "Problem", open: "Open", neutral: "Note", good: "Good" };
const OPEN_FINDINGS = 9;
/** A finding with no more cases than this shows them at once. */
const OPEN_CASES = 2;

/** Every finding about the results, after any given ones of the same level. Real data comes before synthetic. */
export function findingsOf(results: Results, target: number, given: Finding[] = []): Finding[] {
  const { intervention_benefit: benefits, signal_comparisons: comparisons, agent_reliability: agents } = results;
  const [isFitted, pooled] = [fittedTest(results), pooledIn(results)];
  const logged = results.metrics_by_model.filter((row) => !isFitted(row));
  const withSignal = new Set(logged.filter(({ n }) => n > 0).map(agentKey));
  // The signal rules speak of the others' success rates.
  const unscored = agents.filter((row) => !withSignal.has(agentKey(row)));
  const lacking = withSignal.size ? " without a confidence" : "";
  const sampled = sampledIn(results);
  const repeats = mostRepeats(results.pass_k);
  const alarms = [...Map.groupBy(results.drift, sliceKey).values()]
    .map((periods) => periods.find(({ alarm }) => alarm) ?? periods[0]!);
  const rank = (finding: Finding): number => 2 * LEVELS.indexOf(finding.level) + Number(finding.isSynthetic);
  return [
    ...given,
    ...apply(benefits, BENEFIT_RULES, [benefits.length, "task family", "task families"]),
    ...apply(agents, [...claimRules(target, sampled), ...unresolvedRules(sampled)], [agents.length, "case"]),
    ...apply(unscored, successRules(target, sampled, pooled), [unscored.length, `case${lacking}`, `cases${lacking}`]),
    ...apply(alarms, DRIFT_RULES),
    ...apply(agents, darkRules(logged), [agents.length, "case"]),
    ...apply(logged, signalRules(pooled)),
    ...apply(results.metrics_by_model.filter(isFitted), fittedRules(pooled)),
    ...apply(results.thresholds, thresholdRules(target, results, pooled)),
    ...apply(repeats, REPEAT_RULES, [repeats.length, "case"]),
    ...apply(bothWays(comparisons), comparisonRules(results.metrics_by_model), [comparisons.length, "comparison"]),
    ...apply(results.monitor_health, healthRules(results.monitor_health), [results.monitor_health.length, "signal"]),
  ].sort((a, b) => rank(a) - rank(b));
}

/** The findings that matter, and the others in a fold that says how many problems it holds. */
export function findingBlocks(findings: Finding[], mostCases: number, most: number = OPEN_FINDINGS): Block[] {
  const major = findings.filter((finding) => !finding.isMinor);
  const shown = findings.length <= most || !major.length ? findings.slice(0, most) : major.slice(0, most);
  const rest = findings.filter((finding) => !shown.includes(finding));
  if (!rest.length) return shown.length ? [listOf(shown, mostCases)] : [];
  const problems = rest.filter(({ level }) => level === "problem").length;
  const summary = counted(rest.length, "more finding") + (problems ? `, with ${counted(problems, "problem")}` : "");
  return [listOf(shown, mostCases), ...folded(summary, [listOf(rest, mostCases)])];
}

function listOf(findings: Finding[], mostCases: number): Block {
  return {
    kind: "findings",
    items: findings.map(({ level, isSynthetic, headline, extent, cases }) => ({
      label: tag(LABELS[level], level),
      claim: text`${isSynthetic && [SYNTHETIC, " "]}${strong(headline)}${extent.length > 0 && [" ", ...extent]}`,
      cases: [
        ...cases.slice(0, mostCases).map((one) => one.text),
        ...(cases.length > mostCases ? [[`--full lists ${counted(cases.length - mostCases, "more case")}.`]] : []),
      ],
      isOpen: cases.length <= OPEN_CASES,
    })),
  };
}
