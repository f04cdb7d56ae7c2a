/**
 * The time of one meta-d′ fit at four levels. Exits with 1 if it is over the target.
 *
 *     deno run -A bench/speed/metad_bench.ts
 *
 * @module
 */
import process from "node:process";
import type { Counts } from "../metad/counts.ts";
import { estimateMetaD } from "../metad/estimate.ts";
import { fitMetaD } from "../metad/fit.ts";
import { simulateCounts } from "../metad/simulate.ts";
import { seededRandom } from "../random.ts";

const TARGET_MILLISECONDS = 5;

const random = seededRandom("speed");
const tables = Array.from({ length: 100 }, () => {
  const observer = { dPrime: 0.8 + 2 * random(), c: random() - 0.5, metaD: 2.5 * random(), spread: [0.5, 1, 1.5] };
  return simulateCounts(observer, 1000, random);
});

// CPU time, unlike the clock, does not depend on what else the machine is doing.
function cpuMilliseconds(rounds: number, work: (counts: Counts) => unknown): number {
  const before = process.cpuUsage();
  for (let round = 0; round < rounds; round++) work(tables[round % tables.length]!);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / rounds;
}

const fit = cpuMilliseconds(1000, (counts) => fitMetaD(counts));
const bootstrap = cpuMilliseconds(10, (counts) => estimateMetaD(counts, { seed: 1, resamples: 999 }));
console.log(`A fit with its profile interval: ${fit.toFixed(1)} ms of CPU time (target: ${TARGET_MILLISECONDS} ms)`);
console.log(`The same with 999 bootstrap resamples: ${bootstrap.toFixed(0)} ms`);
if (fit > TARGET_MILLISECONDS) Deno.exitCode = 1;
