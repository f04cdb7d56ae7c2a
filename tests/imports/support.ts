import { importLogs } from "../../src/imports/mod.ts";
import { withStore } from "../../src/store/mod.ts";
import { importOutcomes, importTable } from "../../src/tables/mod.ts";
import { fixture } from "../support.ts";

export const identity = (...parts) => fixture("identity", ...parts);
export const transcripts = (name, ...parts) => fixture("transcript_faults", name, "input", ...parts);
export const FORK = transcripts("claude_fork", "p/9ee17784-fda9-4017-81d4-e580c3788924.jsonl");
export const PARENT = transcripts("claude_fork", "p/d816b9db-c1f1-4b38-b1ef-ed406a508dae.jsonl");

export const logs = async (store, paths, options) => (await importLogs(store, [paths].flat(), options)).summary;

/** Imports a table with the columns id, task, p, answer and ok. */
export const table = (store, path) =>
  importTable(store, path, {
    id: ["id"],
    scores: [{ column: "p", kind: "confidence" }],
    outcome: "ok",
    answer: "answer",
    columns: { task_id: "task" },
  });
export const rowsOf = (...rows) => ["id,task,p,answer,ok", ...rows, ""].join("\n");

export const label = (tmp, id, result) =>
  importOutcomes(tmp.store, tmp.write("labels.csv", `id,ok\n${id},${result}\n`), { id: ["id"], outcome: "ok" });

/** The rows of a query, as lists. */
export const values = async (store, sql) => (await withStore(store, (db) => db.table(sql))).rows;

/** All that a store shows, without the numbers of batches. */
export const contents = (store) =>
  withStore(store, async (db) => ({
    episodes: await db.rows("select * exclude (batch) from _episodes order by episode_id"),
    signals: await db.rows("select episode_id, source, name, value from signals order by all"),
    calls: await db.rows("from calls order by all"),
    turns: await db.rows("from _stored_turns order by all"),
  }));
