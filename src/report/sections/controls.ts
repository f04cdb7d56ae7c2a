/**
 * Which control pays: policies replayed on the logged runs, and the interventions that were logged.
 *
 * @module
 */
import { modelName, type Words } from "../answer/words.ts";
import { policyChart } from "../charts/policies.ts";
import { type Block, charts, heading, name, tag, type Text, text, titled } from "../document.ts";
import { amount, count, percent, points, range, shortThreshold, threePlaces } from "../numbers.ts";
import { type Benefit, byFamily, type ControlEffect, largest, type Policy } from "../rows.ts";
import { figure, label, numeric, type Page, qualified, tableOf, verdict, words as column } from "./table.ts";

const MOST = { policies: 10, rows: 40 };

export function controlsSection(page: Page): Block[] {
  const families = byFamily(page.results.policies);
  return titled(2, "Which control pays?", [
    ...page.drawn.flatMap((family) => policies(families.get(family) ?? [], page)),
    ...titled(3, "Logged interventions", [...benefits(page), ...controls(page)]),
  ], "controls");
}

function policies(all: Policy[], { words, limit, results }: Page): Block[] {
  const isPriced = all.some((row) => row.cost_measure !== null);
  // Without a price, handing every task to the best model would always win.
  const candidates = all.filter((row) => row.is_efficient || row.policy !== "escalate");
  if (!candidates.some((row) => row.policy !== "once")) return [];
  const nCompared = all.filter((row) => row.gain !== null).length;
  const price = (row: Policy): number => (row.cost_measure ? row[row.cost_measure]! : 0);
  const listed = largest(candidates, limit(MOST.policies), (row) => Number(row.is_efficient) + row.success_rate!)
    .sort((a, b) => Number(b.is_efficient) - Number(a.is_efficient) || price(a) - price(b));
  const mark = (row: Policy): Text => (row.is_efficient ? [" ", tag("efficient", "above")] : []);
  const spending = (row: Policy): Text | null =>
    row.cost_measure && qualified(
      row.cost_measure === "cost"
        ? `${amount(row.cost)} ${row.currency ?? ""}`.trim()
        : `${amount(row.output_tokens)} tokens`,
      row.policy !== "once" && row.cost_ratio !== null && `${row.cost_ratio.toFixed(1)} times once`,
    );
  return [
    ...results.task_families.length > 1 ? [heading(3, `Policies on ${all[0]!.task_family}`)] : [],
    ...tableOf<Policy>(listed, {
      source: "policies",
      columns: [
        column("Policy", (row) => text`${count(listed.indexOf(row) + 1)}. ${describe(row, words)}${mark(row)}`),
        figure("Tasks", count, "n_tasks"),
        figure("Solved", percent, "success_rate", "success_rate_low", "success_rate_high"),
        numeric("Points gained over once", gain),
        figure(`Tasks that end ${words.wrong === "false" ? "in a false claim" : "wrong"}`, percent, "false_claim_rate"),
        numeric("Spent per task", spending),
      ],
      outOf: all.length,
      legend: "Replayed on the logged runs, with each task weighing the same; no policy sees an outcome. A gain is " +
        `shown if its 95% interval leaves out 0. That is not corrected for the ${count(nCompared)} comparisons, ` +
        "so about 1 in 40 that gain nothing is shown by luck. " +
        (isPriced
          ? "Efficient means that no other policy was both better and cheaper here."
          : "No cost or tokens were logged."),
    }),
    ...charts(policyChart(all, listed)),
  ];
}

function describe(row: Policy, words: Words): Text {
  const model = name(modelName(row));
  switch (row.policy) {
    case "once":
      return text`${model} once`;
    case "retry":
      return text`${model} until it answers, at most ${count(row.k)} times`;
    case "best_of":
      return text`${model}, best of ${count(row.k)} by ${name(words.signal(row))}`;
    case "escalate":
      return text`${model}, then ${name(row.then_model!)} if it gives no answer${
        row.threshold !== null && text` or ${name(words.signal(row))} is under ${shortThreshold(row.threshold)}`
      }`;
  }
}

function gain({ gain, gain_low: low, gain_high: high }: Policy): Text | null {
  if (gain === null) return null;
  const mark = low! > 0 ? tag("shown", "good") : high! < 0 ? tag("a loss", "problem") : tag("not shown", "neutral");
  return qualified([mark, " ", points(gain)], range(points, low, high));
}

function benefits({ results, options, limit }: Page): Block[] {
  const rows = results.intervention_benefit;
  return tableOf<Benefit>(largest(rows, limit(MOST.rows), (row) => row.n_paired), {
    source: "intervention_benefit",
    columns: [
      label("Task family", (row) => row.task_family),
      column("Against the plain path", (row) => verdict(row.verdict)),
      figure("Paired episodes", count, "n_paired"),
      figure("With another action", count, "n_changed"),
      figure("Known exactly", percent, "exact_share"),
      numeric(
        "Gain per episode",
        (row) => qualified(threePlaces(row.benefit), range(threePlaces, row.benefit_low, row.benefit_high)),
      ),
    ],
    outOf: rows.length,
    legend:
      `A success is worth ${options.success}, withholding ${options.withhold} and a failure ${options.failure}. ` +
      "A result that was never seen widens the range; nothing is imputed. Cost is left aside.",
  });
}

function controls({ results, limit }: Page): Block[] {
  const rows = [...byFamily(results.control_effects).values()]
    .filter((own) => own.some(({ control }) => control !== "proceed")).flat();
  return tableOf<ControlEffect>(largest(rows, limit(MOST.rows), (row) => row.n_episodes), {
    source: "control_effects",
    columns: [
      label("Task family", (row) => row.task_family),
      label("Control", (row) => row.control),
      figure("Episodes", count, "n_episodes"),
      figure("With an outcome", count, "n"),
      figure("Success rate", percent, "success_rate", "wilson_low", "wilson_high"),
      figure("Rightly withheld", count, "n_right_withholding"),
      figure("Needlessly withheld", count, "n_needless_withholding"),
    ],
    outOf: rows.length,
    legend: "The agent chose the control, so a gap between two rows is not an effect of choosing it.",
  });
}
