/**
 * Turns hand-backs into episodes with outcomes. A snapshot is taken at once, and the checks run one after another.
 *
 * @module
 */
import { basename } from "node:path";
import { asLabel } from "../adapters/fields.ts";
import { features } from "../adapters/transcripts/steps.ts";
import { stableId } from "../events/ids.ts";
import type { Event } from "../events/schema.ts";
import { appendEvents } from "../store/mod.ts";
import type { CheckOptions, CheckResult, ProjectCheck, Snapshot } from "./check.ts";
import { haveSameCode } from "./check_snapshot.ts";
import type { Ended, Progress } from "./progress.ts";
import { keyOf, type SeenTurn } from "./turns.ts";

/** Each snapshot takes room on the disk. */
const MOST_SNAPSHOTS = 20;

/** The project when a turn began and when it ended. */
export interface Sighting {
  before?: Snapshot;
  /** Where the turn was noticed too late for `before`, this is the id of the last snapshot before it. */
  beforeId?: string;
  /** Or why there is none. */
  after: Snapshot | string;
}

interface Options extends CheckOptions {
  store: string;
  signal: AbortSignal;
  note(message: string): void;
  onTurn(turn: Ended): void;
  onError(error: unknown): void;
}

export class Outcomes {
  /** Settles when every check that was asked for is done. */
  idle: Promise<void> = Promise.resolve();
  /** By `keyOf`: the project as each turn in progress found it. */
  readonly #begun = new Map<string, Snapshot>();
  /** The two turns that edited last. */
  #editors: SeenTurn[] = [];
  #nQueued = 0;

  constructor(
    private readonly check: ProjectCheck,
    private readonly options: Options,
    private readonly progress: Progress,
  ) {
    if (progress.state.last?.command !== options.command) progress.state.last = undefined;
  }

  /** Takes up the hand-backs that were waiting when an earlier watch was stopped. */
  async resume(): Promise<void> {
    for (const ended of this.progress.state.waiting) {
      this.settle(ended, { after: ended.result ? "" : await this.#snapshotAfter(ended.seen) });
    }
  }

  /** Checks the project as it is, so that a command that cannot work is noticed at once. */
  async takeBaseline(): Promise<void> {
    const snapshot = await this.check.snapshot();
    this.progress.state.latest = snapshot.doubt ? undefined : { id: snapshot.id, at: Date.now() };
    this.#queue(async () => this.options.note(`As the project stands, ${(await this.#resultOf(snapshot)).reason}.`));
  }

  /** Hears of every turn in the project that is new or has grown, before any of them is sighted. */
  async notice(turns: SeenTurn[]): Promise<void> {
    const editors = [...this.#editors, ...turns.filter(({ lastEditAt }) => lastEditAt)];
    this.#editors = [...new Map(editors.map((one) => [keyOf(one), one])).values()]
      .sort((a, b) => b.lastEditAt! - a.lastEditAt!).slice(0, 2);
    for (const turn of turns) {
      const isFresh = Date.now() - turn.startedAt! < 60_000 && !turn.isFinished && !turn.lastEditAt;
      if (!isFresh || this.#begun.has(keyOf(turn))) continue;
      // Some turns are abandoned.
      if (this.#begun.size >= MOST_SNAPSHOTS) await discard(this.#takeBegun(this.#begun.keys().next().value!));
      this.#begun.set(keyOf(turn), await this.check.snapshot(turn.startedAt));
    }
  }

  /** Looks at the project after a turn has ended. Undefined if there is nothing to check. */
  async sight(turn: SeenTurn): Promise<Sighting | undefined> {
    const { state } = this.progress;
    let before = this.#takeBegun(keyOf(turn));
    if (before?.doubt) before = await discard(before);
    // Such a turn cannot have changed the code, whatever the user did meanwhile.
    if (!turn.hasActed) return await discard(before);
    const beforeId = before?.id ?? (state.latest && state.latest.at < turn.startedAt! ? state.latest.id : undefined);
    const after = turn.isHandBack ? await this.#snapshotAfter(turn) : "";
    const id = typeof after === "string" ? undefined : after.id;
    state.latest = id ? { id, at: turn.endedAt! } : undefined;
    const hasChanged = id && beforeId ? !haveSameCode(id, beforeId) : turn.hasEditedCode;
    if (!turn.isHandBack || !hasChanged) return await this.drop({ before, after });
    return { before: id ? before : await discard(before), beforeId, after };
  }

  async drop({ before, after }: Sighting): Promise<undefined> {
    await discard(before);
    if (typeof after !== "string") return await discard(after);
  }

  /** `ended` must be among the saved hand-backs that wait. */
  settle(ended: Ended, { before, after }: Sighting): void {
    if (typeof after === "string") ended.result ??= { id: "", outcome: "unknown", reason: after };
    else this.#nQueued++;
    this.#queue(async () => {
      if (typeof after !== "string") {
        const earlier = before ? await this.#resultOf(before) : this.progress.state.last;
        if (earlier && earlier.id === ended.beforeId) ended.before = earlier.outcome;
        ended.result = await this.#resultOf(after);
        this.#nQueued--;
      }
      await this.#store();
    });
  }

  async #snapshotAfter(turn: SeenTurn): Promise<Snapshot | string> {
    if (this.#editors.some((other) => keyOf(other) !== keyOf(turn) && other.lastEditAt! > turn.startedAt!)) {
      return "another turn edited the files before the snapshot";
    }
    // Some logs give local time without its zone.
    if (!turn.endedAt || turn.endedAt > Date.now() + 5000) return "the log does not say when the turn ended";
    if (this.#nQueued >= MOST_SNAPSHOTS) return "too many checks were waiting";
    const snapshot = await this.check.snapshot(turn.endedAt, turn.lastCallAt);
    if (snapshot.doubt) await discard(snapshot);
    return snapshot.doubt ?? snapshot;
  }

  #takeBegun(key: string): Snapshot | undefined {
    const snapshot = this.#begun.get(key);
    this.#begun.delete(key);
    return snapshot;
  }

  #queue(work: () => Promise<void>): void {
    this.idle = this.idle.then(() => this.options.signal.aborted ? undefined : work()).catch(this.options.onError);
  }

  async #resultOf(taken: Snapshot): Promise<CheckResult> {
    await using snapshot = taken;
    const { state } = this.progress;
    if (state.last?.id === snapshot.id && state.last.outcome !== "unknown") return state.last;
    const result = await this.check.run(snapshot, state.last);
    // Ctrl-C may have ended the check too.
    this.options.signal.throwIfAborted();
    state.last = { ...result, command: this.options.command };
    this.progress.save();
    return result;
  }

