/**
 * The answer to the report's title, in a few plain sentences. They count cases and never average over them.
 *
 * @module
 */
import { listed, name, strong, type Text, text } from "../document.ts";
import type { Finding, Topic } from "../findings/rule.ts";
import { count, counted, estimate, exactPercent, percent, range, roughPercent, twoPlaces } from "../numbers.ts";
import { type Agent, agentKey, distinct, fittedTest, isThin, type Results, type Slice, total } from "../rows.ts";
import type { Subject } from "../rows.ts";
import { caseNamer, caseWords } from "./verdicts.ts";

/** The cases, each a model in a task family, of which a finding on one of the topics holds. */
export function casesOf(
  findings: Finding[],
  topics: Topic[],
  isWanted: (finding: Finding) => boolean = () => true,
): Subject[] {
  const rows = findings.filter((finding) => topics.includes(finding.topic!) && isWanted(finding))
    .flatMap(({ cases }) => cases.map(({ row }) => row!));
  return [...Map.groupBy(rows, agentKey).values()].map(([first]) => first!);
}

const MOST_QUOTED = 3;

const isGood = ({ level }: Finding): boolean => level === "good";

/** The cases in which a signal ranks, and a caveat if unknown outcomes could overturn that in some. */
function ranking(findings: Finding[], topic: "ranks" | "fitted"): { ranked: Slice[]; caveat: string } {
  const sure = casesOf(findings, [topic], isGood);
  const keys = new Set(sure.map(agentKey));
  const partial = casesOf(findings, [topic], ({ isPooled }) => !isPooled).filter((row) => !keys.has(agentKey(row)));
  const which = sure.length ? `in ${count(partial.length)} of them` : "but";
  return {
    ranked: [...sure, ...partial] as Slice[],
    caveat: partial.length ? `, ${which} only among the resolved episodes` : "",
  };
}

/** The first sentence is the answer itself. */
export function sentences(results: Results, findings: Finding[]): Text[] {
  const isFitted = fittedTest(results);
  const scored = results.metrics_by_model.filter((row) => row.n > 0 && !isFitted(row));
  const claims = falseClaims(results.agent_reliability);
  const opening = total(results.task_families, (row) => row.n) === 0
    ? [unresolved(results)]
    : scored.length
    ? [knowing(results, scored, findings), claims]
    : claims.length
    ? [text`${claimsVerdict(results)} ${claims}`, ["No confidence was logged."]]
    : [
      text`${strong("These logs cannot tell.")} No episode with an outcome has a confidence or a claim of "done".`,
      solved(results),
    ];
  return [...opening, fitted(results, findings), ...cautions(results, findings)].filter((line) => line.length);
}

function unresolved({ agent_reliability: agents }: Results): Text {
  const [runs, claims] = [total(agents, (row) => row.n_runs), total(agents, (row) => row.n_done_claims)];
  return text`${strong("Not known: no episode has an outcome.")} ${
    claims
      ? `The agent said "done" in ${count(claims)} of ${counted(runs, "run")}, and nothing shows whether that was true.`
      : "Nothing shows which of them went well."
  }`;
}

/** Below this AUROC, beating chance is of little practical use. */
const FAIR_AUROC = 0.7;

const FAULTS: [Topic, string][] = [
  ["too_high", "too high"],
  ["too_low", "too low"],
  ["uneven", "off at some levels"],
  ["inverted", "upside down"],
  ["constant", "constant"],
];

/** "AUROC 0.61 to 0.72". */
function aurocs(slices: Slice[]): string {
  const values = slices.map((row) => row.auroc!).sort((a, b) => a - b);
  return `AUROC ${distinct([values[0]!, values.at(-1)!], twoPlaces).join(" to ")}`;
}

function knowing({ trust }: Results, scored: Slice[], findings: Finding[]): Text {
  const all = distinct(scored, agentKey).length;
  const among = (...topics: Topic[]): number => casesOf(findings, topics).length;
  const { ranked, caveat } = ranking(findings, "ranks");
  const isCalibrated = casesOf(findings, ["calibrated"], isGood).length === all;
  const strongCases = ranked.filter((row) => row.auroc! >= FAIR_AUROC).length;
  const verdict = strongCases === all && isCalibrated && !caveat
    ? "Yes."
    : ranked.length
    ? (strongCases ? "In part." : "Barely.")
    : (among("inverted", "constant") === all ? "No." : "The data does not show it.");
  const sources = distinct(scored, (row) => row.signal_source);
  const signal = sources.length > 1 ? ["A logged confidence"] : text`The signal ${name(sources[0]!)}`;
  const [one, many] = caseWords(trust);
  const preposition = one === "model" ? "for" : "in";
  const extent = all > 1 &&
    ` ${preposition} ${ranked.length ? count(ranked.length) : "any"} of ${all < trust.length ? "the " : ""}${
        count(all)
      } ` +
      `${all < trust.length ? "scored " : ""}${one === "case" ? "pairs of model and task family" : many}`;
  const faults = FAULTS.filter(([topic]) => among(topic))
    .map(([topic, fault]) => [all > 1 ? `${fault} ${preposition} ${count(among(topic))}` : fault]);
  return text`${strong(verdict)} ${signal} ${
    ranked.length ? "tells" : "is not shown to tell"
  } right from wrong${extent}${ranked.length > 0 && ` (${aurocs(ranked)}, where 0.5 is a coin toss)`}${caveat}.${
    faults.length > 0 && text` It is ${listed(faults)}.`
  }${isCalibrated && " It can be taken at face value."}`;
}

function claimsVerdict({ trust }: Results): Text {
  const have = (verdict: string): number => trust.filter((row) => row.verdict === verdict).length;
  if (have("trust") === trust.length) return [strong('Its "done" can be trusted.')];
  if (have("do_not_trust") === trust.length) return [strong('Not reliably: its "done" needs a check.')];
  return [strong(trust.some((row) => row.n_errors) ? "Not always." : "Too early to say.")];
}

