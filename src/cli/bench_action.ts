/**
 * What `metacog bench` does with its options.
 *
 * @module
 */
import { print, printTable, say, withProgress } from "./output.ts";
import { InputError, messageOf } from "../errors.ts";
import { episodeFields } from "../events/schema.ts";
import { type Format, toTable } from "../text/formats.ts";
import { parseWith } from "../text/issues.ts";
import { readAnswers, recordedSubject } from "../../bench/answers.ts";
import { generateItems, type LabelledItem, unlabelled } from "../../bench/items.ts";
import { itemLines } from "../../bench/prompt.ts";
import { WARNINGS } from "../../bench/rows.ts";
import { runBench } from "../../bench/run.ts";
import { BASELINE, SIMULATED_SUBJECTS } from "../../bench/simulated.ts";
import { SITUATIONS, situationsNamed } from "../../bench/situations.ts";
import type { Subject } from "../../bench/subject.ts";
import { terminalReport } from "../../bench/terminal.ts";

export interface BenchCommand {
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
  endpoint?: string;
  model?: string;
  record?: string;
  store?: string;
}

export async function benchCommand(options: BenchCommand): Promise<void> {
  const { trials, seed, resamples, format, store } = options;
  parseWith(episodeFields.shape.model, options.model, "--model");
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
  const { answers, endpoint, model = "own_system" } = options;
  if (endpoint !== undefined) return [await endpointSubject(endpoint, model, items, options)];
  if (answers === undefined) return SIMULATED_SUBJECTS.filter(({ name }) => !options.monitor || name === BASELINE);
  // A file may also hold answers for situations that --situation leaves out.
  const known = generateItems(SITUATIONS, options.trials, options.seed).map(({ item }) => item.item_id);
  return [recordedSubject(model, await readAnswers(answers, new Set(known), options.scale))];
}

async function endpointSubject(
  endpoint: string,
  model: string,
  items: LabelledItem[],
  options: BenchCommand,
): Promise<Subject> {
  const { connectModel, takeApiKey } = await import("../model/client.ts");
  const { askModel } = await import("../../bench/endpoint.ts");
  const connected = connectModel({ endpoint, model, apiKey: takeApiKey() });
  const record = options.record ?? await Deno.makeTempFile({ prefix: "metacog-replies-", suffix: ".jsonl" });
  say(`Putting ${items.length} items to ${model}, one request each. Replies are kept in ${record}.`);
  const responses = await withProgress(
    "Asking",
    (onProgress) => askModel(connected, unlabelled(items), { record, concurrency: options.concurrency, onProgress }),
  );
  const unread = [...responses.values()].filter((response) => !response).length;
  if (unread === items.length) {
    throw new InputError(
      "no reply could be read",
      "Each must end with a JSON object of answer, confidence and control.",
    );
  }
  if (unread > 0) say(`warning: ${unread} of ${items.length} replies could not be read`);
  return recordedSubject(model, responses);
}
