import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import { drawInteger, seededRandom } from "../../bench/random.ts";
import { definitionsFor, sqlDefinitions } from "../../src/store/definitions.ts";
import { appendEvents, readSnapshot, undo, withStore } from "../../src/store/mod.ts";
import { storeDefinitions } from "../../src/store/stored_views.ts";
import { outcome, scratch } from "../support.ts";
import { add, answered, forecast, signal } from "./support.ts";

const FORECASTS = `select concat_ws(' ', episode_id, signal_source, score, outcome, tags['level']) as line
  from forecasts order by line`;

/** What the forecasts must be after these imports: the last word on everything wins. */
function expectedAfter(imports) {
  const [episodes, outcomes, signals] = [new Map(), new Map(), new Map()];
  for (const event of imports.flat()) {
    const id = event.episode_id;
    if (event.type === "episode") episodes.set(id, { ...event, tags: event.tags ?? episodes.get(id)?.tags });
    else if (event.type === "outcome") outcomes.set(id, event.outcome);
    else signals.set(id, { ...signals.get(id), [event.source]: event.value });
  }
  return [...episodes].flatMap(([id, { predicted_success, tags }]) =>
    Object.entries({ verbal: predicted_success, ...signals.get(id) })
      .map(([source, score]) => [id, source, score, outcomes.get(id) ?? "unknown", tags?.level ?? []].flat().join(" "))
  ).sort();
}

/** Imports and undoes at random, and compares the forecasts with a plain replay after each step. */
export async function checkReplay(nSteps) {
  using tmp = scratch();
  const random = seededRandom("base views", 1);
  const pick = (...choices) => choices[drawInteger(random, 0, choices.length - 1)];
  // Each late value is new, so that none is left out as already present.
  let serial = 0;
  const makers = [
    (id) => forecast(id, id.charCodeAt(0) / 1000, { tags: pick(undefined, { level: id }) }),
    (id) => outcome(id, pick("success", "failure"), { outcome_refs: [{ kind: "check", id: String(++serial) }] }),
    (id) => signal(id, pick("verbal", "judge"), ++serial / 1000),
  ];
  const inForce = new Map();

  // The script for other DuckDB clients is written first, and must follow all that comes later.
  await add(tmp.store, ...answered("first"));
  inForce.set(1, answered("first"));
  const instance = await DuckDBInstance.create();
  const notebook = await instance.connect();
  // Only the part of it that this query needs: the whole takes long to load, and has a test of its own.
  const script = [...storeDefinitions(readSnapshot(tmp.store), "live"), ...sqlDefinitions()];
  await notebook.run(definitionsFor(FORECASTS, script, ({ sql }) => sql).map(({ sql }) => sql).join("\n"));

  const seen = { undos: 0, revisions: 0 };
  for (let step = 0; step < nSteps; step++) {
    if (inForce.size > 1 && random() < 0.35) {
      const batch = pick(...inForce.keys());
      await undo(tmp.store, [batch]);
      inForce.delete(batch);
      seen.undos++;
    } else {
      const events = [..."abcde"].flatMap((id) => makers.filter(() => random() < 0.3).map((make) => make(id)));
      const summary = await appendEvents(tmp.store, events, { source: "test" });
      if (summary.batch) inForce.set(summary.batch, events);
      seen.revisions += summary.episodesRevised;
    }
    const expected = expectedAfter([...inForce.values()]);
    assert.deepEqual((await withStore(tmp.store, (db) => db.table(FORECASTS))).rows.flat(), expected, `step ${step}`);
    if (step % 4 === 1) {
      assert.deepEqual((await notebook.runAndReadAll(FORECASTS)).getRows().flat(), expected, `script, step ${step}`);
    }
  }
  notebook.closeSync();
  instance.closeSync();
  assert(Object.values(seen).every((count) => count > 0), JSON.stringify(seen));
}
