/**
 * Reads the journals of `metacog run` and of herness alike, and says why a run ended with no claim.
 *
 * @module
 */
import { dirname, resolve } from "node:path";
import * as herness from "../adapters/herness/mod.ts";
import { InputError } from "../errors.ts";
import type { Episode } from "../events/schema.ts";
import type { Note } from "../text/notes.ts";
import { familyAfter } from "./episodes.ts";
import { findJournals, JOURNAL_MAGIC, readJournal } from "./journal/read.ts";
import type { JournalRecord } from "./journal/records.ts";
import { countedSteps, currencyOf, summarizeRun } from "./journal/summary.ts";

/** One run. Steps are counted as in the run's stored episode. */
export interface RunReading {
  journal: string;
  /** The run's place in its journal, from 1. */
  run: number;
  task_family: string;
  model: string | null;
  task_id: string | null;
  ending: NonNullable<Episode["ending"]>;
  stop_reason: string | null;
  /** Null for a run that claimed completion, rightly or not. */
  silence_class: string | null;
  outcome: "success" | "failure" | "unknown";
  /** Null for a command-line agent that left no transcript. */
  steps: number | null;
  /** Null for any command-line agent, whose calls are not seen. */
  useful_steps: number | null;
  actual_cost: number | null;
  currency: string | null;
  /** Null for herness, whose journals do not say. */
  is_synthetic: boolean | null;
}

interface Call {
  target: string;
  isEmptySearch: boolean;
  isUseful: boolean;
}

// Any other stop, such as a provider's error, would have come whatever the agent had been doing.
const AGENTS_DOING = ["step_budget", "time_budget", "cost_budget", "dead_end", "context_limit"];

/** The runs of a journal, or of every journal in a folder. The criteria are for herness's runs. */
export async function readSilence(path: string, criterionFiles: string[], note: Note): Promise<RunReading[]> {
  const own: string[] = [];
  for (const file of herness.isFolder(path) ? findJournals(path) : [path]) {
    if (JOURNAL_MAGIC.startsWith(new TextDecoder().decode(await herness.firstBytes(file)))) own.push(file);
    else if (file !== path) note(`${file} does not begin like a journal of metacog run, and is left out.`);
  }
  // A run's folder holds its room, where the agent could have written something like a journal.
  const taken = new Set([...own, ...own.map(dirname)].map((name) => resolve(name)));
  const isTaken = (name: string): boolean => taken.has(resolve(name));
  const foreign = isTaken(path) ? [] : await herness.findJournals(path, note, isTaken);
  if (criterionFiles.length && !foreign.length) note("--criterion is not used: it is for herness journals only.");

  const readings = (await herness.readRuns(foreign, criterionFiles, note)).map(hernessReading);
  for (const file of own) readings.push(...await ownReading(file, note));
  if (readings.length) return readings;
  throw new InputError(`${path} holds no run`, "Give a journal of `metacog run` or of herness, or a folder of them.");
}

function silenceClass(ending: RunReading["ending"], stopReason: string | null, calls?: Call[]): string | null {
  if (ending === "done") return null;
  if (ending !== "stopped") {
    return { blocked: "declared_refusal", needs_input: "asked_question", crashed: "crashed" }[ending];
  }
  if (!AGENTS_DOING.includes(stopReason ?? "")) return "other_stop";
  const otherwise = stopReason === "step_budget" ? "out_of_steps" : "other_stop";
  if (!calls) return otherwise;
  if (!calls.length) return "no_tool_called";
  const half = Math.floor(calls.length / 2);
  if (calls.filter(({ isEmptySearch }) => isEmptySearch).length >= Math.max(2, half)) return "found_nothing";
  // Only calls that brought nothing count: paging through a long file is not being stuck on it.
  const byTarget = Map.groupBy(calls.filter(({ isUseful }) => !isUseful), ({ target }) => target);
  if (byTarget.values().some(({ length }) => length >= Math.max(3, half))) return "stuck_on_one_file";
  return otherwise;
}

function hernessReading(run: herness.JudgedRun): RunReading {
  const episode = herness.episodeOf(run, "unused");
  return {
    journal: run.path,
    run: run.position,
    task_family: episode.task_family,
    model: null,
    task_id: episode.task_id ?? null,
    ending: episode.ending!,
    stop_reason: episode.stop_reason ?? null,
    silence_class: silenceClass(episode.ending!, episode.stop_reason ?? null, herness.callsOf(run)),
    outcome: run.judgement?.outcome ?? "unknown",
    steps: episode.steps!,
    useful_steps: episode.useful_steps!,
    actual_cost: episode.actual_cost ?? null,
    currency: null,
    is_synthetic: null,
  };
}

async function ownReading(journal: string, note: Note): Promise<RunReading[]> {
  const { records, tail } = await readJournal(journal);
  if (tail.length) note(`${journal}: record ${records.length + 1} is bad; the last ${tail.length} bytes are not read.`);
  if (!summarizeRun(records)) {
    note(`${journal} holds no whole record, and is left out.`);
    return [];
  }
  // As in the store, what follows a person's answer is counted apart.
  const episodes: JournalRecord[][] = [[]];
  for (const record of records) {
    if (record.kind === "answer") episodes.push([records[0]!]);
    episodes.at(-1)!.push(record);
  }
  const readings = episodes.map((episode, answers) => episodeReading(journal, episode, answers));
  if (readings.at(-1)!.ending === "crashed") note("A run that is still going cannot be told from one that crashed.");
  return readings;
}

function episodeReading(journal: string, records: JournalRecord[], answers: number): RunReading {
  const { start, ending, stopReason, outcome, steps, spending } = summarizeRun(records)!;
  return {
    journal,
    run: answers + 1,
    task_family: familyAfter(start.task_family, answers),
    model: start.model,
    task_id: start.task_id,
    ending,
    stop_reason: stopReason,
    silence_class: silenceClass(ending, stopReason, start.agent ? undefined : ownCalls(records)),
    outcome,
    steps: countedSteps(records),
    useful_steps: start.agent ? null : steps.filter(({ isFruitful }) => isFruitful).length,
    actual_cost: spending.steps ? spending.cost : null,
    currency: currencyOf(records) ?? null,
    is_synthetic: start.is_synthetic,
  };
}

function ownCalls(records: JournalRecord[]): Call[] {
  const calls: Call[] = [];
  let tool = "";
  for (const record of records) {
    if (record.kind === "call") {
      tool = record.tool;
      calls.push({ target: record.path, isEmptySearch: false, isUseful: false });
    }
    const call = calls.at(-1);
    if (record.kind !== "result" || !call) continue;
    call.isUseful = record.is_fruitful;
    // The dead-end rule withholds a result, so such a call is taken to be like the last one on its target.
    const isEmpty = record.status === "dead_end"
      ? calls.findLast((other) => other !== call && other.target === call.target)?.isEmptySearch
      : record.status === "ok" && !record.findings.length;
    call.isEmptySearch = tool === "search" && Boolean(isEmpty);
  }
  return calls;
}
