/**
 * What `watch` costs: its share of a core while idle over 5,000 logs, and its memory over 10,000 turns. Linux only.
 * Exits with 1 if either is over its target.
 *
 *     deno run -A bench/speed/watch_bench.ts
 *
 * @module
 */
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [N_LOGS, IDLE_SECONDS, N_ROUNDS, TURNS_PER_ROUND] = [5000, 60, 200, 50];
const folder = Deno.makeTempDirSync();

function addTurn(session: number): void {
  const id = crypto.randomUUID();
  const usage = { input_tokens: 100, output_tokens: 10 };
  const records = [
    ["user", { content: "Fix it." }],
    ["assistant", {
      id,
      model: "toy",
      usage,
      content: [{ type: "tool_use", id, name: "Edit", input: { file_path: "a.js" } }],
    }],
    ["user", { content: [{ type: "tool_result", tool_use_id: id, content: "Edited." }] }],
    ["assistant", { id: `${id}-2`, model: "toy", usage, content: "That is all.", stop_reason: "end_turn" }],
  ];
  const common = { parentUuid: null, sessionId: `s${session}`, cwd: `${folder}/project`, timestamp: new Date() };
  const lines = records.map(([type, message]) => `${JSON.stringify({ ...common, type, message })}\n`);
  appendFileSync(`${folder}/logs/${session}.jsonl`, lines.join(""));
}

for (const name of ["logs", "project"]) Deno.mkdirSync(`${folder}/${name}`);
for (let session = 0; session < N_LOGS; session++) addTurn(session);
const root = `${import.meta.dirname}/../..`;
const child = new Deno.Command(Deno.execPath(), {
  args: [
    "run",
    "-q",
    "--config",
    `${root}/deno.json`,
    "-P=metacog",
    `${root}/src/cli.ts`,
    "watch",
    "../logs",
    "--store",
    "../store",
  ],
  cwd: `${folder}/project`,
  stdout: "piped",
  stderr: "piped",
}).spawn();
const proc = (name: string): string => Deno.readTextFileSync(`/proc/${child.pid}/${name}`);
/** User and system time, which Linux counts in hundredths of a second. */
const cpuSeconds = (): number =>
  proc("stat").split(" ").slice(13, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
const megabytes = (): number => Math.round(Number(/VmRSS:\s*(\d+)/.exec(proc("status"))![1]) / 1024);

console.log(new TextDecoder().decode((await child.stderr.getReader().read()).value).trim());
await sleep(20_000);
const before = cpuSeconds();
await sleep(IDLE_SECONDS * 1000);
const share = (cpuSeconds() - before) / IDLE_SECONDS;
console.log(`Idle over ${N_LOGS} logs: ${(100 * share).toFixed(1)}% of a core.`);

const output = child.stdout.getReader();
const memory: number[] = [];
for (let round = 0, nLines = 0; round < N_ROUNDS; round++) {
  for (let turn = 0; turn < TURNS_PER_ROUND; turn++) addTurn(Math.floor(round / 20) * TURNS_PER_ROUND + turn);
  while (nLines < (round + 1) * TURNS_PER_ROUND) {
    nLines += (await output.read()).value!.filter((byte) => byte === 10).length;
  }
  memory.push(megabytes());
  if ((round + 1) % 20 === 0) {
    console.log(`${nLines} turns: at most ${Math.max(...memory.slice(-20))} MB, ${cpuSeconds()} s of CPU.`);
  }
}
child.kill();
await child.status;
Deno.removeSync(folder, { recursive: true });
const [early, late] = [memory.slice(20, 60), memory.slice(-40)].map((part) => Math.max(...part));
Deno.exitCode = share < 0.02 && late! < 1.2 * early! ? 0 : 1;
