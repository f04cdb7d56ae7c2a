import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { scratch } from "../support.ts";
import { add, answers, exampleStore, HOSTILE_NAMES, reportOf } from "./support.ts";

const executablePath = Deno.env.get("CHROMIUM") ?? "/usr/bin/chromium";
const ignore = !existsSync(executablePath) && !Deno.env.get("CI");

Deno.test("in Chromium, the report fits a desktop and a phone, and loads and runs nothing", { ignore }, async () => {
  using tmp = scratch();
  await exampleStore(tmp.store);
  const names = [...HOSTILE_NAMES, "long".repeat(25)];
  await add(tmp.store, names.flatMap((model) => answers({ task_family: model, model }, [0.9, 20, 20])));
  const files = await reportOf(tmp);
  const url = pathToFileURL(tmp.path("report", "report.html")).href;

  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true });
  const seen = [];
  page.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  page.on("dialog", (dialog) => (seen.push("dialog"), dialog.dismiss()));
  await page.goto(url);
  assert.ok(await page.getByRole("heading", { name: `Task family: ${names[0]}` }).isVisible());

  const folded = page.getByText('metacog sql "from pass_k"');
  assert.ok(!await folded.isVisible());
  await page.getByText("The command behind each table").click();
  assert.ok(await folded.isVisible());
  await page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));

  const pageWidth = () => page.evaluate("document.documentElement.scrollWidth");
  for (const width of [1280, 390]) {
    await page.setViewportSize({ width, height: 800 });
    assert.equal(await pageWidth(), width);
    const panels = await page.locator("svg").evaluateAll((all) => all.map((svg) => svg.getBoundingClientRect().width));
    assert.ok(panels.length > names.length && Math.min(...panels) >= 240, `panels of ${panels} at ${width}`);
  }
  assert.deepEqual(seen, [url]);

  const charts = Object.keys(files).filter((path) => path.endsWith(".svg")).map((path) => files[path]);
  const isBroken = (svg) => !!new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("parsererror");
  for (const svg of charts) assert.equal(await page.evaluate(isBroken, svg), false);

  // The negative controls.
  assert.equal(await page.evaluate(isBroken, "<svg>a & b</svg>"), true);
  await page.addStyleTag({ content: ".table { overflow: visible }" });
  assert.ok(await pageWidth() > 390);
});
