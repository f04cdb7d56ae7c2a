import assert from "node:assert/strict";
import { join } from "node:path";
import { verifyStore, withStore } from "../../src/store/mod.ts";

const ROOT = join(import.meta.dirname!, "../..");
export const DENO_RUN = [Deno.execPath(), "run", "-q", "--config", join(ROOT, "deno.json")] as const;

export interface Ending {
  isKilled: boolean;
  /** Whether the import told its user that the input is in the store. */
  isReported: boolean;
  stderr: string;
}

/** Imports numbered synthetic inputs through the real command line, and knows what the store must then hold. */
export class Ledger {
  /** Inputs that an import reported as stored, or that a reader has seen. */
  readonly #owed = new Set<string>();

  constructor(readonly store: string, private readonly inputDir: string, private readonly rows: number) {}

  start(input: number): { child: Deno.ChildProcess; ending: Promise<Ending> } {
    const [deno, ...run] = DENO_RUN;
    const args = [...run, "-P=metacog", join(ROOT, "src/cli.ts"), ...this.#command(input), "--store", this.store];
    const child = new Deno.Command(deno, { args, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
    const ending = child.output().then((output) => {
      const stderr = new TextDecoder().decode(output.stderr);
      const isReported = /Stored as batch|Nothing new/.test(stderr);
      if (isReported) this.#owed.add(`input${input}`);
      return { isKilled: output.signal === "SIGKILL", isReported, stderr };
    });
    return { child, ending };
  }

  /** Throws unless the store verifies and holds each input whole and once, or not at all. Returns how many it holds. */
  async check(): Promise<number> {
    const owed = [...this.#owed];
    assert.deepEqual((await verifyStore(this.store)).problems, []);
    return await withStore(this.store, async (db) => {
      const { rows } = await db.table("select task_family, count(*), count(y) from episodes group by task_family");
      for (const [input, ...counts] of rows) assert.deepEqual(counts, [this.rows, this.rows], `${input} is not whole`);
      const held = rows.map(([input]) => String(input));
      for (const input of owed) assert(held.includes(input), `${input} is lost`);
      assert.equal(db.snapshot.batches.length, held.length, "an input has several batches");
      for (const input of held) this.#owed.add(input);
      return held.length;
    });
  }

  // Odd inputs are tables. Even ones are events with corrected outcomes, whose batch has two Parquet files.
  #command(input: number): string[] {
    const family = `input${input}`;
    const ids = Array.from({ length: this.rows }, (_, row) => `${family}-${row}`);
    const write = (name: string, lines: string[]): string => {
      // Another import may be reading this file.
      const path = join(this.inputDir, name);
      Deno.writeTextFileSync(`${path}.new`, `${lines.join("\n")}\n`);
      Deno.renameSync(`${path}.new`, path);
      return path;
    };
    if (input % 2) {
      const path = write(`${family}.csv`, ["id,family,p,ok", ...ids.map((id) => `${id},${family},0.7,1`)]);
      return ["import", "table", path, ..."--id id --task-family family --confidence p --outcome ok".split(" ")];
    }
    const events = ids.flatMap((episode_id) => [
      { type: "episode", episode_id, task_family: family, decision_seam: "answer", control: "proceed" },
      { type: "outcome", episode_id, outcome: "unknown" },
      { type: "outcome", episode_id, outcome: "success", outcome_source: "gold_label" },
    ]);
    return ["ingest", write(`${family}.jsonl`, events.map((event) => JSON.stringify(event)))];
  }
}
