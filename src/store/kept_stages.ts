/**
 * Keeps stages in the store's cache, a Parquet file each. They are disposable: whatever is missing, damaged or from
 * another version is computed again, and a cache that cannot be written is done without.
 *
 * @module
 */
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { type DuckDBConnection, version } from "@duckdb/node-api";
import manifest from "../../deno.json" with { type: "json" };
import { messageOf } from "../errors.ts";
import { sha256 } from "../events/ids.ts";
import { sqlDefinitions } from "./definitions.ts";
import { cacheDir } from "./layout.ts";
import { exactPattern, literal, parquetScan } from "./quote.ts";
import { episodesIn, type Snapshot } from "./snapshot.ts";

/** A store that only tries something out is not worth a cache. */
export const FEW_EPISODES = 50;

/** The kept stages of a store, unless it is tiny. */
export function keptStages(connection: DuckDBConnection, { dir, batches }: Snapshot): KeptStages | undefined {
  if (episodesIn(batches) < FEW_EPISODES) return;
  return new KeptStages(connection, cacheDir(dir), `${batches.length}-${batches.at(-1)!.hash.slice(0, 24)}`);
}

/** A file is named STAGE.DEFINITIONS.HISTORY.CHECKSUM.stage, which says what its rows were computed from. */
export class KeptStages {
  #definitions?: string;
  mayWrite = true;

  constructor(
    private readonly connection: DuckDBConnection,
    private readonly dir: string,
    private readonly history: string,
  ) {}

  /** Fills `table` with a stage of this very history, and says whether there was one. */
  load(table: string, name: string): Promise<boolean> {
    return this.#withFile(`${this.#prefix(name)}${this.history}.`, async (pattern) => {
      await this.connection.run(`create or replace temp table ${table} as from ${parquetScan([pattern])}`);
      return true;
    });
  }

  /**
   * Fills `table` with the unchanged slices of an older stage, and with `query` for the others. False if that would
   * save nothing.
   *
   * @param inputs The views with a slice_id that `query` reads.
   */
  update(table: string, name: string, query: string, inputs: string[]): Promise<boolean> {
    return this.#withFile(this.#prefix(name), async (pattern) => {
      const unchanged = await this.connection.runAndReadAll(`
        create or replace temp table _unchanged_slices as
        select slice_id from _model_digests
        where digest in (select unnest(decode(value)::ubigint[]) from parquet_kv_metadata(${literal(pattern)}))`);
      if (!unchanged.getRows()[0]![0]) return false;
      const changed = (rows: string): string => `from ${rows} anti join _unchanged_slices using (slice_id)`;
      await this.connection.run(`
        create or replace temp table ${table} as
        with ${inputs.map((input) => `${input} as not materialized (${changed(`main.${input}`)})`)}
        ${changed(`(${query}\n)`)}
        union all
        from ${parquetScan([pattern])} semi join _unchanged_slices using (slice_id)`);
      return true;
    });
  }

  /** Writes `table` in place of the older files of its stage. A stage by slice notes the digests of its slices. */
  async save(table: string, name: string, isBySlice: boolean): Promise<void> {
    if (!this.mayWrite) return;
    const draft = join(this.dir, `${this.#prefix(name)}${crypto.randomUUID()}.stage`);
    try {
      const digests = isBySlice &&
        (await this.connection.runAndReadAll("select list(digest)::varchar from _model_digests")).getRows()[0]![0];
      Deno.mkdirSync(this.dir, { recursive: true });
      Deno.writeTextFileSync(join(this.dir, ".gitignore"), "*\n");
      await this.connection.run(`copy ${table} to ${literal(draft)}
        (format parquet, dictionary_size_limit 512, kv_metadata {digests: '${digests || "[]"}'})`);
      const file = `${this.#prefix(name)}${this.history}.${crc32(Deno.readFileSync(draft))}.stage`;
      Deno.renameSync(draft, join(this.dir, file));
      const isOutdated = (other: string): boolean =>
        other.endsWith(".stage") && (other.startsWith(`${name}.`) || !other.includes(this.#definitions!));
      for (const other of readdirSync(this.dir)) if (other !== file && isOutdated(other)) rmSync(join(this.dir, other));
    } catch {
      await Deno.remove(draft).catch(() => {});
    }
  }

  #prefix(name: string): string {
    this.#definitions ??= sha256(JSON.stringify([manifest.version, version(), sqlDefinitions()])).slice(0, 12);
    return `${name}.${this.#definitions}.`;
  }

  /** Runs `read` on an intact file whose name starts so. */
  async #withFile(start: string, read: (pattern: string) => Promise<boolean>): Promise<boolean> {
    let file: string | undefined;
    try {
      file = readdirSync(this.dir).find((name) =>
        name.startsWith(start) && name.endsWith(`.${crc32(Deno.readFileSync(join(this.dir, name)))}.stage`)
      );
    } catch { /* there is no cache yet */ }
    if (!file) return false;
    return await read(exactPattern(join(this.dir, file))).catch((error) => {
      // Another command may replace the file at any moment.
      if (messageOf(error).includes(file)) return false;
      throw error;
    });
  }
}
