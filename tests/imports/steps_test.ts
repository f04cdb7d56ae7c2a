import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { findLogs } from "../../src/adapters/auto.ts";
import { filesUnder } from "../../src/adapters/walk.ts";
import { merged, versionOf } from "../../src/store/runs/versions.ts";
import { eventsIn } from "../adapters/support.ts";
import { batchesDir } from "../../src/store/layout.ts";
import { locateSources, readSnapshot, verifyStore, withFiltered } from "../../src/store/mod.ts";
import { inspectLog } from "../adapters/eval_tools/support.ts";
import { exchange, PROMPT } from "../adapters/transcripts/support.ts";
import { fixture, metacog, query, scratch } from "../support.ts";
import { FORK, identity, logs, PARENT, transcripts, values } from "./support.ts";

const FAILED = "PROSE\n===== 1 failed, 2 passed in 0.10s =====";

Deno.test("calls has a row for each call of Inspect, tau-bench and a list of messages, and no text is stored", async () => {
  using tmp = scratch();
  const messages = [
    PROMPT,
    ...exchange("1", "bash", { cmd: "pytest PROSE | tail" }, FAILED),
    ...exchange("2", "submit", {}, ""),
  ];
  const asInspect = messages.map(({ tool_calls, ...message }) => ({
    ...message,
    tool_calls: tool_calls?.map(({ id, function: { name, arguments: input } }) => ({
      id,
      function: name,
      arguments: input,
    })),
  }));
  tmp.write("logs/inspect.json", JSON.stringify(inspectLog([{ messages: asInspect }])));
  tmp.write("logs/toy-retail.json", JSON.stringify([{ task_id: 0, reward: 0, traj: messages }]));
  tmp.write("logs/chat.json", JSON.stringify(messages));
  await logs(tmp.store, tmp.path("logs"));
  assert.deepEqual(
    await values(
      tmp.store,
      "select turn, step, tool, action, check_result, count(*) from calls group by all order by all",
    ),
    [[1, 1, "bash", "check", "failed", 3], [1, 2, "submit", "submit", null, 3]],
  );
  const where = "task_family = 'retail'";
  assert.equal(await withFiltered(readSnapshot(tmp.store), where, (db) => db.value("select count(*) from calls")), 2);
  const stored = JSON.stringify(await query(tmp.store, `from '${batchesDir(tmp.store)}/00000001/logged_runs.parquet'`));
  assert.match(stored, /bash/);
  assert.doesNotMatch(stored, RegExp(`PROSE|pytest|${tmp.dir}`));
});

Deno.test("a source is found again, and is known to have changed, moved or gone", async () => {
  using tmp = scratch();
  const text = Deno.readTextFileSync(PARENT);
  await logs(tmp.store, tmp.write("a.jsonl", text));
  const [[id]] = await values(tmp.store, "select episode_id from episodes");
  const located = () => [...locateSources(tmp.store, [id, "other"]).values()];
  const found = (name, state) => [{ source: "claude-code", paths: [tmp.path(name)], key: id, state }];
  assert.deepEqual(located(), found("a.jsonl", "present"));
  tmp.write("a.jsonl", `${text}\n`);
  assert.deepEqual(located(), found("a.jsonl", "changed"));
  Deno.renameSync(tmp.path("a.jsonl"), tmp.path("b.jsonl"));
  assert.deepEqual(located(), found("a.jsonl", "gone"));
  assert.equal((await logs(tmp.store, tmp.path("b.jsonl"))).batch, undefined);
  await logs(tmp.store, tmp.write("older.jsonl", text.split("\n").slice(0, 3).join("\n")));
  assert.deepEqual(located(), found("b.jsonl", "present"));
});

Deno.test("a tool that ends most runs is named, and notes of one kind are summed up", async () => {
  using tmp = scratch();
  for (let run = 0; run < 5; run++) {
    tmp.write(`logs/${run}.json`, JSON.stringify([PROMPT, ...exchange("1", run ? "all_done" : "lookup", {}, "")]));
    tmp.write(`logs/foreign ${run}.json`, JSON.stringify([{ role: "user", content: "", tool_calls: run }]));
  }
  const imported = (...flags) => metacog(["import", "auto", tmp.path("logs"), "--store", tmp.store, ...flags]);
  const { stderr } = await imported();
  assert.match(stderr, /5 runs: the ending is unknown. Most end with a call of "all_done".*--done-tool all_done/);
  assert.deepEqual(stderr.match(/Skipped.*/g).map((line) => line.endsWith("(And 4 more like this.)")), [true]);
  await imported("--done-tool", "all_done");
  await imported();
  assert.deepEqual(await values(tmp.store, "select count(*) from episodes where ending = 'done'"), [[4]]);
});

