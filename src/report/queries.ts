/**
 * The query behind each table. The report computes no metric of its own, and changes none.
 *
 * @module
 */
import type { Database } from "../store/database.ts";
import { type Table, toTable } from "../text/formats.ts";
import { shellWord } from "../text/shell.ts";
import { agentKey, isRepresentative, largest, MIN_OUTCOMES, type Results } from "./rows.ts";

export interface ReportOptions {
  /** The highest acceptable error rate. */
  target: number;
  /** The chance that a threshold's bound holds. */
  confidence: number;
  /** What a success, a withheld answer and a failure are worth. */
  success: number;
  withhold: number;
  failure: number;
  /** Show every family, row and chart, however large the page becomes. */
  full: boolean;
  /** The data set's name, in place of those of the imported files. */
  name?: string;
  /** An SQL condition on the episodes. */
  where?: string;
}

/** A table as it goes to `tables/NAME.csv`. */
export interface Source {
  name: string;
  table: Table;
  /** The shell command that prints the same bytes, or else how the table was made. */
  origin: { command: string } | { description: string };
}

export const csvPath = (table: string): string => `tables/${table}.csv`;

/** The longest lists stop here. Their views hold the rest. */
export const MOST_LISTED = 100_000;
const MOST_REPLAYED_MODELS = 3;
const MOST_REVIEWS = 3;

/** What the episodes hold, which tells the tables that can have a row. */
const PRESENCE = `
  select
    count(y) > 0 as outcomes,
    count(*) filter (y = 0 and ending = 'done' and task_id is not null) > 0 as false_claims,
    count(*) filter (y = 0) > 0 as failures,
    count(*) filter (y = 0 and decision_seam = 'turn') > 0 as failed_checks,
    count(plain_control) > 0 as plain_paths,
    count(y) > 0 and count(task_id) > 0 and count(actual_cost) + count(output_tokens) > 0 as prices,
    count(distinct hash(task_family, model, task_id)) filter (task_id is not null and y is not null)
      < count(y) filter (task_id is not null) as repeats,
    exists(from _model_labels) as signals,
    exists(select 1 from _model_labels group by task_family, model having min(signal_source) < max(signal_source)) as pairs,
    exists(from _stored_turns) as turns,
    _has_periods() as periods,
    _has_rivals() as rivals,
    _has_scores() and _is_divided() as parts
  from episodes`;

interface Query {
  /** Holds no user's text, and no ", $, ! or backslash, so that it can go between double quotes. */
  sql: string;
  /** Columns of `PRESENCE`. Unless one of them is true, the query is not even planned. */
  needs?: string[];
  /** A stage with the same rows, which `findings` has computed already. */
  stage?: string;
}

function queries({ target, confidence, success, withhold, failure }: ReportOptions): Record<string, Query> {
  const bar = `target := ${target}, confidence := ${confidence}`;
  const signals = (sql: string): Query => ({ sql, needs: ["signals"] });
  return {
    task_families: { sql: "from task_families" },
    trust: { sql: target === 0.1 && confidence === 0.95 ? "from trust" : `from trust_at(${bar})` },
    findings: { sql: "from findings" },
    fitted_signals: signals("from fitted_signals"),
    tasks: { sql: "from tasks where n_false_done > 0", needs: ["false_claims"] },
    turn_evidence: { sql: "from turn_evidence", needs: ["turns"] },
    untested_turns: {
      sql: "from turns where needs_evidence and evidence <> 'passed' " +
        `order by ended_at desc nulls last, episode_id, turn desc limit ${MOST_LISTED}`,
      needs: ["turns"],
    },
    failed_turns: {
      sql: "select refs[1].id as episode_id, try_cast(refs[2].id as int) as turn, task_family, model, " +
        "observed_at as ended_at from episodes where y = 0 and refs[2].kind = 'turn' order by ended_at desc, 1, 2",
      needs: ["failed_checks"],
    },
    confident_failures: { sql: `from confident_failures limit ${MOST_LISTED}`, needs: ["failures"] },
    metrics_by_model: signals("from metrics_by_model"),
    metrics_by_model_family: signals("from metrics_by_model_family"),
    calibration_bins: signals("from calibration_bins"),
    calibration_bins_by_model_family: signals("from calibration_bins_by(['model_family'])"),
    // The widest threshold in each percent of coverage: at most 100 exact points of each curve.
    risk_coverage: signals(
      "select task_family, signal_source, model_family, model, min(threshold) as threshold, " +
        "max(n_kept) as n_kept, max(n_errors) as n_errors, max(coverage) as coverage, arg_max(risk, n_kept) as risk, " +
        "max(episode_coverage) as episode_coverage from risk_coverage " +
        "group by task_family, signal_source, model_family, model, ceil(100 * coverage) " +
        "order by task_family, signal_source, model_family, model, n_kept",
    ),
    thresholds: signals(`from thresholds_at(${bar})`),
    signal_comparisons: { sql: "from signal_comparisons", needs: ["pairs"] },
    pooling: { sql: "from pooling", needs: ["parts"], stage: "_pooled_signals" },
    drift: { sql: "from drift", needs: ["periods"], stage: "_periods" },
    monitor_health: { sql: "from monitor_health" },
    agent_reliability: { sql: "from agent_reliability" },
    pass_k: { sql: "from pass_k", needs: ["outcomes"] },
    ranks: { sql: "from ranks_by([], 'success_rate')", needs: ["rivals"], stage: "_success_ranks" },
    policies: { sql: "from policies", needs: ["prices", "repeats"] },
    control_effects: { sql: "from control_effects" },
    intervention_benefit: {
      sql: `from intervention_benefit_by([], success := ${success}, withhold := ${withhold}, failure := ${failure})`,
      needs: ["plain_paths"],
    },
  };
}

