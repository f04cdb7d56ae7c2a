/**
 * Carries episodes from DuckDB into columns, one slice at a time, and their forecasts back.
 *
 * @module
 */
import { DOUBLE, DuckDBDataChunk, type DuckDBDoubleVector } from "@duckdb/node-api";
import type { Database } from "../store/database.ts";
import { literal } from "../store/quote.ts";
import { prepareInputs, type StoredInput } from "./inputs.ts";
import type { Slice } from "./slice.ts";

const CHUNK_ROWS = 2048;

/** A query for the episodes that a monitor concerns. */
export const ANSWERS = "from _with_answers('episodes') where is_answer";

export interface SliceLabels {
  /** Its number in the column `slice`. */
  slice: number;
  task_family: string;
  model: string | null;
  n_episodes: number;
}

export interface StoredSlice extends Slice {
  labels: SliceLabels;
  /** Where each row stands in the table. */
  place: Float64Array;
}

type Input = Pick<StoredInput, "input" | "isProbability">;

/** The temporary table `_inputs`: one row per episode, with its `slice` and the columns `x0`, `x1`, ... */
export class InputTable {
  private constructor(
    private readonly db: Database,
    readonly inputs: Input[],
    readonly slices: SliceLabels[],
    readonly length: number,
  ) {}

  /** `carried` names further columns of the episodes, and `source` is a query of them. */
  static async create(db: Database, inputs: Input[], carried: string[], source = "from episodes"): Promise<InputTable> {
    await db.run(`
      create or replace temp table _input_slices as
      select (row_number() over (order by task_family, model) - 1)::integer as slice, *
      from (select task_family, model, count(*)::double as n_episodes from (${source}) group by all)`);
    const listed = inputs.flatMap(({ input }, index) =>
      /^(signal|feature):/.test(input) ? [`max(value) filter (input = ${literal(input)}) as x${index}`] : []
    );
    const joinSignals = `left join (
      select episode_id, ${listed}
      from (
        select episode_id, _input_name(source, name, kind) as input,
          if(kind = 'probability', _snapped(value), value) as value
        from signals
      )
      where input in (${inputs.map(({ input }) => literal(input))})
      group by episode_id
    ) as listed using (episode_id)`;
    const joinIf = (kind: string, table: string): string =>
      inputs.some(({ input }) => input.startsWith(kind)) ? `left join ${table} using (episode_id)` : "";
    const joinOthers = `${joinIf("record:", "_records")} ${joinIf("evidence:", "_last_checks")}`.trim();
    if (joinOthers) await prepareInputs(db);
    const column = ({ input }: Input, index: number): string =>
      `if(list_contains(_graded, ${literal(input)}), null, ${valueOf(input, index)})::double as x${index}`;
    await db.run(`
      create or replace temp table _inputs as
      select _input_slices.slice, ${["episode_id", "task_id", "y", ...carried].map((name) => `episode.${name}`)},
        ${inputs.map(column)}
      from (select *, _graded_inputs(decision_seam, refs, signals) as _graded from (${source})) as episode
      join _input_slices on _input_slices.task_family = episode.task_family and _input_slices.model is not distinct from episode.model
      ${listed.length ? joinSignals : ""}
      ${joinOthers}`);
    const slices = await db.rows<SliceLabels>("from _input_slices order by slice");
    return new InputTable(db, inputs, slices, slices.reduce((sum, { n_episodes }) => sum + n_episodes, 0));
  }

  /** The order of the rows follows from their ids alone, so that the order of import changes nothing. */
  async *read(): AsyncGenerator<StoredSlice> {
    const result = await this.db.connection.stream(`
      select rowid::double, (md5_number_lower(coalesce('t' || task_id, 'e' || episode_id)) >> 11)::double as task,
        y::double, ${this.inputs.map((_, index) => `x${index}`)}
      from _inputs order by slice, task, episode_id`);
    let chunk: DuckDBDataChunk | null = null;
    let used = 0;
    for (const labels of this.slices) {
      const columns = Array.from({ length: 3 + this.inputs.length }, () => new Float64Array(labels.n_episodes));
      for (let filled = 0; filled < labels.n_episodes;) {
        if (!chunk || used === chunk.rowCount) [chunk, used] = [(await result.fetchChunk())!, 0];
        const count = Math.min(chunk.rowCount - used, labels.n_episodes - filled);
        for (const [index, column] of columns.entries()) {
          const vector = chunk.getColumnVector(index) as DuckDBDoubleVector;
          for (let at = 0; at < count; at++) column[filled + at] = vector.getItem(used + at) ?? NaN;
        }
        filled += count, used += count;
      }
      const [place, keys, y, ...values] = columns as [Float64Array, Float64Array, Float64Array, ...Float64Array[]];
      const task = new Int32Array(keys.length);
      for (let row = 1; row < keys.length; row++) task[row] = task[row - 1]! + Number(keys[row] !== keys[row - 1]);
      yield { labels, place, task, y, inputs: this.inputs.map((input, at) => ({ ...input, values: values[at]! })) };
    }
    // A connection takes no new query until it has seen the end of a result.
    await result.fetchChunk();
  }

  /** A column for `attach`, all unknown. */
  emptyColumn(): Float64Array {
    return new Float64Array(this.length).fill(NaN);
  }

  /** Makes the view `_scored`: the table beside these columns, in which NaN becomes null. */
  async attach(columns: Record<string, Float64Array>): Promise<void> {
    const [names, values] = [Object.keys(columns), Object.values(columns)];
    await this.db.run(`create or replace temp table _scores (${names.map((name) => `${name} double`)})`);
    const appender = await this.db.connection.createAppender("_scores", "main", "temp");
    for (let start = 0; start < this.length; start += CHUNK_ROWS) {
      const chunk = DuckDBDataChunk.create(names.map(() => DOUBLE), Math.min(CHUNK_ROWS, this.length - start));
      for (const [index, column] of values.entries()) {
        const vector = chunk.getColumnVector(index) as DuckDBDoubleVector;
        for (let at = 0; at < vector.itemCount; at++) vector.setItem(at, column[start + at]!);
        vector.flush();
      }
      appender.appendDataChunk(chunk);
    }
    appender.closeSync();
    await this.db.run(`
      create or replace temp view _scored as
      select _inputs.*, ${names.map((name) => `nullif(${name}, 'nan'::double) as ${name}`)}
      from _inputs positional join _scores`);
  }
}

function valueOf(input: string, index: number): string {
  const [kind, name] = [input.slice(0, input.indexOf(":") + 1), literal(input.slice(input.indexOf(":") + 1))];
  if (kind === "ending:") return `episode.ending = ${name}`;
  if (kind === "evidence:") return `_last_checks.evidence = ${name}`;
  if (kind === "record:") return `_records.${input.slice(kind.length)}`;
  if (kind === "feature:") return `listed.x${index}`;
  if (kind === "") return `episode.${input}`;
  return `coalesce(listed.x${index}, if(episode.prediction_source = ${name}, _snapped(episode.predicted_success), null))`;
}
