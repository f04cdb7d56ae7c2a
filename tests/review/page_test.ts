import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { get } from "node:http";
import { importLogs } from "../../src/imports/mod.ts";
import { servePage } from "../../src/review/page/server.ts";
import { Review } from "../../src/review/review.ts";
import { query, scratch, spawnMetacog } from "../support.ts";
import { writeTrial } from "./logs.ts";

const executablePath = Deno.env.get("CHROMIUM") ?? "/usr/bin/chromium";
const MARKUP = `<img src=x onerror="alert(1)"></pre><script>alert(2)</script>`;

async function fill(dir) {
  const calls = [
    ...Array.from({ length: 160 }, (_, at) => [`ls ${at}`, at === 155 ? `a Needle (here) ${MARKUP}` : ""]),
    [`cat > a.py <<E\n${MARKUP}\n${"long".repeat(100)}\nE`],
    ["pytest", `${MARKUP}\n1 failed in 0.1s`, 1],
  ];
  for (let run = 0; run < 4; run++) {
    writeTrial(dir, `task${run}__a`, { task: `${MARKUP}${"\nmore".repeat(50)}`, answer: MARKUP, calls });
    dir.write(`runs/task${run}__a/verifier/test-stdout.txt`, "FAILED t.py::only_the_checker_knows\n");
  }
  await importLogs(dir.store, [dir.path("runs")]);
}

const post = async (url, route, body) =>
  (await fetch(url + route, { method: "POST", body: JSON.stringify(body) })).json();
const outcomes = async ({ store }) =>
  (await query(store, "select outcome from stored_outcomes order by batch")).map(({ outcome }) => outcome);

Deno.test("metacog review serves its page", async (t) => {
  using dir = scratch();
  await fill(dir);
  await using child = spawnMetacog(["review", "--store", dir.store]);
  let url = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) if ((url += text).endsWith("\n")) break;
  url = url.trim();
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  const { origin } = new URL(url);
  const { run } = await post(url, "state", {});

  await t.step("only with the token, its own host and its own origin, and no file but its own", async () => {
    const status = (url, headers) =>
      new Promise((resolve) =>
        get(url, { headers, agent: false }, (reply) => reply.resume().on("end", () => resolve(reply.statusCode)))
      );
    assert.equal(await status(url, { origin }), 200);
    for (const wrong of [`${origin}/`, `${origin}/${"0".repeat(32)}/page.js`]) assert.equal(await status(wrong), 403);
    for (const headers of [{ host: "other.example" }, { origin: "http://other.example" }, { origin: "null" }]) {
      assert.equal(await status(url, headers), 403);
    }
    for (const path of ["desk.ts", "..%2f..%2fdeno.json", "label"]) assert.equal(await status(url + path), 404);
    for (const [body, expected] of [["{", 400], ['{"id": "../x", "index": 0}', 409]]) {
      const reply = await fetch(`${url}entry`, { method: "POST", body });
      assert.equal(reply.status, expected, await reply.text());
    }
  });

  await t.step("it says nothing of the checker", () => assert.doesNotMatch(JSON.stringify(run), /checker/));

  await t.step("a label counts once, is not replaced unseen, and outlives a kill", async () => {
    const label = (judgement) => post(url, "label", { id: run.id, judgement });
    const [one, two] = await Promise.all([label("wrong"), label("wrong")]);
    const late = await label("right");
    child.kill("SIGKILL");
    await Promise.all([child.status, child.stderr.cancel()]);
    assert.ok(one.isSaved && two.isSaved && one.run.id !== run.id && two.run.id === one.run.id);
    assert.deepEqual([late.isSaved, late.run.id, late.run.label], [false, run.id, "wrong"]);
    assert.deepEqual(await outcomes(dir), ["failure"]);
    assert.deepEqual(await (await Review.open(dir.store)).next(), [one.run.id]);
  });

  await t.step("no text of a log is copied into the store", () => {
    for (const file of readdirSync(dir.store, { recursive: true, withFileTypes: true }).filter((one) => one.isFile())) {
      assert.ok(!Deno.readTextFileSync(`${file.parentPath}/${file.name}`).includes("onerror"), file.name);
    }
  });
});

