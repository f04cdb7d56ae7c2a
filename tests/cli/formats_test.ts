import assert from "node:assert/strict";
import readWorkbook from "read-excel-file/node";
import { buildProgram } from "../../src/cli/main.ts";
import { add, answers } from "../report/support.ts";
import { metacog, scratch, spawnMetacog } from "../support.ts";

Deno.test("every command that has --format offers every format", async () => {
  const commands = (command) => [command, ...command.commands.flatMap(commands)];
  const options = commands(await buildProgram()).flatMap((command) =>
    command.options.filter(({ long }) => long === "--format").map(({ argChoices }) => [command.name(), argChoices])
  );
  assert.ok(options.length > 20);
  for (const [name, choices] of options) {
    assert.deepEqual(choices.slice(0, 6), ["table", "csv", "json", "markdown", "latex", "xlsx"], name);
  }
});

Deno.test("a command prints its main columns as LaTeX, and all of them as a workbook", async () => {
  using tmp = scratch();
  await add(tmp.store, answers({ model: "a_b" }, [0.75, 3, 1]));
  const args = ["metrics", "--by", "model", "--store", tmp.store, "--format"];
  assert.match((await metacog([...args, "latex"])).stdout, /^\\begin\{tabular\}[^]*a\\_b .* 0\.1875 /);
  const { stdout } = await spawnMetacog([...args, "xlsx"]).output();
  Deno.writeFileSync(tmp.path("result.xlsx"), stdout);
  const [{ data: [header, row] }] = await readWorkbook(tmp.path("result.xlsx"));
  assert.equal(row[header.indexOf("brier")], 0.1875);
  assert.ok(header.includes("brier_low"));
  assert.equal((await metacog([...args, "yaml"])).code, 2);
});
