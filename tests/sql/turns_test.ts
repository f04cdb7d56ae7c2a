import assert from "node:assert/strict";
import { importLogs } from "../../src/imports/mod.ts";
import { readSnapshot, withFiltered } from "../../src/store/mod.ts";
import { hasRealData, query, realData, scratch } from "../support.ts";
import { Agent } from "../watch/support.ts";

const PASSED = "=== 1 passed in 0.01s ===";
/** What the agent does, and then n_edits, evidence and needs_evidence. */
const CASES = [
  [(agent) => agent.test(false).edit().test(true).handBack(), 1, "passed", true],
  [(agent) => agent.edit().test(true).test(false).handBack(), 1, "failed", true],
  [(agent) => agent.edit().test(true).edit().handBack(), 2, "stale", true],
  [(agent) => agent.edit().handBack(), 1, "none", true],
  [(agent) => agent.edit().test(true).edit("README.md").handBack(), 1, "passed", true],
  [(agent) => agent.edit("README.md").handBack(), 0, "none", false],
  [(agent) => agent.handBack(), 0, "none", false],
  [(agent) => agent.test(true).call("Edit", { file_path: "a.js" }, "", true).handBack(), 0, "passed", false],
  [(agent) => agent.run("sed -i s/a/b/ a.py && pytest", PASSED).handBack(), 1, "passed", true],
  [(agent) => agent.run("pytest; sed -i s/a/b/ a.py", PASSED).handBack(), 1, "stale", true],
  [(agent) => agent.test(true).edit().run("pytest | grep -c slow", "3").handBack(), 1, null, true],
  [(agent) => agent.edit().interrupt(), 1, "none", false],
  [(agent) => agent.edit(), 1, "none", false],
];

Deno.test("a turn's evidence is its last test run, unless code was edited after it", async () => {
  using temp = scratch();
  const agent = new Agent(temp.path("logs"), "/home/user/shop");
  for (const [work] of CASES) work(agent.ask()).cwd = "/home/user/shop/src";
  new Agent(temp.path("logs"), "/home/user/blog").ask().edit().test(true).handBack();
  await importLogs(temp.store, [temp.path("logs")]);

  const turns = await query(
    temp.store,
    "select n_edits::integer, evidence, needs_evidence from turns where project = 'shop' order by turn",
  );
  assert.deepEqual(turns.map(Object.values), CASES.map(([, ...expected]) => expected));
  const shares = await query(
    temp.store,
    "select project, model, columns('^n_')::integer, stale_share from turn_evidence",
  );
  assert.deepEqual(shares.map(Object.values), [["shop", "toy", 8, 3, 1, 2, 1, 1, 0.25], [
    "blog",
    "toy",
    1,
    1,
    0,
    0,
    0,
    0,
    0,
  ]]);

  assert.deepEqual(await query(temp.store, "select distinct outcome, ending from episodes"), [{
    outcome: "unknown",
    ending: null,
  }]);
  const kept = await withFiltered(
    readSnapshot(temp.store),
    `episode_id <> '${agent.id}'`,
    (db) => db.rows("select project from turns"),
  );
  assert.deepEqual(kept, [{ project: "blog" }]);
});

Deno.test("a real session with 44 edits and no test run has no evidence", { ignore: !hasRealData }, async () => {
  using temp = scratch();
  await importLogs(temp.store, [realData("claude-code/v1.0")]);
  const sql = `select list(distinct evidence) as evidence,
      (select count(*)::integer from calls where episode_id like 'fe5e1c67%' and tool in ('Edit', 'Write', 'MultiEdit')) as n
    from turns where episode_id like 'fe5e1c67%'`;
  assert.deepEqual(await query(temp.store, sql), [{ evidence: ["none"], n: 44 }]);
});
