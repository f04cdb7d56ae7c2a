/**
 * Imports synthetic transcripts, beside `JSON.parse` over the same files. Each format gets 100 bytes for each of
 * `--rows`, so 1 GB by default. Records have about the sizes of real ones.
 *
 * @module
 */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { metacog } from "./runner.ts";
import type { Comparison } from "./scenarios.ts";
import { remove, type Workspace } from "./workspace.ts";

/** The files of one run, or of one batch of traces. */
type Files = Record<string, string>;

const STEPS = 40;
const TRACES_IN_FILE = 100;
const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const prose = (lines: number, seed: number): string =>
  `  if (total !== "${seed}") return sum(rows); // → ok\n`.repeat(lines);
const hex = (value: number, digits: number): string => (value + 1).toString(16).padStart(digits, "0");
const uuid = (value: number): string => `00000000-0000-4000-8000-${hex(value, 12)}`;
const timeAt = (step: number): string => new Date(Date.UTC(2026, 0, 1, 0, 0, step)).toISOString();
const jsonLines = (records: unknown[]): string => records.map((record) => `${JSON.stringify(record)}\n`).join("");

function claudeCode(run: number): Files {
  const records = range(STEPS).flatMap((step) => {
    const common = { parentUuid: uuid(step), isSidechain: false, cwd: "/repo", sessionId: uuid(run), version: "2.1.0" };
    const stamp = { uuid: uuid(step + 1), timestamp: timeAt(step) };
    const usage = {
      input_tokens: 4,
      cache_creation_input_tokens: 900,
      cache_read_input_tokens: 9000,
      output_tokens: 90,
    };
    const id = `toolu_${hex(run * STEPS + step, 24)}`;
    const blocks = [{ type: "text", text: prose(5, step) }, {
      type: "tool_use",
      id,
      name: "Bash",
      input: { command: prose(8, step) },
    }];
    const result = { type: "tool_result", tool_use_id: id, content: prose(35, step), is_error: step % 7 === 0 };
    return [
      ...blocks.map((block) => ({
        ...common,
        type: "assistant",
        message: { id: `msg_${id}`, role: "assistant", model: "toy", content: [block], usage },
        ...stamp,
      })),
      {
        ...common,
        type: "user",
        message: { role: "user", content: [result] },
        ...stamp,
        toolUseResult: { stdout: result.content },
      },
    ];
  });
  return { [`${uuid(run)}.jsonl`]: jsonLines(records) };
}

function harbor(run: number): Files {
  const messages = range(STEPS).flatMap((step) => {
    const call = {
      id: `call_${hex(run * STEPS + step, 24)}`,
      type: "function",
      function: { name: "bash", arguments: JSON.stringify({ command: prose(20, step) }) },
    };
    return [
      { role: "assistant", content: prose(20, step), tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content: `${prose(25, step)}\n(exit_code=${step % 7})` },
    ];
  });
  const result = {
    id: uuid(run),
    task_name: `task-${run % 89}`,
    trial_name: `trial-${run}`,
    trial_uri: "file:///jobs",
    agent_info: { name: "toy", model_info: { name: "toy" } },
    agent_result: { n_input_tokens: 300_000, n_output_tokens: 20_000 },
    verifier_result: { rewards: { reward: run % 2 } },
    agent_execution: { started_at: timeAt(0), finished_at: timeAt(STEPS) },
  };
  return {
    [`trial-${run}/result.json`]: JSON.stringify(result, null, 4),
    [`trial-${run}/agent/trajectory.json`]: JSON.stringify(
      [{ role: "user", content: prose(90, run) }, ...messages],
      null,
      2,
    ),
  };
}

function otel(batch: number): Files {
  const requests = range(TRACES_IN_FILE).map((index) => {
    const span = (number: number, attributes: Record<string, string | number>): object => ({
      traceId: hex(batch * TRACES_IN_FILE + index, 32),
      spanId: hex(number, 16),
      parentSpanId: number ? hex(0, 16) : "",
      name: "span",
      startTimeUnixNano: `${1767225600 + number}000000000`,
      endTimeUnixNano: `${1767225601 + (number || 2 * STEPS)}000000000`,
      attributes: Object.entries(attributes).map(([key, value]) => ({
        key: `gen_ai.${key}`,
        value: typeof value === "number" ? { intValue: `${value}` } : { stringValue: value },
      })),
      status: {},
    });
    const spans = range(STEPS).flatMap((step) => [
      span(2 * step + 1, {
        "operation.name": "chat",
        "request.model": "toy",
        "usage.input_tokens": 9000,
        "usage.output_tokens": 90,
        "input.messages": prose(60, step),
      }),
      span(2 * step + 2, {
        "operation.name": "execute_tool",
        "tool.name": "bash",
        "tool.call.arguments": prose(8, step),
      }),
    ]);
    return { resourceSpans: [{ scopeSpans: [{ spans: [...spans, span(0, { "operation.name": "invoke_agent" })] }] }] };
  });
  return { [`traces-${batch}.jsonl`]: jsonLines(requests) };
}

export const WRITERS = { "claude-code": claudeCode, harbor, otel };

/** Returns the number of runs written. */
export function writeTranscripts(format: keyof typeof WRITERS, folder: string, bytes: number): number {
  let count = 0;
  for (let written = 0; written < bytes; count++) {
    for (const [name, text] of Object.entries(WRITERS[format](count))) {
      const data = new TextEncoder().encode(text);
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), data);
      written += data.length;
    }
  }
  return count * (format === "otel" ? TRACES_IN_FILE : 1);
}

export async function transcripts(space: Workspace): Promise<Comparison[]> {
  const [folder, store] = [space.path("transcripts"), space.path("transcripts.store")];
  const comparisons: Comparison[] = [];
  for (const format of Object.keys(WRITERS) as (keyof typeof WRITERS)[]) {
    const nRuns = writeTranscripts(format, folder, space.rows * 100);
    const { ours, parse } = await space.runner.inTurns({
      ours: { command: metacog("import", format, folder, "--store", store), reset: () => remove(store) },
      parse: space.peer("parse_json.ts", folder),
    });
    const { stdout } = await space.runner.once(space.firstQuery(store, "select sum(steps) as steps from episodes"));
    assert.equal(stdout.trim(), `steps\n${nRuns * STEPS}`);
    comparisons.push([`import ${format}`, ours, "JSON.parse", parse]);
    remove(folder);
  }
  return comparisons;
}

/** 600 MB by default, which is about 3,500 runs. */
export async function scan(space: Workspace): Promise<Comparison[]> {
  const [folder, store, out] = [
    space.path(`harbor-${space.rows}`),
    space.path("scan.store"),
    space.path("scan.report"),
  ];
  if (!existsSync(folder)) writeTranscripts("harbor", folder, space.rows * 60);
  const { ours, parse } = await space.runner.inTurns({
    ours: {
      command: metacog("scan", folder, "--out", out, "--store", store),
      reset: () => [store, out].forEach(remove),
    },
    parse: space.peer("parse_json.ts", folder),
  });
  return [[`scan of ${readdirSync(folder).length.toLocaleString("en")} Harbor runs`, ours, "JSON.parse", parse, 4.5]];
}
