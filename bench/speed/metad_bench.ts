/**
 * The time of one meta-d′ fit at four levels. The target is 5 ms; read the `min` column on a busy machine.
 *
 *     deno bench -A bench/speed/metad_bench.ts
 *
 * @module
 */
import { estimateMetaD } from "../metad/estimate.ts";
import { fitMetaD } from "../metad/fit.ts";
import { simulateCounts } from "../metad/simulate.ts";
import { seededRandom } from "../random.ts";

const random = seededRandom("speed");
const tables = Array.from({ length: 100 }, () => {
  const observer = { dPrime: 0.8 + 2 * random(), c: random() - 0.5, metaD: 2.5 * random(), spread: [0.5, 1, 1.5] };
  return simulateCounts(observer, 1000, random);
});
let turn = 0;

Deno.bench("fit with its profile interval", () => {
  fitMetaD(tables[turn++ % tables.length]!);
});

Deno.bench("the same with 999 bootstrap resamples", () => {
  estimateMetaD(tables[turn++ % tables.length]!, { seed: 1, resamples: 999 });
});