function falseClaims(agents: Agent[]): Text {
  const checked = (row: Agent): number => row.n_done_claims - row.n_done_unresolved;
  const rows = quotable(agents.filter(checked)).sort((a, b) => a.false_done_rate! - b.false_done_rate!);
  const [best, worst] = [rows[0], rows.at(-1)!];
  if (!best) return [];
  const nameOf = caseNamer(agents);
  const share = (row: Agent): string => `${count(row.n_false_done)} of ${counted(checked(row), "checked claim")}`;
  if (rows.length > MOST_QUOTED) {
    return text`"Done" was false in ${range(roughPercent, best.false_done_rate, worst.false_done_rate)} of the checked
      claims. The worst is ${nameOf(worst)}, with ${count(worst.n_false_done)} of ${count(checked(worst))}.`;
  }
  if (agents.length > 1) {
    return text`"Done" was false in ${listed(rows.map((row) => text`${share(row)} for ${nameOf(row)}`))}.`;
  }
  return [
    `"Done" was false in ${share(best)}: ${
      estimate(percent, best.false_done_rate, best.false_done_rate_low, best.false_done_rate_high)
    }.`,
  ];
}

function solved({ agent_reliability: agents }: Results): Text {
  const rows = quotable(agents.filter(({ pass_1 }) => pass_1 !== null)).sort((a, b) => a.pass_1! - b.pass_1!);
  const nameOf = caseNamer(agents);
  const parts = rows.map((row) =>
    text`${roughPercent(row.pass_1)} of ${counted(row.n_tasks, "task")}${
      agents.length > 1 && text` for ${nameOf(row)}`
    }`
  );
  return text`One run solves ${
    rows.length > MOST_QUOTED ? text`between ${parts[0]!} and ${parts.at(-1)!}` : listed(parts)
  }.`;
}

/** Where only the two ends of many rows are quoted, they should not be ones that rest on few tasks. */
function quotable(rows: Agent[]): Agent[] {
  const solid = rows.filter((row) => !isThin(row));
  return solid.length > MOST_QUOTED ? solid : rows;
}

function fitted(results: Results, findings: Finding[]): Text {
  const slices = results.metrics_by_model.filter(fittedTest(results)).filter(({ n }) => n > 0);
  if (!slices.length) return [];
  const { ranked: useful, caveat } = ranking(findings, "fitted");
  const all = distinct(slices, agentKey).length;
  if (!useful.length) return ["A monitor fitted to the logs is not shown to tell success from failure."];
  const recorded = new Set(results.fitted_signals.filter(({ uses_record }) => uses_record).map(agentKey));
  const usesRecord = useful.some((row) => recorded.has(agentKey(row)));
  return text`A monitor fitted to the logs tells right answers from wrong ones${
    results.trust.length > 1 && `, in ${count(distinct(useful, agentKey).length)} of ${counted(all, "fit")}`
  } (${aurocs(useful)})${caveat}. ${
    usesRecord
      ? "It draws on how other runs of the same task ended, which says nothing about a new task."
      : "Much of that may be how hard each task is."
  }`;
}

function cautions({ task_families, trust }: Results, findings: Finding[]): Text[] {
  const nameOf = caseNamer(trust);
  const where = (rows: Subject[]): Text | false =>
    trust.length > 1 &&
    text` for ${rows.length > 2 ? counted(rows.length, ...caseWords(trust)) : listed(rows.map(nameOf))}`;
  const pooled = findings.filter(({ isPooled }) => isPooled).flatMap(({ cases }) => cases.map(({ row }) => row!));
  const artefacts = [...new Map(pooled.map((row) => [agentKey(row), row])).values()];
  const [drifting, routed] = [casesOf(findings, ["drift"]), trust.filter((row) => row.n_routes! > 1)];
  const [episodes, resolved] = [total(task_families, (row) => row.n_episodes), total(task_families, (row) => row.n)];
  return [
    text`${drifting.length > 0 && text`The figures changed over time${where(drifting)}. `}${
      artefacts.length > 0 &&
      text`What looks good${where(artefacts)} does not hold within each run, route or period. `
    }${routed.length > 0 && text`Several routes are pooled${where(routed)}. `}${
      resolved > 0 && casesOf(findings, ["unresolved"]).length > 0 &&
      `${count(episodes - resolved)} of ${counted(episodes, "episode")} have no outcome.`
    }`,
  ];
}

/** What the grid shows, in one sentence. */
export function trustSentence({ trust }: Results, target: number): Text {
  const have = (verdict: string): number => trust.filter((row) => row.verdict === verdict).length;
  const parts = ([
    ["trust", "can be trusted unchecked"],
    ["trust_above_threshold", "can be trusted above a threshold"],
    ["do_not_trust", "should not be trusted"],
    ["insufficient_evidence", "cannot be judged yet"],
  ] as const).filter(([verdict]) => have(verdict));
  const bar = `With at most ${exactPercent(target)} wrong answers allowed`;
  if (trust.length === 1) return [`${bar}, it ${parts[0]![1]}.`];
  const all = counted(trust.length, ...caseWords(trust));
  if (have("do_not_trust") === trust.length) {
    return [`${bar}, ${trust.length === 2 ? "neither" : "none"} of the ${all} should be trusted.`];
  }
  if (parts.length === 1) return [`${bar}, each of the ${all} ${parts[0]![1]}.`];
  return text`${bar}, ${
    listed(parts.map(([verdict, words], index) => [`${count(have(verdict))}${index ? "" : ` of ${all}`} ${words}`]))
  }.`;
}
