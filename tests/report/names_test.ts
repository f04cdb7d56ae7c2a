import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { DOMParser, parseHTML } from "linkedom";
import MarkdownIt from "markdown-it";
import { policyFor, register } from "../gate/support.ts";
import { scratch } from "../support.ts";
import { add, answers, HOSTILE_NAMES, probability, reportOf } from "./support.ts";

const ACTIVE =
  "script:not([type=module]), iframe, object, [onerror], img:not([src^='charts/']), a:not([href^='tables/']):not([href^='#']):not([href^='data:text/csv;'])";
const texts = (document, selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const rendered = (markdown) =>
  parseHTML(`<html><body>${new MarkdownIt({ html: true, linkify: true }).render(markdown)}</body></html>`).document;

Deno.test("a hostile name stays text", async (t) => {
  using tmp = scratch();
  await register(tmp.store, policyFor(Object.fromEntries(HOSTILE_NAMES.map((name) => [name, {}]))));
  await add(
    tmp.store,
    HOSTILE_NAMES.flatMap((name) => [
      ...answers({ task_family: name, model: name, ...probability(name, 0.5) }, [0.9, 20, 20]).map((event, at) =>
        event.type === "episode" ? { ...event, task_id: `${name}${at % 35}` } : event
      ),
      ...answers({ task_family: "outcomes", model: name }, [null, 2, 1]),
    ]),
  );
  const files = await reportOf(tmp, {
    name: HOSTILE_NAMES[4],
    where: "model <> '\n```\n<img src=x onerror=alert(3)>'",
  });
  const under = (folder) => Object.keys(files).filter((path) => path.startsWith(folder));
  const assertShown = (document) => {
    assert.deepEqual(texts(document, ACTIVE), []);
    for (const name of HOSTILE_NAMES) {
      assert.ok(texts(document, "td").includes(name), name);
    }
  };

  await t.step("the check notices a name that became markup", () => {
    for (const name of [HOSTILE_NAMES[0], HOSTILE_NAMES[3], HOSTILE_NAMES[4]]) {
      assert.equal(texts(rendered(name), ACTIVE).length, 1, name);
    }
  });

  await t.step("in HTML", () => assertShown(parseHTML(files["report.html"]).document));

  await t.step("in Markdown", () => {
    const document = rendered(files["report.md"]);
    assertShown(document);
    assert.equal(document.querySelectorAll("img").length, under("charts/").length);
    assert.deepEqual(texts(document, "em"), []);
    assert.ok(!texts(document, "code").includes("z"));
  });

  await t.step("in SVG, and out of file names", () => {
    const charts = under("charts/").map((path) => new DOMParser().parseFromString(files[path], "image/svg+xml"));
    assert.ok(charts.length >= 3 * HOSTILE_NAMES.length);
    for (const path of under("charts/")) assert.match(path, /^charts\/[a-z0-9-]+\.svg$/);
    assert.deepEqual(charts.flatMap((chart) => texts(chart, ACTIVE)), []);
    const labels = charts.flatMap((chart) => texts(chart, "text"));
    for (const name of HOSTILE_NAMES) assert.ok(labels.some((label) => label.includes(name)), name);
  });

  await t.step("in a spreadsheet", () => {
    const cells = under("tables/").flatMap((path) => parse(files[path]).flat());
    assert.deepEqual(cells.filter((cell) => /^[=+@-]/.test(cell) && Number.isNaN(Number(cell))), []);
    const models = parse(files["tables/metrics_by_model.csv"], { columns: true }).map(({ model }) => model);
    assert.deepEqual(new Set(models), new Set(HOSTILE_NAMES.map((name) => (name === "=1+1" ? "'=1+1" : name))));
  });
});
