/**
 * Plays reviews on answers whose outcomes are stored, showing each outcome only once its claim is drawn.
 *
 * @module
 */
import { InputError } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { lotteryOf, MOST_CLAIMS } from "./choose.ts";
import { type Answer, type Facts, findAnswers, type Input, keyOf, readFacts } from "./claims.ts";
import { evidenceOf } from "./doubts.ts";
import { type Forecaster, forecasterFor } from "./forecast.ts";
import { Journal } from "./journal.ts";
import { type Certificate, DEFAULT_TARGET, Queue, type Terms } from "./queue.ts";

export interface ReplayOptions {
  where?: string;
  target?: number;
  /** The first seed. */
  seed?: number;
  nReplays?: number;
  /** The number of labels that a budget allows in a batch of this size. */
  budget?: (nClaims: number) => number;
  /** Is told of answers that were left out. */
  note?: (message: string) => void;
}

/** Means over the replays. */
export interface Replayed {
  task_family: string;
  n_claims: number;
  n_false: number;
  n_replays: number;
  n_reviewed: number;
  share_reviewed: number;
  n_false_found: number;
  max_false_left: number;
  /** The true share of false claims among the accepted ones. */
  error_rate: number | null;
  n_wrong_certificates: number;
  n_budget: number;
  n_false_in_budget: number;
  n_false_at_random: number;
}

const MOST_REPLAYS = 30;
/** A large batch varies little from seed to seed, and takes longer. */
const CLAIMS_IN_ALL_REPLAYS = 30_000;
const MOST_REFITS = 500;

/** One review from start to certificate. */
export function playReview(isFalse: boolean[], forecaster: Forecaster, terms: Terms): Certificate {
  const queue = new Queue(terms, isFalse.map(() => undefined), forecaster);
  for (let at = 0;; at++) {
    const certificate = queue.certificate();
    if (certificate.is_certified) return certificate;
    if (at === queue.steps.length) queue.draw(Math.ceil(isFalse.length / MOST_REFITS));
    const { claim } = queue.steps[at]!;
    queue.labels[claim] = isFalse[claim] ? "wrong" : "right";
  }
}

/**
 * The claims of reviews that left some unchecked. Those with a label were picked by doubt, so they are no batch, and
 * a replay of them would show too many false claims and too little saved.
 */
async function pickedByDoubt(db: Database, where?: string): Promise<Set<string>> {
  const batches = Journal.list(db.snapshot.dir).map(({ header }) => header.claims.map(keyOf));
  const open = batches.length ? await findAnswers(db, "open", where) : [];
  const unchecked = new Set(open.filter(({ is_selected, label }) => is_selected && !label).map(keyOf));
  return new Set(batches.filter((keys) => keys.some((key) => unchecked.has(key))).flat());
}

/** One row for each task family that has answers with outcomes. */
export async function replayReviews(db: Database, options: ReplayOptions = {}): Promise<Replayed[]> {
  const { where, note } = options;
  const [resolved, picked] = [await findAnswers(db, "resolved", where), await pickedByDoubt(db, where)];
  const answers = resolved.filter((answer) => !picked.has(keyOf(answer)));
  if (resolved.length === 0) {
    throw new InputError(`no answer with an outcome ${where === undefined ? "is in the store" : "meets --where"}`);
  }
  const why = `${resolved.length - answers.length} outcomes belong to a review that left other claims unchecked. ` +
    "It picks the doubtful ones, so they do not stand for its batch.";
  if (answers.length === 0) {
    throw new InputError("a replay needs a batch in which every claim has an outcome", `All ${why}`);
  }
  if (answers.length < resolved.length) note?.(`${why} They are not replayed.`);
  const families = [...Map.groupBy(answers, ({ task_family }) => task_family)].sort(([a], [b]) => (a < b ? -1 : 1));
  return await Array.fromAsync(families, async ([, claims]) => {
    const { facts, inputs } = await readFacts(db, claims.slice(0, MOST_CLAIMS));
    return replay(facts, inputs, options);
  });
}

/** What a review would have saved for each task family and model, from three replays, or fewer of a large batch. */
export async function reviewSavings(
  db: Database,
  target: number = DEFAULT_TARGET,
  isWanted: (answer: Answer) => boolean = () => true,
): Promise<(Replayed & Pick<Facts, "model">)[]> {
  const answers = await findAnswers(db, "resolved", db.where, MOST_SAVED_CLAIMS);
  const picked = await pickedByDoubt(db, db.where);
  const wanted = answers.filter((answer) => isWanted(answer) && !picked.has(keyOf(answer)));
  // No outcome of a model is part of its record from other models, so all can be read at once.
  const { facts, inputs } = await readFacts(db, wanted, false);
  const claims = facts.filter(({ is_claim }) => is_claim).map((row) => ({ ...row, earlier_runs: null }));
  return [...Map.groupBy(claims, ({ task_family, model }) => `${task_family}\n${model}`).values()].map((rows) => ({
    model: rows[0]!.model,
    ...replay(rows, inputs, { target, nReplays: Math.min(3, Math.ceil(1.5 * MOST_SAVED_CLAIMS / rows.length)) }),
  }));
}

/** Of a larger slice, only this many claims are replayed. */
const MOST_SAVED_CLAIMS = 1000;

function replay(facts: Facts[], inputs: Input[], options: ReplayOptions): Replayed {
  const claims = facts.filter(({ is_claim }) => is_claim);
  const { target = DEFAULT_TARGET, seed = 1, budget = (nClaims) => Math.round(nClaims / 5) } = options;
  const n_replays = options.nReplays ?? Math.min(MOST_REPLAYS, Math.ceil(CLAIMS_IN_ALL_REPLAYS / claims.length));
  const forecaster = forecasterFor(evidenceOf(claims, facts.filter(({ is_claim }) => !is_claim), inputs));
  const isFalse = claims.map(({ y }) => y === 0);
  const [n_claims, n_false] = [claims.length, isFalse.filter(Boolean).length];
  const termsFor = (seed: number): Terms => ({ target, lottery: lotteryOf(seed, claims), wealth: 1 });
  const ends = Array.from({ length: n_replays }, (_, at) => playReview(isFalse, forecaster, termsFor(seed + at)));
  const mean = (figure: (end: Certificate) => number): number =>
    ends.reduce((sum, end) => sum + figure(end), 0) / n_replays;
  const n_budget = Math.min(n_claims, budget(n_claims));
  const likeliest = new Queue(termsFor(seed), claims.map(() => undefined), forecaster).byDoubt().slice(0, n_budget);
  const [n_reviewed, n_false_found] = [mean((end) => end.n_reviewed), mean((end) => end.n_false_found)];
  return {
    task_family: claims[0]!.task_family,
    n_claims,
    n_false,
    n_replays,
    n_reviewed,
    share_reviewed: n_reviewed / n_claims,
    n_false_found,
    max_false_left: mean((end) => end.max_false_left),
    error_rate: n_false_found < n_claims ? (n_false - n_false_found) / (n_claims - n_false_found) : null,
    n_wrong_certificates:
      ends.filter((end) => (n_false - end.n_false_found) / (n_claims - end.n_false_found) > target).length,
    n_budget,
    n_false_in_budget: likeliest.filter(({ claim }) => isFalse[claim]).length,
    n_false_at_random: n_budget * n_false / n_claims,
  };
}
