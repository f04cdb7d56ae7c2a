/**
 * The JSON output of promptfoo: an episode for each test, prompt, provider and repeat.
 *
 * @module
 */
import { configHash, stableId } from "../../events/ids.ts";
import type { Episode } from "../../events/schema.ts";
import { asLabel, dollars } from "../fields.ts";
import type { EvalTool, ReadContext, Sample } from "../eval_tools/tool.ts";
import { isErrored, judge } from "./assertions.ts";
import { readOutput, type Row } from "./output.ts";

/** The reader for one import. */
export function promptfoo(): EvalTool {
  return { fileKind: "promptfoo output", isCandidate: (path) => /\.json$/i.test(path), read };
}

async function* read(path: string, context: ReadContext): AsyncGenerator<Sample> {
  const { evalId, description, timestamp, rows } = await readOutput(path);
  const task_family = asLabel(description?.trim() || "promptfoo");
  if (task_family.startsWith("#") && !context.settings.task_family) {
    context.note(`${path}: the description is too long for a name. --set task_family=NAME replaces ${task_family}.`);
  }
  const routes = routesOf(rows);
  const nextTrial = new Map<string, number>();
  for (const row of rows) {
    // Each repeat has a testIdx of its own, so a task is known only by what it asks and checks.
    const vars = Object.entries(row.testCase.vars ?? {}).filter(([name]) => !name.startsWith("__"));
    const task_id = configHash([Object.fromEntries(vars), row.testCase.assert ?? []]);
    const trial = nextTrial.get(`${task_id} ${row.promptIdx}`) ?? 0;
    nextTrial.set(`${task_id} ${row.promptIdx}`, trial + 1);
    if (row.response?.cached) {
      context.tally("replayed from promptfoo's cache, and so not counted as repeats in pass_k.");
    }
    const { result, signals } = judge(row, context);
    yield {
      where: row.where,
      record: row.record,
      result,
      episode: {
        episode_id: stableId("promptfoo", evalId, row.id ?? `${row.testIdx} ${row.promptIdx}`),
        task_family,
        decision_seam: "answer",
        control: "proceed",
        signals,
        run_id: asLabel(evalId),
        observed_at: timestamp,
        task_id,
        trial,
        refs: [{ kind: "test", id: String(row.testIdx) }, { kind: "prompt", id: String(row.promptIdx) }],
        model: modelOf(row),
        route: routes.get(row.promptIdx),
        ...spendingOf(row),
        ...endingOf(row),
      },
    };
  }
}

// The id of an HTTP, file or script provider is an address or a command, which may hold a secret.
function modelOf({ provider: { id, label } }: Row): string {
  return asLabel(/:\/\/|^exec:/.test(id) ? label || `provider-${configHash(id).slice(0, 8)}` : id);
}

// A promptIdx is one prompt under one provider. A provider listed twice, with other settings, has two.
function routesOf(rows: Row[]): Map<number, string> {
  const routes = new Map<number, string>();
  const timesSeen = new Map<string, number>();
  for (const { promptIdx, promptId, provider } of rows.toSorted((a, b) => a.promptIdx - b.promptIdx)) {
    if (routes.has(promptIdx)) continue;
    const route = [`prompt-${promptId.slice(0, 8)}`, provider.label].filter(Boolean).join("/");
    const times = (timesSeen.get(`${provider.id} ${route}`) ?? 0) + 1;
    timesSeen.set(`${provider.id} ${route}`, times);
    routes.set(promptIdx, asLabel(times > 1 ? `${route}/${times}` : route));
  }
  return routes;
}

// promptfoo writes a cost of 0 for a provider that reports none, and times a replay instead of the real call.
function spendingOf(
  { cost, latencyMs, response }: Row,
): Pick<Episode, "actual_cost" | "seconds" | "input_tokens" | "output_tokens"> {
  const milliseconds = response?.cached ? response.latencyMs : latencyMs;
  return {
    ...dollars(response?.cost ?? (cost || undefined)),
    seconds: milliseconds == null ? undefined : milliseconds / 1000,
    input_tokens: response?.tokenUsage?.prompt,
    output_tokens: response?.tokenUsage?.completion,
  };
}

function endingOf(row: Row): Pick<Episode, "ending" | "stop_reason"> {
  if (isErrored(row)) return { ending: "crashed", stop_reason: "error" };
  return { stop_reason: row.response?.cached ? "replayed" : "completed" };
}
