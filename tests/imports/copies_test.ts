import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { findLogs } from "../../src/adapters/auto.ts";
import { filesUnder } from "../../src/adapters/walk.ts";
import { undo } from "../../src/store/mod.ts";
import { keepFormerIds } from "../../src/store/runs/former_ids.ts";
import { sampleFile } from "../adapters/eval_tools/support.ts";
import { eventsIn } from "../adapters/support.ts";
import { fixture, scratch } from "../support.ts";
import { contents, logs, values } from "./support.ts";

const TAU = sampleFile("tau_bench/toy-agent-retail.json");
const SAMPLES = "samples_toy_quiz_2026-03-02T09-00-00.000001";
const slices = (store) => values(store, "select model, task_family, count(*) from episodes group by all order by all");

Deno.test("a compressed tree gives exactly the episodes of the plain one", async () => {
  const trees = ["eval_tools", "eval_faults/logs", "identity", "transcripts", "transcript_faults"];
  for (const tree of [...trees, "real_tools/logs", "real_agents/logs"]) {
    using tmp = scratch();
    const folder = tmp.path("logs");
    cpSync(fixture(tree), folder, { recursive: true });
    const read = async () => (await eventsIn(findLogs([folder]), [])).events.map((one) => JSON.stringify(one)).sort();
    const plain = await read();
    for (const [index, path] of filesUnder(folder).filter((path) => /\.(jsonl?|traj|log|txt)$/.test(path)).entries()) {
      const [suffix, pack] = index % 3 ? [".gz", gzipSync] : [".zst", zstdCompressSync];
      Deno.writeFileSync(path + suffix, pack(Deno.readFileSync(path)));
      Deno.removeSync(path);
    }
    assert.ok(plain.length, tree);
    assert.deepEqual(await read(), plain, tree);
  }
});

Deno.test("--set labels all the runs of a tau-bench file, and another value is refused", async () => {
  using tmp = scratch();
  await logs(tmp.store, TAU, { settings: { model: "x" } });
  await assert.rejects(logs(tmp.store, TAU, { settings: { model: "y" } }), /with model "x", which is "y" here/);
  await logs(tmp.store, TAU, { settings: { task_family: "y" } });
  assert.deepEqual(await slices(tmp.store), [["x", "y", 6]]);
});

Deno.test("a copy under another name adds no episode and renames none", async () => {
  using tmp = scratch();
  const samples = Deno.readTextFileSync(sampleFile(`lm_eval/example__toy-model/${SAMPLES}.jsonl`));
  const classic = JSON.stringify({ trajectory: [{ action: "ls", response: "Look." }], info: { model_stats: {} } });
  const write = (tau, lm, swe) => [
    tmp.write(tau, Deno.readTextFileSync(TAU)),
    tmp.write(lm, samples),
    tmp.write(swe, classic),
  ];
  const originals = write("toy-agent-retail.json", `mine/${SAMPLES}.jsonl`, "m__data__t-0/a__b-1.traj");
  const copies = [
    ...write("toy-agent-retail (1).json", `mine/${SAMPLES} (1).jsonl`, "m__data__t-0/a__b-1 copy.traj"),
    ...write("old-toy-agent-retail.json", `mine_backup/${SAMPLES}.jsonl`, "backup/a__b-1.traj"),
    ...write("a.json", `mine/${SAMPLES}_old.jsonl`, "old_m__data__t-0/a__b-1.traj"),
  ];
  await logs(tmp.store, originals);
  const before = await contents(tmp.store);
  const n = samples.trim().split("\n").length;
  assert.deepEqual(await slices(tmp.store), [["m", "swe-bench", 1], ["mine", "toy_quiz", n], [
    "toy-agent",
    "retail",
    6,
  ]]);
  assert.equal((await logs(tmp.store, copies)).batch, undefined);

  // Nor does it in the same import, or when an undo works the runs out again.
  const together = tmp.path("together");
  await logs(together, copies.at(-3));
  await logs(together, [...copies, ...originals]);
  assert.deepEqual(await contents(together), before);
  await undo(together, [1]);
  assert.deepEqual(await contents(together), before);
});

Deno.test("a run whose released id held its labels is found under any name", async () => {
  using tmp = scratch();
  cpSync(fixture("eval_faults/store_0.1"), tmp.store, { recursive: true });
  const before = await slices(tmp.store);
  // Its id held the model and family that it was stored with, whether a name or --set gave them.
  const { episodes } = await contents(tmp.store);
  const answered = JSON.parse(Deno.readTextFileSync(TAU)).filter(({ traj }) => traj.length);
  await logs(tmp.store, tmp.write("other-airline.json", JSON.stringify(answered)));
  assert.deepEqual(await slices(tmp.store), before);
  assert.equal((await contents(tmp.store)).episodes.length, episodes.length);
});

Deno.test("a transcript in a Harbor trial's folder is that trial", async () => {
  using tmp = scratch();
  const job = fixture("transcripts/harbor");
  const transcript = filesUnder(job).find((path) => path.endsWith("agent/trajectory.json"));
  assert.equal((await logs(tmp.store, transcript, { only: "transcripts" })).episodesAdded, 1);
  await logs(tmp.store, job);
  assert.equal((await logs(tmp.store, transcript)).batch, undefined);
  await logs(tmp.path("job"), job);
  assert.deepEqual(await contents(tmp.store), await contents(tmp.path("job")));
});

Deno.test("a run that an earlier release stored with --set model is not counted again without it", async () => {
  const stored = { episode_id: "old", own_id: null, model: "mine", steps: 2, ending: "done", output_tokens: null };
  const db = { snapshot: { batches: [{ format: 2 }] }, rows: () => [{ ...stored }] };
  const idOf = async (opening, settings = {}) => {
    const run = { episode: { episode_id: "new", model: "logged", steps: 2 }, content: { opening }, formerIds: ["old"] };
    return (await keepFormerIds(db, [run], settings))[0].episode.episode_id;
  };
  assert.equal(await idOf("old"), "old");
  assert.equal(await idOf("old", { model: "another" }), "new");
  assert.equal(await idOf("an id that holds the model"), "new");
});
