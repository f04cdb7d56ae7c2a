import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { generateKeyPairSync } from "node:crypto";
import { sha256 } from "../../src/events/ids.ts";
import { findQuote, holds, unsupportedFigures } from "../../src/audit/figures.ts";
import { audit, selfTest, takeBaseline } from "../../src/audit/mod.ts";
import { scratch } from "../support.ts";
import { adopted, auditOf, claim, CONFIG, findingsOf, project, registry, rejected } from "./support.ts";

const statuses = ({ checks }) => Object.fromEntries(checks.map(({ check, status }) => [check, status]));
const claimFindings = async (fields, config) =>
  findingsOf(await auditOf({ "claims.json": registry(claim(fields)) }, config), "claims");

Deno.test("a sound project passes every check once there is a change to judge", async () => {
  using temp = project();
  const baseline = await takeBaseline(temp.dir);
  assert.equal(statuses(await audit(temp.dir, baseline)).autonomy, "not applicable");
  temp.write("notes.txt", "new");
  const result = await audit(temp.dir, JSON.parse(JSON.stringify(baseline)));
  assert.deepEqual(Object.values(statuses(result)), Array(5).fill("pass"));
  assert.ok(result.isPassed);
});

Deno.test("checks with nothing to check are not applicable, and together are no pass", async () => {
  using temp = scratch();
  temp.write(CONFIG, JSON.stringify({ claims: "c.json", adoptions: "c.json", skip_secrets: ["**"] }));
  temp.write("c.json", registry());
  const result = await audit(temp.dir, await takeBaseline(temp.dir));
  assert.deepEqual(Object.values(statuses(result)), Array(5).fill("not applicable"));
  assert.ok(!result.isPassed);
});

Deno.test("a claim that lacks any required field fails", async () => {
  for (const field of ["statement", "evidence", "command", "expected", "does_not_prove"]) {
    assert.deepEqual(await claimFindings({ [field]: undefined }), [`claims.json C-1: ${field} is missing`]);
  }
  assert.match((await claimFindings({ expected: " " }))[0], /expected must not be empty/);
  const twice = await auditOf({ "claims.json": registry(claim(), claim()) });
  assert.deepEqual(findingsOf(twice, "claims"), ["claims.json C-1: the id is used twice"]);
});

Deno.test("a claim fails when its command prints another figure, fails or runs too long", async () => {
  assert.match((await claimFindings({ command: "echo share 0.87125" }))[0], /no longer prints "share 0.8712"/);
  assert.match((await claimFindings({ command: "cat score.txt; exit 3" }))[0], /exited with 3/);
  assert.match((await claimFindings({ command: "sleep 600" }, { seconds: 0.2 }))[0], /limit of 0.2 s/);
  assert.deepEqual(await claimFindings({ command: "cat score.txt >&2" }), []);
});

Deno.test("a claim that is not re-run, such as a timing, still has its quotes compared", async () => {
  assert.deepEqual(await claimFindings({ command: "exit 1", rerun: false }), []);
  assert.match((await claimFindings({ rerun: false, expected: "share 0.5" }))[0], /87% is not in the expected output/);
});

Deno.test("a document fails at each place where it shows another figure, or when the quote is gone", async () => {
  const twice = await auditOf({ "README.md": "It passes 87% of the cases.\r\n\r\nIt passes 187% of the cases.\r\n" });
  assert.deepEqual(findingsOf(twice, "claims"), ["README.md:3 C-1: shows 187% in place of 87%"]);
  assert.match(findingsOf(await auditOf({ "README.md": "It is good." }), "claims")[0], /^README.md .* is not there/);
});

Deno.test("a figure is never matched inside a longer one", () => {
  for (const output of ["10.5", "0.55", "-0.5", "0.5e-9", "0.5.1"]) assert.ok(!holds(output, "0.5"), output);
  for (const output of ["0.5", "a,0.5,b", "(0.5).", "0.4-0.5"]) assert.ok(holds(output, "0.5"), output);
  assert.ok(!holds("unverified", "verified"));
  assert.deepEqual(findQuote("in 1,200 runs", "{200} runs"), [{ line: 1, differences: ["1,200 in place of 200"] }]);
  assert.deepEqual(findQuote("skill is 0.25.", "skill is {0.2}")[0].differences, ["0.25 in place of 0.2"]);
  assert.deepEqual(findQuote("-0.2 skill", "{0.2} skill")[0].differences, ["-0.2 in place of 0.2"]);
});

Deno.test("a quote may round a figure, group its thousands or give it as a percentage", () => {
  assert.deepEqual(unsupportedFigures("{0.87} {87.1%} {12,000} {-3}", "qa,12000,0.8712,-3"), []);
  assert.deepEqual(unsupportedFigures("{0.88} {87} {1,200} {3}", "qa,12000,0.8712,-3"), ["0.88", "87", "1,200", "3"]);
});

