/**
 * What `metacog bench` does with its options.
 *
 * @module
 */
import { connectFrom, type ModelOptions } from "./model_options.ts";
import { print, printTable, say, withProgress } from "./output.ts";
import { InputError, messageOf, shown } from "../errors.ts";
import type { Model } from "../model/model.ts";
import { type Format, toTable } from "../text/formats.ts";
import { readAnswers, recordedSubject } from "../../bench/answers.ts";
import { askModel } from "../../bench/endpoint.ts";
import { generateItems, type LabelledItem, unlabelled } from "../../bench/items.ts";
import { itemLines } from "../../bench/prompt.ts";
import { type Entry, itemsOf, readRecord, subjectOf, unansweredIn, usageIn } from "../../bench/record.ts";
import { WARNINGS } from "../../bench/rows.ts";
import { runBench } from "../../bench/run.ts";
import { BASELINE, SIMULATED_SUBJECTS } from "../../bench/simulated.ts";
import { SITUATIONS, situationsNamed } from "../../bench/situations.ts";
import type { Subject } from "../../bench/subject.ts";
import { terminalReport } from "../../bench/terminal.ts";

export interface BenchCommand extends ModelOptions {
  trials: number;
  seed: number;
  resamples: number;
  format: Format;
  scale: number;
  concurrency: number;
  situation?: string[];
  monitor?: boolean;
  writeItems?: string;
  answers?: string;
  alongside?: string;
  record?: string;
  store?: string;
}

export async function benchCommand(options: BenchCommand): Promise<void> {
  const { trials, seed, resamples, format, store } = options;
  const items = generateItems(situationsNamed(options.situation ?? []), trials, seed);
  if (options.writeItems !== undefined) return await writeItems(options.writeItems, items);

  const subjects = await subjectsFor(options, items);
  const result = await withProgress("Scoring", () => runBench(subjects, items, { store, seed, resamples }));
  if (result.subjects.length === 0) throw new InputError("no item of the chosen situations is answered");
  if (format === "table") print(terminalReport(options.monitor ? { ...result, subjects: [] } : result));
  else await printTable(toTable(options.monitor ? result.monitor : result.subjects), format);

  for (const warning of ["missing_answers", "confidence_below_half"] as const) {
    if (result.subjects.some(({ warnings }) => warnings.includes(warning))) say(`warning: ${WARNINGS[warning]}`);
  }
  for (const { situation } of result.monitor.filter(({ passed }) => !passed)) {
    say(`The reference monitor failed ${situation}.`);
    Deno.exitCode = 1;
  }
}

async function writeItems(path: string, items: LabelledItem[]): Promise<void> {
  const text = itemLines(unlabelled(items));
  if (path === "-") return print(text);
  await Deno.writeTextFile(path, text).catch((error) => {
    throw new InputError(`${path} cannot be written: ${messageOf(error)}`);
  });
  say(
    `Wrote ${items.length} items to ${path}. Score the answers with --answers FILE and the same --seed and --trials.`,
  );
}

async function subjectsFor(options: BenchCommand, items: LabelledItem[]): Promise<readonly Subject[]> {
  const { answers, record, alongside, monitor, model: name = "own_system" } = options;
  const model = await connectFrom(options);
  if (model) return [await endpointSubject(model, items, options)];
  if (record !== undefined) return [await replayedSubject(record, options)];
  if (answers !== undefined) {
    // A file may also hold answers for situations that --situation leaves out.
    const known = generateItems(SITUATIONS, options.trials, options.seed).map(({ item }) => item.item_id);
    return [recordedSubject(name, await readAnswers(answers, new Set(known), options.scale))];
  }
  if (monitor) return SIMULATED_SUBJECTS.filter(({ name }) => name === BASELINE);
  return [...SIMULATED_SUBJECTS, ...alongside === undefined ? [] : [await replayedSubject(alongside, options)]];
}

async function endpointSubject(model: Model, items: LabelledItem[], options: BenchCommand): Promise<Subject> {
  const record = options.record ?? await Deno.makeTempFile({ prefix: "metacog-replies-", suffix: ".jsonl" });
  say(`Putting ${items.length} items to ${model.name}, one request each. Replies are kept in ${record}.`);
  const { entries, rejections } = await withProgress(
    "Asking",
    (onProgress) => askModel(model, unlabelled(items), { ...options, record, onProgress }),
  );
  if (rejections.length) {
    say(`warning: ${rejections.length} of ${items.length} items were rejected, and are asked again next time`);
    say(`  The first time, ${rejections[0]}`);
  }
  if (usageIn(entries).length) say(`The replies used ${usageIn(entries).join(", ")}.`);
  return checkedSubject(entries, items, record);
}

async function replayedSubject(
  record: string,
  { trials, seed, situation = [], model }: BenchCommand,
): Promise<Subject> {
  const recorded = await readRecord(record);
  const [first] = recorded.values();
  if (!first) throw new InputError(`${record} holds no replies`, "Give --endpoint and --model to ask for some.");
  if (model !== undefined && model !== first.model) {
    throw new InputError(`${record} holds the replies of ${shown(first.model)}`, "Leave out --model.");
  }
  const chosen = situationsNamed(situation);
  const items = itemsOf([...recorded.values()], trials, seed).filter((item) => chosen.includes(item.situation));
  if (items.length === 0) return recordedSubject(first.model, new Map());
  return checkedSubject(items.map(({ item }) => recorded.get(item.item_id)!), items, record);
}

function checkedSubject(entries: Entry[], items: LabelledItem[], record: string): Subject {
  for (const cause of unansweredIn(entries)) say(`warning: ${cause}`);
  const subject = subjectOf(entries, items);
  if (items.some((item) => subject.respond(item))) return subject;
  throw new InputError(
    "no reply could be read",
    `Each must end with a JSON object of answer, confidence and control. See what was said in ${record}.`,
  );
}