Deno.test("the logs in a store of version 0.2 gain their steps, keep their ids and labels, and count once", async () => {
  using tmp = scratch();
  cpSync(fixture("store_0.2_logs"), tmp.store, { recursive: true });
  const ids = async () => (await values(tmp.store, "select episode_id from episodes")).flat();
  const before = await ids();
  const paths = [identity(), transcripts("claude_fork"), fixture("transcripts/harbor")];
  await logs(tmp.store, identity("reruns/tue"));
  await logs(tmp.store, paths);
  assert.equal((await logs(tmp.store, paths)).batch, undefined);

  const after = await ids();
  assert.deepEqual(before.filter((id) => !after.includes(id)), []);
  assert.deepEqual(
    await values(
      tmp.store,
      `select task_family, model, count(*), sum(steps), sum(y), count_if(is_synthetic) from episodes group by all order by all`,
    ),
    [
      ["id3905", "toy/m", 2, null, 1, 0],
      ["mine", "cc-fork-unmarked-a", 2, 3, null, 0],
      ["mine", "gpt-4o", 6, 13, 2, 0],
      ["transcripts", "alpha", 4, 4, null, 1],
      ["transcripts", "beta", 4, 4, null, 4],
      ["transcripts", "m", 2, 3 + 5, 1, 1],
    ],
  );
  assert.deepEqual(await values(tmp.store, "select steps from episodes where model = 'm' and y = 1"), [[3]]);
  assert.deepEqual(
    await values(tmp.store, "select count(*) from calls"),
    await values(tmp.store, "select sum(value) from signals where name = 'tool_calls'"),
  );
  assert.equal(locateSources(tmp.store, after).size, after.length);
});

Deno.test("a store of format 3 verifies, shows its steps, and knows its own inputs", async () => {
  using tmp = scratch();
  cpSync(fixture("store_format_3"), tmp.store, { recursive: true });
  assert.deepEqual((await verifyStore(tmp.store)).problems, []);
  assert.deepEqual(
    await values(
      tmp.store,
      "select coalesce(model, episode_id), count(*), sum(steps), sum(y) from episodes group by all order by all",
    ),
    [["a", 1, null, 1], ["b", 1, null, 0], ["cc-fork-unmarked-a", 2, 3, null]],
  );
  assert.deepEqual(await values(tmp.store, "select step, is_error from calls order by all"), [[1, true], [2, false]]);
  assert.deepEqual(await values(tmp.store, "select value from signals where source = 'agreement'"), [[0], [0]]);
  assert.equal((await logs(tmp.store, [FORK, PARENT])).episodesAdded, 0);
});

Deno.test("the logs of real agents, imported after every line, end as they do when imported whole", async () => {
  using tmp = scratch();
  const countsOf = (
    { facts: { episode: { steps, input_tokens, output_tokens } }, steps: { calls, turns } },
  ) => [steps, input_tokens, output_tokens, calls.length, turns.length];
  for (const path of filesUnder(fixture("real_agents/logs")).filter((path) => path.endsWith(".jsonl"))) {
    const [lines, versions] = [Deno.readTextFileSync(path).trimEnd().split("\n"), []];
    for (let end = 1; end <= lines.length; end++) {
      const { runs } = await eventsIn(findLogs([tmp.write(basename(path), lines.slice(0, end).join("\n"))]), []);
      versions.push(...runs.map(({ steps, ...facts }) => versionOf(facts, steps)));
    }
    const whole = versions.at(-1);
    const own = versions.filter(({ facts }) => facts.episode.episode_id === whole.facts.episode.episode_id);
    assert.deepEqual(countsOf(own.reduce(merged)), countsOf(whole), path);
    assert.deepEqual(own.reduce(merged).steps, whole.steps, path);
  }
});
