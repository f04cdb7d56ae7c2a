import { checkAnyOrder } from "../imports/any_order.ts";

for (let seed = 1; seed <= Number(Deno.env.get("SIMULATION_RUNS") ?? 3); seed++) {
  Deno.test(`any order or split of the same files gives the same episodes, seed ${seed}`, async () => {
    await checkAnyOrder(seed, 16);
  });
}

Deno.test("any order or split of the same files gives the same episodes, after a single undo", () =>
  checkAnyOrder(0, 4));
