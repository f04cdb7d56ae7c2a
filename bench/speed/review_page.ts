/**
 * `deno run -A bench/speed/review_page.ts`: the time from a key press on the review page to the next run on the screen,
 * in Chromium. The batch has 10,000 synthetic claims, which all point to one transcript. It is read anew for each.
 *
 * @module
 */
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { chromium } from "playwright-core";
import type { Event } from "../../src/events/schema.ts";
import { importLogs } from "../../src/imports/mod.ts";
import { servePage } from "../../src/review/page/server.ts";
import { Review } from "../../src/review/review.ts";
import { appendEvents, withStore } from "../../src/store/mod.ts";
import { locateSources, noteOrigins } from "../../src/store/origins.ts";
import { formatTable, toTable } from "../../src/text/formats.ts";
import { WRITERS } from "./transcripts.ts";

const N_CLAIMS = 10_000;
const N_LABELS = 15;
/** About as long as the quickest reader looks at a run. */
const READING_MS = 1500;

const median = (values: number[]): number => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]!);
const cpuMs = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

/** Runs of Claude Code, joined into one conversation. */
function conversation(bytes: number): string {
  let text = "";
  for (let run = 0; text.length < bytes; run++) text += Object.values(WRITERS["claude-code"](run))[0];
  return text.replaceAll(/"sessionId":"[^"]+"/g, '"sessionId":"00000000-0000-4000-8000-000000000001"');
}

async function openReview(dir: string, text: string): Promise<Review> {
  const [log, first, store] = ["log.jsonl", "first", "store"].map((name) => join(dir, name)) as [
    string,
    string,
    string,
  ];
  Deno.writeTextFileSync(log, text);
  await importLogs(first, [log]);
  const id = await withStore(first, (db) => db.value<string>("select episode_id from episodes"));
  const origin = locateSources(first, [id]).get(id)!;
  const ids = Array.from({ length: N_CLAIMS }, (_, index) => `claim-${index}`);
  const fields = { type: "episode", task_family: "toy", decision_seam: "run", control: "proceed" } as const;
  const events = ids.map((episode_id, at): Event => ({
    ...fields,
    episode_id,
    task_id: `${at % 900}`,
    steps: at % 97,
  }));
  await appendEvents(store, events, { source: "bench" });
  noteOrigins(store, new Map(ids.map((id) => [id, origin])));
  return await Review.open(store);
}

await using browser = await chromium.launch({ executablePath: Deno.env.get("CHROMIUM") ?? "/usr/bin/chromium" });
const rows = [];
for (const megabytes of [0.2, 20]) {
  await using dir = await mkdtempDisposable(join(tmpdir(), "metacog-speed-"));
  const text = conversation(megabytes * 1e6);
  await using served = await servePage(await openReview(dir.path, text), "");
  const page = await browser.newPage();
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Performance.enable", { timeDomain: "threadTicks" });
  const browserMs = async (): Promise<number> =>
    1000 * (await devTools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")!.value;
  await page.goto(served.url);
  await page.getByRole("heading", { name: "Timeline" }).waitFor();
  const [wall, server, drawing, parsing]: [number[], number[], number[], number[]] = [[], [], [], []];
  for (let label = 0; label < N_LABELS; label++) {
    await page.waitForTimeout(READING_MS);
    let start = cpuMs();
    for (const line of text.split("\n")) line && JSON.parse(line);
    parsing.push(cpuMs() - start);
    const drawn = await browserMs();
    start = cpuMs();
    wall.push(
      await page.evaluate<number>(`new Promise((resolve) => {
        const start = performance.now();
        new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))))
          .observe(document.querySelector("main"), { childList: true });
        dispatchEvent(new KeyboardEvent("keydown", { key: "${label % 4 ? "r" : "w"}" }));
      })`),
    );
    server.push(cpuMs() - start);
    drawing.push(await browserMs() - drawn);
  }
  rows.push({
    transcript_mb: megabytes,
    median_ms: median(wall),
    longest_ms: Math.round(Math.max(...wall)),
    server_cpu_ms: median(server),
    browser_cpu_ms: median(drawing),
    json_parse_cpu_ms: median(parsing),
  });
  await page.close();
}
console.log(formatTable(toTable(rows), "table", Infinity).trimEnd());