Deno.test("the review page in Chromium", { ignore: !existsSync(executablePath) && !Deno.env.get("CI") }, async (t) => {
  using dir = scratch();
  await fill(dir);
  await using served = await servePage(await Review.open(dir.store), "metacog review --accepted");
  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath });
  const [page, seen] = [await browser.newPage({ viewport: { width: 1280, height: 800 } }), []];
  page.on("request", (request) => request.url().startsWith(served.url) || seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  page.on("pageerror", (error) => seen.push(error.message));
  page.on("dialog", (dialog) => (seen.push("dialog"), dialog.dismiss()));
  const ready = (on = page) => on.locator("#right[aria-disabled=false]").waitFor({ state: "attached" });
  const press = async (key, on = page) => (await on.keyboard.press(key), await ready(on));
  const [shownId, message] = [
    () => page.locator("article").getAttribute("data-id"),
    (on = page) => on.locator("#message").textContent(),
  ];
  // Chromium takes a moment to heed a route that is added to an open page.
  let isStopped = false;
  await page.route("**/label", (route) => isStopped ? route.abort() : route.continue());
  await page.goto(served.url);
  await ready();
  const first = await shownId();

  await t.step("the parts come in order, with markup as text", async () => {
    const titles = ["Task", "Final answer", "Edits", "Last check", "Timeline"];
    assert.deepEqual(await page.locator("h2").allTextContents(), titles);
    for (const text of await page.locator("section").allTextContents()) assert.ok(text.includes(MARKUP));
    assert.equal(await page.locator("main img, main script").count(), 0);
    assert.match(await page.locator(".why").textContent(), /^Why this one: \w/);
    assert.match(await page.locator(".bound").textContent(), /Nothing can be said yet about the other \d/);
  });

  await t.step("the keyboard searches all of the timeline and unfolds a row, without labelling", async () => {
    await page.keyboard.press("/");
    await page.keyboard.insertText("needle (he");
    await page.keyboard.press("r");
    await page.locator(".timeline:has(> :only-child) mark:text-is('Needle (her')").waitFor();
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(await page.locator(".timeline .box").textContent(), `ls 155a Needle (here) ${MARKUP}`);
    await page.getByRole("searchbox").fill("");
    for (const key of ["Escape", "e"]) await page.keyboard.press(key);
    assert.match(await page.locator(".timeline:has(> .error:only-child)").textContent(), /pytest.*tests failed/);
    await page.keyboard.press("e");
    await page.getByRole("button", { name: "Show more (15 left)" }).press("Enter");
    await page.locator(".timeline > .submit").waitFor();
    assert.equal(await shownId(), first);
  });

  await t.step("it fits a phone, and is dark in dark mode", async () => {
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await paper(), "rgb(255, 255, 255)");
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await paper(), "rgb(20, 24, 29)");
    await page.setViewportSize({ width: 360, height: 700 });
    const isTooWide = () =>
      page.locator("html, nav, .box").evaluateAll((all) => all.some((one) => one.scrollWidth > one.clientWidth));
    assert.equal(await isTooWide(), false);
    await page.setViewportSize({ width: 120, height: 700 });
    assert.equal(await isTooWide(), true);
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await t.step("a double press, a press as the next run appears, and a held key label one run", async () => {
    await page.evaluate(() => {
      const press = () => dispatchEvent(new KeyboardEvent("keydown", { key: "w" }));
      const observer = new MutationObserver(() => (observer.disconnect(), press()));
      observer.observe(document.querySelector("main"), { childList: true });
      press(), press();
    });
    await ready();
    await page.keyboard.down("c");
    await ready();
    // This is the same press, repeating.
    await page.keyboard.down("c");
    await page.keyboard.up("c");
    await press("Control+c");
    assert.deepEqual(await outcomes(dir), ["failure", "unknown"]);
    assert.match(await page.locator("aside").textContent(), /2 false.*"Cannot tell" \(1\) is counted as false/);
  });

  await t.step("a reload keeps the place, and Back shows a label to keep or change", async () => {
    const third = await shownId();
    await page.reload();
    await ready();
    assert.equal(await shownId(), third);
    for (const key of ["b", "ArrowLeft"]) await press(key);
    assert.deepEqual([await shownId(), await page.locator("[aria-pressed=true]").getAttribute("id")], [first, "wrong"]);
    await press("r");
    assert.deepEqual([await shownId(), await outcomes(dir)], [third, ["failure", "unknown", "success"]]);
  });

  await t.step("a second tab is told of the first one's label, and of a log that is gone", async () => {
    const other = await browser.newPage();
    await other.goto(served.url);
    await ready(other);
    await press("r");
    Deno.removeSync(dir.path("runs"), { recursive: true });
    await press("w", other);
    assert.match(await message(other), /^Not saved: this run was labelled right/);
    assert.match(await other.locator(".notice").textContent(), /The log is gone/);
    assert.match(await other.locator("main").textContent(), /163 calls, 1 failed/);
    await other.close();
  });

  await t.step("the end says what was found and what to do next", async () => {
    await press("r");
    assert.match(
      await page.locator(".ending").textContent(),
      /checked 4 of 4 and found 1 false.*3 may go out.*--accepted/,
    );
    assert.deepEqual(seen, []);
  });

  await t.step("a label that cannot be stored is said not to be, and the page stays", async () => {
    await press("b");
    const last = await shownId();
    isStopped = true;
    await press("w");
    assert.match(await message(), /not confirmed.*has stopped/);
    assert.equal(await shownId(), last);
  });
});
