import assert from "node:assert/strict";
import { findLogsOf } from "../../../src/adapters/auto.ts";
import { sourcesWith } from "../../../src/adapters/sources.ts";
import { InputError } from "../../../src/errors.ts";
import { importLogs } from "../../../src/imports/mod.ts";
import { assertClose, fixture, query } from "../../support.ts";
import { eventsIn } from "../support.ts";

export const sampleFile = (...parts) => fixture("eval_tools", ...parts);
export const faultFile = (...parts) => fixture("eval_faults/logs", ...parts);
export const sampleJson = (...parts) => JSON.parse(Deno.readTextFileSync(sampleFile(...parts)));

/** The episodes that a tool yields, each with its outcome, and the notes as one text. */
export async function read(tool, path, { settings = {}, ...options } = {}) {
  const [paths, episodes] = [[path].flat(), []];
  const { events, notes } = await eventsIn(
    findLogsOf(tool.name, paths, sourcesWith({ evalTools: options })),
    paths,
    settings,
  );
  for (const event of events) {
    if (event.type === "episode") episodes.push({ ...event, outcome: "unknown" });
    else Object.assign(episodes.at(-1), { outcome: event.outcome, outcome_source: event.outcome_source });
  }
  return { episodes, notes, column: (field) => episodes.map((episode) => episode[field]) };
}

/** Imports as the command line does. The summary has the notes as one text. */
export async function importInto(store, tool, path, { settings = {}, ...options } = {}) {
  const notes = [];
  const note = (text) => notes.push(text);
  const { summary } = await importLogs(store, [path].flat(), { only: tool.name, evalTools: options, settings, note });
  return { ...summary, notes: notes.join("\n") };
}

export const values = async (store, sql) => (await query(store, sql)).map(Object.values);

export function assertRefused(work, pattern) {
  return assert.rejects(work, (error) => {
    assert.ok(error instanceof InputError, error.stack);
    assert.match(`${error.message}\n${error.advice}`, pattern);
    return true;
  });
}

export function assertFields(row, expected, tolerance = 1e-6) {
  for (const [field, value] of Object.entries(expected)) {
    if (typeof value === "number") assertClose(row[field], value, tolerance, field);
    else assert.deepEqual(row[field], value, field);
  }
}

/** An Inspect log whose samples have these fields. */
export function inspectLog(samples, spec = {}, rest = {}) {
  return {
    version: 2,
    status: "success",
    eval: { eval_id: "e1", run_id: "r1", task_id: "t1", task: "quiz", model: "toy/m", ...spec },
    samples: samples.map((fields, index) => ({ id: index + 1, epoch: 1, ...fields })),
    ...rest,
  };
}

export const scored = (grades, fields = {}) => ({
  scores: Object.fromEntries(Object.entries(grades).map(([scorer, value]) => [scorer, { value }])),
  ...fields,
});
