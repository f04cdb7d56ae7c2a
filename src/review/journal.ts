/**
 * The record of each review, in the store's folder `reviews`: a line with its claims and terms, and then a line for
 * each step. Lines are only ever added, and are on disk before anyone sees the draw. The labels are in the batches.
 *
 * @module
 */
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { syncFolder } from "../store/commit.ts";
import { unlessMissing } from "../store/snapshot.ts";
import type { Step } from "./bound.ts";
import type { Claim } from "./claims.ts";
import type { Terms } from "./queue.ts";

const FORMAT = 1;

export interface Header extends Terms {
  task_family: string;
  where?: string;
  seed: number;
  /** The unfinished reviews that it took the place of. */
  replaces: number[];
  claims: Claim[];
}

const folderOf = (store: string): string => join(store, "reviews");

export class Journal {
  readonly path: string;
  readonly steps: Step[] = [];
  #onDisk = { bytes: 0, lines: 0, steps: 0, terms: "" };

  constructor(readonly store: string, readonly number: number, public header: Header = undefined!) {
    this.path = join(folderOf(store), `${String(number).padStart(8, "0")}.jsonl`);
  }

  /** The reviews of a store with a number above `after`, oldest first. */
  static list(store: string, after: number = 0): Journal[] {
    const names = unlessMissing(() => [...Deno.readDirSync(folderOf(store))].map(({ name }) => name)) ?? [];
    return names.filter((name) => /^\d{8}\.jsonl$/.test(name) && parseInt(name) > after).sort()
      .map((name) => new Journal(store, parseInt(name)).read());
  }

  /** Those that no later one has replaced. */
  static current(all: Journal[]): Journal[] {
    return all.filter(({ number }) => !all.some(({ header }) => header.replaces.includes(number)));
  }

  /** Writes the header of a new review, whole or not at all. */
  async begin(): Promise<void> {
    const aside = join(this.store, ".metacog-review");
    Deno.mkdirSync(folderOf(this.store), { recursive: true });
    await this.#append(aside, [{ format: FORMAT, ...this.header }]);
    Deno.renameSync(aside, this.path);
    await Promise.all([folderOf(this.store), this.store].map(syncFolder));
  }

  /** Takes in what other processes have added. */
  read(): this {
    const [bytes, onDisk] = [Deno.readFileSync(this.path), this.#onDisk];
    this.steps.length = onDisk.steps;
    for (let end; (end = bytes.indexOf(10, onDisk.bytes)) >= 0; onDisk.bytes = end + 1, onDisk.lines++) {
      const line = this.#parse(bytes.subarray(onDisk.bytes, end));
      if (line.format! > FORMAT) throw new InputError(`${this.path} was written by a newer metacog`, "Install that.");
      if (!this.header) this.header = line.claims ? line as Header : this.#refuse();
      else if (this.header.claims[line.claim!]) onDisk.steps = this.steps.push(line as Step);
      else Object.assign(this.header, line.target ? line : this.#refuse());
      if (line.target) onDisk.terms = JSON.stringify(this.#terms());
    }
    return this.header ? this : this.#refuse();
  }

  /** Adds the new steps, and the terms if they have changed. To be called under the lock, after `read`. */
  async save(): Promise<void> {
    const terms = JSON.stringify(this.#terms()) === this.#onDisk.terms ? [] : [this.#terms()];
    const lines = [...terms, ...this.steps.slice(this.#onDisk.steps)];
    if (lines.length) await this.#append(this.path, lines);
  }

  /** The target may change at any time, and the seed until the first draw. */
  #terms(): Partial<Header> {
    const { target, seed, lottery } = this.header;
    return { target, seed, lottery };
  }

  async #append(path: string, lines: object[]): Promise<void> {
    const added = new TextEncoder().encode(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    const before = this.#onDisk;
    using file = await Deno.open(path, { create: true, append: true });
    // A kill may have left half a line, whose draw nobody saw.
    await file.truncate(before.bytes);
    for (let written = 0; written < added.length;) written += await file.write(added.subarray(written));
    await file.sync();
    const [bytes, steps] = [before.bytes + added.length, this.steps.length];
    this.#onDisk = { bytes, lines: before.lines + lines.length, steps, terms: JSON.stringify(this.#terms()) };
  }

  #parse(bytes: Uint8Array): Partial<Header & Step & { format: number }> {
    try {
      return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
    } catch {
      return this.#refuse();
    }
  }

  #refuse(): never {
    throw new InputError(
      `${this.path}:${this.#onDisk.lines + 1}: the record of this review is damaged`,
      "Restore it from a copy, or remove the file to review its unchecked claims afresh. The labels are safe.",
    );
  }
}

/** Runs `work` as the only one that starts a review or draws. The system frees the lock if its holder dies. */
export async function asOnlyDrawer<T>(store: string, work: () => Promise<T>): Promise<T> {
  using lock = await Deno.open(join(store, ".metacog-review-lock"), { create: true, write: true });
  await lock.lock(true);
  return await work().finally(() => lock.unlockSync());
}