/** Reads each table once: first those that the answer needs, and then the rest. */
export class Reading {
  readonly results = { review_savings: [], reviews: [] } as unknown as Results;
  readonly sources: Source[] = [];
  readonly #unread: Map<string, Query>;
  #presence?: Record<string, boolean>;

  constructor(private readonly db: Database, private readonly options: ReportOptions) {
    this.#unread = new Map(Object.entries(queries(options)));
    for (const name of this.#unread.keys()) Object.assign(this.results, { [name]: [] });
  }

  async forAnswer(): Promise<Results> {
    await this.#read("task_families", "trust", "findings", "fitted_signals", "tasks", "failed_turns");
    if (this.results.task_families.some(({ n }) => n === 0)) await this.#read("turn_evidence", "untested_turns");
    // A certificate is for a whole batch, and says nothing about a part of it.
    if (this.options.where === undefined) await this.#readReviews();
    await this.#replayReviews();
    return this.results;
  }

  async rest(): Promise<void> {
    await this.#read(...this.#unread.keys());
  }

  async #read(...names: string[]): Promise<void> {
    const presence = this.#presence ??= (await this.db.rows<Record<string, boolean>>(PRESENCE))[0]!;
    const filter = this.options.where === undefined ? "" : ` --where ${shellWord(this.options.where)}`;
    for (const name of names) {
      const { sql, needs, stage } = this.#unread.get(name)!;
      this.#unread.delete(name);
      if (needs && !needs.some((what) => presence[what])) continue;
      const table = await this.db.table(stage ? `from ${stage}` : sql);
      this.#add({ name, table, origin: { command: `metacog sql "${sql}"${filter} --format csv` } });
    }
  }

  #add(source: Source): void {
    const { columns, rows } = source.table;
    const records = rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
    Object.assign(this.results, { [source.name]: records });
    this.sources.push(source);
  }

  async #readReviews(): Promise<void> {
    const { standingsOf } = await import("../review/choose.ts");
    const rows = [];
    for await (const row of standingsOf(this.db, this.results.task_families.map((row) => row.task_family))) {
      if (rows.push(row) === MOST_REVIEWS) break;
    }
    const description = "The newest reviews. `metacog review --status --id N` prints one.";
    if (rows.length) this.#add({ name: "reviews", table: toTable(rows), origin: { description } });
  }

  /** A replay is slow, so only the agents that come nearest to trust without having it get one. */
  async #replayReviews(): Promise<void> {
    const { trust, task_families, findings } = this.results;
    const isAboutConfidence = findings.some((row) => row.signal_source !== null && !row.is_fitted);
    if (isAboutConfidence && !task_families.some((row) => row.n_done_claims > 0)) return;
    const open = trust.filter((row) =>
      row.verdict !== "trust" && row.n >= MIN_OUTCOMES && row.n_errors > 0 && isRepresentative(row) && !row.is_sampled
    );
    const chosen = new Set(largest(open, MOST_REPLAYED_MODELS, (row) => -row.error_rate!).map(agentKey));
    if (!chosen.size) return;
    const { reviewSavings } = await import("../review/replay.ts");
    const rows = await reviewSavings(this.db, this.options.target, (answer) => chosen.has(agentKey(answer)));
    const description = "Means of up to three replays, each on at most 1,000 answers of one model. " +
      "`metacog review --replay` runs more.";
    rows.sort((a, b) => a.share_reviewed - b.share_reviewed);
    if (rows.length) this.#add({ name: "review_savings", table: toTable(rows), origin: { description } });
  }
}
