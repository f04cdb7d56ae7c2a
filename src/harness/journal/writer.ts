import { dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import { sha256 } from "../../events/ids.ts";
import { encodeRecord, parseJournal } from "./read.ts";
import { type Entry, JOURNAL_FILE, type JournalRecord, ofKind } from "./records.ts";

// Only the time that leads up to these is the agent's. A crash, a failing endpoint and the checks cost it nothing.
const TIMED_KINDS: Entry["kind"][] = ["reply", "correction", "call", "result", "agent", "end"];
const TAIL_FILE = /^tail-.*\.bin$/;

interface LockedFile extends Disposable {
  file: Deno.FsFile;
}

/** Opens a file that only one process may write, until it is disposed of or the process dies. */
export function openLocked(path: string): LockedFile {
  const file = Deno.openSync(path, { create: true, append: true });
  const release = (): void => {
    // Closing is not enough: a child that another thread has just forked shares the lock until its program starts.
    file.unlockSync();
    file.close();
  };
  if (file.tryLockSync(true)) return { file, [Symbol.dispose]: release };
  file.close();
  throw new InputError(`${dirname(path)} is in use by another metacog run`, "Wait for it, or give another --out.");
}

/** The one writer of a run's journal. Each record is on disk before `append` returns. */
export class Journal implements Disposable {
  readonly #locked: LockedFile;
  readonly #records: JournalRecord[];
  #lastAppend = performance.now();

  /** Opens or creates the journal in a run's folder. A damaged tail is moved to a file beside it. */
  constructor(readonly folder: string, private readonly redact: (text: string) => string) {
    Deno.mkdirSync(folder, { recursive: true });
    const path = join(folder, JOURNAL_FILE);
    this.#locked = openLocked(path);
    try {
      const bytes = Deno.readFileSync(path);
      const { records, tail } = parseJournal(bytes, path);
      this.#records = records;
      if (tail.length) {
        const offset = bytes.length - tail.length;
        const tailPath = join(folder, `tail-${offset}-${sha256(tail).slice(0, 8)}.bin`);
        Deno.writeFileSync(tailPath, tail);
        sync(tailPath);
        sync(folder);
        this.#locked.file.truncateSync(offset);
      }
      // A new file survives a power cut only if the folders that name it do.
      if (!bytes.length) [folder, dirname(folder), dirname(dirname(folder))].forEach(sync);
    } catch (error) {
      this.#locked[Symbol.dispose]();
      throw error;
    }
  }

  get records(): readonly JournalRecord[] {
    return this.#records;
  }

  append(entry: Entry): void {
    const previous = this.#records.at(-1);
    const elapsed = TIMED_KINDS.includes(entry.kind) ? (performance.now() - this.#lastAppend) / 1000 : 0;
    this.#lastAppend = performance.now();
    const line = encodeRecord({
      seq: this.#records.length + 1,
      at: new Date().toISOString(),
      seconds: Number(((previous?.seconds ?? 0) + elapsed).toFixed(3)),
      ...this.#withoutKey(entry),
    }, previous);
    const bytes = new TextEncoder().encode(line);
    for (let written = 0; written < bytes.length;) written += this.#locked.file.writeSync(bytes.subarray(written));
    this.#locked.file.syncDataSync();
    this.#records.push(JSON.parse(line));
  }

  /** Records each tail file that is not yet recorded, so that a crash during a recovery hides nothing. */
  noteTails(): void {
    const noted = ofKind(this.#records, "tail_set_aside").map(({ file }) => file);
    for (const file of [...Deno.readDirSync(this.folder)].map(({ name }) => name).sort()) {
      if (!TAIL_FILE.test(file) || noted.includes(file)) continue;
      this.append({ kind: "tail_set_aside", file, bytes: Deno.statSync(join(this.folder, file)).size });
    }
  }

  [Symbol.dispose](): void {
    this.#locked[Symbol.dispose]();
  }

  // Whatever the source (a reply, a file in the room, a hook's output), free text passes through here.
  #withoutKey(entry: Entry): Entry {
    const freeText = ["prompt", "text", "replacement", "path", "tool", "note", "detail"];
    return JSON.parse(
      JSON.stringify(entry),
      (field, value) =>
        typeof value === "string" && (freeText.includes(field) || /^\d+$/.test(field)) ? this.redact(value) : value,
    );
  }
}

/** Puts a file, or the names in a folder, on disk. */
export function sync(path: string): void {
  using file = Deno.openSync(path);
  file.syncSync();
}