  async #store(): Promise<void> {
    const { state } = this.progress;
    const done = state.waiting.filter(({ result }) => result);
    if (!done.length) return;
    this.progress.save();
    const events = done.flatMap((ended) => eventsOf(ended, this.options.project));
    await appendEvents(this.options.store, events, { source: "watch" });
    state.waiting = state.waiting.filter((ended) => !done.includes(ended));
    this.progress.save();
    for (const ended of done) this.options.onTurn(ended);
  }
}

/** The conversation's episode holds the usage. No `ending` is given, as a hand-back is no claim of being done. */
export function eventsOf({ seen, row, result, before }: Ended, project: string): Event[] {
  const episode_id = stableId("turn", keyOf(seen), `${seen.nSteps}`);
  const evidence = ["passed", "failed", "stale", "none"].map((
    value,
  ) => [`evidence_${value}`, row.evidence ? Number(row.evidence === value) : undefined]);
  const episode: Event = {
    type: "episode",
    episode_id,
    task_family: asLabel(`${basename(project)}/turns`),
    task_id: row.task_id,
    decision_seam: "turn",
    control: "proceed",
    model: row.model ?? undefined,
    route: row.task_family,
    observed_at: seen.endedAt ? new Date(seen.endedAt).toISOString() : undefined,
    refs: [{ kind: "conversation", id: seen.conversation }, { kind: "turn", id: `${seen.turn}` }],
    signals: features({
      ...Object.fromEntries(evidence),
      edits: row.n_edits,
      test_runs: row.n_checks,
      passed_before: before === "success" ? 1 : before === "failure" ? 0 : undefined,
    }),
  };
  const { outcome } = result!;
  if (outcome === "unknown") return [episode];
  return [episode, { type: "outcome", episode_id, outcome, outcome_source: "deterministic_checker" }];
}

async function discard(snapshot?: Snapshot): Promise<undefined> {
  await snapshot?.[Symbol.asyncDispose]();
}
