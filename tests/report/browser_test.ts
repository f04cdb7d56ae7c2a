import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { fitMonitor } from "../../src/monitor/mod.ts";
import { importQa } from "../sql/decision_support.ts";
import { hasRealData, scratch } from "../support.ts";
import { add, answers, exampleStore, HOSTILE_NAMES, probability, reportOf } from "./support.ts";

const executablePath = Deno.env.get("CHROMIUM") ?? "/usr/bin/chromium";
const ignore = !existsSync(executablePath) && !Deno.env.get("CI");

/** A4 less its margins, in CSS pixels. */
const PAPER_WIDTH = 718;

/** In CSS pixels, as drawn: a chart's text shrinks with the chart. */
const smallestText = (page) =>
  page.locator("main :is(p, td, th, small, code, .tag, text)").evaluateAll((all) =>
    Math.min(
      ...all.filter((one) => one.checkVisibility())
        .map((one) => parseFloat(getComputedStyle(one).fontSize) * (one.getScreenCTM?.().a ?? 1)),
    )
  );

Deno.test("the report in Chromium", { ignore }, async (t) => {
  using tmp = scratch();
  await exampleStore(tmp.store);
  const names = [...HOSTILE_NAMES, "long".repeat(25)];
  await add(
    tmp.store,
    names.flatMap((model, index) =>
      answers({ task_family: "sums", model, ...index < 2 && probability("token", 0.1) }, [0.5, 150 * index + 20, 20])
    ).concat(answers({ task_family: "sums", model: "exact" }, [0.99, 495, 5])),
  );
  const files = await reportOf(tmp);
  // The page travels without its folder.
  const url = pathToFileURL(tmp.write("alone/report.html", files["report.html"])).href;

  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 1000 } });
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

  await t.step("the first screen holds the answer and every verdict", async () => {
    const { y, height } = await page.locator(".table", { hasText: "Verdict" }).first().boundingBox();
    assert.ok(y + height <= 1000, `the verdicts end at ${y + height}`);
  });

  await page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
  const box = page.locator(".table", { hasText: "Scores checked" });
  const bar = page.locator("details .filter");

  await t.step("a table sorts by number, in both directions", async () => {
    const sizes = async () => (await box.locator("td[data-label='Scores checked']").allTextContents()).map(Number);
    const rising = (await sizes()).sort((a, b) => a - b);
    assert.notDeepEqual(await sizes(), rising);
    await box.getByRole("button", { name: "Sort by Scores checked" }).click();
    assert.deepEqual(await sizes(), rising);
    await page.keyboard.press("Enter");
    assert.deepEqual(await sizes(), rising.toReversed());
  });

  await t.step('the filter "calibrated" leaves out "miscalibrated"', async () => {
    const matching = async (word) => {
      await bar.getByRole("searchbox").fill(word);
      return await box.locator("tbody tr:visible td:first-child").allTextContents();
    };
    assert.ok((await matching("MISCAL")).length > 3);
    assert.deepEqual(await matching("calibrated"), ["exact"]);
  });

  await t.step("a table's link downloads its CSV", async () => {
    assert.deepEqual(await download(page, page.getByRole("link", { name: "trust.csv" }).first()), [
      "trust.csv",
      files["tables/trust.csv"],
    ]);
  });

  const overflowing = () =>
    page.locator("html, .table").evaluateAll((all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth + 1).length
    );

  await t.step("nothing is off the screen on a desktop or a phone", async () => {
    for (const width of [1280, 390]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await overflowing(), 0, `at ${width}`);
      assert.ok(await smallestText(page) >= 10, `at ${width}`);
    }
  });

  await t.step("on a phone, each figure has its column's name, and stays on one line", async () => {
    const cells = await page.locator("td.n:visible").evaluateAll((all) =>
      all.map((cell) => [getComputedStyle(cell, "::before").content, getComputedStyle(cell).whiteSpace])
    );
    assert.ok(cells.length > 20);
    assert.deepEqual(
      cells.filter(([name, wrapping]) => name.length < 4 || name === "none" || wrapping !== "nowrap"),
      [],
    );
  });

  await t.step("in print, all fits at 7 points or more, headings are plain text, and a filter is shown", async () => {
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: PAPER_WIDTH, height: 800 });
    assert.equal(await overflowing(), 0);
    assert.ok(await smallestText(page) >= 7 * 4 / 3);
    assert.deepEqual((await page.locator("th button").allTextContents()).filter(Boolean), []);
    assert.ok(await bar.getByText('1 of 14 rows match "calibrated"').isVisible());
  });

  await t.step("it loads nothing, and no name runs", () => assert.deepEqual(seen, [url]));

  await t.step("without script, it can be read and its files downloaded", async () => {
    const still = await browser.newPage({ offline: true, javaScriptEnabled: false });
    await still.goto(url);
    assert.equal(await still.locator("button, input").count(), 0);
    assert.ok(await still.locator(".table").first().isVisible());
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

Deno.test("the report on the qa data prints on at most 15 pages", { ignore: ignore || !hasRealData }, async () => {
  using tmp = scratch();
  await importQa(tmp.store);
  // As after a scan: the fitted forecasts more than double the signals.
  await fitMonitor(tmp.store);
  const markdown = (await reportOf(tmp))["report.md"];
  // On LSAT no threshold rescues the seven models that mostly fail, and on SciQ ten need none.
  const grid = markdown.match(/^\|.*(Trust as it is|Do not trust).*/gm).map((row) => row.split("|"));
  const among = (column, verdict) => grid.filter((row) => row[column].includes(verdict)).length;
  assert.deepEqual([grid.length, among(4, "Do not trust"), among(6, "Trust as it is")], [11, 7, 10]);

  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true });
  await page.goto(pathToFileURL(tmp.path("report/report.html")).href);
  await page.setViewportSize({ width: 390, height: 844 });
  const { y, height } = await page.locator("dl", { hasText: "only on tasks with a record" }).boundingBox();
  assert.ok(y + height <= 844, `on a phone, the verdicts end at ${y + height}`);
  const pages = (await page.pdf({ format: "A4" })).toString("latin1").match(/\/Type \/Page\b/g).length;
  assert.ok(pages > 5 && pages <= 15, `${pages} pages`);
});
