/**
 * A folder of tables and stores, and the jobs that can be timed on them.
 *
 * @module
 */
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir } from "../../src/store/layout.ts";
import { writeEvents } from "./inputs.ts";
import { type Job, metacog, type Runner } from "./runner.ts";

export const THREE_FIGURES = "select task_family, model, n, brier, ece, auroc from metrics_by_model";

const COLUMNS = "--id id --confidence confidence --outcome correct --task-family task --model model".split(" ");
export const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

export class Workspace {
  constructor(private readonly dir: string, readonly runner: Runner, readonly rows: number) {}

  path(name: string): string {
    return join(this.dir, name);
  }

  /** The peers' table, written on first use. */
  async table(extension: "csv" | "parquet", rows: number = this.rows): Promise<string> {
    const path = this.path(`table-${rows}.${extension}`);
    if (!existsSync(path)) await this.runner.once({ command: this.runner.peer("make_table.py", String(rows), path) });
    return path;
  }

  /** A store that holds `table`, imported on first use. */
  async store(table: string): Promise<string> {
    const store = `${table}.store`;
    if (!existsSync(store)) await this.runner.once(this.importTable(table, store));
    return store;
  }

  peer(script: string, ...args: string[]): Job {
    return { command: this.runner.peer(script, ...args) };
  }

  importTable(table: string, store: string, ...flags: string[]): Job {
    return {
      command: metacog("import", "table", table, ...COLUMNS, ...flags, "--store", store),
      reset: () => remove(store),
    };
  }

  /** Ingests `count` events into an empty store, or into a fresh copy of `base`. */
  ingest(count: number, base?: string): Job {
    const store = this.path("ingested");
    return {
      command: metacog("ingest", this.events(count), "--store", store),
      reset: () => {
        remove(store);
        if (base) cpSync(base, store, { recursive: true });
      },
    };
  }

  events(count: number): string {
    const path = this.path(`events-${count}.jsonl`);
    return existsSync(path) ? path : writeEvents(path, count);
  }

  query(store: string, sql: string = THREE_FIGURES, ...flags: string[]): Job {
    return { command: metacog("sql", sql, "--format", "csv", "--store", store, ...flags) };
  }

  /** A query that always finds the store's cache as it is now, so that no run gains from an earlier one. */
  firstQuery(store: string, sql?: string): Job {
    const [cache, saved] = [cacheDir(store), this.path(`cache-${crypto.randomUUID()}`)];
    if (existsSync(cache)) cpSync(cache, saved, { recursive: true });
    const reset = (): void => {
      remove(cache);
      if (existsSync(saved)) cpSync(saved, cache, { recursive: true });
    };
    return { ...this.query(store, sql), reset };
  }
}
