import assert from "node:assert/strict";
import { importLogs } from "../../src/imports/mod.ts";
import { fitMonitor } from "../../src/monitor/mod.ts";
import { scoreEpisode } from "../../src/monitor/score.ts";
import { exchange, jsonLines, PROMPT } from "../adapters/transcripts/support.ts";
import { outcome, query, scratch } from "../support.ts";
import { add } from "./support.ts";

Deno.test("a run's last test is an input of a fit, and never its outcome", async () => {
  using tmp = scratch();
  const edit = exchange("e", "write_file", { path: "src/a.py", content: "x" }, "done");
  const test = exchange("t", "bash", { command: "pytest" }, "===== 3 passed in 0.10s =====");
  // The two kinds of run have the same counts.
  const logs = Array.from({ length: 80 }, (_, i) => ({
    id: `run-${i}`,
    messages: [PROMPT, ...i % 2 ? [...edit, ...test] : [...test, ...edit]],
  }));
  await importLogs(tmp.store, [tmp.write("logs/runs.jsonl", jsonLines(logs))], {});
  const rows = await query(
    tmp.store,
    "select episode_id, y, evidence from episodes join _run_evidence using (episode_id)",
  );
  assert.deepEqual([rows.length, rows.filter(({ y }) => y !== null)], [80, []]);

  await add(tmp.store, rows.map((row) => outcome(row.episode_id, row.evidence === "passed" ? "success" : "failure")));
  const { slices: [slice], monitor } = await fitMonitor(tmp.store, { target: 0.1 });
  assert.ok(slice.auroc === 1 && slice.inputs.every(({ input }) => input.startsWith("evidence:")));
  const p = (evidence) => scoreEpisode(monitor, { task_family: slice.task_family, model: slice.model, evidence }).p;
  assert.ok(p("passed") > 0.8 && p("stale") < 0.2);
});
