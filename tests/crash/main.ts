/**
 * Treats stores badly, and fails at the first one that does not verify or has lost or doubled anything.
 * Run it with `deno run -A tests/crash/main.ts [SEED]`.
 *
 * @module
 */
import { crowdStore } from "./crowd.ts";
import { canMakeDisk, fillDisk } from "./full_disk.ts";
import { killImports } from "./kills.ts";

const ROWS = 1000;
const PAGE = 4096;
// Page by page where a table's import runs out of room, then in strides for the larger spool of events.
const FREE_BYTES = Array.from({ length: 40 }, (_, step) => PAGE * (step < 24 ? Math.floor(step / 2) : (step - 23) * 8));

const dir = await Deno.makeTempDir({ prefix: "metacog-crash-" });
console.error(`Working in ${dir}, which is kept if a check fails.`);
console.log("Killed imports:", await killImports(dir, 200, ROWS, Number(Deno.args[0] ?? 1)));
console.log("Full disk:", canMakeDisk() ? await fillDisk(dir, FREE_BYTES, ROWS) : "not run, as it needs bubblewrap");
console.log("Eight writers and a reader:", await crowdStore(dir, 5, ROWS));
await Deno.remove(dir, { recursive: true });
