import assert from "node:assert/strict";
import { drawInteger, seededRandom } from "../../bench/random.ts";
import { sqlDefinitions } from "../../src/store/definitions.ts";
import { appendEvents, readSnapshot, withStore } from "../../src/store/mod.ts";
import { batchesInForce } from "../../src/store/snapshot.ts";
import { undo } from "../../src/store/undo.ts";
import { episode, outcome, scratch } from "../support.ts";
import { overwrite } from "./support.ts";

const keptStages = (kind) => sqlDefinitions().filter(({ stage }) => stage?.kind === kind).map(({ name }) => name);
const SLICED = keptStages("kept stage, by slice").map((name) => `from ${name} order by all`);
export const ask = (store, queries, isFresh) =>
  withStore(store, async (db) => {
    if (isFresh) await db.forgetStages();
    const results = [];
    for (const sql of queries) results.push(await db.rows(sql));
    return results;
  });

function randomEvents(random) {
  const pick = (...choices) => choices[drawInteger(random, 0, choices.length - 1)];
  const score = () => pick(0, 0.5, 0.501, 0.502, 1, Number(random().toFixed(3)));
  const signal = () =>
    pick({ source: "judge", kind: "probability", value: score() }, {
      source: "margin",
      kind: "rank",
      value: 9 * score() - 4,
    });
  return {
    pick,
    episode: (id) => {
      // Some families have tasks and some have endings, so that their candidates come from rows and not from tallies.
      const task_family = pick("plain", "plain too", "tasks", "tasks too", "endings", "tasks and endings");
      return episode(id, {
        ...{ task_family, model: pick("gpt-4o", "o3", null), route: pick("x", null), is_synthetic: random() < 0.1 },
        task_id: task_family.includes("tasks") ? pick(null, `t${drawInteger(random, 0, 20)}`) : null,
        ...task_family.includes("endings") ? pick({}, { ending: "done" }, { stop_reason: "limit" }) : {},
        ...{ predicted_success: score(), prediction_source: "stated", signals: pick([], [{ name: "s", ...signal() }]) },
      });
    },
    outcome: (id) => outcome(id, pick("success", "failure", "mixed"), { outcome_cycle: pick(null, 1) }),
    signal: (id) => ({
      type: "signal",
      episode_id: id,
      name: "s",
      ...signal(),
      ...pick({}, { source: "stated", kind: "probability", value: score() }),
    }),
  };
}

/** Changes a store at random, and compares its kept stages with fresh ones after each round. Returns what it did. */
export async function checkKeptStages(seed, rounds) {
  const seen = new Set();
  using tmp = scratch();
  const random = seededRandom("kept tallies", seed);
  const make = randomEvents(random);
  let count = 0;
  const fresh = (n) => Array.from({ length: n }, () => `e${count++}`);
  // Some of these ids have no episode yet.
  const some = () => [
    ...new Set(Array.from({ length: 6 }, () => `e${drawInteger(random, Math.max(0, count - 40), count + 8)}`)),
  ];
  const add = (events, revise) =>
    revise ? overwrite(tmp.store, events) : appendEvents(tmp.store, events, { source: "test" });
  const answered = (ids) =>
    ids.flatMap((id) => [make.episode(id), ...make.pick([], [make.outcome(id)], [make.outcome(id)])]);
  const steps = {
    append: () => add(answered(fresh(10)), true),
    outcomes: () => add(some().map(make.outcome)),
    signals: () => add(some().map(make.signal)),
    revise: () => add(some().map(make.episode), true),
    undo: () => {
      const [, ...later] = batchesInForce(readSnapshot(tmp.store)).filter(({ undoes }) => !undoes);
      // A batch that a later one revised is refused, but the newest never is.
      return later.length && undo(tmp.store, [make.pick(...later).number]).catch((error) => {
        assert.match(error.message, /revised episodes/);
        return undo(tmp.store);
      });
    },
  };
  await add(answered(fresh(400)));
  await ask(tmp.store, SLICED);
  for (let round = 0; round < rounds; round++) {
    const kinds = Object.keys(steps);
    const names = [...kinds.filter((_, at) => at % rounds === round), ...make.pick([], [make.pick(...kinds)])];
    for (const name of names) if (await steps[name]()) seen.add(name);
    const [unchanged, ...kept] = (await ask(tmp.store, [...SLICED.toReversed(), "from _unchanged_slices"])).reverse();
    assert.ok(unchanged.length > 0);
    assert.deepEqual(kept, await ask(tmp.store, SLICED, true), `seed ${seed}, ${names}`);
  }
  // The second time, every stage comes from its file.
  const all = [...keptStages("kept stage"), ...keptStages("kept stage, by slice")]
    .flatMap((name) => [`from ${name} order by all`, `describe ${name}`]);
  const computed = await ask(tmp.store, all);
  assert.deepEqual(await ask(tmp.store, all), computed);
  // The macros use no stage.
  assert.deepEqual(
    await ask(tmp.store, ["from thresholds", "from metrics_by_source"]),
    await ask(tmp.store, ["from thresholds_by(['model_family', 'model'])", "from metrics()"]),
  );
  return seen;
}
