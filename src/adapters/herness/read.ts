/**
 * Finds herness journals, and reads each run in them with its judgement.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { FILE_LIMITS, openInput } from "../../text/files.ts";
import type { Note } from "../../text/notes.ts";
import { type Criterion, readCriterion } from "./criterion.ts";
import { HEADER_BYTES, looksLikeJournal, parseJournal } from "./journal.ts";
import { DOUBTS, judge, type Judgement } from "./judge.ts";
import { type Run, splitRuns } from "./runs.ts";

export interface JudgedRun extends Run {
  path: string;
  /** The run's place in its journal, from 1. */
  position: number;
  /** Both are absent when no criterion applies. */
  criterion?: Criterion;
  judgement?: Judgement;
}

/** The file itself, or the journals anywhere in a folder. They are known by their first bytes, not by their names. */
export async function findJournals(path: string, note: Note, isLeftOut = (_: string) => false): Promise<string[]> {
  if (!isFolder(path)) return [path];
  const found: string[] = [];
  for (const { name, isDirectory } of [...Deno.readDirSync(path)].sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const inner = join(path, name);
    if (name === ".git" || isLeftOut(inner)) continue;
    if (isDirectory) found.push(...await findJournals(inner, note, isLeftOut));
    else if (!existsSync(inner) || !Deno.statSync(inner).isFile) continue;
    else if (looksLikeJournal(await firstBytes(inner))) found.push(inner);
    else if (/\.bin$/i.test(name)) note(`${inner} does not begin like a herness journal, and is left out.`);
  }
  return found;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && Deno.statSync(path).isDirectory;
}

export async function firstBytes(path: string): Promise<Uint8Array> {
  using file = await openInput(path);
  const bytes = new Uint8Array(HEADER_BYTES);
  return bytes.subarray(0, await file.read(bytes) ?? 0);
}

export async function readRuns(journals: string[], criterionFiles: string[], note: Note): Promise<JudgedRun[]> {
  const criteria = await Promise.all(criterionFiles.map(readCriterion));
  const runs: JudgedRun[] = [];
  for (const path of journals) runs.push(...await runsIn(path, note));

  const criterionFor = chooser(criteria, runs, note);
  const judged = runs.map((run) => {
    const criterion = criterionFor(run);
    return { ...run, criterion, judgement: criterion && judge(criterion, run) };
  });
  const unjudged = criteria.length
    ? 'no criterion has their "task".'
    : "a journal does not say whether its answer was right. Give --criterion FILE.";
  const doubts = judged.flatMap((
    { judgement },
  ) => (!judgement ? unjudged : judgement.doubt ? DOUBTS[judgement.doubt] : []));
  for (const [doubt, { length }] of Map.groupBy(doubts, (text) => text)) {
    note(`Outcome unknown for ${length} of ${runs.length} herness runs: ${doubt}`);
  }
  return judged;
}

async function runsIn(path: string, note: Note): Promise<JudgedRun[]> {
  parseJournal(await firstBytes(path), path);
  if ((await Deno.stat(path)).size > FILE_LIMITS.documentBytes) {
    throw new InputError(`${path} is over the limit of ${FILE_LIMITS.documentBytes / 2 ** 20} MiB`);
  }
  const journal = parseJournal(await Deno.readFile(path), path);
  const { records, tailBytes, isDamaged } = journal;
  if (tailBytes) {
    const fault = isDamaged ? "damaged" : "cut off";
    note(`${path}: record ${records.length + 1} is ${fault}; the last ${tailBytes} bytes are not read.`);
  } else if (!records.length) note(`${path} holds no record.`);
  const flipped = records.findIndex(({ isMarkedCommit, payload }) => isMarkedCommit !== (payload === "commit"));
  if (flipped >= 0) note(`${path}: the kind byte of record ${flipped + 1} is wrong; the record is read by its text.`);
  return splitRuns(journal).map((run, index) => ({ ...run, path, position: index + 1 }));
}

// A criterion that is applied to another task's runs would make up outcomes.
function chooser(criteria: Criterion[], runs: Run[], note: Note): (run: Run) => Criterion | undefined {
  const plain = (task: string | undefined): string | undefined => task?.replace(/\s+/g, " ").trim();
  const byTask = new Map(criteria.map((criterion) => [plain(criterion[0]!.task), criterion]));
  if (byTask.size < criteria.length) {
    throw new InputError("two criteria are for the same task", 'Give each the "task" that its runs start with.');
  }
  const tasks = new Set(runs.map(({ task }) => plain(task)));
  if (criteria.length === 1 && tasks.size === 1 && !byTask.has(undefined) && tasks.isDisjointFrom(byTask)) {
    note(
      "The criterion's \"task\" is not the text of the journal's only task. It is applied all the same: check that.",
    );
    return () => criteria[0];
  }
  return ({ task }) => byTask.get(plain(task)) ?? byTask.get(undefined);
}
