import { checkReplay } from "../store/replay.ts";

Deno.test("any mix of imports, late events, revisions and undos gives the forecasts of a plain replay", () =>
  checkReplay(14));
