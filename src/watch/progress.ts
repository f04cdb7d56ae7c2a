/**
 * How far the watch of one project has come. It is saved before each step that could be cut short, beside the store's
 * batches and outside git.
 *
 * @module
 */
import { existsSync, writeFileSync } from "node:fs";
import { InputError } from "../errors.ts";
import { stableId } from "../events/ids.ts";
import { watchFile } from "../store/layout.ts";
import { readSnapshot } from "../store/snapshot.ts";
import type { CheckResult } from "./check.ts";
import type { SeenTurn, TurnRow } from "./turns.ts";

/** A turn that has ended, with the check of what it handed back. */
export interface Ended {
  seen: SeenTurn;
  row: TurnRow;
  result?: CheckResult;
  /** The snapshot of the project before the turn, and how its check went. */
  beforeId?: string;
  before?: CheckResult["outcome"];
}

interface Saved {
  /** The process that watched last. */
  pid?: number;
  /** When the project was first watched. */
  since: number;
  /** For each conversation, the number and the steps of the last turn that was dealt with. */
  reached: Record<string, [turn: number, nSteps: number]>;
  /** Hand-backs whose episodes are not yet stored. */
  waiting: Ended[];
  /** The latest snapshot, unless a turn has changed the files since, and the latest check. */
  latest?: { id: string; at: number };
  last?: CheckResult & { command: string };
}

export class Progress implements Disposable {
  readonly state: Saved = { since: Date.now(), reached: {}, waiting: [] };
  readonly #path: string;
  readonly #lock: Deno.FsFile;

  constructor(store: string, project: string) {
    // This refuses a damaged or newer store before anything is created in it.
    readSnapshot(store);
    Deno.mkdirSync(store, { recursive: true });
    this.#path = watchFile(store, stableId("watch", project));
    this.#lock = Deno.openSync(`${this.#path}.lock`, { create: true, write: true });
    try {
      const isFree = this.#lock.tryLockSync(true);
      if (existsSync(this.#path)) Object.assign(this.state, JSON.parse(Deno.readTextFileSync(this.#path)));
      if (!isFree) {
        throw new InputError(
          `${project} is already being watched with the store ${store}, by process ${this.state.pid}`,
        );
      }
      this.state.pid = Deno.pid;
      this.save();
    } catch (error) {
      this.#lock.close();
      if (!(error instanceof SyntaxError)) throw error;
      throw new InputError(`${this.#path} is damaged`, "Delete it. Turns that ended meanwhile are then not checked.");
    }
  }

  isNew({ conversation, turn, nSteps }: SeenTurn): boolean {
    const [lastTurn, lastSteps] = this.state.reached[conversation] ?? [0, 0];
    return turn > lastTurn || (turn === lastTurn && nSteps > lastSteps);
  }

  reach(seen: SeenTurn): void {
    if (this.isNew(seen)) this.state.reached[seen.conversation] = [seen.turn, seen.nSteps];
  }

  save(): void {
    writeFileSync(`${this.#path}.new`, JSON.stringify(this.state), { flush: true });
    Deno.renameSync(`${this.#path}.new`, this.#path);
  }

  [Symbol.dispose](): void {
    this.#lock.close();
  }
}
