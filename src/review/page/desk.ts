/**
 * What the page asks of a review: the run to show, a label to store, and the rows of a timeline.
 *
 * @module
 */
import { Shelf } from "../../adapters/read_run.ts";
import { InputError, messageOf, shown } from "../../errors.ts";
import { withStore } from "../../store/database.ts";
import {
  describeRun,
  type Description,
  type Entry,
  oneLine,
  readSubjects,
  type Subject,
  summaryOf,
} from "../description.ts";
import type { Judgement, Review } from "../review.ts";
import { boundOf, describeStatus } from "../words.ts";

const ROWS_AT_ONCE = 150;
const ROW_LENGTH = 160;
const MOST_POINTS = 300;

interface Search {
  id: string;
  query: string;
  errorsOnly: boolean;
  from: number;
}

export class Desk {
  readonly #shelf = new Shelf();
  #open?: { id: string; description: Promise<Description> };
  #labelling: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly review: Review,
    private readonly subjects: Map<string, Subject>,
    private readonly acceptCommand: string,
  ) {}

  static async open(review: Review, acceptCommand: string): Promise<Desk> {
    const { store, header } = review.journal;
    const ids = header.claims.map(({ episode_id }) => episode_id);
    return new Desk(review, await withStore(store, (db) => readSubjects(db, ids)), acceptCommand);
  }

  /** The review with one of its labelled runs or else the next, of which there is none at the end. */
  async state(wanted?: string): Promise<object> {
    const { review, acceptCommand } = this;
    const [next] = await review.next();
    const id = wanted !== undefined && review.labelOf(wanted) ? wanted : next;
    const [status, history, labelled] = [review.status(), review.history(), review.labelled()];
    const at = id && review.labelOf(id) ? labelled.indexOf(id) : labelled.length;
    const stride = Math.ceil(history.length / MOST_POINTS);
    // The log may have changed since it was last shown.
    this.#open = undefined;
    return {
      status,
      words: describeStatus(status),
      bound: boundOf(status),
      history: history.filter((_, at) => at % stride === 0 || at === history.length - 1),
      nWaiting: review.nWaiting,
      acceptCommand,
      previous: labelled[at - 1],
      following: labelled[at + 1],
      run: id && {
        id,
        number: at + 1,
        label: review.labelOf(id),
        reasons: review.reasons(id),
        ...(await this.#describe(id)).overview,
        timeline: await this.rows({ id, query: "", errorsOnly: false, from: 0 }),
      },
    };
  }

  /** Stores a label and moves on. `was` is the label that the page showed: one that it has not seen is never replaced. */
  async label({ id, judgement, was }: { id: string; judgement: Judgement; was?: Judgement }): Promise<object> {
    const store = async (): Promise<boolean> => {
      await this.review.refresh();
      if (![was, judgement, undefined].includes(this.review.labelOf(id))) return false;
      await this.review.label(id, judgement);
      return true;
    };
    const isSaved = await (this.#labelling = this.#labelling.then(store, store));
    return { ...await this.state(isSaved ? undefined : id), isSaved };
  }

  /** Some rows of the timeline, each with its start or else with the place where the query was found. */
  async rows({ id, query, errorsOnly, from }: Search): Promise<object> {
    const { timeline } = await this.#describe(id);
    const pattern = new RegExp(RegExp.escape(query), "i");
    const found = [...timeline.entries()].filter(([, { text, output = "", isError }]) =>
      (isError || !errorsOnly) && (pattern.test(text) || pattern.test(output))
    );
    const rows = found.slice(from, from + ROWS_AT_ONCE).map(([index, { text, output = "", ...entry }]) => {
      const [line, holder] = [oneLine(text, ROW_LENGTH), pattern.test(text) ? text : output];
      const start = Math.max(0, holder.search(pattern) - 30);
      const match = holder === text && start === 0 ? undefined : `…${oneLine(holder.slice(start), ROW_LENGTH)}`;
      return { ...entry, index, line, match };
    });
    return { rows, nFound: found.length, summary: summaryOf(timeline) };
  }

  async entry(id: string, index: number): Promise<Entry> {
    const entry = (await this.#describe(id)).timeline[index];
    if (!entry) throw new InputError("the log has changed", "Reload the page.");
    return entry;
  }

  #describe(id: string): Promise<Description> {
    const subject = this.subjects.get(id);
    if (!subject) throw new InputError(`${shown(id)} is not in this review`);
    // A run that cannot be shown must still be open to a label, or the review could not go on.
    const blank = (error: unknown): Description => ({
      overview: { ...subject, notice: `This run cannot be shown: ${messageOf(error)}`, passages: [] },
      timeline: [],
    });
    if (this.#open?.id !== id) {
      this.#open = { id, description: describeRun(this.review.journal.store, subject, this.#shelf).catch(blank) };
    }
    return this.#open.description;
  }
}
