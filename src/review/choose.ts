/**
 * Decides which review a command means, and what goes into a new one. A claim is in one review at a time, since
 * two tries at one certificate would double the chance of a wrong one.
 *
 * @module
 */
import { InputError } from "../errors.ts";
import { stableId } from "../events/ids.ts";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { shellWord } from "../text/shell.ts";
import { type Answer, findAnswers, keyOf, labelOf, readAnswers } from "./claims.ts";
import { Journal } from "./journal.ts";
import { type Certificate, DEFAULT_TARGET, Queue } from "./queue.ts";

export interface ReviewOptions {
  where?: string;
  /** The number of an earlier review. */
  id?: number;
  target?: number;
  seed?: number;
  /** Puts a new review in the place of the unfinished ones that hold any of the claims. */
  restart?: boolean;
  /** Records nothing, and stays with a finished review although later claims are waiting. */
  isReadOnly?: boolean;
}

export const MOST_CLAIMS = 100_000;

export interface Choice {
  journal: Journal;
  /** The selected claims that are in no review. */
  nWaiting: number;
}

/** The newest review that fits the options, or a new one, which is recorded unless `isReadOnly`. */
export async function chooseReview(db: Database, options: ReviewOptions): Promise<Choice> {
  const { where, id, restart, isReadOnly } = options;
  const all = Journal.list(db.snapshot.dir);
  const current = Journal.current(all);
  const open = new Map((await findAnswers(db, "open", where)).map((answer) => [keyOf(answer), answer]));
  const openIn = new Map(all.map((one) => [one, one.header.claims.flatMap((claim) => open.get(keyOf(claim)) ?? [])]));
  const isSelected = ({ is_selected }: Answer): boolean => is_selected;
  const isWhole = (journal: Journal): boolean => openIn.get(journal)!.every(isSelected);
  const outside = (journals: Journal[]): Answer[] => {
    const taken = new Set(journals.flatMap((journal) => openIn.get(journal)!));
    return [...open.values()].filter((answer) => isSelected(answer) && !taken.has(answer));
  };
  const unfinished = async (journals: Journal[]): Promise<Journal[]> => {
    const queues = await Array.fromAsync(journals, (journal) => queueOf(db, journal));
    return journals.filter((_, at) => !queues[at]!.certificate().is_certified);
  };
  const waiting = outside(current);

  function resume(journal: Journal): Choice {
    const { header } = journal;
    const { seed = header.seed, target = header.target } = options;
    refuseOtherSeed(journal, seed);
    Object.assign(header, { seed, target, lottery: lotteryOf(seed, header.claims) });
    return { journal, nWaiting: waiting.length };
  }

  async function begin(answers: Answer[], replaces: Journal[]): Promise<Choice> {
    const claims = new Set(answers);
    const before = all.filter((journal) => openIn.get(journal)!.some((answer) => claims.has(answer)));
    const wealths = await Array.fromAsync(before, async (journal) => (await queueOf(db, journal)).wealthLeft());
    const seed = options.seed ?? before.at(-1)?.header.seed ?? 1;
    for (const journal of before.slice(-1)) refuseOtherSeed(journal, seed);
    const journal = new Journal(db.snapshot.dir, (all.at(-1)?.number ?? 0) + 1, {
      task_family: onlyFamily(answers),
      where,
      seed,
      target: options.target ?? replaces.at(-1)?.header.target ?? DEFAULT_TARGET,
      lottery: lotteryOf(seed, answers),
      wealth: Math.min(1, ...wealths),
      replaces: replaces.map(({ number }) => number),
      claims: answers.map(({ episode_id, work }) => ({ episode_id, work })),
    });
    if (!isReadOnly) await journal.begin();
    return { journal, nWaiting: 0 };
  }

  if (id !== undefined) {
    const journal = current.find(({ number }) => number === id);
    if (journal) return resume(journal);
    throw new InputError(
      all.some(({ number }) => number === id) ? `review ${id} was replaced by a later one` : `there is no review ${id}`,
      `The store has ${current.map(({ number }) => `review ${number}`).join(", ") || "none"}.`,
    );
  }
  const touched = current.filter((journal) => openIn.get(journal)!.some(isSelected));
  const replaces = restart ? await unfinished(touched) : [];
  if (replaces.length) return begin(outside(current.filter((journal) => !replaces.includes(journal))), replaces);

  const meant = current.findLast((journal) =>
    where === undefined || where === journal.header.where || touched.includes(journal) && isWhole(journal)
  );
  if (meant) {
    if (waiting.length === 0) return resume(meant);
    const { is_certified, n_claims } = (await queueOf(db, meant)).certificate();
    if (!is_certified || isReadOnly && n_claims > 0) return resume(meant);
  }
  const [shared] = await unfinished(touched.filter((journal) => !isWhole(journal)));
  if (waiting.length && !shared) return begin(waiting, []);
  if (touched.length === 0) {
    throw new InputError(
      `no answer without an outcome ${where === undefined ? "is in the store" : "meets --where"}`,
      "To see what a review would have saved on answers that have outcomes, use --replay.",
    );
  }
  const { number } = shared ?? touched.at(-1)!;
  throw new InputError(
    `--where selects part of review ${number}, whose certificate is for all of its claims together`,
    `Use --id ${number} for that review.${shared ? " Or replace it with --restart, which can cost more labels." : ""}`,
  );
}

export interface Standing extends Certificate {
  review: number;
  task_family: string;
  where: string | null;
  target: number;
}

/** Where the reviews of these task families stand, from the newest. Each is worked out only when it is asked for. */
export async function* standingsOf(db: Database, families: string[]): AsyncGenerator<Standing> {
  for (const journal of Journal.current(Journal.list(db.snapshot.dir)).reverse()) {
    const { task_family, where = null, target } = journal.header;
    if (!families.includes(task_family)) continue;
    const certificate = (await queueOf(db, journal)).certificate();
    if (certificate.n_claims > 0) yield { review: journal.number, task_family, where, ...certificate, target };
  }
}

function onlyFamily(answers: Answer[]): string {
  const families = [...Map.groupBy(answers, ({ task_family }) => task_family)].sort((a, b) =>
    b[1].length - a[1].length
  );
  if (families.length > 1) {
    const choices = families.slice(0, 10).map(([family, { length }]) =>
      `\n    --where ${shellWord(`task_family = ${literal(family)}`)}   (${length} claims)`
    );
    throw new InputError(
      `the claims are in ${families.length} task families`,
      `A review takes one:${choices.join("")}`,
    );
  }
  if (answers.length > MOST_CLAIMS) {
    throw new InputError(
      `a review takes at most ${MOST_CLAIMS} claims, not ${answers.length}`,
      "Narrow it with --where.",
    );
  }
  return families[0]![0];
}

/** The same seed draws the same from the same claims, and independently from others. */
export function lotteryOf(seed: number, claims: { episode_id: string }[]): string {
  return stableId(seed, claims.map(({ episode_id }) => episode_id).join("\n"));
}

function refuseOtherSeed({ number, header, steps }: Journal, seed: number): void {
  if (seed === header.seed || steps.length + header.replaces.length === 0 && header.wealth === 1) return;
  throw new InputError(
    `review ${number} has the seed ${header.seed}`,
    "Leave out --seed. A certificate would mean little if one could try seeds until it came.",
  );
}

async function queueOf(db: Database, { header, steps }: Journal): Promise<Queue> {
  return new Queue(header, (await readAnswers(db, header.claims)).map(labelOf), () => new Float64Array(), steps);
}
