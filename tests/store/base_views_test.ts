import { checkReplay } from "./replay.ts";

Deno.test("a few imports, late events, revisions and undos give the forecasts of a plain replay", () => checkReplay(8));
