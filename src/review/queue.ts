/**
 * One review, apart from any store: which claim comes next, and what the labels so far allow us to say.
 * Claims are known by their places in the batch.
 *
 * @module
 */
import { sha256 } from "../events/ids.ts";
import { Bound, type Labels, type Step } from "./bound.ts";
import type { Forecaster } from "./forecast.ts";
import { labelsNeeded } from "./outlook.ts";
import { type Alike, drawFrom, type Plan, planReview } from "./plan.ts";

export const DEFAULT_TARGET = 0.1;
/** This share of the wealth, and so of the 5% risk, is never bet. It is kept for a review that replaces this one. */
const RESERVE = 0.25;
/** A sheet of this many rows is never cut short. */
const SHORT_SHEET = 20;

export interface Terms {
  /** The highest acceptable share of false claims among the accepted ones. */
  target: number;
  /** Seeds the draws. */
  lottery: string;
  /** 1, or what the reviews that this one replaces had left. */
  wealth: number;
}

export interface Progress {
  n_reviewed: number;
  /** With those that were labelled "cannot tell". */
  n_false_found: number;
  /** Among the claims that were not reviewed. */
  max_false_left: number;
  /** Among all but those found false; null if there are none. */
  max_error_rate: number | null;
}

export interface Certificate extends Progress {
  n_claims: number;
  n_cannot_tell: number;
  is_certified: boolean;
}

export class Queue {
  readonly #bound: Bound;

  /** `labels` has a place for each claim. It may be changed at any time, and `steps` may be added to. */
  constructor(
    readonly terms: Terms,
    public labels: Labels,
    readonly forecaster: Forecaster,
    readonly steps: Step[] = [],
  ) {
    this.#bound = new Bound(labels.length, terms.wealth * (1 - RESERVE));
  }

  /** The claims that have left the pool and have no label, in order. */
  pending(): number[] {
    return this.steps.filter(({ claim }) => !this.labels[claim]).map(({ claim }) => claim);
  }

