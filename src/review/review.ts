/**
 * A review in a store. The command and the page both work through this. Any number of processes may have it open.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError, shown } from "../errors.ts";
import { outcomeRow } from "../store/columns.ts";
import { asOnlyWriter, commitBatch } from "../store/commit.ts";
import { type Database, withDatabase, withStore } from "../store/database.ts";
import { batchDir, OUTCOMES_FILE } from "../store/layout.ts";
import { literal } from "../store/quote.ts";
import { writeParquet } from "../store/staged.ts";
import { CANNOT_TELL_REFS } from "../tables/outcomes.ts";
import { chooseReview, type ReviewOptions } from "./choose.ts";
import { type Answer, countNonAnswers, type Facts, labelOf, readAnswers, readFacts } from "./claims.ts";
import { doubtsAbout, evidenceOf } from "./doubts.ts";
import { forecasterFor } from "./forecast.ts";
import { asOnlyDrawer, Journal } from "./journal.ts";
import { type Certificate, type Progress, Queue } from "./queue.ts";

export type Judgement = "right" | "wrong" | "cannot_tell";

export interface Status extends Certificate {
  /** The review's number in the store. */
  review: number;
  task_family: string;
  target: number;
  /** Drawn, and not labelled yet. */
  n_pending: number;
  /** Roughly how many more labels the certificate needs. */
  n_labels_left: number;
  /** Claims that it does not cover, and that were left for the next review when this one was opened. */
  n_waiting: number;
  is_synthetic: boolean;
}

const OUTCOMES = { right: "success", wrong: "failure", cannot_tell: "unknown" };

export class Review {
  #answers: (Answer | undefined)[] = [];
  #nBatches = 0;
  #busy: Promise<unknown> = Promise.resolve();
  readonly #places: Map<string, number>;

  private constructor(
    readonly journal: Journal,
    readonly nWaiting: number,
    /** Runs of its task family that have no outcome, and are no claims. */
    readonly nNonAnswers: number,
    private readonly facts: (Facts | undefined)[],
    private readonly queue: Queue,
  ) {
    this.#places = new Map(journal.header.claims.map(({ episode_id }, place) => [episode_id, place]));
  }

  /** Resumes the newest review that fits the options, or starts one. */
  static open(store: string, options: ReviewOptions = {}): Promise<Review> {
    const open = (): Promise<Review> =>
      withStore(store, async (db) => {
        const { journal, nWaiting } = await chooseReview(db, options);
        const { header, steps } = journal;
        if (!options.isReadOnly) await journal.save();
        const { facts, inputs } = await readFacts(db, header.claims);
        const byId = new Map(facts.map((row) => [row.episode_id, row]));
        const own = header.claims.map(({ episode_id }) => byId.get(episode_id));
        const forecaster = forecasterFor(evidenceOf(own, facts.filter(({ is_claim }) => !is_claim), inputs));
        const review = new Review(
          journal,
          nWaiting,
          await countNonAnswers(db, header.task_family, header.where),
          own,
          new Queue(header, own.map(() => undefined), forecaster, steps),
        );
        await review.#readLabels(db);
        return review;
      });
    return options.isReadOnly || !existsSync(batchDir(store, 1)) ? open() : asOnlyDrawer(store, open);
  }

  /** The next claims to check, of which there are none once it is certified. */
  next(count: number = 1): Promise<string[]> {
    const { journal, queue } = this;
    return this.#inTurn(() =>
      asOnlyDrawer(journal.store, async () => {
        await this.#catchUp();
        const claims = queue.next(count);
        await journal.save();
        return claims.map((claim) => this.#idOf(claim));
      })
    );
  }

