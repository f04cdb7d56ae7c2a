import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { drawInteger, seededRandom } from "../../bench/random.ts";
import { sqlDefinitions } from "../../src/store/definitions.ts";
import { cacheDir } from "../../src/store/layout.ts";
import { appendEvents, readSnapshot, withStore } from "../../src/store/mod.ts";
import { batchesInForce } from "../../src/store/snapshot.ts";
import { runStatements } from "../../src/store/statements.ts";
import { undo } from "../../src/store/undo.ts";
import { applyWhere } from "../../src/store/where.ts";
import { episode, metacog, outcome, query, scratch } from "../support.ts";
import { overwrite } from "./support.ts";

const keptStages = (kind) => sqlDefinitions().filter(({ stage }) => stage?.kind === kind).map(({ name }) => name);
const SLICED = keptStages("kept stage, by slice").map((name) => `from ${name} order by all`);
const fileOf = (store, stage) =>
  join(cacheDir(store), readdirSync(cacheDir(store)).find((name) => name.startsWith(`${stage}.`)));
const ask = (store, queries, isFresh) =>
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

Deno.test("no mix of appends, late events, revisions and undos makes kept stages differ from fresh ones", async () => {
  const seen = new Set();
  for (let seed = 0; seed < Number(Deno.env.get("SIMULATION_RUNS") ?? 1); seed++) {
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
    for (let round = 0; round < 5; round++) {
      const names = [Object.keys(steps)[round % 5], ...make.pick([], [make.pick(...Object.keys(steps))])];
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
  }
  assert.equal(seen.size, 5);
});

Deno.test("kept stages are used only where they are right", async (t) => {
  using tmp = scratch();
  const answers = (result) =>
    Array.from({ length: 50 }, (_, index) => `e${index}`).flatMap((
      id,
    ) => [episode(id, { predicted_success: 0.75, prediction_source: "stated" }), outcome(id, result)]);
  const SUCCESSES = "select n_success from metrics_by_model";
  const successes = async (store) => (await query(store, SUCCESSES))[0].n_success;
  const log = tmp.write("log.jsonl", answers("success").map((event) => `${JSON.stringify(event)}\n`).join(""));
  await metacog(["ingest", log, "--store", tmp.store]);

  await t.step("an import leaves them, and they answer without the episodes being counted", async () => {
    cpSync(tmp.store, tmp.path("blanked"), { recursive: true });
    const file = tmp.path("blanked/batches/00000001/episodes.parquet");
    // The footer stays, as it gives the views their types.
    const bytes = Deno.readFileSync(file);
    Deno.writeFileSync(file, bytes.fill(0, 4, -8 - new DataView(bytes.buffer).getUint32(bytes.length - 8, true)));
    assert.equal(await successes(tmp.path("blanked")), 50);
    await assert.rejects(ask(tmp.path("blanked"), [SUCCESSES], true));
  });

  await t.step("those of another history are not", async () => {
    await appendEvents(tmp.path("other"), answers("failure"), { source: "test" });
    cpSync(cacheDir(tmp.store), cacheDir(tmp.path("other")), { recursive: true });
    assert.equal(await successes(tmp.path("other")), 0);
  });

  await t.step("nor are changed or missing files", async () => {
    const file = (store) => fileOf(store, "_model_metrics");
    Deno.copyFileSync(file(tmp.path("other")), file(tmp.store));
    assert.equal(await successes(tmp.store), 50);
    rmSync(file(tmp.store));
    assert.equal(await successes(tmp.store), 50);
    assert.equal(readdirSync(cacheDir(tmp.store)).filter((name) => name.startsWith("_model_metrics.")).length, 1);
  });

  await t.step("none is kept that was computed under the analyst's own settings", async () => {
    rmSync(cacheDir(tmp.store), { recursive: true });
    await withStore(tmp.store, async (db) => {
      await Array.fromAsync(runStatements(db, "set integer_division = true"));
      await db.run(SUCCESSES);
    });
    assert.equal(existsSync(cacheDir(tmp.store)), false);
  });

  await t.step("nor are they under --where, or over a view that the analyst has replaced", async () => {
    const narrowings = [
      (db) => applyWhere(db, "episode_id = 'e0'"),
      (db) => db.run(`create table one as from forecasts limit 1; create or replace view main."Forecasts" as from one`),
    ];
    for (const narrow of narrowings) {
      await withStore(tmp.store, async (db) => {
        assert.equal(await db.value(SUCCESSES), 50);
        await narrow(db);
        assert.equal(await db.value(SUCCESSES), 1);
      });
    }
  });
});

Deno.test("a view over the analyst's own table follows that table", async () => {
  using tmp = scratch();
  const events = [episode("a", { predicted_success: 0.75, prediction_source: "stated" }), outcome("a", "success")];
  await appendEvents(tmp.store, events, { source: "test" });
  await withStore(tmp.store, async (db) => {
    await db.run("create table mine as from forecasts; create or replace view forecasts as from mine");
    assert.equal(await db.value("select n from metrics_by_model"), 1);
    await db.run("insert into mine from mine");
    assert.equal(await db.value("select n from metrics_by_model"), 2);
  });
});