Deno.test("an adoption needs a source, a negative control and a complete claim; a plan needs none", async () => {
  const found = async (...entries) =>
    findingsOf(await auditOf({ "adoptions.json": registry(...entries) }), "adoptions");
  for (const field of ["source", "negative_control", "claim"]) {
    assert.deepEqual(await found(adopted({ [field]: undefined })), [`adoptions.json A-1: ${field} is missing`]);
  }
  assert.match((await found(adopted({ claim: "C-9" })))[0], /C-9 is not a complete claim/);
  assert.match((await found(adopted({ status: "Adopted" })))[0], /status must be one of/);
  assert.match((await found({ ...rejected, reason: undefined }))[0], /reason is missing/);
  assert.deepEqual(await found({ id: "A-3", mechanism: "Cache", status: "planned" }), []);
});

// Failures recorded by herness: F-0048.
Deno.test("credentials of many shapes are found, and no finding shows one", async () => {
  const noise = sha256("a") + sha256("b");
  const pem = { format: "pem", type: "pkcs8" };
  const values = {
    "anthropic.py": ["sk-ant", "api03", `${noise.slice(0, 93)}AA`].join("-"),
    "openrouter.env": ["sk-or", "v1", noise.slice(0, 64)].join("-"),
    "deepseek.env": `sk-${noise.slice(0, 32)}`,
    "google.json": `AIza${noise.slice(0, 35)}`,
    "aws.ini": `AKIA${noise.slice(0, 16).toUpperCase()}`,
    "id_rsa": generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export(pem),
  };
  const token = `ghp_${noise.slice(0, 36)}`;
  const result = await auditOf({
    ...Object.fromEntries(Object.entries(values).map(([file, value]) => [file, `# settings\nkey = "${value}"\n`])),
    "utf16.txt": Buffer.from(`\uFEFFtoken ${token}`, "utf16le"),
    "link.md": `[a broken link that holds it](${token})`,
  });
  const places = findingsOf(result, "secrets").map((finding) => finding.split(" ")[0]);
  assert.deepEqual(places, [...Object.keys(values).map((file) => `${file}:2`), "link.md:1", "utf16.txt:1"].sort());
  assert.equal(findingsOf(result, "links").length, 1);
  assert.ok(!JSON.stringify(result).toLowerCase().includes(noise.slice(0, 12)));
});

const GUIDE = "\uFEFF# The `run` command\r\n\r\n## Über uns?\r\n\r\n## Notes\r\n\r\n## Notes\r\n\r\n<a id='Old'></a>";

Deno.test("links are read as GitHub reads them", async () => {
  const targets = [
    "my%20guide.md#the-run-command",
    "<my guide.md#über-uns>",
    "./my%20guide.md?plain=1#notes-1",
    "my%20guide.md#old",
    "../checks/",
    "/score.txt#L1",
    "..",
    "#",
    "https://example.com/missing.md",
    "mailto:a@example.com",
  ];
  const ignored = "`[a](gone.md)`\n\n```\n[a](gone.md)\n```\n\n<!-- <img src='gone.png'> -->\n";
  const index = `${targets.map((target) => `[a](${target})`).join("\n")}\n\n${ignored}`;
  const result = await auditOf({ "docs/my guide.md": GUIDE, "docs/index.md": index });
  assert.deepEqual(findingsOf(result, "links"), []);
  assert.match(result.checks.find(({ check }) => check === "links").summary, /local links: 9;/);
});

Deno.test("a link to a missing file or heading fails, with its line", async () => {
  const index = [
    "[a](gone.md)",
    "[a](guide.md#notes-2) ![a](gone.png)",
    "[a](#nowhere) [a][ref] [a](Guide.md)",
    "",
    "| a |\n|---|\n| [a](../) |",
    "",
    '<img src="gone.svg">',
    "",
    "[ref]: gone.txt",
  ].join("\n");
  const found = findingsOf(await auditOf({ "guide.md": GUIDE, "index.md": index }), "links");
  assert.deepEqual(found.map((finding) => /^index.md:(\d+) links to (\S+),/.exec(finding).slice(1).join(" ")), [
    "1 gone.md",
    "2 #notes-2",
    "2 gone.png",
    "3 #nowhere",
    "3 gone.txt",
    "3 Guide.md",
    "7 ../",
    "9 gone.svg",
  ]);
});

Deno.test("the self-test catches a defect for every check, runs no real claim and leaves the folder alone", async () => {
  using outside = scratch();
  using temp = project({ "claims.json": registry(claim({ command: `touch ${outside.path("ran")}` })) });
  const baseline = await takeBaseline(temp.dir);
  const probes = await selfTest(temp.dir, baseline);
  assert.deepEqual(probes.filter(({ isCaught }) => !isCaught), []);
  assert.deepEqual(new Set(probes.map(({ check }) => check)), new Set(Object.keys(statuses(await auditOf()))));
  assert.deepEqual((await takeBaseline(temp.dir)).hashes, baseline.hashes);
  assert.deepEqual([...Deno.readDirSync(outside.dir)], []);
});

Deno.test("the self-test fails for a check that the config has blinded, even if it finds something else", async () => {
  const blinded = {
    secrets: { skip_secrets: ["**"] },
    links: { skip_links: ["*/*.md"] },
    autonomy: { protected: ["x"] },
  };
  for (const [name, config] of Object.entries(blinded)) {
    using temp = project({ "broken.md": "[a](gone.md)" }, config);
    const missed = (await selfTest(temp.dir, await takeBaseline(temp.dir))).filter(({ isCaught }) => !isCaught);
    assert.deepEqual(missed.map(({ check }) => check), [name, name]);
  }
});