  /** The unlabelled claims, from the likeliest to be false. These are no draws, and do not bring the bound down. */
  byDoubt(): { episode_id: string; forecast: number }[] {
    return this.queue.byDoubt().map(({ claim, forecast }) => ({ episode_id: this.#idOf(claim), forecast }));
  }

  /** Why a claim was picked, as sentences. */
  reasons(episodeId: string): string[] {
    const facts = this.facts[this.#placeOf(episodeId)];
    const doubts = facts ? doubtsAbout(facts, this.facts, this.queue.labels) : [];
    return doubts.length ? doubts : ["Nothing speaks against it. A certificate needs spot checks of such claims too."];
  }

  labelOf(episodeId: string): Judgement | undefined {
    const label = this.queue.labels[this.#placeOf(episodeId)];
    return label === "withdrawn" ? undefined : label;
  }

  /** The labelled claims, in the order of the draws. */
  labelled(): string[] {
    const order = new Set([...this.queue.steps.map(({ claim }) => claim), ...this.#places.values()]);
    return [...order].map((claim) => this.#idOf(claim)).filter((id) => this.labelOf(id));
  }

  /** Stores a label as an outcome, in a batch of its own, unless the claim has it already. Undefined takes it back. */
  label(episodeId: string, judgement: Judgement | undefined): Promise<void> {
    return this.#inTurn(async () => {
      const claim = this.#placeOf(episodeId);
      await asOnlyWriter(this.journal.store, () => {}, async (snapshot, workDir) => {
        await this.#catchUp();
        const answer = this.#answers[claim];
        if (!answer) throw new InputError(`${shown(episodeId)} has changed or left the store since the review began`);
        if (this.queue.labels[claim] === judgement) return;
        const row = outcomeRow({
          episode_id: literal(episodeId),
          outcome: literal(judgement ? OUTCOMES[judgement] : "unknown"),
          outcome_source: judgement && "'human_decision'",
          outcome_refs: judgement === "cannot_tell" ? CANNOT_TELL_REFS : undefined,
          // An outcome of an earlier cycle would not count.
          outcome_cycle: answer.outcome_cycle?.toString(),
          position: "0",
        });
        const file = await withDatabase((db) => writeParquet(db, join(workDir, OUTCOMES_FILE), `select ${row}`));
        this.#nBatches = await commitBatch(snapshot, workDir, { source: "review" }, [{ name: OUTCOMES_FILE, ...file }]);
        this.queue.labels[claim] = judgement;
      });
    });
  }

  /** Takes in the draws and labels of other processes. `next` and `label` do so themselves. */
  refresh(): Promise<void> {
    return this.#inTurn(() => this.#catchUp());
  }

  status(): Status {
    const { number, header: { task_family, target } } = this.journal;
    return {
      review: number,
      task_family,
      ...this.queue.certificate(),
      target,
      n_pending: this.queue.pending().length,
      n_labels_left: this.queue.labelsLeft(),
      n_waiting: this.nWaiting,
      is_synthetic: this.facts.some((facts) => facts?.is_synthetic),
    };
  }

  nSkipped(): number {
    return this.queue.skipped().length;
  }

  /** The bound before the first label and after each. */
  history(): Progress[] {
    return this.queue.history();
  }

  /** What may go out: the claims found right and, once there is a certificate, those not reviewed. */
  accepted(): string[] {
    const { is_certified } = this.queue.certificate();
    return this.queue.labels.flatMap((label, claim) =>
      label === "right" || is_certified && !label ? this.#idOf(claim) : []
    );
  }

  async #catchUp(): Promise<void> {
    const { store, number } = this.journal.read();
    if (Journal.list(store, number).some(({ header }) => header.replaces.includes(number))) {
      throw new InputError(`review ${number} was replaced by a later one`, "Run `metacog review` again.");
    }
    if (existsSync(batchDir(store, this.#nBatches + 1))) await withStore(store, (db) => this.#readLabels(db));
  }

  async #readLabels(db: Database): Promise<void> {
    this.#answers = await readAnswers(db, this.journal.header.claims);
    this.queue.labels = this.#answers.map(labelOf);
    this.#nBatches = db.snapshot.batches.length;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#busy = this.#busy.then(work, work) as Promise<T>;
  }

  #idOf(claim: number): string {
    return this.journal.header.claims[claim]!.episode_id;
  }

  #placeOf(episodeId: string): number {
    const place = this.#places.get(episodeId);
    if (place === undefined) throw new InputError(`${shown(episodeId)} is not in review ${this.journal.number}`);
    return place;
  }
}
