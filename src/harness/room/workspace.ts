/**
 * A run's room is the task's files plus the changes that its journal holds. A command gets a fresh copy of that, so
 * nothing but those changes passes from one command to the next, to a resumed run, or to the checker.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { sha256 } from "../../events/ids.ts";
import type { JournalRecord } from "../journal/records.ts";
import { sync } from "../journal/writer.ts";
import type { Task } from "../task.ts";
import { type Changes, changesIn, someOf } from "./changes.ts";
import type { RoomCommand, Sandbox } from "./confinement.ts";
import { discard, type Files, hashOf, layOut, readFile, readRoom, reclaim, ROOM_LIMITS } from "./files.ts";
import type { JobResult } from "./job.ts";
import type { Change } from "./records.ts";

export interface CommandInRoom extends JobResult {
  /** Undefined if they were too large to keep. */
  changes?: Change[];
  /** Which changes were not kept, in words. */
  note: string;
}

// Older than any change, so that a build tool knows which of two files is stale.
const ORIGINAL_TIME = Date.UTC(2000, 0, 1);

export class Workspace {
  readonly original: Files;

  /** @param folder The run's. `records` is its journal, and grows. */
  constructor(
    readonly task: Task,
    readonly sandbox: Sandbox,
    readonly folder: string,
    private readonly records: readonly JournalRecord[],
  ) {
    this.original = readRoom(task.room.folder).files;
    if (hashOf(this.original) !== task.room.hash) {
      throw new InputError(`${task.file}: the room's files changed during the campaign`, "Restore them and run again.");
    }
    if (task.isCoding) this.original.forEach((file) => file.modifiedMs = ORIGINAL_TIME);
  }

  /** The folder that the file tools work in. */
  get room(): string {
    return join(this.folder, "room");
  }

  /** The files as the journal has them, with any changes that it does not hold yet. */
  files(pending: Change[] = []): Files {
    const files = new Map(this.original);
    const latest = new Map<string, Change["content"]>();
    let call;
    for (const record of this.records) {
      if (record.kind === "call") call = record;
      if (record.kind !== "result" && record.kind !== "agent") continue;
      if (record.changes) record.changes.forEach(({ path, content }) => latest.set(path, content));
      else if (record.kind === "result" && call?.tool === "write" && ["ok", "dead_end"].includes(record.status)) {
        files.set(call.path, { bytes: new TextEncoder().encode(call.text), isExecutable: false });
      }
    }
    for (const { path, content } of pending) latest.set(path, content);
    for (const [path, content] of latest) {
      if (!content) files.delete(path);
      else {
        const { is_executable: isExecutable, modified_ms: modifiedMs } = content;
        files.set(path, { bytes: this.#contents(content.sha256), isExecutable, modifiedMs });
      }
    }
    return files;
  }

  layOut(pending: Change[] = []): void {
    layOut(this.room, this.files(pending), this.#hasWorkFolder);
  }

  /** Keeps what a file tool has just written. */
  keepWritten(path: string): Change[] {
    return this.#keep(new Map([[path, readFile(join(this.room, path))]]));
  }

  /** Runs a command on a copy of some files, and then lets `after` look at the copy. */
  async onCopy<T>(
    files: Files,
    command: Omit<RoomCommand, "room">,
    after: (result: JobResult, copy: string) => T | Promise<T>,
  ): Promise<T> {
    const copy = Deno.makeTempDirSync({ dir: this.sandbox.scratch });
    try {
      layOut(copy, files, this.#hasWorkFolder);
      return await after(await this.sandbox.run({ ...command, room: copy }), copy);
    } finally {
      await discard(copy);
    }
  }

  /** Runs a command of the agent's, and keeps the changes that the task allows. `look` sees all of them first. */
  run(
    command: Omit<RoomCommand, "room">,
    look?: (copy: string, before: Files) => Promise<void>,
  ): Promise<CommandInRoom> {
    const before = this.files();
    return this.onCopy(before, command, async (result, copy) => {
      await reclaim(copy);
      await look?.(copy, before);
      const { kept, undone } = changesIn(copy, before, this.task.rules);
      if (!kept) {
        const limits = `${ROOM_LIMITS.files} files or ${ROOM_LIMITS.bytes / 2 ** 20} MiB`;
        return { ...result, note: `No change was kept, because the room would hold more than ${limits}.` };
      }
      const changes = this.#keep(kept);
      if (changes.length) this.layOut(changes);
      return { ...result, changes, note: undone.length ? `Changes to these were not kept: ${someOf(undone)}.` : "" };
    });
  }

  get #hasWorkFolder(): boolean {
    return this.task.rules.writable?.some((glob) => /^work(\/|$)/.test(glob)) ?? true;
  }

  // The contents are on disk before the record that names them.
  #keep(changes: Changes): Change[] {
    const folder = join(this.folder, "contents");
    if (changes.size) Deno.mkdirSync(folder, { recursive: true });
    const kept = [...changes].map(([path, file]): Change => {
      if (!file) return { path, content: null };
      const hash = sha256(file.bytes);
      if (!existsSync(join(folder, hash))) {
        Deno.writeFileSync(join(folder, "new"), file.bytes);
        sync(join(folder, "new"));
        Deno.renameSync(join(folder, "new"), join(folder, hash));
      }
      const modified_ms = Math.min(Math.max(file.modifiedMs || 0, ORIGINAL_TIME), Date.now());
      return { path, content: { sha256: hash, is_executable: file.isExecutable, modified_ms } };
    });
    if (changes.size) [folder, this.folder].forEach(sync);
    return kept;
  }

  #contents(hash: string): Uint8Array {
    const path = join(this.folder, "contents", hash);
    const bytes = existsSync(path) ? Deno.readFileSync(path) : undefined;
    if (bytes && sha256(bytes) === hash) return bytes;
    throw new InputError(`${path} is missing or damaged`, `Delete ${this.folder} to do this run again.`);
  }
}
