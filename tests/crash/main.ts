/**
 * Treats stores badly, and fails at the first one that does not verify or has lost or doubled anything.
 * Run it with `deno run -A tests/crash/main.ts [SEED [KILLS]]`.
 *
 * @module
 */
import { crowdStore } from "./crowd.ts";
import { canMakeDisk, fillDisk } from "./full_disk.ts";
import { killWriters } from "./kills.ts";

const ROWS = 200;
const PAGE = 4096;
// Each of the six kinds of write meets each amount.
const FREE_BYTES = [0, 1, 2, 4, 6, 16, 48].flatMap((pages) => Array(6).fill(pages * PAGE));

const dir = await Deno.makeTempDir({ prefix: "metacog-crash-" });
console.error(`Working in ${dir}, which is kept if a check fails.`);
const [seed = 1, kills = 200] = Deno.args.map(Number);
const moments = await killWriters(dir, kills, ROWS, seed, (soFar) => console.error(JSON.stringify(soFar)));
console.log("Killed writers:", moments);
console.log("Full disk:", canMakeDisk() ? await fillDisk(dir, FREE_BYTES, ROWS) : "not run, as it needs bubblewrap");
console.log("Eight writers and a reader:", await crowdStore(dir, 5, ROWS));
await Deno.remove(dir, { recursive: true });
