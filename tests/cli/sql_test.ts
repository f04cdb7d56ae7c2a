import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { fixture, metacog, ROOT, scratch, spawnMetacog } from "../support.ts";

const env = { METACOG_STORE: fixture("store_format_1"), COLUMNS: "" };
const sql = (args, options = {}) => metacog(["sql", "--no-cache", ...args], { env, ...options });
const COUNT = "-- a comment first\nselect count(*) as n from episodes;";

Deno.test("sql takes its query from an argument, a file as Windows saves it, or stdin", async () => {
  using tmp = scratch();
  const file = tmp.write("count.txt", `\uFEFF${COUNT.replace("\n", "\r\n")}`);
  const csv = ["--format", "csv"];
  for (
    const run of await Promise.all([sql([COUNT, ...csv]), sql(["--file", file, ...csv]), sql(csv, { input: COUNT })])
  ) {
    assert.deepEqual(run, { code: 0, stdout: "n\n7\n", stderr: "" });
  }
});

Deno.test("sql on an empty store says how to fill it, and creates nothing", async () => {
  using tmp = scratch();
  const { code, stdout, stderr } = await sql(["from metrics_by_model", "--format", "json", "--store", tmp.store]);
  assert.deepEqual([code, stdout, existsSync(tmp.store)], [0, "[]\n", false]);
  assert.match(stderr, /is empty\. Fill it with `metacog import`/);
});

Deno.test("a mistyped column gets the right name and no stack trace", async () => {
  const { code, stdout, stderr } = await sql(["select modle from episodes"]);
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /Candidate bindings: "model"[^]*`metacog views NAME`/);
  assert.doesNotMatch(stderr, /\.ts:\d/);
});

Deno.test("an empty --store is refused", async () => {
  const { code, stderr } = await sql(["select 1", "--store", ""]);
  assert.equal(code, 2);
  assert.match(stderr, /must name a folder/);
});

Deno.test("sql fits a narrow terminal, prints a plan as it is, and says what it left out", async () => {
  const { stdout, stderr } = await sql(["from episodes; explain select 1; from range(3000)"], {
    env: { ...env, COLUMNS: "40" },
  });
  assert.deepEqual(stdout.split("\n").filter((line) => line.length > 40), []);
  assert.match(stdout, /│ row +│ 7 [^]*Projection[^]*1999 │\n└/);
  assert.match(stderr, /columns do not fit side by side[^]*only the first 2000 rows/);
});

Deno.test("sql ends quietly when its reader has had enough", async () => {
  const child = spawnMetacog(["sql", "from range(1000000000)", "--format", "csv"], { env });
  for await (const _ of child.stdout) break;
  assert.deepEqual([await child.stderr.text(), (await child.status).code], ["", 0]);
});

Deno.test("the prompt joins lines, outlives an error, and remembers", async () => {
  using tmp = scratch();
  const history = tmp.path("history");
  const script = tmp.write(
    "prompt.ts",
    `import process from "node:process";
     import { prompt } from ${JSON.stringify(import.meta.resolve("../../src/cli/sql_prompt.ts"))};
     Object.defineProperty(process.stderr, "isTTY", { value: true });
     await prompt(${JSON.stringify(env.METACOG_STORE)}, "table");`,
  );
  Deno.writeTextFileSync(history, "select 42 as earlier;\n");
  const args = ["run", "-q", "-A", "--config", `${ROOT}/deno.json`, script];
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(Deno.execPath(), { args, env: { METACOG_HISTORY: history, TERM: "xterm" }, ...pipes })
    .spawn();
  const [up, enter] = ["\x1b[A", "\r"];
  const keys = [".format csv", "select nope;", "select count(*) as n", "from episodes;", up.repeat(5), ".quit"];
  await new Blob([keys.join(enter) + enter]).stream().pipeTo(child.stdin);
  const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text(), child.status]);

  assert.equal(stdout, "n\n7\nearlier\n42\n");
  assert.match(stderr, /error: .*nope/);
  assert.match(Deno.readTextFileSync(history), /^select 42 as earlier;\n.format csv\nselect nope;\n/);
});

Deno.test("running out of memory gets a plain message", async () => {
  const { code, stderr } = await sql(["select list(range) from range(50000000)"], {
    env: { ...env, METACOG_MEMORY: "20MB" },
  });
  assert.equal(code, 2);
  assert.match(stderr, /^error: there is not enough memory for this\n.*METACOG_MEMORY.*\n$/);
});
