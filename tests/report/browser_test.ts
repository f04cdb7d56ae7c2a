import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { scratch } from "../support.ts";
import { add, answers, exampleStore, HOSTILE_NAMES, reportOf } from "./support.ts";

const executablePath = Deno.env.get("CHROMIUM") ?? "/usr/bin/chromium";
const ignore = !existsSync(executablePath) && !Deno.env.get("CI");

/** A4 less its margins, in CSS pixels. */
const PAPER_WIDTH = 718;

Deno.test("the report in Chromium", { ignore }, async (t) => {
  using tmp = scratch();
  await exampleStore(tmp.store);
  const names = [...HOSTILE_NAMES, "long".repeat(25)];
  await add(
    tmp.store,
    names.flatMap((model, index) => answers({ task_family: "sums", model }, [0.9, 150 * index + 20, 20])),
  );
  const files = await reportOf(tmp);
  // The page travels without its folder.
  const url = pathToFileURL(tmp.write("alone/report.html", files["report.html"])).href;

  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 } });
  const seen = [];
  page.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  page.on("pageerror", (error) => seen.push(error.message));
  page.on("dialog", (dialog) => (seen.push("dialog"), dialog.dismiss()));
  await page.goto(url);
  const download = async (from, link) => {
    const [file] = await Promise.all([from.waitForEvent("download"), link.click()]);
    return [file.suggestedFilename(), Deno.readTextFileSync(await file.path())];
  };

  await t.step("the first screen holds the answer and the whole grid", async () => {
    const { y, height } = await page.locator(".grid").boundingBox();
    assert.ok(y + height <= 800, `the grid ends at ${y + height}`);
  });

  await t.step("a cell of the grid opens its model", async () => {
    const section = page.locator("details[id]", { has: page.locator("summary", { hasText: "boastful" }) });
    assert.ok(!await section.getByText("Confident failures").isVisible());
    await page.locator(".grid tr", { hasText: "boastful" }).locator("td a").click();
    assert.ok(await section.getByText("Confident failures").isVisible());
  });

  await page.locator("summary", { hasText: /^Tables$/ }).first().click();
  const box = page.locator("h4:text-is('Trust') ~ .table").first();

  await t.step("a table sorts by number, in both directions", async () => {
    const sizes = async () => (await box.locator("td[data-label=Episodes]").allTextContents()).map(Number);
    const rising = (await sizes()).sort((a, b) => a - b);
    assert.notDeepEqual(await sizes(), rising);
    await box.getByRole("button", { name: /^Episodes\W*$/ }).click();
    assert.deepEqual(await sizes(), rising);
    await page.keyboard.press("Enter");
    assert.deepEqual(await sizes(), rising.toReversed());
  });

  await t.step("a table filters", async () => {
    const bar = page.locator("h4:text-is('Trust') + .filter").first();
    await bar.getByRole("searchbox").fill("BOAST");
    assert.deepEqual(await box.locator("tbody tr:visible td:first-child a").allTextContents(), ["boastful"]);
    assert.equal(await bar.locator("output").textContent(), "1 of 10 rows");
    await bar.getByRole("searchbox").fill("");
    assert.equal(await box.locator("tbody tr:visible").count(), 10);
  });

  await t.step("a table's link downloads its CSV", async () => {
    assert.deepEqual(await download(page, page.getByRole("link", { name: "trust.csv" }).first()), [
      "trust.csv",
      files["tables/trust.csv"],
    ]);
  });

  await page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
  const overflowing = () =>
    page.locator("html, .table, .grid").evaluateAll((all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth + 1).length
    );

  await t.step("nothing is off the screen on a desktop or a phone", async () => {
    for (const width of [1280, 390]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await overflowing(), 0, `at ${width}`);
      const panels = await page.locator("svg:visible").evaluateAll((all) => all.map((svg) => svg.clientWidth));
      assert.ok(panels.length > names.length && Math.min(...panels) >= 210, `panels of ${panels} at ${width}`);
    }
  });

  await t.step("in print, tables fit the paper at 9 points or more", async () => {
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: PAPER_WIDTH, height: 800 });
    assert.equal(await overflowing(), 0);
    const sizes = await page.locator("td, td *").evaluateAll((all) =>
      all.map((one) => parseFloat(getComputedStyle(one).fontSize))
    );
    assert.ok(Math.min(...sizes) >= 12, `${Math.min(...sizes)} pixels`);
  });

  await t.step("it loads nothing, and no name runs", () => assert.deepEqual(seen, [url]));

  await t.step("without script, it can be read and its files downloaded", async () => {
    const still = await browser.newPage({ offline: true, javaScriptEnabled: false });
    await still.goto(url);
    assert.equal(await still.locator("button, input").count(), 0);
    assert.ok(await still.locator(".grid").isVisible());
    await still.getByText("Each table as CSV").click();
    assert.deepEqual(await download(still, still.locator("#file-pass_k")), ["pass_k.csv", files["tables/pass_k.csv"]]);
  });

  await t.step("each chart is well-formed SVG", async () => {
    const charts = Object.keys(files).filter((path) => path.endsWith(".svg")).map((path) => files[path]);
    const isBroken = (svg) => !!new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("parsererror");
    for (const svg of charts) assert.equal(await page.evaluate(isBroken, svg), false);
    assert.equal(await page.evaluate(isBroken, "<svg>a & b</svg>"), true);
  });

  await t.step("the check notices a table that is too wide", async () => {
    await page.addStyleTag({ content: "td { min-width: 400px }" });
    assert.ok(await overflowing() > 0);
  });
});
