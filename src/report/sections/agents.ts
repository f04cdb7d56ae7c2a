/**
 * What the outcomes show without any signal: the failures to read, success and its cost, and change over time.
 *
 * @module
 */
import { shellWord } from "../../text/shell.ts";
import { driftChart } from "../charts/drift.ts";
import { repeatChart } from "../charts/repeats.ts";
import { type Block, charts, command, note, type Text, text, titled } from "../document.ts";
import { amount, count, percent, range, shortThreshold } from "../numbers.ts";
import { type Agent, agentKey, byFamily, type Failure, largest, type Period, signalKey, total } from "../rows.ts";
import { figure, label, numeric, type Page, qualified, tableOf, words as column } from "./table.ts";

const MOST = { failures: 10, agents: 24, series: 4 };

export function failuresSection({ results, words }: Page): Block[] {
  const score = (isFitted: boolean) => (row: Failure): Text | null =>
    row.is_fitted === isFitted ? qualified(shortThreshold(row.score!), row.signal_source!) : null;
  const table = tableOf<Failure>(results.confident_failures.slice(0, MOST.failures), {
    source: "confident_failures",
    columns: [
      ...words.subject,
      label("Task", (row) => row.task_id),
      numeric("Logged score", score(false)),
      numeric("metacog's forecast", score(true)),
      // A row of a table refers to no log, so there is nothing more to read.
      label("Episode", (row) => (row.ref === null ? row.episode_id : null)),
      column("To read it", (row) => (row.ref === null ? null : [command(`metacog show ${shellWord(row.episode_id)}`)])),
    ],
    outOf: total(results.trust, (row) => row.n_errors),
    legend: "Those that looked safest come first; without a score, those on the tasks that went wrong most often.",
  });
  return titled(2, `${words.errors} to read first`, table, "failures");
}

export function successSection({ results, words, limit, drawn }: Page): Block[] {
  const answers = new Map(results.trust.map((row) => [agentKey(row), row.n_answers]));
  const ranks = new Map(results.ranks.map((row) => [agentKey(row), row]));
  const checked = results.agent_reliability.filter((row) => row.pass_1 !== null);
  // With one run for each task, an answer in each run and no cost, success only mirrors the errors.
  const addsSomething = (row: Agent): boolean =>
    row.n_runs !== row.n_tasks || row.n_runs !== answers.get(agentKey(row)) || row.cost_per_accepted !== null;
  const agents = [...byFamily(checked).values()].filter((own) => own.some(addsSomething))
    .flatMap((own) => own.sort((a, b) => b.pass_1! - a.pass_1!));
  const rank = (row: Agent): Text | null => {
    const own = ranks.get(agentKey(row));
    return own?.rank
      ? qualified(count(own.rank), own.rank_low !== own.rank_high && range(count, own.rank_low, own.rank_high))
      : null;
  };
  const repeats = byFamily(results.pass_k);
  return titled(2, "Success and its cost", [
    ...tableOf<Agent>(largest(agents, limit(MOST.agents), (row) => row.n_tasks), {
      source: "agent_reliability",
      columns: [
        ...words.subject,
        figure("Runs", count, "n_runs"),
        figure("Tasks", count, "n_tasks"),
        figure("Solved in one run", percent, "pass_1", "pass_1_low", "pass_1_high"),
        numeric(
          "Unknown outcomes allow",
          (row) => row.outcome_coverage < 1 ? [range(percent, row.pass_1_min, row.pass_1_max)] : null,
        ),
        numeric("Rank on shared tasks", rank),
        figure("Ended with no claim", percent, "no_claim_rate"),
        figure("Cost per success", amount, "cost_per_accepted", "cost_per_accepted_low", "cost_per_accepted_high"),
        label("Currency", (row) => (row.has_mixed_currencies ? "several" : row.currency)),
      ],
      outOf: agents.length,
      legend: "Every run counts here, also one that gave no answer. The 95% intervals take tasks as the sample.",
    }),
    ...charts(drawn.flatMap((family) => repeatChart(repeats.get(family) ?? []))),
  ], "success");
}

export function timeSection({ results, words, limit, drawn }: Page): Block[] {
  const hasAlarm = (periods: Period[]): boolean => periods.some(({ alarm }) => alarm);
  const series = [...Map.groupBy(results.drift.filter((row) => drawn.includes(row.task_family)), signalKey).values()]
    .filter((periods) => periods.filter(({ n }) => n > 0).length > 1);
  const weight = (periods: Period[]): number => Number(hasAlarm(periods)) * 2 ** 40 + total(periods, ({ n }) => n);
  const shown = series.toSorted((a, b) => weight(b) - weight(a)).slice(0, limit(MOST.series));
  const drawings = shown.map((periods) =>
    driftChart(periods, periods[0]!.signal_source ? words.signal(periods[0]!) : undefined)
  )
    .filter(({ panels }) => panels.length);
  if (!drawings.length) return [];
  const part = shown.length < series.length && `These are ${shown.length} of ${count(series.length)}, alarms first. `;
  const remark = text`${part}A period is tested only if it and the earlier ones have 30 tasks, so the lack of an alarm
    does not show that nothing changed.`;
  return titled(2, "Over time", [...charts(drawings), note(remark)], "time");
}
