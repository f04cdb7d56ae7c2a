/**
 * The output of promptfoo: an episode for each test, prompt, provider and repeat.
 *
 * @module
 */
import { configHash, stableId } from "../../events/ids.ts";
import { REPLAYED } from "../../events/records.ts";
import type { Episode } from "../../events/schema.ts";
import type { EvalTool, ReadContext, Sample, Summary } from "../eval_tools/tool.ts";
import { asLabel, dollars } from "../fields.ts";
import { isErrored, judge } from "./assertions.ts";
import { isAddress, routesOf, tasksOf } from "./identity.ts";
import { type Output, readOutput, type Row } from "./output.ts";

export const promptfoo: EvalTool = {
  name: "promptfoo",
  noun: "promptfoo output",
  recognises: (file) => file.hasKeys("promptIdx", "testCase") || file.hasKeys("evalId", "results", "version"),
  read,
};

async function* read(path: string, context: ReadContext): AsyncGenerator<Sample> {
  const output = await readOutput(path);
  const { evalId, description, timestamp, rows, isLines } = output;
  const task_family = asLabel(description?.trim() || "promptfoo");
  if (task_family.startsWith("#") && !context.settings.task_family) {
    context.note(`${path}: the description is too long for a name. --set task_family=NAME replaces ${task_family}.`);
  }
  if (isLines) {
    context.note(
      "JSON Lines hold neither the description nor the providers' settings, so the task family is promptfoo and " +
        "each file has its own routes. promptfoo's .json output has both.",
    );
  }
  const [routes, tasks, summaries] = [routesOf(output), tasksOf(output), summariesOf(path, output)];
  for (const row of rows) {
    const { signals, ...judged } = judge(row, context);
    yield {
      where: row.where,
      record: row.record,
      ...judged,
      summary: summaries.get(row.promptIdx),
      // A row keeps its UUID in every format that the run was saved in.
      attempt: row.id?.match(/^[0-9a-f-]{36}$/)?.[0],
      loggedAt: timestamp ?? "unknown",
      version: output.exportedAt,
      isReplay: row.response?.cached ?? false,
      episode: {
        episode_id: stableId("promptfoo", evalId, row.id ?? `${row.testIdx} ${row.promptIdx}`),
        task_family,
        decision_seam: "answer",
        control: "proceed",
        signals,
        run_id: asLabel(evalId),
        observed_at: timestamp,
        ...tasks.get(row)!,
        refs: [{ kind: "test", id: String(row.testIdx) }, { kind: "prompt", id: String(row.promptIdx) }],
        model: modelOf(row),
        route: routes.get(row.promptIdx),
        ...spendingOf(row),
        ...endingOf(row),
      },
    };
  }
}

function modelOf({ provider: { id, label } }: Row): string {
  return asLabel(isAddress(id) ? label || `provider-${configHash(id).slice(0, 8)}` : id);
}

/** The pass rate that promptfoo shows above each of its columns. */
function summariesOf(path: string, { rows, prompts }: Output): Map<number, Summary> {
  const columns = Map.groupBy(rows, ({ promptIdx }) => promptIdx);
  return new Map([...columns].map(([promptIdx, column]) => {
    const { testPassCount: passed, testFailCount: failed, testErrorCount: errored } = prompts[promptIdx]?.metrics ?? {};
    const value = passed == null
      ? column.filter(({ success }) => success).length / column.length
      : passed / (passed + (failed ?? 0) + (errored ?? 0));
    const which = columns.size > 1 ? ` in column ${promptIdx + 1} (${modelOf(column[0]!)})` : "";
    return [promptIdx, { name: `promptfoo's pass rate for ${path}${which}`, value }];
  }));
}

// promptfoo writes 0 for what a provider does not report, and times a replay instead of the real call.
function spendingOf(
  { cost, latencyMs, response }: Row,
): Pick<Episode, "actual_cost" | "seconds" | "input_tokens" | "output_tokens"> {
  const milliseconds = response?.cached ? response.latencyMs : latencyMs;
  const { prompt, completion, total, completionDetails: details } = response?.tokenUsage ?? {};
  // Some providers count cached input, or reasoning, in the total only.
  const unassigned = (total ?? 0) - (prompt ?? 0) - (completion ?? 0);
  const missing = (tokens: number): number => (tokens === unassigned ? tokens : 0);
  const cached = (details?.cacheReadInputTokens ?? 0) + (details?.cacheCreationInputTokens ?? 0);
  return {
    ...dollars(response?.cost || cost || undefined),
    seconds: milliseconds ? milliseconds / 1000 : undefined,
    input_tokens: (prompt ?? 0) + missing(cached) || undefined,
    output_tokens: (completion ?? 0) + missing(details?.reasoning ?? 0) || undefined,
  };
}

function endingOf(row: Row): Pick<Episode, "ending" | "stop_reason"> {
  if (isErrored(row)) return { ending: "crashed", stop_reason: "error" };
  const { finishReason, cached } = row.response ?? {};
  const cutOff = finishReason === "length"
    ? "max_tokens"
    : finishReason === "content_filter"
    ? finishReason
    : undefined;
  return { ending: cutOff && "stopped", stop_reason: cached ? REPLAYED : cutOff ?? "completed" };
}
