/**
 * What the adoption gate says of each registered policy.
 *
 * @module
 */
import { describeGate, type GateCondition, type GateResult, gateTable } from "../../gate/mod.ts";
import { type Block, heading, note, paragraph, text } from "../document.ts";
import { count, type Formatter, threePlaces } from "../numbers.ts";
import type { ReportOptions, Source } from "../queries.ts";
import { figure, label, tableOf, verdict, words } from "./table.ts";

export function gateSources(gates: GateResult[]): Source[] {
  const origin = { command: "metacog gate check --format csv" };
  return gates.length ? [{ name: "gate", table: gateTable(gates), origin }] : [];
}

export function gateSection(gates: GateResult[], { where }: ReportOptions): Block[] {
  if (!gates.length) return [];
  const blocks = [heading(2, "Adoption gate", "gate")];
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
    ...tableOf<GateCondition>(gate.conditions, {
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
    }),
  ];
}

// Rounded down, so that evidence just short of what is required never reads as enough.
const ROUNDED_DOWN = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2, roundingMode: "floor" });
const gateFigure: Formatter = (value) => ROUNDED_DOWN.format(value!);
