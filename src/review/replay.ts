/**
 * Plays reviews on answers whose outcomes are stored, showing each outcome only once its claim is drawn.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { lotteryOf, MOST_CLAIMS } from "./choose.ts";
import { type Answer, type Facts, findAnswers, type Input, readFacts } from "./claims.ts";
import { evidenceOf } from "./doubts.ts";
import { type Forecaster, forecasterFor } from "./forecast.ts";
import { type Certificate, DEFAULT_TARGET, Queue, type Terms } from "./queue.ts";

export interface ReplayOptions {
  where?: string;
  target?: number;
  /** The first seed. */
  seed?: number;
  nReplays?: number;
  /** The number of labels that a budget allows in a batch of this size. */
  budget?: (nClaims: number) => number;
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

/** One row for each task family that has answers with outcomes. */
export async function replayReviews(db: Database, options: ReplayOptions = {}): Promise<Replayed[]> {
  const answers = await findAnswers(db, "resolved", options.where);
  const families = [...Map.groupBy(answers, ({ task_family }) => task_family)].sort(([a], [b]) => (a < b ? -1 : 1));
  return await Array.fromAsync(families, async ([, claims]) => {
    const { facts, inputs } = await readFacts(db, claims.slice(0, MOST_CLAIMS));
    return replay(facts, inputs, options);
  });
}

/** What a review would have saved for each task family and model, from three replays. */
export async function reviewSavings(
  db: Database,
  target: number = DEFAULT_TARGET,
  isWanted: (answer: Answer) => boolean = () => true,
): Promise<(Replayed & Pick<Facts, "model">)[]> {
  const answers = await findAnswers(db, "resolved", db.where, MOST_SAVED_CLAIMS);
  // No outcome of a model is part of its record from other models, so all can be read at once.
  const { facts, inputs } = await readFacts(db, answers.filter(isWanted), false);
  const claims = facts.filter(({ is_claim }) => is_claim).map((row) => ({ ...row, earlier_runs: null }));
  return [...Map.groupBy(claims, ({ task_family, model }) => `${task_family}\n${model}`).values()].map((rows) => ({
    model: rows[0]!.model,
    ...replay(rows, inputs, { target, nReplays: 3 }),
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
