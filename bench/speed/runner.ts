/**
 * Runs whole processes, and measures their time and peak memory.
 *
 * @module
 */
import { join } from "node:path";
import { InputError } from "../../src/errors.ts";

export interface Measure {
  seconds: number;
  cpuSeconds: number;
  bytes: number;
  stdout: string;
}

/** A command, and what must be undone before each run of it. */
export interface Job {
  command: string[];
  reset?: () => void;
  capBytes?: number;
}

const HERE = import.meta.dirname!;
const DENO = [Deno.execPath(), "run", "-q", "--config", join(HERE, "../../deno.json"), "-P=metacog"];

export const metacog = (...args: string[]): string[] => [...DENO, join(HERE, "../../src/cli.ts"), ...args];

export class Runner {
  constructor(private readonly python: string, readonly runs: number) {}

  peer(script: string, ...args: string[]): string[] {
    return [...(script.endsWith(".py") ? [this.python] : DENO), join(HERE, "peers", script), ...args];
  }

  async once({ command, reset, capBytes = 0 }: Job): Promise<Measure> {
    reset?.();
    const args = [join(HERE, "measure.py"), String(capBytes), ...command];
    const { success, stdout, stderr } = await new Deno.Command(this.python, { args }).output();
    if (!success) throw new InputError(`${command.join(" ")} failed:\n${new TextDecoder().decode(stderr)}`);
    const text = new TextDecoder().decode(stdout);
    const end = text.lastIndexOf("\n");
    return { ...JSON.parse(text.slice(end)), stdout: text.slice(0, end) };
  }

  /** Each job's median time and highest peak. The jobs take turns, so that a slow spell falls on all of them. */
  async inTurns<Name extends string>(
    jobs: Record<Name, Job>,
    runs: number = this.runs,
  ): Promise<Record<Name, Measure>> {
    const entries = Object.entries<Job>(jobs).map(([name, job]) => ({ name, job, measures: [] as Measure[] }));
    for (let run = 0; run < runs; run++) {
      for (const { job, measures } of entries) measures.push(await this.once(job));
    }
    return Object.fromEntries(entries.map(({ name, measures }) => [name, {
      ...measures.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(runs / 2)],
      bytes: Math.max(...measures.map(({ bytes }) => bytes)),
    }])) as Record<Name, Measure>;
  }
}
