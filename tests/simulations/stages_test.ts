import assert from "node:assert/strict";
import { checkKeptStages } from "../store/kept_stages.ts";

Deno.test("no mix of appends, late events, revisions and undos makes kept stages differ from fresh ones", async () => {
  let seen = new Set();
  for (let seed = 0; seed < Number(Deno.env.get("SIMULATION_RUNS") ?? 1); seed++) {
    seen = seen.union(await checkKeptStages(seed, 5));
  }
  assert.equal(seen.size, 5);
});
