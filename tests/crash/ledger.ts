import assert from "node:assert/strict";
import { join } from "node:path";
import { withSnapshot } from "../../src/store/database.ts";
import { verifyStore } from "../../src/store/mod.ts";
import type { Contents, Script, Step } from "./steps.ts";

const ROOT = join(import.meta.dirname!, "../..");
export const DENO_RUN = [Deno.execPath(), "run", "-q", "--config", join(ROOT, "deno.json")] as const;

export interface Ending {
  isKilled: boolean;
  /** Whether the command told its user that the step is done. */
  isReported: boolean;
  stderr: string;
}

const REPORT = /Stored as batch|Recorded as batch|Nothing new|Already undone/;

/** Runs the steps of a script through the real command line, and knows what the store must then hold. */
export class Ledger {
  readonly #started = new Map<string, Step>();
  /** Steps that were reported as done, or that a reader has seen. */
  readonly #owed = new Set<string>();
  #checkedHash: string | null = null;

  constructor(
    readonly store: string,
    private readonly inputDir: string,
    private readonly rows: number,
    private readonly script: Script,
  ) {}

  start(number: number): { child: Deno.ChildProcess; ending: Promise<Ending> } {
    const step = this.script(number);
    this.#started.set(step.mark, step);
    const [deno, ...run] = DENO_RUN;
    const command = step.prepare(this.inputDir, this.rows);
    const args = [...run, "-P=metacog", join(ROOT, "src/cli.ts"), ...command, "--store", this.store];
    const child = new Deno.Command(deno, { args, stdin: "null", stdout: "null", stderr: "piped" }).spawn();
    const ending = async (): Promise<Ending> => {
      let stderr = "";
      for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
        stderr += text;
        if (command.includes("--follow") && REPORT.test(stderr)) stop(child, "SIGTERM");
      }
      const isReported = REPORT.test(stderr);
      if (isReported) this.#owed.add(step.mark);
      return { isKilled: (await child.status).signal === "SIGKILL", isReported, stderr };
    };
    return { child, ending: ending() };
  }

  /** Throws unless the store verifies and shows each step whole and once, or not at all. Returns how many it holds. */
  async check(): Promise<number> {
    const owed = [...this.#owed];
    const { snapshot, problems } = await verifyStore(this.store);
    assert.deepEqual(problems, []);
    const marks = snapshot.batches.map(({ inputs, undoes }) => String(undoes ?? inputs));
    assert.equal(new Set(marks).size, marks.length, "a step has several batches");
    for (const mark of owed) assert(marks.includes(mark), `${mark} is lost`);
    for (const mark of marks) this.#owed.add(mark);
    // Every byte has just been verified, so under the same hash the views would show the same.
    if (snapshot.hash === this.#checkedHash) return marks.length;

    const expected: Contents = new Map();
    for (const mark of marks) this.#started.get(mark)!.apply(expected);
    const { rows } = await withSnapshot(snapshot, {}, (db) =>
      db.table(`
        select task_family, [count(*), count(y), sum(forecasts), coalesce(sum(cardinality(tags)), 0)]::double[]
        from episodes left join (select episode_id, count(*) as forecasts from forecasts group by all) using (episode_id)
        group by task_family`));
    const found = new Map(
      rows.map(([family, counts]) => [family, (counts as number[]).map((count) => count / this.rows)]),
    );
    assert.deepEqual(found, expected, "a step is not whole");
    this.#checkedHash = snapshot.hash;
    return marks.length;
  }
}

/** Sends a signal, unless the process has ended first. */
export function stop(child: Deno.ChildProcess, signal: Deno.Signal): void {
  try {
    child.kill(signal);
  } catch { /* it has ended */ }
}
