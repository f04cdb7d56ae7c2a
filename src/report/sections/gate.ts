/**
 * What the adoption gate says of each registered policy.
 *
 * @module
 */
import { describeGate, type GateCondition, type GateResult, gateTable } from "../../gate/mod.ts";
import { type Block, heading, listed, name, note, paragraph, text } from "../document.ts";
import type { Finding } from "../findings/rule.ts";
import { count, counted, type Formatter, threePlaces } from "../numbers.ts";
import type { ReportOptions, Source } from "../queries.ts";
import { figure, label, tableOf, verdict, words } from "./table.ts";

const MOST_NAMES = 3;

export function gateSources(gates: GateResult[]): Source[] {
  const origin = { command: "metacog gate check --format csv" };
  return gates.length ? [{ name: "gate", table: gateTable(gates), origin }] : [];
}

/** One finding for the policies that are eligible, and one for those that are not. */
export function gateFindings(gates: GateResult[]): Finding[] {
  return [...Map.groupBy(gates, (gate) => gate.verdict === "eligible_for_human_review")].map(([isEligible, group]) => {
    const cases = group.slice(0, MOST_NAMES).map(({ registration: { policy }, familiesMet, intake }) =>
      text`${name(policy.name)} meets every condition in ${count(familiesMet.length)} of
        ${counted(policy.families.length, "task family", "task families")} (${count(policy.min_families)} required), on
        ${counted(intake.reduce((sum, family) => sum + family.n_counted, 0), "new real episode")}`
    );
    if (group.length > MOST_NAMES) cases.push([`the gate's section has ${count(group.length - MOST_NAMES)} more`]);
    return {
      level: isEligible ? "good" : "open",
      headline: isEligible
        ? "A policy is eligible for human review; nothing was switched on."
        : "The evidence is insufficient to adopt a policy.",
      extent: [],
      cases: [{ text: text`The policy ${listed(cases)}.` }],
      isSynthetic: false,
      isMinor: false,
    };
  });
}

export function gateSection(gates: GateResult[], { where }: ReportOptions): Block[] {
  const blocks = [heading(2, "Adoption gate", "gate")];
  if (!gates.length) {
    return [
      ...blocks,
      paragraph(
        text`No policy is registered, so nothing in this report is evidence for letting a signal steer the agent.
          Register one first; only the real episodes that come after it count.`,
      ),
      { kind: "command", text: "metacog gate example > policy.json\nmetacog gate register policy.json" },
    ];
  }
  if (where !== undefined) blocks.push(note(["The gate judges the whole store: --where does not apply to it."]));
  if (gates.length > 1) blocks.push(note(["The more policies are tried, the likelier it is that one passes by luck."]));
  return [...blocks, ...gates.flatMap(policySection)];
}

function policySection(gate: GateResult): Block[] {
  const { policy, registered_at, hash } = gate.registration;
  const [summary, ...families] = describeGate(gate);
  return [
    heading(3, `Policy: ${policy.name}`),
    paragraph(text`Policy ${summary!}`),
    // A fixed first word, since a name at the start of a line could be read as Markdown.
    { kind: "list", items: families.map((line, index) => [index < gate.intake.length ? `Task family ${line}` : line]) },
    ...tableOf<GateCondition & { is_synthetic?: false }>(gate.conditions, {
      source: "gate",
      columns: [
        label("Task family", (row) => row.task_family),
        label("Condition", (row) => row.condition),
        label("Baseline", (row) => row.baseline),
        words("Status", (row) => verdict(row.status)),
        figure("Evidence", gateFigure, "evidence"),
        figure("Required", gateFigure, "required"),
        figure("Episodes", count, "n"),
        figure("Known exactly", count, "n_exact"),
        figure("Gain at worst", threePlaces, "gain_min"),
        figure("Margin", threePlaces, "margin"),
      ],
      legend: "Evidence is a count for outcomes, and otherwise an e-value, which may be checked any number of times. " +
        `Registered at ${registered_at} under ${hash}.`,
      size: (row) => row.n,
      most: Infinity,
    }),
  ];
}

// Rounded down, so that evidence just short of what is required never reads as enough.
const ROUNDED_DOWN = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2, roundingMode: "floor" });
const gateFigure: Formatter = (value) => ROUNDED_DOWN.format(value!);
