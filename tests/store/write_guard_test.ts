import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { withStore } from "../../src/store/mod.ts";
import { refuseIfRecords } from "../../src/store/protected_paths.ts";
import { runStatements } from "../../src/store/statements.ts";
import { scratch } from "../support.ts";
import { add, answered, fileHashes } from "./support.ts";

const run = (store, sql) => withStore(store, (db) => Array.fromAsync(runStatements(db, sql)));

Deno.test("SQL cannot write into the store, however the place is spelt", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a"));
  await add(tmp.path("other"), ...answered("a"));
  const inner = "batches/00000001/episodes.parquet";
  const file = `${tmp.store}/${inner}`;
  Deno.symlinkSync(`${tmp.store}/batches`, tmp.path("link"));
  Deno.symlinkSync(`${tmp.store}/batches/00000001/new.csv`, tmp.path("dangling"));
  const before = [await fileHashes(tmp.store), await fileHashes(tmp.path("other"))];

  const attempts = [
    `copy (select 1) to '${file}'`,
    `COPY episodes (episode_id) TO/* here */'${relative(Deno.cwd(), file)}' WITH (FORMAT parquet)`,
    `select 1; copy (select 'é to', (1)) to "${file}" (use_tmp_file false)`,
    `copy (select 1) to $$${tmp.store}/new.csv$$ header`,
    `copy (select 1) to ('${tmp.store}/bat' || 'ches/00000001/manifest.json')`,
    `set variable place = '${file}'; copy (select 1) to (getvariable('place'))`,
    `copy (select 1) to 'file://${file}'`,
    `set home_directory = '${tmp.dir}'; copy (select 1) to '~/store/${inner}'`,
    `copy (select 1) to '${tmp.dir}/link/00000001/episodes.parquet'`,
    `copy (select 1) to '${tmp.dir}/link/../new.csv'`,
    `copy (select 1) to '${tmp.dir}/dangling'`,
    `copy (select 1) to '${tmp.dir}/other/${inner}'`,
    `explain analyze copy (select 1) to '${file}'`,
    `prepare later as copy (select 1) to '${file}'; execute later`,
    `prepare later as copy (select 1) to $1; execute later('${file}')`,
    `with done as (copy (select 1) to '${file}') select 1`,
    `copy (select 1 as a, 2 as b) to '${tmp.dir}' (partition_by a, overwrite)`,
    `copy (select 1) to '${tmp.dir}' (per_thread_output, overwrite_or_ignore, filename_pattern 'store/batches/x')`,
    `export database '${tmp.store}/batches/00000001'`,
    `attach '${tmp.store}/bat' || 'ches/00000001/my.db' as mine`,
    `set log_query_path = '${file}'; select 1`,
    `pragma profiling_output = '${tmp.store}/batches/00000001/manifest.json'; pragma enable_profiling; select 1`,
    `set "temp_directory" to "${tmp.store}/batches"`,
    `call enable_logging(storage_path := '${tmp.store}/batches/00000001')`,
  ];
  const refusal = /inside the store|holds the store|records of the store|not clear where/;
  await withStore(tmp.store, async (db) => {
    for (const sql of attempts) await assert.rejects(Array.fromAsync(runStatements(db, sql)), refusal, sql);
  });
  await assert.rejects(run(tmp.store, `from query($$with done as (copy (select 1) to '${file}') select 1$$)`));
  assert.deepEqual([await fileHashes(tmp.store), await fileHashes(tmp.path("other"))], before);

  assert.throws(() => refuseIfRecords(tmp.path("link/00000001")), /records of the store/);
  refuseIfRecords(tmp.path("batches/report"));
});

Deno.test("SQL can still read the store's files, and write elsewhere", async () => {
  using tmp = scratch();
  await add(tmp.store, ...answered("a"));
  const file = `'${tmp.store}/batches/00000001/episodes.parquet'`;
  await run(
    tmp.store,
    `copy (from ${file}) to '${tmp.store}.csv' (header, delimiter '|');
     create table mine as from ${file}; copy mine from ${file};
     select ${file} as copy, 'copy x to y' as attach;
     copy (select 1 as a, 2 as b) to '${tmp.dir}/parts' (partition_by (a), overwrite);
     attach '${tmp.dir}/my.db'`,
  );
  assert.deepEqual(["store.csv", "parts/a=1", "my.db"].filter((name) => !existsSync(tmp.path(name))), []);
});