  /** Draws up to `count` more claims. Those that were labelled without being drawn are first set aside. */
  draw(count: number): void {
    for (const claim of this.#pool()) if (this.labels[claim]) this.steps.push({ claim });
    const forecasts = this.forecaster(this.labels);
    const pool = this.#pool().map((claim) => ({ claim, forecast: forecasts[claim]!, n: 1 }));
    for (let drawn = 0; drawn < count && pool.length > 0; drawn++) {
      const uniform = parseInt(sha256(`${this.terms.lottery}:${pool.length}`).slice(0, 13), 16) / 16 ** 13;
      const { at, draw } = drawFrom(pool, this.#plan(pool, forecasts), uniform);
      this.steps.push({ claim: pool.splice(at, 1)[0]!.claim, draw });
    }
  }

  /** The next claims to check: earlier draws without a label, then new ones. No more than are likely to be needed. */
  next(most: number): number[] {
    if (this.certificate().is_certified) return [];
    const count = most > SHORT_SHEET ? Math.min(most, Math.max(SHORT_SHEET, this.labelsLeft())) : most;
    const missing = count - this.pending().length;
    if (missing > 0) this.draw(missing);
    return this.pending().slice(0, count);
  }

  /** The draws without a label that come before one that has one. */
  skipped(): number[] {
    const end = this.steps.findLastIndex(({ claim }) => this.labels[claim]);
    return this.steps.filter(({ claim }, at) => at < end && !this.labels[claim]).map(({ claim }) => claim);
  }

  /** The claims without a label, from the likeliest to be false, each with that chance. */
  byDoubt(): { claim: number; forecast: number }[] {
    return Array.from(this.forecaster(this.labels), (forecast, claim) => ({ claim, forecast }))
      .filter(({ claim }) => !this.labels[claim]).sort((a, b) => b.forecast - a.forecast);
  }

  certificate(): Certificate {
    const { right, wrong, cannot_tell, withdrawn } = tally(this.labels);
    const n_claims = this.labels.length - withdrawn;
    const progress = progressAt(n_claims, { right, wrong, cannot_tell }, this.#mostFalse().at(-1) ?? Infinity);
    const is_certified = (progress.max_error_rate ?? 0) <= this.terms.target;
    return { n_claims, ...progress, n_cannot_tell: cannot_tell, is_certified };
  }

  /** The progress before the first label and after each, in the order of the draws. */
  history(): Progress[] {
    const [mostFalse, counts] = [this.#mostFalse(), tally([])];
    const nClaims = this.labels.length - tally(this.labels).withdrawn;
    const history = [progressAt(nClaims, counts, Infinity)];
    for (const [at, claim] of [...this.steps.map(({ claim }) => claim), ...this.#pool()].entries()) {
      const label = this.labels[claim];
      if (!label || label === "withdrawn") continue;
      counts[label]++;
      history.push(progressAt(nClaims, counts, mostFalse[at] ?? mostFalse.at(-1) ?? Infinity));
    }
    return history;
  }

  /** A forecast of the labels that the certificate still needs. Drawing ahead does not change it. */
  labelsLeft(): number {
    const { n_claims, n_false_found, max_false_left, is_certified } = this.certificate();
    if (is_certified) return 0;
    const [forecasts, skipped] = [this.forecaster(this.labels), this.skipped()];
    if (skipped.length) {
      // They count as false until they have a label, so suppose that they have their likely ones.
      const labels = [...this.labels];
      let sum = 0.5;
      for (const claim of skipped) {
        labels[claim] = Math.floor(sum) < Math.floor(sum += forecasts[claim]!) ? "wrong" : "right";
      }
      return skipped.length + new Queue(this.terms, labels, () => forecasts, this.steps).labelsLeft();
    }
    const nFoundInPool = this.#pool().filter((claim) => this.labels[claim] === "wrong").length;
    return labelsNeeded({
      pool: this.labels.flatMap((label, claim) => (label ? [] : { forecast: forecasts[claim]!, n: 1 })),
      target: this.terms.target,
      nAccepted: n_claims - n_false_found,
      wealthAt: (nFalse) => (nFalse > max_false_left ? Infinity : this.#bound.wealth[nFalse + nFoundInPool]!),
    });
  }

  /** The least wealth of any gambler, and so no more than that of the one who is right. */
  wealthLeft(): number {
    this.#bound.follow(this.steps, this.labels);
    return Math.min(1, this.terms.wealth * RESERVE + this.#bound.wealth.reduce((a, b) => Math.min(a, b)));
  }

  /** After each step, the bound on the false claims of the batch, apart from those that can never be known. */
  #mostFalse(): number[] {
    this.#bound.follow(this.steps, this.labels);
    let outside = 0, least = Infinity;
    return this.#bound.standing.map((inPool, at) => {
      if ((this.labels[this.steps[at]!.claim] ?? "wrong") === "wrong") outside++;
      return least = Math.min(least, inPool < 0 ? -1 : inPool + outside);
    });
  }

  #pool(): number[] {
    const hasLeft = new Uint8Array(this.labels.length);
    for (const { claim } of this.steps) hasLeft[claim] = 1;
    const pool: number[] = [];
    for (let claim = 0; claim < hasLeft.length; claim++) if (!hasLeft[claim]) pool.push(claim);
    return pool;
  }

  #plan(pool: Alike[], forecasts: Float64Array): Plan {
    this.#bound.follow(this.steps, this.labels);
    const { wealth, standing } = this.#bound;
    const ahead = this.steps.slice(standing.length).reduce((sum, { claim }) => sum + forecasts[claim]!, 0);
    const { wrong, cannot_tell, withdrawn } = tally(this.labels);
    return planReview({
      pool,
      target: this.terms.target,
      nAccepted: this.labels.length - wrong - cannot_tell - withdrawn - ahead,
      wealthAt: (nFalse) => wealth[Math.round(nFalse + ahead)] ?? Infinity,
    });
  }
}

type Counts = Record<"right" | "wrong" | "cannot_tell", number>;

function tally(labels: Labels): Counts & { withdrawn: number } {
  let right = 0, wrong = 0, cannot_tell = 0, withdrawn = 0;
  for (const label of labels) {
    if (label === "right") right++;
    else if (label === "wrong") wrong++;
    else if (label === "cannot_tell") cannot_tell++;
    else if (label) withdrawn++;
  }
  return { right, wrong, cannot_tell, withdrawn };
}

function progressAt(nClaims: number, { right, wrong, cannot_tell }: Counts, mostFalse: number): Progress {
  const [n_reviewed, n_false_found] = [right + wrong + cannot_tell, wrong + cannot_tell];
  // With more found than the bound allowed, this is the one review in twenty in which it fails, and it says nothing.
  const max_false_left = Math.min(nClaims - n_reviewed, wrong > mostFalse ? Infinity : mostFalse - wrong);
  const nAccepted = nClaims - n_false_found;
  return { n_reviewed, n_false_found, max_false_left, max_error_rate: nAccepted ? max_false_left / nAccepted : null };
}
