import assert from "node:assert/strict";
import { drawInteger, seededRandom } from "../../bench/random.ts";
import { undo } from "../../src/store/mod.ts";
import { faultFile, inspectLog, scored } from "../adapters/eval_tools/support.ts";
import { episode, outcome, scratch } from "../support.ts";
import { contents, FORK, identity, logs, PARENT, rowsOf, table, transcripts } from "./support.ts";

/** Sets of files that overlap in every way that the store knows. */
function inputsIn(tmp) {
  const json = (name, value) => tmp.write(name, JSON.stringify(value));
  const head = (path, n) =>
    tmp.write(`${n}/${path.split("/").at(-1)}`, Deno.readTextFileSync(path).split("\n").slice(0, n).join("\n"));
  const tuesday = JSON.parse(Deno.readTextFileSync(identity("reruns/tue/task1.json")));
  const asking = (eval_id, inputs) =>
    json(
      `${eval_id}.json`,
      inspectLog([...inputs].map((input) => scored({ m: "C" }, { input })), { eval_id, task: "moved" }),
    );
  const finished = scored({ m: "C" }, { uuid: "u1" });
  const events = (name, ...ids) =>
    tmp.write(
      name,
      ids.flatMap((id) => [episode(id), outcome(id, "success")]).map((event) => JSON.stringify(event)).join("\n"),
    );
  return [
    [
      FORK,
      PARENT,
      head(PARENT, 2),
      head(FORK, 6),
      transcripts("claude_stream_resumed", "first.jsonl"),
      transcripts("claude_stream_resumed", "second.jsonl"),
    ],
    [
      ...["reruns/mon", "reruns/tue", "two_models/alpha", "two_models/beta"].map((name) => identity(name)),
      json("task1 (1).json", tuesday),
      json("early/task1.json", { ...tuesday, messages: tuesday.messages.slice(0, 5) }),
    ],
    [
      ...["a", "b", "c"].map((name) => faultFile(`inspect_cache_replay/${name}.json`)),
      ...["inspect_invalidated", "inspect_requeued"].flatMap((
        name,
      ) => [faultFile(name, "before"), faultFile(name, "after")]),
    ],
    [
      ...[asking("q1", "xy"), asking("q2", "yxz"), asking("q3", "w")],
      json("failed.json", inspectLog([finished], { eval_id: "r1" })),
      json("retry.json", inspectLog([finished, scored({ m: "I" }, { uuid: "u2" })], { eval_id: "r2" })),
    ],
    [
      ...[events("a.jsonl", "a"), events("ab.jsonl", "a", "b"), events("bc.jsonl", "b", "c")],
      tmp.write("1.csv", rowsOf("1,t,0.1,x,1", "2,t,0.2,x,")),
      tmp.write("2.csv", rowsOf("2,t,0.2,x,0", "3,t,0.3,y,0")),
      tmp.write("3.csv", rowsOf("1,t,0.1,x,1", "4,t,0.4,y,1")),
    ],
  ];
}

/** A table is an import of its own. */
async function importAll(store, paths) {
  const [tables, others] = [true, false].map((isTable) => paths.filter((path) => path.endsWith(".csv") === isTable));
  const imports = others.length ? [[(await logs(store, others)).batch, others]] : [];
  for (const path of tables) imports.push([(await table(store, path)).batch, [path]]);
  return imports.filter(([batch]) => batch);
}

/** Imports and undoes at random, and compares the store with one that got the files in force at once. */
export async function checkAnyOrder(seed, nSteps) {
  using tmp = scratch();
  const random = seededRandom("any order", seed);
  const pick = (list) => list[drawInteger(random, 0, list.length - 1)];
  const [sets, inForce, story] = [inputsIn(tmp), new Map(), []];
  const check = async (paths) => {
    const fresh = tmp.path(`fresh-${story.length}`);
    await importAll(fresh, [...new Set(paths)].sort());
    assert.deepEqual(await contents(tmp.store), await contents(fresh));
  };
  try {
    for (let step = 1; step <= nSteps; step++) {
      const isUndo = step % 4 === 0;
      if (isUndo) {
        // The earlier batches are those on which others rest.
        const batch = pick([...inForce.keys()].slice(0, step / 4));
        story.push(`undo ${batch}`);
        await undo(tmp.store, [batch]);
        inForce.delete(batch);
      } else {
        for (
          const [batch, paths] of await importAll(
            tmp.store,
            sets.flatMap((set) => [pick(set), pick(set)].slice(drawInteger(random, 0, 1))),
          )
        ) {
          story.push(`${batch}: ${paths.map((path) => path.split("/").slice(-2).join("/")).join(" ")}`);
          inForce.set(batch, paths);
        }
      }
      if (isUndo) await check([...inForce.values()].flat());
    }
    story.push("all");
    await importAll(tmp.store, sets.flat());
    await check(sets.flat());
  } catch (error) {
    throw new Error(`seed ${seed}, after\n${story.join("\n")}`, { cause: error });
  }
}

/** Chance seldom undoes just the run that another was left out for, so this does it for every set at once. */
export async function checkUndoOfOriginals() {
  using tmp = scratch();
  const sets = inputsIn(tmp);
  const originals = [sets[0][1], sets[1][1], sets[2][0], sets[3][3], sets[4][0]];
  const others = sets.flat().filter((path) => !originals.includes(path) && !path.endsWith(".csv"));
  for (const paths of [originals, others]) await logs(tmp.store, paths);
  await undo(tmp.store, [1]);
  await logs(tmp.path("fresh"), others);
  assert.deepEqual(await contents(tmp.store), await contents(tmp.path("fresh")));
}
